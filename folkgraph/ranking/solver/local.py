"""The best tags from a bounded amount of work around the seeds."""

import threading
from copy import copy
from functools import partial
from typing import NamedTuple

import numpy as np

from folkgraph.data.names import Arrays, Ids
from folkgraph.data.renumbering import Integers
from folkgraph.ranking.solver.adjacency import Adjacency
from folkgraph.ranking.solver.changes import ChangedGraph, SomeRows
from folkgraph.ranking.solver.edges import Cache
from folkgraph.ranking.solver.exact import BestTags, Request
from folkgraph.ranking.solver.iteration import solve
from folkgraph.ranking.solver.kernels import estimate, push
from folkgraph.ranking.solver.kernels.lanes import Floats
from folkgraph.ranking.solver.system import Over, Preference, System
from folkgraph.settings import KINDS

_DEEPEST = 10.0
_MOST_MOVED = 0.15  # about the bound that a push leaves anyway


def _depth(k: int) -> float:
    """How many times further than usual to push. Down a long list, the gaps between scores are that much smaller."""
    return min(max(k / estimate.SETTLED, 1.0), _DEEPEST)


def pays(system: System, k: int) -> bool:
    """For a long list on a small graph, the push might cover all edges, and the exact solve is quicker."""
    return k <= estimate.SETTLED or len(KINDS) * system.degree_of_a_kind > estimate.MOST_ENTRIES * _depth(k)


class _Background(NamedTuple):
    weights: Floats  # by tag, for an even preference
    ascending: Ids  # the tags in rising order of that
    error: float


