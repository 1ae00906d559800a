"""The solver for one graph at one damping and tolerance. Each of its parts is made when it is first needed."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

from folkgraph.data.names import Ids
from folkgraph.ranking.solver.adjacency import Adjacency
from folkgraph.ranking.solver.changed_products import ChangedProducts
from folkgraph.ranking.solver.changes import ChangedGraph
from folkgraph.ranking.solver.edges import Cache, Edges, no_cache
from folkgraph.ranking.solver.exact import BestTags, Request, best_tags
from folkgraph.ranking.solver.kernels.building import Counts
from folkgraph.ranking.solver.kernels.lanes import LANES
from folkgraph.ranking.solver.local import LocalSolver, pays
from folkgraph.ranking.solver.products import ThreadedProducts
from folkgraph.ranking.solver.shortcuts import Shortcuts
from folkgraph.ranking.solver.system import System
from folkgraph.threads import THREADS

Item = TypeVar("Item")


def blocks(items: Iterable[Item]) -> Iterator[list[Item]]:
    """As many at a time as one pass over the edges can solve."""
    remaining = iter(items)
    while block := list(islice(remaining, LANES)):
        yield block


class Solver:
    """Threads that race for a missing part each make an equal one. That needs no lock, which a fork could inherit."""

    def __init__(self, edges: Edges, damping: float, tolerance: float, cache: Cache = no_cache) -> None:
        self.edges, self.layout, self.tolerance, self._cache = edges, edges.layout, tolerance, cache
        self.system = System(self.layout, ThreadedProducts(edges, THREADS), damping)
        # Bulk work gives each thread a block of its own, which shares nothing and waits for nobody.
        self.serial_system = self.system.through(ThreadedProducts(edges, 1))
        self._adjacency: Adjacency | None = None
        self._shortcuts: Shortcuts | None = None
        self._local: LocalSolver | None = None
        self._changed: tuple[Solver, ChangedGraph] | None = None

    def after(self, graph: ChangedGraph) -> "Solver":
        """The solver for this graph with some changes. It uses this one's edges as they are."""
        later, damping = Solver.__new__(Solver), self.system.damping
        later.layout, later.tolerance, later._changed = graph.layout, self.tolerance, (self, graph)
        later._local = later._shortcuts = None
        later.system = System(graph.layout, ChangedProducts(self.system.products, graph), damping)
        later.serial_system = later.system.through(ChangedProducts(self.serial_system.products, graph))
        return later

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets the edges, and derives the rest as it needs it."""
        if self._changed:
            return Solver.after, self._changed
        return Solver, (self.edges, self.system.damping, self.tolerance)

    @property
    def adjacency(self) -> Adjacency:
        if self._adjacency is None:
            self._adjacency = Adjacency(*self._cache("adjacency", lambda: Adjacency.of(self.edges)))
        return self._adjacency

    def neighbours(self, node: int) -> tuple[Ids, Counts]:
        """In the numbering of the `Adjacency` and in rising order, with their weights."""
        if self._changed:
            return self._changed[1].neighbours(self._changed[0].adjacency, node)
        return self.adjacency.row(node)

    @property
    def local(self) -> LocalSolver:
        if self._local is None and self._changed:
            self._local = self._changed[0].local.after(self.system, self._changed[1])
        elif self._local is None:
            self._local = LocalSolver(self.system, self.adjacency, self.tolerance, self._cache)
        return self._local

    def best_tags(
        self, requests: Sequence[Request], k: int, *, fast: bool = False, serial: bool = False, precise: bool = False
    ) -> list[BestTags]:
        """For at most `LANES` requests."""
        if fast and pays(self.system, k):
            return [self.local.best_tags(request, k) for request in requests]
        if self._shortcuts is None and not self._changed:  # they hold for a built graph only
            self._shortcuts = Shortcuts(self.edges, self.serial_system, self.tolerance, self._cache)
        holder = self._shortcuts or self
        system = holder.serial_system if serial else holder.system
        return best_tags(system, requests, k, self.tolerance, precise=precise, shortcuts=self._shortcuts)
