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
from folkgraph.ranking.kernels.leaders import to_scores
from folkgraph.ranking.preference import Preference
from folkgraph.ranking.shelf import Arrays, Shelf
from folkgraph.ranking.solver import spread
from folkgraph.ranking.system import Over, System
from folkgraph.settings import KINDS

# For each round: the share of the seeds' weight that must be pending for each entry of a node's row, for a push.
THRESHOLDS = (1e-5, 2.5e-6, 6e-7)
MOST_ENTRIES = 400_000  # of the adjacency, pushed along for one query
RUNNERS_UP = 7


class LocalSolver:
    """Forward push, with the weight that is still pending spread by degree.

    Most of that guess's error is weight on its way back to where it came from, so the leading tags then pull their
    neighbours' pending weight exactly. Another round follows while that correction is large beside the list's last gap.
    """

    def __init__(self, system: System, adjacency: Adjacency, tolerance: float, shelf: Shelf) -> None:
        self._system, self._adjacency, self._tolerance, self._shelf = system, adjacency, tolerance, shelf
        self._rows = adjacency.starts, adjacency.columns, adjacency.weights
        self._degrees, return_chances = shelf("returns", self._degrees_and_return_chances)
        self._echo = 1 / (1 - system.damping**2 * return_chances)  # a tag's visits for each arrival
        self._backgrounds: dict[Over, Arrays] = {}
        self._of_thread = threading.local()

    def best_tags(self, request: Request, k: int) -> BestTags:
        layout, damping, k = self._system.layout, self._system.damping, min(k, self._system.layout.tags)
        # Taken out while in use, so that an interrupted query leaves no weight behind for the next.
        frontier = vars(self._of_thread).pop("frontier", None) or push.Frontier.for_nodes(len(layout.degrees))
        used = self._seed(frontier, request.preference, k + 1 + len(request.left_out))
        seeded, budget = sum(request.preference.seeds.values()), MOST_ENTRIES
        for threshold in THRESHOLDS:
            used, budget = push.push(*self._rows, frontier, used, damping, threshold * seeded, budget)
            pending = float(frontier.pending[1 : used + 1].sum())
            ids, scores, corrections = self._leaders(frontier, used, pending, request, k + RUNNERS_UP, 0.4 / threshold)
            if len(ids) <= k or scores[k - 1] - scores[k] >= np.abs(corrections[k - 1 : k + 2]).max():
                break
        frontier.slot_of[frontier.nodes[1 : used + 1]] = 0
        self._of_thread.frontier = frontier
        return BestTags(ids[:k], scores[:k], damping * pending + self._tolerance)

    def _leaders(
        self, frontier: push.Frontier, used: int, pending: float, request: Request, count: int, longest_row: float
    ) -> tuple[Ids, Floats, Floats]:
        """The ids and scores of the best tags, best first, and how far the pull moved each."""
        system, preference, damping = self._system, request.preference, self._system.damping
        tags, passed, waiting = push.weight_at_tags(frontier, used, system.layout.users, system.layout.tags)
        shares = self._degrees[system.layout.users + tags] / system.degree_of_a_kind
        certain = (1 - damping) * (passed + waiting)
        guessed = (1 - damping) * waiting * (self._echo[tags] - 1)
        on_tags = system.total_weight(Preference(preference.seeds), "tag")
        guessed += (on_tags - certain.sum() - guessed.sum()) * shares
        certain += preference.evenly * self._background(preference.over)[0][tags]
        certain += preference.by_degree / len(KINDS) * shares
        for id_ in request.left_out:
            certain[tags == id_] = -np.inf

        leaders = best(certain + guessed, count)
        ids, nodes = tags[leaders], system.layout.users + tags[leaders]
        short = frontier.lengths[frontier.slot_of[nodes]] <= longest_row
        expected = (pending - waiting.sum()) / 2 * shares[leaders[short]]
        corrections = np.zeros(len(ids))
        corrections[short] = push.pull(*self._rows, self._degrees, frontier, nodes[short]) - expected
        corrections *= (1 - damping) * damping * self._echo[ids]
        scores = certain[leaders] + np.clip(guessed[leaders] + corrections, 0, damping * pending)
        to_scores(np.ones(len(scores)), scores)
        order = np.lexsort((ids, -scores))
        return ids[order], scores[order], corrections[order]

    def _seed(self, frontier: push.Frontier, preference: Preference, wanted: int) -> int:
        """Also enter, with no weight, the tags that would lead among those that no push reaches."""
        layout = self._system.layout
        _, ascending = self._background(preference.over)
        by_background = ascending[:wanted] if preference.evenly < 0 else ascending[-wanted:]
        bystanders = layout.users + np.concatenate([by_background, layout.tag_ids[:wanted]])
        nodes = np.concatenate([self._adjacency.index_of[list(preference.seeds)], bystanders], dtype=np.int32)
        weights = np.concatenate([list(preference.seeds.values()), np.zeros(len(bystanders))])
        return push.receive(self._adjacency.starts, frontier, 0, nodes, weights, 1.0)

    def _degrees_and_return_chances(self) -> Arrays:
        layout = self._system.layout
        degrees = np.empty(len(layout.degrees))
        degrees[self._adjacency.index_of] = layout.degrees
        return degrees, push.return_chances(*self._rows, degrees, layout.users, layout.inner)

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
