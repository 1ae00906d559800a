"""`folkgraph trends`."""

from typing import Annotated

import typer

from folkgraph.cli.options import AsJson, Damping, K, Only, Tolerance, chosen_kinds
from folkgraph.cli.output import print_json, print_table
from folkgraph.cli.ranker import Data, MaxAge, VariantOption, open_ranker
from folkgraph.cli.rankings import titles_in
from folkgraph.cli.reading import Reading, with_reading_options
from folkgraph.cli.seeds import Seeds, with_seed_options
from folkgraph.settings import DAMPING, TOLERANCE, VARIANT


@with_reading_options
@with_seed_options
def trends(
    *,
    since: Annotated[str, typer.Option(metavar="DATE", help="Compare today with the data from before this date.")],
    seeds: Seeds,
    k: K = 10,
    only: Only = None,
    variant: VariantOption = VARIANT,
    damping: Damping = DAMPING,
    tolerance: Tolerance = TOLERANCE,
    data: Data = None,
    max_age: MaxAge = 0,
    as_json: AsJson = False,
    reading: Reading,
) -> None:
    """Show what rose and what fell: overall, or within the topic of some seeds."""
    from folkgraph.engine.documents import rankings_document

    ranker = open_ranker(
        data, reading, damping=damping, tolerance=tolerance, variant=variant, max_age=max_age, times=True
    )
    found = ranker.trends(since, ranker.topic(**seeds.arguments(ranker.data)) if seeds else None)
    moves = {
        "rising": {kind: found.rising(kind, k) for kind in chosen_kinds(only)},
        "falling": {kind: found.falling(kind, k) for kind in chosen_kinds(only)},
    }
    titles = titles_in(ranker.data, *moves.values())
    if as_json:
        print_json({direction: rankings_document(lists, titles) for direction, lists in moves.items()})
        return
    for position, (kind, direction) in enumerate((kind, way) for kind in chosen_kinds(only) for way in moves):
        titled = kind == "resource" and bool(titles)
        header = [f"{direction} {kind}", "score", "before", "now", *["title"] * titled]
        print(end="\n" if position else "")
        print_table(header, [(*trend, *[titles.get(trend.name, "")] * titled) for trend in moves[direction][kind]])
