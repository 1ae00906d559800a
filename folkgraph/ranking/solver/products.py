"""Products with the adjacency, spread over threads. They are all that the solver asks of a graph's edges."""

from collections.abc import Callable
from functools import partial
from typing import Any, Protocol, cast

import numpy as np

from folkgraph.ranking.solver.edges import Edges
from folkgraph.ranking.solver.kernels import rows
from folkgraph.ranking.solver.kernels.lanes import Floats, zeros
from folkgraph.ranking.solver.kernels.rows import Rows
from folkgraph.settings import Kind
from folkgraph.threads import run_together

# Below this, a thread's share is done sooner than it is handed over.
ENTRIES_FOR_A_THREAD = 150_000


class Products(Protocol):
    """The kernels of `rows`, over all the rows of users or of resources."""

    def gather(self, kind: Kind, scale: float, source: Floats, into: Floats) -> None: ...

    def scatter(self, kind: Kind, scale: float, source: Floats, into: Floats) -> None: ...

    def relay(self, scale: float, source: Floats, into: Floats) -> None: ...

    def resource_row(self, row: int) -> tuple[rows.Columns, rows.Weights]: ...


class ThreadedProducts:
    def __init__(self, edges: Edges, threads: int, relayed: Rows | None = None) -> None:
        """`relayed` holds the resources' rows in another order, which is all the same to `relay`."""

        def split(whole: Rows) -> list[tuple[slice, Rows]]:
            # Each further thread also clears and adds a vector of its own.
            share = max(ENTRIES_FOR_A_THREAD, 2 * edges.layout.inner)
            return whole.split(max(1, min(threads, whole.entries // share)))

        self._edges, self._threads = edges, threads
        self._whole = {"user": edges.user_rows, "resource": edges.resource_rows}
        self._parts = {kind: split(whole) for kind, whole in self._whole.items()}
        self._relayed = split(relayed) if relayed else self._parts["resource"]
        self.resource_row = edges.resource_rows.row

    def __reduce__(self) -> tuple[Any, ...]:
        return ThreadedProducts, (self._edges, self._threads)  # or each part's view would be pickled as a copy

    def gather(self, kind: Kind, scale: float, source: Floats, into: Floats) -> None:
        if len(parts := self._parts[kind]) == 1:  # on a small graph, wrapping the call up would show
            rows.gather(*self._whole[kind], scale, source, into)
        else:
            run_together(*[partial(rows.gather, *part, scale, source, into[span]) for span, part in parts])

    def scatter(self, kind: Kind, scale: float, source: Floats, into: Floats) -> None:
        # Rows whose source is 0 are skipped, and seeds leave too few others to share out.
        if len(parts := self._parts[kind]) == 1 or (source.ndim == 1 and np.count_nonzero(source) < len(source) // 16):
            rows.scatter(*self._whole[kind], scale, source, into)
        else:
            _add_up([partial(rows.scatter, *part, scale, source[span]) for span, part in parts], into)

    def relay(self, scale: float, source: Floats, into: Floats) -> None:
        if len(parts := self._relayed) == 1:
            rows.relay(*parts[0][1], scale, source, into)
        else:
            _add_up([partial(rows.relay, *part, scale, source) for _, part in parts], into)


def _add_up(jobs: list[Callable[[Floats], None]], into: Floats) -> None:
    """Run jobs that each add to one vector. All but the first get a vector of their own, so none waits for a lock."""

    def aside(job: Callable[[Floats], None]) -> Floats | None:
        own = zeros(into.shape)
        job(own)
        return own

    for own in run_together(partial(jobs[0], into), *[partial(aside, job) for job in jobs[1:]])[1:]:
        into += cast(Floats, own)
