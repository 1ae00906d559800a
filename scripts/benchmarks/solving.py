"""One global solve and the building of the adjacency, against the peers."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from folkgraph import FolkRank, Folksonomy
from folkgraph.settings import KINDS, TOLERANCE
from scripts.benchmarks import inputs
from scripts.benchmarks.peers import Peers, coo_adjacency
from scripts.benchmarks.timing import duration, median_seconds, print_table


def solves(data: Folksonomy) -> Iterator[list[str]]:
    peers = Peers(data)
    uniform = np.full(peers.size, 1 / peers.size)
    exact = peers.exact(uniform)
    graph = FolkRank(data).tables.edges.arrays()

    def ours() -> np.ndarray:
        # A new ranker on the same graph, so that nothing is left from the call before.
        ranking = FolkRank(data, cache=lambda name, compute: graph).rank()
        return np.concatenate([ranking.scores(kind) for kind in KINDS])

    solvers = {name: partial(solve, uniform) for name, solve in peers.calibrated(uniform).items()}
    times = {}
    for name, solve in {"folkgraph": ours, **solvers}.items():
        error = np.abs(solve() - exact).sum()
        if error > TOLERANCE:
            raise SystemExit(f"{name} is off by {error:.1e}, so the comparison is void.")
        times[name] = median_seconds(solve)
        yield [name, duration(times[name]), f"{times[name] / times['folkgraph']:.1f}x", f"{error:.0e}"]


def builds(data: Folksonomy) -> Iterator[list[str]]:
    coo = median_seconds(lambda: coo_adjacency(data))
    yield ["SciPy's COO route", duration(coo), ""]
    for name, build in (
        ("folkgraph, the whole SciPy matrix", lambda: FolkRank(data).adjacency()),
        ("folkgraph, the triangle that it solves on", lambda: FolkRank(data)),
    ):
        time = median_seconds(build)
        yield [name, duration(time), f"{coo / time:.1f}x"]


def main() -> None:
    for name, data in inputs.chosen(__doc__):
        print_table(f"One solve, {name}", ["solver", "time", "folkgraph's lead", "L1 error"], solves(data))
        print_table(f"Building the adjacency, {name}", ["builder", "time", "lead"], builds(data))


if __name__ == "__main__":
    main()
