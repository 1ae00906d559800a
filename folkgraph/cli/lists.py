"""The options that choose what a topic's lists hold."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from folkgraph.cli.option_groups import with_option_group
from folkgraph.cli.options import K, Only, chosen_kinds
from folkgraph.cli.seeds import resources_meant
from folkgraph.settings import Kind

if TYPE_CHECKING:
    from folkgraph.data import Folksonomy
    from folkgraph.data.scored import Scored
    from folkgraph.ranking.results import Ranking


@dataclass(frozen=True)
class Lists:
    k: K = 10
    only: Only = None
    exclude_seeds: Annotated[bool, typer.Option("--exclude-seeds", help="Leave the seeds out of the lists.")] = False
    new_to: Annotated[
        str | None, typer.Option(metavar="USER", help="Leave out this user and their own tags and resources.")
    ] = None
    candidate: Annotated[list[str] | None, typer.Option(metavar="NAME", help="List only such names. Repeatable.")] = (
        None
    )
    candidates: Annotated[
        Path | None, typer.Option(metavar="FILE", help="List only the names in this file, one on each line.")
    ] = None

    def __post_init__(self) -> None:
        if (self.candidate or self.candidates) and not self.only:
            raise typer.BadParameter("Say what the candidates are, with --only users, tags or resources.")

    def over(self, data: "Folksonomy") -> Callable[["Ranking"], dict[Kind, list["Scored"]]]:
        """What takes the lists from any ranking of the data."""
        among = self._among(data)
        return lambda ranking: {
            kind: ranking.top(kind, self.k, exclude_seeds=self.exclude_seeds, new_to=self.new_to, among=among)
            for kind in chosen_kinds(self.only)
        }

    def _among(self, data: "Folksonomy") -> list[str] | None:
        from folkgraph.data.files.sources import read_names

        if not (self.candidate or self.candidates):
            return None
        typed = self.candidate or []
        names = resources_meant(data, typed) if self.only == "resources" else typed
        return [*names, *(read_names(self.candidates) if self.candidates else ())]


with_list_options = with_option_group("lists", Lists)
