"""The ranker that a command works with: over the database, or over `--data FILE`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from folkgraph.cli.connecting import connected
from folkgraph.cli.reading import Reading
from folkgraph.settings import VARIANT, Variant

if TYPE_CHECKING:
    from folkgraph.ranking import FolkRank

_SECONDS_IN = {"s": 1, "m": 60, "h": 3600, "d": 86_400}


def parse_seconds(text: str | float) -> float:
    text = str(text).strip()
    number, unit = (text[:-1], text[-1]) if text[-1:] in _SECONDS_IN else (text, "s")
    if not number.strip().replace(".", "", 1).isdecimal():
        raise typer.BadParameter(f"{text!r} is no length of time. Write seconds, or such as 10m, 2h or 1d.")
    return float(number) * _SECONDS_IN[unit]


Data = Annotated[Path | None, typer.Option("--data", metavar="FILE", help="Work from a file, with no database.")]
MaxAge = Annotated[
    float,
    typer.Option(
        parser=parse_seconds, metavar="AGE", help="Accept a snapshot this old, such as 90 or 10m, after writes."
    ),
]
VariantOption = Annotated[Variant, typer.Option("--variant", help="What is subtracted from the seeded ranking.")]


def open_ranker(
    data: Path | None,
    reading: Reading,
    *,
    damping: float,
    tolerance: float,
    variant: Variant = VARIANT,
    max_age: float = 0,
    times: bool = False,
) -> "FolkRank":
    if data is None:
        with connected() as graph:
            return graph.ranker(damping=damping, variant=variant, tolerance=tolerance, max_age=max_age, times=times)
    folksonomy = reading.read(data)
    from folkgraph.ranking import FolkRank

    return FolkRank(folksonomy, damping, variant, tolerance)
