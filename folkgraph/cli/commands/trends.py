"""`folkgraph trends`."""

from itertools import product
from typing import Annotated

import typer

from folkgraph.cli.options import AsJson, K, Only, chosen_kinds
from folkgraph.cli.output import print_json
from folkgraph.cli.ranker import RankerOptions, with_ranker_options
from folkgraph.cli.rankings import print_entries
from folkgraph.cli.reading import Reading, with_reading_options
from folkgraph.cli.seeds import Seeds, with_seed_options


@with_reading_options
@with_ranker_options
@with_seed_options
def trends(
    *,
    since: Annotated[str, typer.Option(metavar="DATE", help="Compare today with the data from before this date.")],
    seeds: Seeds,
    k: K = 10,
    only: Only = None,
    options: RankerOptions,
    as_json: AsJson = False,
    reading: Reading,
) -> None:
    """Show what rose and what fell, overall or in a topic."""
    from folkgraph.questions.documents import trends_document

    ranker = options.open(reading, times=True)
    found = ranker.trends(since, ranker.topic(**seeds.arguments(ranker.data)) if seeds else None)
    document = trends_document(found, chosen_kinds(only), k)
    if as_json:
        print_json(document)
        return
    for position, (kind, direction) in enumerate(product(chosen_kinds(only), document)):
        print(end="\n" if position else "")
        print_entries(f"{direction} {kind}", document[direction][f"{kind}s"], "before", "after")
