"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from folkgraph.errors import InputError
from folkgraph.settings import DAMPING, TOLERANCE, check_k, check_solver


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
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Use the workers of this Dask scheduler.")]
Candidates = Annotated[Path | None, typer.Option(metavar="FILE", help="More candidates, one on each line.")]
Embed = Annotated[bool, typer.Option("--embed", help="Add a sentence embedding. The first use downloads its model.")]
Encoder = Annotated[
    str | None, typer.Option(metavar="NAME|FOLDER", help="Embed with another model, such as multilingual.")
]


def with_candidates(typed: list[str] | None, file: Path | None) -> list[str] | None:
    if file is None:
        return typed
    from folkgraph.data.files.sources import read_names

    return [*(typed or ()), *read_names(file)]
