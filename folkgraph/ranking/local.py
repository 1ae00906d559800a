"""The best tags from a bounded amount of work around the seeds."""

import threading
from functools import partial

import numpy as np

from folkgraph.data.names import Ids
from folkgraph.data.scored import best
from folkgraph.ranking.adjacency import Adjacency
from folkgraph.ranking.exact import BestTags, Request
from folkgraph.ranking.kernels import push
from folkgraph.ranking.kernels.lanes import Floats
from folkgraph.ranking.kernels.leaders import find_leaders
from folkgraph.ranking.preference import Preference
from folkgraph.ranking.shelf import Arrays, Shelf
from folkgraph.ranking.solver import spread
from folkgraph.ranking.system import Over, System

MOST_ENTRIES = 500_000  # of the adjacency, read for one query
FIRST_THRESHOLD = 1e-4  # of the seeds' weight
REFINEMENT = 4
SAFETY = 2.0


class LocalSolver:
    """Forward push, with the weight that is still on its way spread by degree.

    It pushes further while the last round moved the leading scores by more than the gap at the end of the list allows.
    """

    def __init__(self, system: System, adjacency: Adjacency, tolerance: float, shelf: Shelf) -> None:
        self._system, self._adjacency, self._tolerance, self._shelf = system, adjacency, tolerance, shelf
        self._tag_degrees = system.layout.by_id("tag", system.degrees)
        self._backgrounds: dict[Over, Arrays] = {}
        self._of_thread = threading.local()

    def best_tags(self, request: Request, k: int) -> BestTags:
        layout, preference = self._system.layout, request.preference
        if not hasattr(self._of_thread, "frontier"):
            self._of_thread.frontier = push.Frontier.for_nodes(len(layout.degrees))
        frontier: push.Frontier = self._of_thread.frontier
        try:
            used = self._seed(frontier, preference, k + 1 + len(request.left_out))
            threshold, budget = FIRST_THRESHOLD * sum(preference.seeds.values()), MOST_ENTRIES
            before = np.empty(0)
            while True:
                used, budget = push.push(*self._adjacency[:3], frontier, used, self._system.damping, threshold, budget)
                tags, estimates = self._estimates(frontier, used, request)
                shape = 1, min(k, layout.tags) + 1
                scores, ids = np.empty(shape), np.empty(shape, np.int32)
                find_leaders(np.ones(len(tags)), estimates[:, None], tags, scores, ids)
                error_bound = self._system.damping * frontier.pending[1 : used + 1].sum() + self._tolerance
                if budget < MOST_ENTRIES // 8 or threshold * MOST_ENTRIES <= self._tolerance:
                    break
                if len(before) and self._settled(before, estimates, scores[0]):
                    break
                before, threshold = estimates, threshold / REFINEMENT
        except BaseException:
            del self._of_thread.frontier  # which slots it holds is unknown
            raise
        frontier.slot_of[frontier.nodes[1 : used + 1]] = 0
        return BestTags.first(k, ids[0], scores[0], float(error_bound))

    def _settled(self, before: Floats, estimates: Floats, leading: Floats) -> bool:
        leaders = best(estimates, len(leading) + 5)
        if leading[-1] == -np.inf or leaders.max() >= len(before):
            return False
        moves = estimates[leaders] - before[leaders]
        return bool(leading[-2] - leading[-1] > SAFETY * np.abs(moves).max())

    def _seed(self, frontier: push.Frontier, preference: Preference, wanted: int) -> int:
        """Also enter, with no weight, the tags that would lead among those that no push reaches."""
        layout = self._system.layout
        _, ascending = self._background(preference.over)
        by_background = ascending[:wanted] if preference.evenly < 0 else ascending[-wanted:]
        bystanders = layout.users + np.concatenate([by_background, layout.tag_ids[:wanted]])
        nodes = np.concatenate([self._adjacency.index_of[list(preference.seeds)], bystanders], dtype=np.int32)
        weights = np.concatenate([list(preference.seeds.values()), np.zeros(len(bystanders))])
        return push.receive(self._adjacency.starts, frontier, 0, nodes, weights, 1.0)

    def _estimates(self, frontier: push.Frontier, used: int, request: Request) -> tuple[Ids, Floats]:
        system, preference = self._system, request.preference
        tags, scores = push.arrived_at_tags(frontier, used, system.layout.users, system.layout.inner)
        scores *= 1 - system.damping
        seeded = Preference(preference.seeds, by_degree=preference.by_degree)
        level = system.mean_levels([seeded], "tag")[0] - scores.sum() / system.degree_of_a_kind
        scores += level * self._tag_degrees[tags] + preference.evenly * self._background(preference.over)[0][tags]
        for id_ in request.left_out:
            scores[tags == id_] = -np.inf
        return tags, scores

    def _background(self, over: Over) -> Arrays:
        """The tags' weights for an even preference, and the tags' ids in rising order of that."""
        if over not in self._backgrounds:
            name = f"even-{'-'.join(over or ['all'])}-{self._system.damping!r}-{self._tolerance!r}"
            self._backgrounds[over] = self._shelf(name, partial(self._solve_background, over))
        return self._backgrounds[over]

    def _solve_background(self, over: Over) -> Arrays:
        solution = spread(self._system, Preference(evenly=1.0, over=over), tolerance=self._tolerance)
        weights = self._system.layout.by_id("tag", solution.weights)
        return weights, np.argsort(weights, kind="stable").astype(np.int32)
