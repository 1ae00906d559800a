"""`folkgraph topic`."""

from itertools import zip_longest
from typing import TYPE_CHECKING, Annotated, Any

import typer

from folkgraph.cli.connecting import connected
from folkgraph.cli.lists import Lists, with_list_options
from folkgraph.cli.options import AsJson, Cluster, Explain, checked, chosen_kinds
from folkgraph.cli.output import note, print_json, print_table
from folkgraph.cli.ranker import RankerOptions, with_ranker_options
from folkgraph.cli.rankings import print_explanations, print_rankings
from folkgraph.cli.reading import Reading, with_reading_options
from folkgraph.cli.seeds import Seeds, with_seed_options
from folkgraph.cluster import client_of
from folkgraph.settings import TOPIC_NODES, Kind, check_topic_name

if TYPE_CHECKING:
    from folkgraph.ranking.ranker import Ranker
    from folkgraph.ranking.results import Ranking

_topic_name = checked(check_topic_name)


@with_reading_options
@with_ranker_options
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
    options: RankerOptions,
    cluster: Cluster = None,
    as_json: AsJson = False,
    reading: Reading,
) -> None:
    """Rank users, tags and resources for any mix of seeds."""
    if options.data and (save or drop):
        raise typer.BadParameter("Topics are saved in the database, so --save and --drop do not go with --data.")
    if save_all and not save:
        raise typer.BadParameter("--all goes with --save NAME.")
    if drop:
        _drop(drop, as_json, refused=bool(seeds or save))
        return
    if not seeds:
        raise typer.BadParameter("There are no seeds. Give at least one --tag, --user or --resource, or a --title.")
    if cluster and (options.data or explain or lists.new_to):
        raise typer.BadParameter(
            "--data, --explain and --new-to need the edges here, so they do not go with --cluster."
        )
    from folkgraph.questions.documents import topic_document

    document: dict[str, Any] = {}

    def solve(ranker: "Ranker") -> "Ranking":
        ranking = ranker.topic(**seeds.arguments(ranker.vocabulary))
        document.update(
            topic_document(ranker, ranking, lists.over(ranker.vocabulary), compare=compare, explain=explain)
        )
        return ranking

    if save:
        with client_of(cluster) as client, connected() as graph:
            graph.save_topic_from(save, solve, keep=None if save_all else TOPIC_NODES, client=client, **options.solver)
        note(f"Saved as folkrank_{save}. Read it with `folkgraph top --topic {save}`; `rank` refreshes it.")
    elif cluster:
        with client_of(cluster) as client, connected() as graph:
            solve(graph.spread_ranker(client, **options.solver))
    else:
        solve(options.open(reading))
    if as_json:
        print_json(document)
    else:
        _print(document, chosen_kinds(lists.only))


def _drop(name: str, as_json: bool, *, refused: bool) -> None:
    if refused:
        raise typer.BadParameter("--drop takes only a topic's name, with no seeds and no --save.")
    with connected() as graph:
        graph.drop_topic(name)
    if as_json:
        print_json({"dropped": name})
    else:
        print(f"Dropped folkrank_{name}.")


def _print(document: dict[str, Any], kinds: list[Kind]) -> None:
    if "compare" not in document:
        print_rankings(document)
    for position, kind in enumerate(kinds if "compare" in document else ()):
        methods = {"folkrank": document, **document["compare"]}
        header = [cell for method in methods for cell in (f"{kind} by {method}", "score")]
        columns = [[(e.get("title", e["name"]), e["score"]) for e in each[f"{kind}s"]] for each in methods.values()]
        print(end="\n" if position else "")
        print_table(header, [sum(row, ()) for row in zip_longest(*columns, fillvalue=("", None))])
    print_explanations(document)
