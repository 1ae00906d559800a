"""Options that several commands share."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

import typer

from folkgraph.errors import InputError
from folkgraph.settings import DAMPING, KINDS, TOLERANCE, Kind, check_k, check_solver


def checked(check: Callable[[Any], None]) -> Callable[[Any], Any]:
    """One of the library's checks as a parser's callback, so that a bad value is wrong usage and starts nothing."""

    def callback(value: Any) -> Any:
        try:
            if value is not None:
                check(value)
        except InputError as error:
            raise typer.BadParameter(str(error)) from None
        return value

    return callback


AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
K = Annotated[int, typer.Option("-k", callback=checked(check_k), help="The length of each list.")]
Damping = Annotated[
    float,
    typer.Option(
        callback=checked(lambda damping: check_solver(damping, TOLERANCE)),
        help="The share of a node's weight that flows to its neighbours: at least 0 and below 1.",
    ),
]
Tolerance = Annotated[
    float,
    typer.Option(
        callback=checked(lambda tolerance: check_solver(DAMPING, tolerance)),
        help="The largest L1 error that the scores may have.",
    ),
]
Explain = Annotated[bool, typer.Option("--explain", help="Show the parts that add up to each score.")]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Use the workers of this Dask scheduler.")]
Kinds = Literal["users", "tags", "resources"]
Only = Annotated[Kinds | None, typer.Option(help="Show one kind, not all three.")]


def chosen_kinds(kinds: Kinds | None) -> list[Kind]:
    return [kind for kind in KINDS if kinds in (None, f"{kind}s")]
