"""What a command works on: the database, or a ranker over it or over `--data FILE`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from folkgraph.cli.options import Damping, Tolerance, with_option_group
from folkgraph.cli.output import note
from folkgraph.cli.process import import_without_pandas
from folkgraph.cli.reading import Reading
from folkgraph.cli.reporting import showing_progress
from folkgraph.settings import DAMPING, TOLERANCE, VARIANT, Variant

if TYPE_CHECKING:
    from folkgraph.data.vocabulary import Vocabulary
    from folkgraph.graph import Graph
    from folkgraph.methods.folkrank import FolkRank

_SECONDS_IN = {"s": 1, "m": 60, "h": 3600, "d": 86_400}


@contextmanager
def connected() -> Iterator["Graph"]:
    """Print after the block: progress bars have the terminal inside it."""
    import_without_pandas("neo4j")
    from folkgraph.graph import connect

    with showing_progress() as progress, connect(progress=progress) as graph:
        yield graph


def parse_seconds(text: str | float) -> float:
    text = str(text).strip()
    number, unit = (text[:-1], text[-1]) if text[-1:] in _SECONDS_IN else (text, "s")
    if not number.strip().replace(".", "", 1).isdecimal():
        raise typer.BadParameter(f"{text!r} is no length of time. Write seconds, or such as 10m, 2h or 1d.")
    return float(number) * _SECONDS_IN[unit]


Data = Annotated[Path | None, typer.Option("--data", metavar="FILE", help="Work from a file, with no database.")]
ModelPath = Annotated[
    Path | None,
    typer.Option("--model", metavar="PATH", help="A model from `train`. By default, the data's own."),
]
MaxAge = Annotated[
    float,
    typer.Option(
        parser=parse_seconds, metavar="AGE", help="Accept a snapshot this old, such as 90 or 10m, after writes."
    ),
]
VariantOption = Annotated[Variant, typer.Option("--variant", help="What is subtracted from the seeded ranking.")]


@dataclass(frozen=True)
class RankerOptions:
    variant: VariantOption = VARIANT
    damping: Damping = DAMPING
    tolerance: Tolerance = TOLERANCE
    data: Data = None
    max_age: MaxAge = 0

    @property
    def solver(self) -> dict[str, Any]:
        return {"damping": self.damping, "variant": self.variant, "tolerance": self.tolerance}

    def open(self, reading: Reading, *, times: bool = False) -> "FolkRank":
        if self.data is None:
            with connected() as graph:
                return self.over(graph, times=times)
        folksonomy = reading.read(self.data)
        from folkgraph.methods.folkrank import FolkRank

        return FolkRank(folksonomy, **self.solver)

    def over(self, graph: "Graph", *, times: bool) -> "FolkRank":
        return graph.ranker(max_age=self.max_age, times=times, **self.solver)


def resource_meant(vocabulary: "Vocabulary", typed: str) -> str:
    """In an option, a title may stand for its resource, but never in silence."""
    if (name := vocabulary.resource_called(typed)) != typed:
        note(f"No resource is named {typed!r}, so it was taken as the title of {name!r}.")
    return name


with_ranker_options = with_option_group("options", RankerOptions)
