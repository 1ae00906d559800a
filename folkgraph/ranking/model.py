"""Everything that is derived from one graph at one damping, each part when it is first needed."""

from typing import Any

from folkgraph.ranking.adjacency import Adjacency
from folkgraph.ranking.exact import BestTags, Request, best_tags
from folkgraph.ranking.graph import Graph
from folkgraph.ranking.local import LocalSolver
from folkgraph.ranking.products import ThreadedProducts
from folkgraph.ranking.shelf import Shelf, no_shelf
from folkgraph.ranking.system import System
from folkgraph.ranking.threads import THREADS


class Model:
    """Threads that race for a missing part each make an equal one. That needs no lock, which a fork could inherit."""

    def __init__(self, graph: Graph, damping: float, tolerance: float, shelf: Shelf) -> None:
        self.graph, self.layout = graph, graph.layout
        self.system = System(self.layout, ThreadedProducts(self.graph, THREADS), damping)
        # Bulk work gives each thread a block of its own, which shares nothing and waits for nobody.
        self.serial_system = self.system.through(ThreadedProducts(self.graph, 1))
        self.tolerance, self.shelf = tolerance, shelf
        self._adjacency: Adjacency | None = None
        self._local: LocalSolver | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets the graph, and derives the rest as it needs it."""
        return Model, (self.graph, self.system.damping, self.tolerance, no_shelf)

    @property
    def adjacency(self) -> Adjacency:
        if self._adjacency is None:
            self._adjacency = Adjacency(*self.shelf("adjacency", lambda: Adjacency.of(self.graph)))
        return self._adjacency

    @property
    def local(self) -> LocalSolver:
        if self._local is None:
            self._local = LocalSolver(self.system, self.adjacency, self.tolerance, self.shelf)
        return self._local

    def best_tags(self, requests: list[Request], k: int, *, fast: bool = False, serial: bool = False) -> list[BestTags]:
        """For at most `LANES` requests."""
        if fast:
            return [self.local.best_tags(request, k) for request in requests]
        return best_tags(self.serial_system if serial else self.system, requests, k, self.tolerance)
