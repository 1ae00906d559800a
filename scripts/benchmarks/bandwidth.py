"""A sweep of the solver beside the machine's memory bandwidth."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from folkgraph import FolkRank, Folksonomy
from folkgraph.ranking.solver.kernels.lanes import LANES, zeros
from folkgraph.settings import DAMPING
from folkgraph.threads import THREADS, run_together
from scripts.benchmarks import inputs
from scripts.benchmarks.timing import duration, median_seconds, print_table


def read_bandwidth() -> float:
    """Bytes a second with every thread adding up integers of its own, far more than any cache holds."""
    parts = [np.ones(1 << 26, np.int64) for _ in range(THREADS)]
    return sum(part.nbytes for part in parts) / median_seconds(lambda: run_together(*(part.sum for part in parts)))


def sweeps(data: Folksonomy, bandwidth: float) -> Iterator[list[str]]:
    solver = FolkRank(data).tables.solver(DAMPING)
    graph, products, layout = solver.edges, solver.system.products, solver.layout
    # The users' rows are read twice in a sweep, and the resources' once.
    passes = graph.user_rows, graph.user_rows, graph.resource_rows
    rows = sum(array.nbytes for part in passes for array in part)

    def sweep(source: np.ndarray, into: np.ndarray) -> None:
        products.gather("user", 1.0, source, into[layout.tags :])
        products.relay(1.0, source, into)
        products.scatter("user", 1.0, source[layout.tags :], into)

    for name, shape in (("one query", (layout.inner,)), (f"a block of {LANES}", (layout.inner, LANES))):
        source, into = zeros(shape), zeros(shape)
        source += 1
        taken = median_seconds(partial(sweep, source, into))
        streamed = rows + 3 * source.nbytes  # one vector is read, and one is read and written
        edges = graph.user_rows.entries + graph.resource_rows.entries
        rate = streamed / taken
        yield [
            name,
            duration(taken),
            f"{taken / edges * 1e9:.2f} ns",
            f"{rate / 1e9:.1f} GB/s",
            f"{rate / bandwidth:.0%}",
        ]


def main() -> None:
    bandwidth = read_bandwidth()
    for name, data in inputs.chosen(__doc__):
        header = ["sweep", "time", "for each edge", "streamed", f"of {bandwidth / 1e9:.0f} GB/s"]
        print_table(f"A sweep, {name}", header, sweeps(data, bandwidth))


if __name__ == "__main__":
    main()
