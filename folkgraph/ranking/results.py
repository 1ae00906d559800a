"""What a ranker returns."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import overload

import numpy as np
from numpy.typing import NDArray

from folkgraph.data import Folksonomy
from folkgraph.data.scored import Scored, best
from folkgraph.errors import InputError
from folkgraph.ranking.explanation import Explanation
from folkgraph.ranking.kernels.lanes import Floats
from folkgraph.ranking.seeds import Name, Resolver, Seed, Unknown, listed
from folkgraph.settings import Kind, check_k, check_kind


@dataclass(frozen=True, eq=False)
class Ranking:
    """A score for every user, tag and resource."""

    _resolver: Resolver = field(repr=False)
    _scores: dict[Kind, Floats] = field(repr=False)
    seeds: tuple[Seed, ...]  # none in a global ranking
    error_bound: float  # on the sum of all scores' errors
    sweeps: int

    @property
    def data(self) -> Folksonomy:
        return self._resolver.data

    def names(self, kind: Kind) -> NDArray[np.object_]:
        check_kind(kind)
        names: NDArray[np.object_] = self.data.names(kind).array.to_numpy(zero_copy_only=False)
        return names

    def scores(self, kind: Kind) -> Floats:
        """Parallel to `names(kind)`."""
        check_kind(kind)
        return self._scores[kind]

    def top(
        self,
        kind: Kind,
        k: int = 10,
        *,
        exclude_seeds: bool = False,
        new_to: Name | None = None,
        among: Iterable[Name] | None = None,
    ) -> list[Scored]:
        """The best of a kind, with equal scores in the order of their names.

        `new_to` leaves out a user and that user's own tags and resources. `among` keeps to some names, known or not.
        """
        check_k(k)
        scores = self.scores(kind)
        if exclude_seeds or new_to is not None or among is not None:
            scores = np.where(self._allowed(kind, exclude_seeds, new_to, among), scores, -np.inf)
        ids = best(scores, k)
        return list(map(Scored, self.data.names(kind).take(ids), scores[ids].tolist()))

    def _allowed(
        self, kind: Kind, exclude_seeds: bool, new_to: Name | None, among: Iterable[Name] | None
    ) -> NDArray[np.bool_]:
        allowed = np.full(len(self.data.names(kind)), among is None)
        allowed[[id_ for name in listed(among) if (id_ := self._resolver.find(kind, name)) is not None]] = True
        if exclude_seeds:
            allowed[[seed.id for seed in self.seeds if seed.kind == kind]] = False
        if new_to is not None:
            if not len(self.data):
                raise InputError("On a cluster, this process has no assignments to tell what is new to a user.")
            user = self._resolver.require("user", new_to)
            rows = slice(*self.data.user_ids.searchsorted(np.array([user, user + 1], np.int32)))
            allowed[self.data.ids(kind)[rows]] = False
        return allowed


@dataclass(frozen=True)
class Recommendation(Sequence[Scored]):
    """Tags for a post, best first."""

    tags: tuple[Scored, ...]
    error_bound: float  # on each score
    approximate: bool = False  # made by the local method, so not proven to be the converged list
    unknown: tuple[Unknown, ...] = ()  # the names of the query that the graph lacks
    is_global: bool = False  # nothing was known, so these are the globally best tags
    explanations: tuple[Explanation, ...] = ()  # one for each tag, if asked for

    @overload
    def __getitem__(self, index: int) -> Scored: ...

    @overload
    def __getitem__(self, index: slice) -> Sequence[Scored]: ...

    def __getitem__(self, index: int | slice) -> Scored | Sequence[Scored]:
        return self.tags[index]

    def __iter__(self) -> Iterator[Scored]:
        return iter(self.tags)

    def __len__(self) -> int:
        return len(self.tags)
