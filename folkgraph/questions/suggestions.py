"""Tags for a post, and for many."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import tee
from typing import TYPE_CHECKING

from folkgraph.methods.folkrank import FolkRank
from folkgraph.questions.answers import Suggestions
from folkgraph.questions.documents import add_explanations
from folkgraph.questions.requests import Choice, Draft, Recommend, about
from folkgraph.ranking.queries import Query
from folkgraph.ranking.results import Recommendation

if TYPE_CHECKING:
    from distributed import Client


def recommend(ranker: FolkRank, asked: Recommend, *, precise: bool = False) -> Suggestions:
    with about("method"):
        found = ranker.recommend(
            asked.user,
            asked.resource,
            asked.k,
            tags=asked.tag or (),
            title=asked.title,
            text=asked.text,
            time=asked.time,
            method=asked.method,
            min_score=asked.min_score,
            among=asked.candidate,
            fast=asked.fast,
            explain=asked.explain,
            precise=precise,
        )
    answer = suggestions_of(asked, found)
    if asked.explain:
        add_explanations(ranker.vocabulary, answer["tags"], found.explanations)
    return answer


def recommend_many(
    ranker: FolkRank, choice: Choice, queries: Iterable[Query], client: "Client | None" = None
) -> Iterator[Suggestions]:
    """In order. Queries that are no list are taken only as they are needed."""
    sent, kept = (queries, queries) if isinstance(queries, Sequence) else tee(queries)
    with about("method"):
        found = ranker.recommend_many(
            sent,
            choice.k,
            method=choice.method,
            min_score=choice.min_score,
            among=choice.candidate,
            fast=choice.fast,
            client=client,
        )
    return (suggestions_of(query, tags) for tags, query in zip(found, kept, strict=False))


def query_of(draft: Draft) -> Query:
    return Query(draft.user, draft.resource, draft.tag or (), draft.title, draft.time, draft.text)


def suggestions_of(post: Draft | Query, found: Recommendation) -> Suggestions:
    return {
        "user": None if post.user is None else str(post.user),
        "resource": None if post.resource is None else str(post.resource),
        "tags": [{"name": name, "score": score} for name, score in found],
        "error_bound": found.error_bound,
        "approximate": found.approximate,
        "unknown": [{"kind": kind, "name": name} for kind, name in found.unknown],
        "global": found.is_global,
    }
