"""The best tags from a bounded amount of work around the seeds."""

import threading
from functools import partial

import numpy as np

from folkgraph.data.names import Arrays
from folkgraph.ranking.solver.adjacency import Adjacency
from folkgraph.ranking.solver.edges import Cache
from folkgraph.ranking.solver.exact import BestTags, Request
from folkgraph.ranking.solver.iteration import solve
from folkgraph.ranking.solver.kernels import estimate, push
from folkgraph.ranking.solver.system import Over, Preference, System
from folkgraph.settings import KINDS


class LocalSolver:
    """Forward push, with the weight that is still pending spread by degree.

    Most of that guess's error is weight on its way back to where it came from, so the leading tags then pull their
    neighbours' pending weight exactly. A second round follows if that correction is large beside the list's last gap.
    """

    def __init__(self, system: System, adjacency: Adjacency, tolerance: float, cache: Cache) -> None:
        self._system, self._adjacency, self._tolerance, self._cache = system, adjacency, tolerance, cache
        degrees, return_chances = cache("returns", self._degrees_and_return_chances)
        echo = 1 / (1 - system.damping**2 * return_chances)
        rows = adjacency.as_rows(degrees)
        self._walk = estimate.Walk(rows, system.layout.users, echo, system.degree_of_a_kind, system.damping)
        self._backgrounds: dict[Over, Arrays] = {}
        self._of_thread = threading.local()

    def best_tags(self, request: Request, k: int) -> BestTags:
        k = min(k, self._system.layout.tags)
        if not hasattr(self._of_thread, "frontier"):
            self._of_thread.frontier = push.Frontier.of(self._walk.rows)
        question = self._question(request, k + 1 + len(request.left_out))
        ids, scores, pending = estimate.best_tags(self._walk, self._of_thread.frontier, question, k)
        return BestTags(ids, scores, self._system.damping * pending + self._tolerance * abs(request.preference.evenly))

    def _question(self, request: Request, wanted: int) -> estimate.Question:
        """Among its seeds, with no weight, are the tags that would lead among those that no push reaches."""
        layout, preference = self._system.layout, request.preference
        background, ascending = self._background(preference.over)
        by_degree, allowed = layout.tag_ids, request.allowed
        if allowed is not None:
            ascending, by_degree = ascending[allowed[ascending]], by_degree[allowed[by_degree]]
        by_background = ascending[:wanted] if preference.evenly < 0 else ascending[-wanted:]
        bystanders = layout.users + np.concatenate([by_background, by_degree[:wanted]])
        return estimate.Question(
            np.concatenate([self._adjacency.index_of[list(preference.seeds)], bystanders]).astype(np.uint32),
            np.concatenate([list(preference.seeds.values()), np.zeros(len(bystanders))]),
            self._system.total_weight(Preference(preference.seeds), "tag"),
            background,
            float(preference.evenly),
            preference.by_degree / len(KINDS),
            np.array(request.left_out, np.int32),
            np.empty(0, bool) if allowed is None else allowed,
        )

    def _degrees_and_return_chances(self) -> Arrays:
        layout = self._system.layout
        degrees = np.empty(len(layout.degrees))
        degrees[self._adjacency.index_of] = layout.degrees
        return degrees, push.return_chances(self._adjacency.as_rows(degrees), layout.users, layout.inner)

    def _background(self, over: Over) -> Arrays:
        """The tags' weights for an even preference, and the tags' ids in rising order of that."""
        if over not in self._backgrounds:
            name = f"even-{'-'.join(over or ['all'])}-{self._system.damping!r}-{self._tolerance!r}"
            self._backgrounds[over] = self._cache(name, partial(self._solve_background, over))
        return self._backgrounds[over]

    def _solve_background(self, over: Over) -> Arrays:
        solution = solve(self._system, Preference(evenly=1.0, over=over), tolerance=self._tolerance)
        weights = self._system.layout.by_id("tag", solution.weights)
        return weights, np.argsort(weights, kind="stable").astype(np.int32)
