"""`folkgraph topic`."""

from itertools import zip_longest
from typing import TYPE_CHECKING, Annotated

import typer

from folkgraph.cli.connecting import connected
from folkgraph.cli.explanations import print_explanations
from folkgraph.cli.lists import Lists, with_list_options
from folkgraph.cli.options import AsJson, Damping, Explain, Tolerance, checked
from folkgraph.cli.output import note, print_json, print_table
from folkgraph.cli.ranker import Data, MaxAge, VariantOption, open_ranker
from folkgraph.cli.rankings import print_rankings, titles_in
from folkgraph.cli.reading import Reading, with_reading_options
from folkgraph.cli.seeds import Seeds, with_seed_options
from folkgraph.settings import DAMPING, TOLERANCE, TOPIC_NODES, VARIANT, check_topic_name

if TYPE_CHECKING:
    from folkgraph.ranking import FolkRank, Ranking

_topic_name = checked(check_topic_name)


@with_reading_options
@with_list_options
@with_seed_options
def topic(
    *,
    seeds: Seeds,
    lists: Lists,
    compare: Annotated[bool, typer.Option("--compare", help="Also rank by Adapted PageRank and by degree.")] = False,
    explain: Explain = False,
    save: Annotated[
        str | None, typer.Option(metavar="NAME", callback=_topic_name, help="Store the scores as folkrank_NAME.")
    ] = None,
    save_all: Annotated[
        bool, typer.Option("--all", help=f"Save on every node, not the best {TOPIC_NODES:,} of each label.")
    ] = False,
    drop: Annotated[
        str | None, typer.Option(metavar="NAME", callback=_topic_name, help="Remove a saved topic.")
    ] = None,
    variant: VariantOption = VARIANT,
    damping: Damping = DAMPING,
    tolerance: Tolerance = TOLERANCE,
    data: Data = None,
    max_age: MaxAge = 0,
    as_json: AsJson = False,
    reading: Reading,
) -> None:
    """Rank users, tags and resources for any mix of seeds."""
    if data and (save or drop):
        raise typer.BadParameter("Topics are saved in the database, so --save and --drop do not go with --data.")
    if save_all and not save:
        raise typer.BadParameter("--all goes with --save NAME.")
    if drop:
        _drop(drop, as_json, refused=bool(seeds or save))
        return
    if not seeds:
        raise typer.BadParameter("There are no seeds. Give at least one --tag, --user or --resource, or a --title.")
    ranker = open_ranker(data, reading, damping=damping, tolerance=tolerance, variant=variant, max_age=max_age)
    arguments = seeds.arguments(ranker.data)
    ranking = ranker.topic(**arguments)
    if save:
        lists.of(ranking)  # a list that cannot be made fails before the write
        with connected() as graph:
            keep = None if save_all else TOPIC_NODES
            graph.save_topic(save, keep=keep, damping=damping, variant=variant, tolerance=tolerance, **arguments)
        note(f"Saved as folkrank_{save}. Read it with `folkgraph top --topic {save}`; `folkgraph rank` refreshes it.")
    _print(ranker, ranking, lists, compare=compare, explain=explain, as_json=as_json)


def _drop(name: str, as_json: bool, *, refused: bool) -> None:
    if refused:
        raise typer.BadParameter("--drop takes only a topic's name, with no seeds and no --save.")
    with connected() as graph:
        graph.drop_topic(name)
    if as_json:
        print_json({"dropped": name})
    else:
        print(f"Dropped folkrank_{name}.")


def _print(
    ranker: "FolkRank", ranking: "Ranking", lists: Lists, *, compare: bool, explain: bool, as_json: bool
) -> None:
    from folkgraph.engine.documents import rankings_document

    best = lists.of(ranking)
    others = {name: lists.of(other) for name, other in ranker.compare(ranking).items()} if compare else {}
    titles = titles_in(ranker.data, best, *others.values())
    names = {kind: [name for name, _ in scored] for kind, scored in best.items()}
    explanations = ranker.explain_all(ranking, names) if explain else {}
    if as_json:
        document = {**rankings_document(best, titles, explanations), "error_bound": ranking.error_bound}
        compared = {name: rankings_document(other, titles) for name, other in others.items()}
        print_json(document | ({"compare": compared} if compare else {}))
        return
    for position, kind in enumerate(best if compare else ()):
        shown = titles if kind == "resource" else {}
        columns = [[(shown.get(name, name), score) for name, score in each[kind]] for each in (best, *others.values())]
        header = [cell for name in ("folkrank", *others) for cell in (f"{kind} by {name}", "score")]
        print(end="\n" if position else "")
        print_table(header, [sum(row, ()) for row in zip_longest(*columns, fillvalue=("", None))])
    if not compare:
        print_rankings(best, titles)
    for explained in explanations.values():
        print_explanations(explained)
