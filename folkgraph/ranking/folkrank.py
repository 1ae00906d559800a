"""The ranker: names in, names out."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from folkgraph.data import Folksonomy
from folkgraph.data.scored import Scored
from folkgraph.errors import InputError
from folkgraph.ranking.adjacency import Adjacency
from folkgraph.ranking.bulk import in_bulk
from folkgraph.ranking.exact import Request
from folkgraph.ranking.explanation import NEIGHBOURS, Explainer, Explanation
from folkgraph.ranking.graph import Graph
from folkgraph.ranking.model import Model
from folkgraph.ranking.ranker import Ranker
from folkgraph.ranking.results import Ranking, Recommendation
from folkgraph.ranking.seeds import Name, Query, Resolved, Resolver, Seed, listed
from folkgraph.ranking.shelf import Shelf, no_shelf
from folkgraph.ranking.trends import Moment, Trends, state_before
from folkgraph.ranking.variants import preference_for, preference_parts
from folkgraph.settings import (
    DAMPING,
    TOLERANCE,
    VARIANT,
    Kind,
    Variant,
    check_k,
    check_kind,
    check_solver,
    check_variant,
)

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class FolkRank(Ranker):
    """Rankings and recommendations for one folksonomy. Any number of threads can share one, and so can forks."""

    def __init__(
        self,
        data: Folksonomy,
        damping: float = DAMPING,
        variant: Variant = VARIANT,
        tolerance: float = TOLERANCE,
        *,
        aliases: Mapping[str, str] | None = None,
        shelf: Shelf = no_shelf,
    ) -> None:
        """`aliases` leads from other spellings of tags, already normalised, to those in the data."""
        check_solver(damping, tolerance)
        check_variant(variant)
        if not isinstance(data, Folksonomy):
            raise InputError(f"FolkRank takes a Folksonomy, not {type(data).__name__}. Make one with folkgraph.read().")
        if not len(data):
            raise InputError("There are no assignments to rank. Load some first.")
        graph = Graph.from_arrays(shelf("graph", lambda: Graph.of(data).arrays()))
        self.model = Model(graph, damping, tolerance, shelf)
        super().__init__(Resolver(data, aliases or {}), self.model.system, variant, tolerance)
        self.for_bulk = self._without_assignments()

    def _set_solver(self, damping: float, tolerance: float) -> None:
        self.model = Model(self.model.graph, damping, tolerance, self.model.shelf)
        self.system, self.tolerance = self.model.system, tolerance
        self.for_bulk = self._without_assignments()

    def _without_assignments(self) -> "FolkRank":
        """The graph and the names: half as much to send to a worker. Rankers of other variants share it."""
        twin, data = copy(self), self.data
        vars(twin).pop("for_bulk", None)
        twin.data = Folksonomy.of_names(data.users, data.tags, data.resources, data.keep_case)
        twin.resolver = Resolver(twin.data, self.resolver.aliases)
        return twin

    def adjacency(self) -> "csr_array[np.int32]":
        """The symmetric matrix W over users, then tags, then resources, each in the order of their names."""
        from scipy.sparse import csr_array

        starts, columns, weights, _ = Adjacency.of(self.model.graph)  # not the model's: SciPy sorts rows in place
        return csr_array((weights, columns, starts.astype(np.int32 if starts[-1] < 2**31 else np.int64)))

    def trends(self, since: Moment, within: Ranking | None = None) -> Trends:
        """What rose and fell from the moment `since` until now: overall, or `within` one of this ranker's topics."""
        past = FolkRank(state_before(self.data, since), self.damping, self.variant, self.tolerance)
        later = within or self.rank()
        found = ((seed, past.data.names(seed.kind).find(self.data.names(seed.kind)[seed.id])) for seed in later.seeds)
        seeds = tuple(seed._replace(id=id_) for seed, id_ in found if id_ is not None)
        if later.seeds and not seeds:
            raise InputError(f"None of the topic's seeds was in use before {since}. Give a later date, or other seeds.")
        return Trends(past.rank_seeds(seeds), later)

    def explain(
        self, ranking: Ranking, kind: Kind, names: Iterable[Name] | Name, neighbours: int = NEIGHBOURS
    ) -> list[Explanation]:
        """Why some nodes have their scores in a ranking that this ranker made."""
        return self.explain_all(ranking, {kind: names}, neighbours)[kind]

    def explain_all(
        self, ranking: Ranking, names: Mapping[Kind, Iterable[Name] | Name], neighbours: int = NEIGHBOURS
    ) -> dict[Kind, list[Explanation]]:
        """`explain` for several kinds, at the cost of one."""
        check_k(neighbours)
        for kind in names:
            check_kind(kind)
        ids = {kind: [self.resolver.require(kind, name) for name in listed(some)] for kind, some in names.items()}
        explainer = self._explainer(ranking.seeds)
        return {kind: explainer.explain(kind, some, neighbours) for kind, some in ids.items()}

    def recommend(
        self,
        user: Name | None = None,
        resource: Name | None = None,
        k: int = 5,
        *,
        tags: Sequence[str] = (),
        title: str | None = None,
        fast: bool = False,
        explain: bool = False,
    ) -> Recommendation:
        """The best tags for a post. `tags`, typed so far, steer the list and are left out of it."""
        check_k(k)
        if fast and explain:
            raise InputError("An explanation takes exact solves, so it cannot be combined with the fast method.")
        query = self.resolver.query(Query(user, resource, tags, title))
        (recommendation,) = self._recommend([query], k=k, fast=fast, serial=False)
        return self._explained(recommendation, query) if explain else recommendation

    @overload
    def recommend_many(
        self, queries: Sequence[Any], k: int = 5, *, fast: bool = False, client: Any = None
    ) -> list[Recommendation]: ...

    @overload
    def recommend_many(
        self, queries: Iterable[Any], k: int = 5, *, fast: bool = False, client: Any = None
    ) -> Iterable[Recommendation]: ...

    def recommend_many(
        self, queries: Iterable[Any], k: int = 5, *, fast: bool = False, client: Any = None
    ) -> Iterable[Recommendation]:
        """`recommend` for each (user, resource) or `Query`, in order, solved in blocks on every core.

        A list or tuple gives a list. Any other iterable gives an iterator, which streams in bounded memory.
        With a Dask `client`, its workers do the work.
        """
        check_k(k)
        work = partial(FolkRank._recommend_block, variant=self.variant, k=k, fast=fast)
        results = in_bulk(work, self.for_bulk, map(Query.of, queries), client)
        return list(results) if isinstance(queries, Sequence) else results

    def _recommend_block(self, queries: list[Query], *, variant: Variant, k: int, fast: bool) -> list[Recommendation]:
        resolved = [self.resolver.query(query) for query in queries]
        return self.using(variant)._recommend(resolved, k=k, fast=fast, serial=True)

    def _recommend(self, queries: list[Resolved], *, k: int, fast: bool, serial: bool) -> list[Recommendation]:
        requests = [
            Request(preference_for(self.model.layout, seeds, self.variant), typed) for seeds, typed, _ in queries
        ]
        return [
            Recommendation(
                tuple(map(Scored, self.data.tags.take(ids), scores.tolist())),
                bound,
                fast,
                query.unknown,
                not query.seeds,
            )
            for query, (ids, scores, bound) in zip(
                queries, self.model.best_tags(requests, k, fast=fast, serial=serial), strict=True
            )
        ]

    def _explainer(self, seeds: Sequence[Seed]) -> Explainer:
        parts = preference_parts(self.model.layout, seeds, self.variant)
        return Explainer(self.data, self.model.system, self.model.adjacency, parts, self.tolerance)

    def _explained(self, recommendation: Recommendation, query: Resolved) -> Recommendation:
        """The same tags with converged scores, which are the ones that the parts add up to."""
        explainer = self._explainer(query.seeds)
        ids = self.data.tags.find_all([name for name, _ in recommendation]).tolist()
        explanations = tuple(explainer.explain("tag", ids, NEIGHBOURS))
        tags = tuple(Scored(explanation.name, explanation.score) for explanation in explanations)
        return replace(recommendation, tags=tags, error_bound=explainer.error_bound, explanations=explanations)
