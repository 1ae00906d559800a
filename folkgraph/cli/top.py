"""`folkgraph top`."""

from enum import StrEnum
from typing import Annotated

import typer

from folkgraph.cli.connecting import connected
from folkgraph.cli.options import AsJson, K
from folkgraph.cli.output import note, print_json
from folkgraph.cli.rankings import print_rankings, rankings_json
from folkgraph.settings import KINDS


class Kinds(StrEnum):
    users = "users"
    tags = "tags"
    resources = "resources"


def top(
    kinds: Annotated[
        Kinds | None, typer.Argument(metavar="[users|tags|resources]", help="Which to show. By default, all three.")
    ] = None,
    k: K = 10,
    as_json: AsJson = False,
) -> None:
    """Show the best stored ranks."""
    with connected() as graph:
        rankings = {kind: graph.top(kind, k) for kind in KINDS if kinds in (None, f"{kind}s")}
        titles = graph.titles([scored.name for scored in rankings.get("resource", [])])
        last = graph.last_ranking()
    if last and last.partly_overwritten:
        note("A ranking is being written or was interrupted, so old and new ranks are mixed. Run `folkgraph rank`.")
    if as_json:
        print_json(rankings_json(rankings, titles))
    else:
        print_rankings(rankings, titles)
