"""The ranker: names in, names out."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from folkgraph.data import Folksonomy
from folkgraph.data.scored import Scored
from folkgraph.errors import InputError
from folkgraph.ranking.exact import Request
from folkgraph.ranking.explanation import NEIGHBOURS, Explainer, Explanation
from folkgraph.ranking.graph import INNER_KINDS, Graph
from folkgraph.ranking.kernels.lanes import Floats
from folkgraph.ranking.model import Model, blocks
from folkgraph.ranking.results import Ranking, Recommendation
from folkgraph.ranking.seeds import Name, Query, Resolved, Resolver, Seed, Weighted, listed
from folkgraph.ranking.shelf import Shelf, no_shelf
from folkgraph.ranking.solver import spread
from folkgraph.ranking.threads import in_order
from folkgraph.ranking.trends import Moment, Trends, state_before
from folkgraph.ranking.variants import preference_for, preference_parts
from folkgraph.settings import (
    DAMPING,
    KINDS,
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


class FolkRank:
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
        self.data, self.damping, self.variant, self.tolerance = data, float(damping), variant, float(tolerance)
        self.resolver = Resolver(data, aliases or {})
        graph = Graph.from_arrays(shelf("graph", lambda: Graph.of(data).arrays()))
        self.model = Model(graph, damping, tolerance, shelf)

    def using(self, variant: Variant, *, damping: float | None = None, tolerance: float | None = None) -> "FolkRank":
        """A ranker with other settings, which shares this one's graph."""
        check_variant(variant)
        twin = copy(self)
        twin.variant = variant
        twin.damping = self.damping if damping is None else damping
        twin.tolerance = self.tolerance if tolerance is None else tolerance
        if (twin.damping, twin.tolerance) != (self.damping, self.tolerance):
            check_solver(twin.damping, twin.tolerance)
            twin.model = Model(self.model.graph, twin.damping, twin.tolerance, self.model.shelf)
        return twin

    def adjacency(self) -> "csr_array[np.int32]":
        """The symmetric matrix W over users, then tags, then resources, each in the order of their names."""
        from scipy.sparse import csr_array

        starts, columns, weights, _ = self.model.adjacency
        # SciPy sorts rows in place, so it gets copies.
        return csr_array((weights.copy(), columns.copy(), starts.astype(np.int32 if starts[-1] < 2**31 else np.int64)))

    def rank(self, start: Ranking | None = None) -> Ranking:
        """Global Adapted PageRank. `start`, a ranking of an earlier state of the data, saves sweeps."""
        return self.rank_seeds((), start)

    def degrees(self) -> Ranking:
        """Each node's share of all degree: what plain counting would give."""
        layout = self.model.layout
        shares = layout.degrees / layout.degrees.sum()
        return Ranking(self.resolver, {kind: layout.by_id(kind, shares) for kind in KINDS}, (), 0.0, 0)

    def compare(self, topic: Ranking) -> dict[str, Ranking]:
        """What FolkRank is meant to improve on, for the same seeds."""
        adapted = self.using("adapted-pagerank").rank_seeds(topic.seeds)
        return {"adapted-pagerank": adapted, "degree": replace(self.degrees(), seeds=topic.seeds)}

    def topic(
        self, *, tags: Weighted = None, users: Weighted = None, resources: Weighted = None, title: str | None = None
    ) -> Ranking:
        """FolkRank for seeds, given as lists of names or as names with weights. A title's known words count as tags."""
        return self.rank_seeds(self.resolver.topic({"tag": tags, "user": users, "resource": resources}, title))

    def rank_seeds(self, seeds: tuple[Seed, ...], start: Ranking | None = None) -> Ranking:
        """The ranking for another one's `seeds`."""
        layout = self.model.layout
        preference = preference_for(layout, seeds, self.variant)
        guess = None if start is None else self._carried(start)
        solution = spread(self.model.system, preference, tolerance=self.tolerance, start=guess)
        scores = {kind: layout.by_id(kind, solution.weights) for kind in KINDS}
        return Ranking(self.resolver, scores, seeds, solution.error_bound, solution.sweeps)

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
    def recommend_many(self, queries: Sequence[Any], k: int = 5, *, fast: bool = False) -> list[Recommendation]: ...

    @overload
    def recommend_many(self, queries: Iterable[Any], k: int = 5, *, fast: bool = False) -> Iterable[Recommendation]: ...

    def recommend_many(self, queries: Iterable[Any], k: int = 5, *, fast: bool = False) -> Iterable[Recommendation]:
        """`recommend` for each (user, resource) or `Query`, in order, solved in blocks on every core.

        A list or tuple gives a list. Any other iterable gives an iterator, which streams in bounded memory.
        """
        check_k(k)
        resolved = (self.resolver.query(Query.of(query)) for query in queries)
        results = chain.from_iterable(in_order(partial(self._recommend, k=k, fast=fast, serial=True), blocks(resolved)))
        return list(results) if isinstance(queries, Sequence) else results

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

    def _carried(self, earlier: Ranking) -> Floats:
        """Another ranking's weights on our inner nodes, and a share by degree on the new ones."""
        layout = self.model.layout
        weights: Floats = layout.degrees[: layout.inner] / layout.degrees.sum()
        for kind in INNER_KINDS:
            ids = self.data.names(kind).find_all(earlier.data.names(kind).array)
            weights[layout.node_of[layout.span(kind)][ids[ids >= 0]]] = earlier.scores(kind)[ids >= 0]
        return weights
