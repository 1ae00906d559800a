"""`folkgraph topic` and `trends`."""

from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from folkgraph.cli.options import AsJson, Candidates, Cluster, checked, with_candidates, with_option_group, wrong_usage
from folkgraph.cli.output import note, print_json
from folkgraph.cli.rankings import Document, print_entries, print_explanations, print_rankings
from folkgraph.cli.reading import Reading, with_reading_options
from folkgraph.cli.sources import RankerOptions, connected, resource_meant, with_ranker_options
from folkgraph.cluster import client_of
from folkgraph.questions.requests import Topic, TrendsSince
from folkgraph.settings import TOPIC_NODES, check_topic_name

if TYPE_CHECKING:
    from folkgraph.data.vocabulary import Vocabulary
    from folkgraph.questions.answers import Rankings
    from folkgraph.ranking.ranker import Ranker
    from folkgraph.ranking.results import Ranking

Seeded = TypeVar("Seeded", Topic, TrendsSince)

_topic_name = checked(check_topic_name)


@with_reading_options
@with_option_group("asked", Topic)
@with_ranker_options
def topic(
    *,
    asked: Topic,
    candidates: Candidates = None,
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
    """Rank users, tags and resources for any mix of seeds.

    A resource can also be given by its title.
    """
    if options.data and (save or drop):
        raise typer.BadParameter("Topics are saved in the database, so --save and --drop do not go with --data.")
    if save_all and not save:
        raise typer.BadParameter("--all goes with --save NAME.")
    if drop:
        _drop(drop, as_json, refused=bool(asked.is_seeded or save))
        return
    if cluster and (options.data or asked.explain or asked.new_to or asked.all_tags or asked.since):
        needing = "--data, --explain, --new-to, --all-tags and --since"
        raise typer.BadParameter(f"{needing} need the edges here, so they do not go with --cluster.")
    with wrong_usage():
        asked.check_seeded()
        listed = replace(asked, candidate=with_candidates(None, candidates)).candidate
    times = bool(asked.title or asked.since)
    if save or cluster:
        with client_of(cluster) as client, connected() as graph:
            ranker = graph.spread_ranker(client, **options.solver) if client else options.over(graph, times=times)
            ranking, answer = _answer(ranker, asked, listed)
            if save:
                keep = None if save_all else TOPIC_NODES
                graph.save_topic(save, ranking, keep=keep)
    else:
        _, answer = _answer(options.open(reading, times=times), asked, listed)
    if save:
        note(f"Saved as folkrank_{save}. Read it with `folkgraph top --topic {save}`; `rank` refreshes it.")
    if as_json:
        print_json(answer)
    else:
        print_rankings(answer)
        print_explanations(answer)
    if not any(answer.get(f"{kind}s") for kind in asked.kinds):
        note("Nothing is left to list. Try a smaller --offset, an earlier --since or fewer limits.")


@with_reading_options
@with_option_group("asked", TrendsSince)
@with_ranker_options
def trends(*, asked: TrendsSince, options: RankerOptions, as_json: AsJson = False, reading: Reading) -> None:
    """Show what rose and what fell, overall or in a topic."""
    ranker = options.open(reading, times=True)
    from folkgraph.questions import rankings

    answer: Document = rankings.trends(ranker, _by_name(ranker.vocabulary, asked))
    if as_json:
        print_json(answer)
        return
    for position, (kind, direction) in enumerate(product(asked.kinds, ("rising", "falling"))):
        print(end="\n" if position else "")
        print_entries(f"{direction} {kind}", answer[direction][f"{kind}s"], 0.0, "before", "after")


def _answer(ranker: "Ranker[Any]", asked: Topic, listed: list[str] | None) -> tuple["Ranking", "Rankings"]:
    """`listed` are the candidates from a file, which are names and never titles."""
    from folkgraph.questions import rankings

    asked, typed = _by_name(ranker.vocabulary, asked), asked.candidate or []
    if asked.only == "resources":
        typed = [resource_meant(ranker.vocabulary, text) for text in typed]
    asked = replace(asked, candidate=typed or None if listed is None else [*typed, *listed])
    ranking = rankings.ranked(ranker, asked)
    return ranking, rankings.topic(ranker, asked, ranking)


def _by_name(vocabulary: "Vocabulary", asked: Seeded) -> Seeded:
    weighted = (text.partition(":") for text in asked.weighted_resource or ())
    return replace(
        asked,
        resource=[resource_meant(vocabulary, text) for text in asked.resource or ()],
        weighted_resource=[f"{weight}:{resource_meant(vocabulary, text)}" for weight, _, text in weighted],
    )


def _drop(name: str, as_json: bool, *, refused: bool) -> None:
    if refused:
        raise typer.BadParameter("--drop takes only a topic's name, with no seeds and no --save.")
    with connected() as graph:
        graph.drop_topic(name)
    if as_json:
        print_json({"dropped": name})
    else:
        print(f"Dropped folkrank_{name}.")
