"""The solver for one graph at one damping and tolerance. Each of its parts is made when it is first needed."""

from collections.abc import Sequence
from typing import Any

from folkgraph.ranking.solver.adjacency import Adjacency
from folkgraph.ranking.solver.edges import Cache, Edges, no_cache
from folkgraph.ranking.solver.exact import BestTags, Request, best_tags
from folkgraph.ranking.solver.local import LocalSolver
from folkgraph.ranking.solver.products import ThreadedProducts
from folkgraph.ranking.solver.shortcuts import Shortcuts
from folkgraph.ranking.solver.system import System
from folkgraph.ranking.solver.threads import THREADS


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

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets the edges, and derives the rest as it needs it."""
        return Solver, (self.edges, self.system.damping, self.tolerance)

    @property
    def adjacency(self) -> Adjacency:
        if self._adjacency is None:
            self._adjacency = Adjacency(*self._cache("adjacency", lambda: Adjacency.of(self.edges)))
        return self._adjacency

    def best_tags(
        self, requests: Sequence[Request], k: int, *, fast: bool = False, serial: bool = False, precise: bool = False
    ) -> list[BestTags]:
        """For at most `LANES` requests."""
        if not fast:
            if self._shortcuts is None:
                self._shortcuts = Shortcuts(self.edges, self.serial_system, self.tolerance)
            system = self.serial_system if serial else self.system
            return best_tags(system, requests, k, self.tolerance, precise=precise, shortcuts=self._shortcuts)
        if self._local is None:
            self._local = LocalSolver(self.system, self.adjacency, self.tolerance, self._cache)
        return [self._local.best_tags(request, k) for request in requests]
