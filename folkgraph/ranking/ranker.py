"""Whole rankings. They need only products with the adjacency, wherever its rows are held."""

from copy import copy
from dataclasses import replace
from typing import Self

from folkgraph.ranking.kernels.lanes import Floats
from folkgraph.ranking.layout import INNER_KINDS
from folkgraph.ranking.results import Ranking
from folkgraph.ranking.seeds import Resolver, Seed, Weighted
from folkgraph.ranking.solver import spread
from folkgraph.ranking.system import System
from folkgraph.ranking.variants import preference_for
from folkgraph.settings import (
    KINDS,
    Variant,
    check_solver,
    check_variant,
)


class Ranker:
    """Of `resolver.data`, it reads only the names."""

    def __init__(self, resolver: Resolver, system: System, variant: Variant, tolerance: float) -> None:
        self.resolver, self.data, self.system = resolver, resolver.data, system
        self.variant, self.tolerance = variant, float(tolerance)

    @property
    def damping(self) -> float:
        return self.system.damping

    def using(self, variant: Variant, *, damping: float | None = None, tolerance: float | None = None) -> Self:
        """A ranker with other settings, which shares this one's graph."""
        check_variant(variant)
        damping, tolerance = self.damping if damping is None else damping, tolerance or self.tolerance
        twin = copy(self)
        twin.variant = variant
        if (damping, tolerance) != (self.damping, self.tolerance):
            check_solver(damping, tolerance)
            twin._set_solver(damping, float(tolerance))
        return twin

    def _set_solver(self, damping: float, tolerance: float) -> None:
        self.system, self.tolerance = System(self.system.layout, self.system.products, damping), tolerance

    def rank(self, start: Ranking | None = None) -> Ranking:
        """Global Adapted PageRank. `start`, a ranking of an earlier state of the data, saves sweeps."""
        return self.rank_seeds((), start)

    def degrees(self) -> Ranking:
        """Each node's share of all degree: what plain counting would give."""
        layout = self.system.layout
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
        layout = self.system.layout
        preference = preference_for(layout, seeds, self.variant)
        guess = None if start is None else self._carried(start)
        solution = spread(self.system, preference, tolerance=self.tolerance, start=guess)
        scores = {kind: layout.by_id(kind, solution.weights) for kind in KINDS}
        return Ranking(self.resolver, scores, seeds, solution.error_bound, solution.sweeps)

    def _carried(self, earlier: Ranking) -> Floats:
        """Another ranking's weights on our inner nodes, and a share by degree on the new ones."""
        layout = self.system.layout
        weights: Floats = layout.degrees[: layout.inner] / layout.degrees.sum()
        for kind in INNER_KINDS:
            ids = self.data.names(kind).find_all(earlier.data.names(kind).array)
            weights[layout.node_of[layout.span(kind)][ids[ids >= 0]]] = earlier.scores(kind)[ids >= 0]
        return weights
