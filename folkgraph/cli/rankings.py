"""Rankings as tables."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from folkgraph.cli.output import print_table
from folkgraph.settings import Kind

if TYPE_CHECKING:
    from folkgraph.data import Folksonomy
    from folkgraph.data.scored import Scored
    from folkgraph.ranking.trends import Trend

Rankings = Mapping[Kind, Sequence["Scored"]]


def titles_in(data: "Folksonomy", *rankings: Mapping[Kind, Sequence["Scored | Trend"]]) -> dict[str, str]:
    from folkgraph.data.lookup import titles_of

    return titles_of(data, [entry.name for lists in rankings for entry in lists.get("resource", ())])


def print_rankings(rankings: Rankings, titles: Mapping[str, str] | None = None) -> None:
    for position, (kind, ranking) in enumerate(rankings.items()):
        if position:
            print()
        if kind == "resource" and titles:
            print_table([kind, "score", "title"], [(*scored, titles.get(scored.name, "")) for scored in ranking])
        else:
            print_table([kind, "score"], ranking)
