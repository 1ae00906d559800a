"""Options that several commands share."""

from collections.abc import Callable
from typing import Annotated, Any

import typer

from folkgraph.errors import InputError
from folkgraph.settings import DAMPING, TOLERANCE, check_k, check_solver


def _checked(check: Callable[[Any], None]) -> Callable[[Any], Any]:
    """One of the library's checks as a parser's callback, so that a bad value is wrong usage and starts nothing."""

    def callback(value: Any) -> Any:
        try:
            check(value)
        except InputError as error:
            raise typer.BadParameter(str(error)) from None
        return value

    return callback


AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
K = Annotated[int, typer.Option("-k", callback=_checked(check_k), help="The length of each list.")]
Damping = Annotated[
    float,
    typer.Option(
        callback=_checked(lambda damping: check_solver(damping, TOLERANCE)),
        help="The share of a node's weight that flows to its neighbours: at least 0 and below 1.",
    ),
]
Tolerance = Annotated[
    float,
    typer.Option(
        callback=_checked(lambda tolerance: check_solver(DAMPING, tolerance)),
        help="The largest L1 error that the scores may have.",
    ),
]
