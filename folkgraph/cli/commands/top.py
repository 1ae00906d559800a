"""`folkgraph top`."""

from typing import Annotated

import typer

from folkgraph.cli.options import AsJson, Damping, K, Tolerance
from folkgraph.cli.output import note, print_json
from folkgraph.cli.rankings import Document, print_rankings
from folkgraph.cli.reading import Reading, with_reading_options
from folkgraph.cli.sources import Data, RankerOptions, connected
from folkgraph.questions.requests import Kinds, Top
from folkgraph.settings import DAMPING, TOLERANCE


@with_reading_options
def top(
    kinds: Annotated[
        Kinds | None, typer.Argument(metavar="[users|tags|resources]", help="Which to show. By default, all three.")
    ] = None,
    k: K = 10,
    topic: Annotated[str | None, typer.Option(metavar="NAME", help="The scores of a saved topic.")] = None,
    compare: Annotated[bool, typer.Option("--compare", help="Rank now, and also by degree.")] = False,
    data: Data = None,
    damping: Damping = DAMPING,
    tolerance: Tolerance = TOLERANCE,
    as_json: AsJson = False,
    *,
    reading: Reading,
) -> None:
    """Show the best stored ranks, or rank a file."""
    asked = Top(k=k, only=kinds, compare=compare)
    if topic and (data or compare):
        raise typer.BadParameter("Topics are saved in the database. With --data or --compare, use `folkgraph topic`.")
    if not data and (damping, tolerance) != (DAMPING, TOLERANCE):
        raise typer.BadParameter("--damping and --tolerance go with --data. Stored ranks get theirs from `rank`.")
    if data or compare:
        ranker = RankerOptions(damping=damping, tolerance=tolerance, data=data).open(reading)
        from folkgraph.questions import rankings

        answer: Document = rankings.top(ranker, asked)
    else:
        answer = _stored(asked, topic)
    if as_json:
        print_json(answer)
    else:
        print_rankings(answer)


def _stored(asked: Top, topic: str | None) -> Document:
    with connected() as graph:
        from folkgraph.jobs.results import tops

        best, last = graph.connection.run(tops, asked.kinds, asked.k, topic)
    from folkgraph.questions.documents import rankings_document

    if last and last.partly_overwritten:
        note("A ranking is being written or was interrupted, so old and new ranks are mixed. Run `folkgraph rank`.")
    titles = best["resource"].titles if "resource" in best else {}
    bound = max(scores.error_bound for scores in best.values())
    return {**rankings_document(best, titles), "error_bound": bound, **({} if topic else {"seeds": []})}
