"""`folkgraph top`."""

from typing import Annotated

import typer

from folkgraph.cli.connecting import connected
from folkgraph.cli.options import AsJson, Damping, K, Kinds, Tolerance, chosen_kinds
from folkgraph.cli.output import note, print_json
from folkgraph.cli.ranker import Data, RankerOptions
from folkgraph.cli.rankings import print_rankings
from folkgraph.cli.reading import Reading, with_reading_options
from folkgraph.settings import DAMPING, TOLERANCE


@with_reading_options
def top(
    kinds: Annotated[
        Kinds | None, typer.Argument(metavar="[users|tags|resources]", help="Which to show. By default, all three.")
    ] = None,
    k: K = 10,
    topic: Annotated[str | None, typer.Option(metavar="NAME", help="The scores of a saved topic.")] = None,
    data: Data = None,
    damping: Damping = DAMPING,
    tolerance: Tolerance = TOLERANCE,
    as_json: AsJson = False,
    *,
    reading: Reading,
) -> None:
    """Show the best stored ranks, or rank a file."""
    from folkgraph.questions.documents import rankings_document, titled_document

    if data and topic:
        raise typer.BadParameter("Topics are saved in the database. For a file, use `folkgraph topic --data`.")
    if not data and (damping, tolerance) != (DAMPING, TOLERANCE):
        raise typer.BadParameter("--damping and --tolerance go with --data. Stored ranks get theirs from `rank`.")
    if data:
        ranking = RankerOptions(damping=damping, tolerance=tolerance, data=data).open(reading).rank()
        document = titled_document(ranking.vocabulary, {kind: ranking.top(kind, k) for kind in chosen_kinds(kinds)})
    else:
        with connected() as graph:
            rankings = {kind: graph.top(kind, k, topic=topic) for kind in chosen_kinds(kinds)}
            titles = graph.titles([scored.name for scored in rankings.get("resource", [])])
            document = rankings_document(rankings, titles)
            last = graph.last_ranking()
        if last and last.partly_overwritten:
            note("A ranking is being written or was interrupted, so old and new ranks are mixed. Run `folkgraph rank`.")
    if as_json:
        print_json(document)
    else:
        print_rankings(document)
