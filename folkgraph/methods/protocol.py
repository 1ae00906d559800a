"""What a recommender is, and what the built-in ones share."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple, Protocol, Self, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from folkgraph.data import NO_TIME, Folksonomy
from folkgraph.data.posts import to_microseconds
from folkgraph.data.scored import Scored, best
from folkgraph.errors import InputError
from folkgraph.ranking import FolkRank, Query, Recommendation
from folkgraph.ranking.seeds import Unknown
from folkgraph.settings import check_k

ABSENT = -1


@runtime_checkable
class Recommender(Protocol):
    """It may also have a `name`, and a `recommend_many(queries, k)` that gives one list for each `Query`."""

    def fit(self, data: Folksonomy) -> object:
        """Learn from the training posts, and forget any earlier ones."""

    def recommend(
        self, user: str, resource: str, k: int, *, time: datetime | None, title: str | None
    ) -> Iterable[str | Scored]:
        """Up to `k` tags, best first. The user or the resource may be new."""


class Asked(NamedTuple):
    """A query in the data's ids."""

    user: int = ABSENT
    resource: int = ABSENT
    time: int = NO_TIME
    typed: tuple[int, ...] = ()
    title: str | None = None
    unknown: tuple[Unknown, ...] = ()

    @classmethod
    def of(cls, ranker: FolkRank, parts: Any) -> "Asked":
        query = Query.of(parts)
        seeds, typed, unknown = ranker.resolver.query(query._replace(title=None))
        ids = {seed.kind: seed.id for seed in seeds}
        time = to_microseconds(query.time)
        return cls(ids.get("user", ABSENT), ids.get("resource", ABSENT), time, typed, query.title, unknown)


class Method:
    """A built-in `Recommender`. Threads can share one. A pickle holds its settings and what it learned, but no data."""

    _ranker: FolkRank | None = None

    def __init__(self, name: str) -> None:
        self.name = name

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if not key.startswith("_")}

    @property
    def ranker(self) -> FolkRank:
        if self._ranker is None:
            raise InputError(f"The method {self.name} has no data yet. Call fit(data) first.")
        return self._ranker

    def fit(self, data: Folksonomy | FolkRank) -> Self:
        """Given a ranker, it shares that one's graph and settings."""
        return self.use(data if isinstance(data, FolkRank) else FolkRank(data))

    def use(self, ranker: FolkRank) -> Self:
        """Answer from this ranker's data, with whatever was learned before."""
        self._ranker = ranker
        return self

    def recommend(
        self,
        user: str | None = None,
        resource: str | None = None,
        k: int = 5,
        *,
        time: datetime | None = None,
        title: str | None = None,
        tags: Sequence[str] = (),
    ) -> Recommendation:
        (recommendation,) = self.recommend_many([Query(user, resource, tags, title, time)], k)
        return recommendation

    def recommend_many(
        self, queries: Iterable[Any], k: int = 5, *, fast: bool = False, client: Any = None
    ) -> Iterator[Recommendation]:
        """One list for each query, in order. It streams. Only the FolkRank variants have a `fast` form.

        Methods that solve use a Dask `client`'s workers. Those that count are done before a task would arrive.
        """
        check_k(k)
        return self._answer(queries, k, fast, client)

    def _answer(self, queries: Iterable[Any], k: int, fast: bool, client: Any) -> Iterator[Recommendation]:
        raise NotImplementedError

    def _listed(
        self, asked: Asked, ids: NDArray[np.integer], scores: NDArray[np.floating], k: int, is_global: bool
    ) -> Recommendation:
        """The best of some tags, given in rising order, without those typed so far."""
        if asked.typed:
            scores = np.where(np.isin(ids, asked.typed), -np.inf, scores)
        top = best(scores, k)
        tags = tuple(map(Scored, self.ranker.data.tags.take(ids[top]), scores[top].tolist()))
        return Recommendation(tags, 0.0, False, asked.unknown, is_global)
