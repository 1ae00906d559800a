"""The best overall and in a topic, what moved, and why one name has its score."""

from collections.abc import Callable
from dataclasses import MISSING
from typing import Any, cast

from folkgraph.data.scored import Scored
from folkgraph.data.vocabulary import Vocabulary
from folkgraph.methods.folkrank import FolkRank
from folkgraph.questions.answers import Explained, Lists, Movements, Node, Rankings
from folkgraph.questions.details import counts_document
from folkgraph.questions.documents import add_explanations, entries_of, nodes, stored_name, titled_lists
from folkgraph.questions.requests import Seeds, Top, Topic, TrendsSince, about, described, request
from folkgraph.ranking.explanation import NEIGHBOURS
from folkgraph.ranking.ranker import Ranker
from folkgraph.ranking.results import Ranking, checked_since
from folkgraph.settings import KINDS, Kind


@request
class Explain(Seeds):
    kind: Kind = described(MISSING, "Of the name to explain.")
    name: str = described(MISSING, "The user, tag or resource to explain.")
    neighbours: int = described(NEIGHBOURS, "How many to list.")


def ranked(ranker: Ranker[Any], asked: Seeds, overall: Ranking | None = None) -> Ranking:
    """With no seeds, the global ranking, which the caller may have as `overall`."""
    if not asked.is_seeded:
        return overall or ranker.rank()
    weights = seed_weights(ranker.vocabulary, asked)
    with about("title"):
        return ranker.using(asked.variant).topic(
            tags=weights["tag"], users=weights["user"], resources=weights["resource"], title=asked.title
        )


def seed_weights(vocabulary: Vocabulary, asked: Seeds) -> dict[Kind, dict[str, float]]:
    weights: dict[Kind, dict[str, float]] = {kind: {} for kind in KINDS}
    for field, kind, name, weight in asked.named():
        weights[kind][stored_name(vocabulary, kind, name, field)] = weight
    return weights


def top(ranker: Ranker[Any], asked: Top, overall: Ranking | None = None) -> Rankings:
    return _rankings(ranker, asked, overall or ranker.rank(), lambda ranking, kind: ranking.top(kind, asked.k))


def topic(ranker: Ranker[Any], asked: Topic, solved: Ranking | None = None) -> Rankings:
    """`solved` is the topic's ranking, if saving it has made that already."""
    asked.check_seeded()
    ranking, vocabulary = solved or ranked(ranker, asked), ranker.vocabulary
    new_to = None if asked.new_to is None else stored_name(vocabulary, "user", asked.new_to, "new_to")
    if asked.since is not None:
        with about("since"):
            checked_since(ranking.solved.source.data, asked.since)

    def best(ranking: Ranking, kind: Kind) -> list[Scored]:
        with about("all_tags"):
            return ranking.top(
                kind,
                asked.k,
                offset=asked.offset,
                exclude_seeds=asked.exclude_seeds,
                new_to=new_to,
                among=asked.candidate,
                all_tags=asked.all_tags,
                since=asked.since,
            )

    answer = _rankings(ranker, asked, ranking, best)
    if asked.explain:
        assert isinstance(ranker, FolkRank)
        names = {kind: [entry["name"] for entry in entries_of(answer, kind)] for kind in asked.kinds}
        for kind, explanations in ranker.explain_all(ranking, names).items():
            add_explanations(vocabulary, entries_of(answer, kind), explanations)
        answer["error_bound"] = ranker.tolerance  # the parts come from solves of their own
    return answer


def trends(ranker: FolkRank, asked: TrendsSince, overall: Ranking | None = None) -> Movements:
    ranking = ranked(ranker, asked, overall)
    with about("since"):
        found = ranker.trends(asked.since, ranking)
    rising, falling = (
        titled_lists(ranker.vocabulary, {kind: strongest(kind, asked.k) for kind in asked.kinds})
        for strongest in (found.rising, found.falling)
    )
    return {"rising": rising, "falling": falling, "seeds": _seeds(ranking)}


def explain(ranker: FolkRank, asked: Explain, overall: Ranking | None = None) -> Explained:
    ranking, vocabulary = ranked(ranker, asked, overall), ranker.vocabulary
    name = stored_name(vocabulary, asked.kind, asked.name, "name")
    with about("neighbours"):
        explanations = ranker.explain(ranking, asked.kind, [name], asked.neighbours)
    entries = entries_of(titled_lists(vocabulary, {asked.kind: [Scored(name, 0.0)]}), asked.kind)
    add_explanations(vocabulary, entries, explanations)
    counts = counts_document(ranking, asked.kind, name, [(one.kind, one.name) for one in explanations[0].neighbours])
    return {"kind": asked.kind, **entries[0], "counts": counts}


def _rankings(
    ranker: Ranker[Any], asked: Top, ranking: Ranking, best: Callable[[Ranking, Kind], list[Scored]]
) -> Rankings:
    def lists(of: Ranking) -> Lists:
        return {
            **titled_lists(of.vocabulary, {kind: best(of, kind) for kind in asked.kinds}),
            "error_bound": of.error_bound,
        }

    answer = cast(Rankings, {**lists(ranking), "seeds": _seeds(ranking)})
    if asked.compare:
        answer["compare"] = {name: lists(other) for name, other in ranker.compare(ranking).items()}
    return answer


def _seeds(ranking: Ranking) -> list[Node]:
    return nodes(ranking.vocabulary, [(kind, ranking.vocabulary.names(kind)[id_]) for kind, id_, _ in ranking.named])