class LocalSolver:
    """Forward push, with the weight that is still pending spread by degree.

    Most of that guess's error is weight on its way back to where it came from, so the leading tags then pull their
    neighbours' pending weight exactly. A second round follows if that correction is large beside the list's last gap.
    """

    def __init__(self, system: System, adjacency: Adjacency, tolerance: float, cache: Cache) -> None:
        self._system, self._adjacency, self._tolerance, self._cache = system, adjacency, tolerance, cache
        degrees, return_chances = cache("returns", self._degrees_and_return_chances)
        echo, nothing = 1 / (1 - system.damping**2 * return_chances), np.empty(0, np.int64)
        links = push.Links(adjacency.as_rows(degrees), *SomeRows.of(nothing, nothing, nothing))
        self._walk = estimate.Walk(links, system.layout.users, len(echo), echo, system.degree_of_a_kind, system.damping)
        self._backgrounds: dict[Over, _Background] = {}
        self._of_thread = threading.local()
        self._changed: tuple[LocalSolver, ChangedGraph] | None = None

    def after(self, system: System, graph: ChangedGraph) -> "LocalSolver":
        """For this graph with some changes. Its walk knows nodes by their indexes, and tags by their steady ids."""
        later, (rows, *_) = copy(self), self._walk.links
        degrees = np.append(rows.degrees, np.zeros(graph.later("resource").stop - len(rows.degrees)))
        for kind in KINDS:
            np.add.at(degrees, graph.indexes(kind, graph.ends[kind]), 2.0 * graph.signs)
        degrees[graph.extra.ids[degrees[graph.extra.ids] == 0]] = estimate.GONE
        echo = np.append(self._walk.echo, np.ones(len(graph.later("tag"))))
        links = push.Links(rows._replace(degrees=degrees), *graph.extra)
        later._walk = self._walk._replace(links=links, echo=echo, degree_of_a_kind=system.degree_of_a_kind)
        later._system, later._backgrounds, later._changed = system, {}, (self, graph)
        return later

    def best_tags(self, request: Request, k: int) -> BestTags:
        k, rows = min(k, self._system.layout.tags), self._walk.links.rows
        frontier = getattr(self._of_thread, "frontier", None)
        if frontier is None or len(frontier.slot_of) < len(rows.degrees):
            frontier = self._of_thread.frontier = push.Frontier.of(rows)
        background = self._background(request.preference.over)
        question = self._question(request, background, k + 1 + len(request.left_out))
        ids, scores, pending = estimate.best_tags(self._walk, frontier, question, k, _depth(k))
        if self._changed:
            ids = self._changed[1].numberings["tag"].current(ids)
            ids, scores = ids[order := np.lexsort((ids, -scores))], scores[order]
        return BestTags(ids, scores, self._system.damping * pending + background.error * abs(request.preference.evenly))

    def _question(self, request: Request, background: _Background, wanted: int) -> estimate.Question:
        """Among its seeds, with no weight, are the tags that would lead among those that no push reaches."""
        preference, allowed, ascending = request.preference, request.allowed, background.ascending
        by_degree = self._system.layout.tag_ids
        if allowed is not None:
            by_degree, allowed = by_degree[allowed[by_degree]], np.zeros(len(background.weights), bool)
            allowed[self._steady(by_degree)] = True
            ascending = ascending[allowed[ascending]]
        by_background = ascending[:wanted] if preference.evenly < 0 else ascending[-wanted:]
        bystanders = np.concatenate([by_background, self._steady(by_degree[:wanted])])
        return estimate.Question(
            self._indexes(list(preference.seeds), bystanders).astype(np.uint32),
            np.concatenate([list(preference.seeds.values()), np.zeros(len(bystanders))]),
            self._system.total_weight(Preference(preference.seeds), "tag"),
            background.weights,
            float(preference.evenly),
            preference.by_degree / len(KINDS),
            self._steady(np.array(request.left_out, np.int32)),
            np.empty(0, bool) if allowed is None else allowed,
        )

    def _steady(self, tags: Ids) -> Ids:
        return self._changed[1].numberings["tag"].steady(tags) if self._changed else tags

    def _indexes(self, nodes: list[int], tags: Ids) -> Integers:
        if not self._changed:
            return np.concatenate([self._adjacency.index_of[nodes], self._system.layout.users + tags])
        graph = self._changed[1]
        of_nodes = (graph.indexes(kind, np.array([steady])) for kind, steady in map(graph.steady, nodes))
        return np.concatenate([*of_nodes, graph.indexes("tag", tags)])

    def _degrees_and_return_chances(self) -> Arrays:
        layout = self._system.layout
        degrees = np.empty(len(layout.degrees))
        degrees[self._adjacency.index_of] = layout.degrees
        return degrees, push.return_chances(self._adjacency.as_rows(degrees), layout.users, layout.inner)

    def _background(self, over: Over) -> _Background:
        if over not in self._backgrounds:
            if self._changed:
                self._backgrounds[over] = self._carried(over, *self._changed)
            else:
                name = f"even-{'-'.join(over or ['all'])}-{self._system.damping!r}-{self._tolerance!r}"
                weights, ascending = self._cache(name, partial(self._solve_background, over))
                self._backgrounds[over] = _Background(weights, ascending, self._tolerance)
        return self._backgrounds[over]

    def _solve_background(self, over: Over) -> Arrays:
        solution = solve(self._system, Preference(evenly=1.0, over=over), tolerance=self._tolerance)
        weights = self._system.layout.by_id("tag", solution.weights)
        return weights, np.argsort(weights, kind="stable").astype(np.int32)

    def _carried(self, over: Over, base: "LocalSolver", graph: ChangedGraph) -> _Background:
        """The base's, for as long as the changes cannot have moved it far.

        With m the largest even share, no level is above m / 2. So an assignment that comes or goes adds at most 6 d m
        to the residual, and a node 2 (1 − d) m.
        """
        layouts, damping, weights = (graph.base, graph.layout), self._system.damping, np.zeros(len(self._walk.echo))
        sharing = [len(one.degrees) if over is None else len(over) * min(map(one.count, over)) for one in layouts]
        nodes = sum(len(numbering.born) + len(numbering.splice.gone) for numbering in graph.numberings.values())
        moved = (6 * len(graph.signs) * damping / (1 - damping) + 2 * nodes) / min(sharing)
        if moved > _MOST_MOVED:
            solved, ascending = self._solve_background(over)
            weights[steady := self._steady(np.arange(len(solved), dtype=np.int32))] = solved
            return _Background(weights, steady[ascending], self._tolerance)
        earlier = base._background(over)
        weights[: len(earlier.weights)] = earlier.weights
        return _Background(weights, earlier.ascending, earlier.error + moved)
