"""Rankings as tables and as JSON."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from folkgraph.cli.output import print_table
from folkgraph.settings import Kind

if TYPE_CHECKING:
    from folkgraph.data.scored import Scored

Rankings = Mapping[Kind, Sequence["Scored"]]


def rankings_json(rankings: Rankings, titles: Mapping[str, str] | None = None) -> dict[str, list[dict[str, Any]]]:
    """`titles` are those of resources, by name."""
    document = {f"{kind}s": [scored._asdict() for scored in ranking] for kind, ranking in rankings.items()}
    for resource in document.get("resources", []):
        if titles and resource["name"] in titles:
            resource["title"] = titles[resource["name"]]
    return document


def print_rankings(rankings: Rankings, titles: Mapping[str, str] | None = None) -> None:
    for position, (kind, ranking) in enumerate(rankings.items()):
        if position:
            print()
        if kind == "resource" and titles:
            print_table([kind, "score", "title"], [(*scored, titles.get(scored.name, "")) for scored in ranking])
        else:
            print_table([kind, "score"], ranking)
