"""The ranker."""

from typing import TYPE_CHECKING

import numpy as np

from folkgraph.data import Folksonomy
from folkgraph.errors import InputError
from folkgraph.ranking.adjacency import Adjacency
from folkgraph.ranking.graph import Graph
from folkgraph.ranking.kernels.lanes import Floats
from folkgraph.ranking.preference import Preference
from folkgraph.ranking.products import ThreadedProducts
from folkgraph.ranking.results import Ranking
from folkgraph.ranking.solver import spread
from folkgraph.ranking.system import System
from folkgraph.ranking.threads import THREADS
from folkgraph.settings import DAMPING, KINDS, TOLERANCE, VARIANT, Variant, check_solver, check_variant

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class FolkRank:
    def __init__(
        self,
        data: Folksonomy,
        damping: float = DAMPING,
        variant: Variant = VARIANT,
        tolerance: float = TOLERANCE,
        *,
        graph: Graph | None = None,
    ) -> None:
        check_solver(damping, tolerance)
        check_variant(variant)
        if not len(data):
            raise InputError("There are no assignments to rank. Load some first.")
        self.data, self.damping, self.variant, self.tolerance = data, damping, variant, tolerance
        self.graph = graph or Graph.of(data)
        self._system = System(self.graph.layout, ThreadedProducts(self.graph, THREADS), damping)

    def rank(self, start: Ranking | None = None) -> Ranking:
        """Global Adapted PageRank. `start`, a ranking of an earlier state of the data, saves sweeps."""
        return self._solve(Preference(evenly=1.0), start and self._carry_over(start))

    def _carry_over(self, earlier: Ranking) -> Floats:
        layout = self.graph.layout
        weights = layout.degrees[: layout.inner] / layout.degrees.sum()
        for kind in ("tag", "user"):
            ids = self.data.names(kind).find_all(earlier.data.names(kind).array)
            weights[layout.node_of[layout.span(kind)][ids[ids >= 0]]] = earlier.scores(kind)[ids >= 0]
        return weights

    def topic(self, *, tags=(), users=(), resources=()) -> Ranking:
        layout = self.graph.layout
        seeds = {}
        for kind, given in zip(KINDS, (users, tags, resources)):
            given = given if isinstance(given, dict) else dict.fromkeys(given, 1)
            for name, weight in given.items():
                seeds[layout.node(kind, self.data.find(kind, name))] = weight * layout.count(kind) / len(given)
        total = len(layout.degrees) + sum(seeds.values())
        return self._solve(Preference({n: w / total for n, w in seeds.items()}, -sum(seeds.values()) / total))

    def adjacency(self) -> "csr_array":
        from scipy.sparse import csr_array

        starts, columns, weights = Adjacency.of(self.graph)
        return csr_array((weights, columns, starts.view(np.int64)))

    def _solve(self, preference: Preference, start: Floats | None = None) -> Ranking:
        solution = spread(self._system, preference, tolerance=self.tolerance, start=start)
        scores = {kind: self.graph.layout.by_id(kind, solution.weights) for kind in KINDS}
        return Ranking(self.data, scores, solution.error_bound, solution.sweeps)
