"""One global solve and the building of the adjacency, against the peers."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from folkgraph import FolkRank, Folksonomy
from folkgraph.ranking.tables import Tables
from folkgraph.settings import KINDS, TOLERANCE
from scripts.benchmarks import inputs
from scripts.benchmarks.peers import LIBRARIES, LONG, Peers, coo_adjacency
from scripts.benchmarks.timing import duration, median_seconds, print_table, seconds


def usual_seconds(work: Callable[[], object], first: float) -> float:
    return first if first > LONG else median_seconds(work, budget=0.5)


def solves(data: Folksonomy) -> Iterator[list[str]]:
    peers = Peers(data)
    uniform = np.full(peers.size, 1 / peers.size)
    exact = peers.exact(uniform)
    graph = FolkRank(data).tables.edges.arrays()

    def ours() -> np.ndarray:
        # A new ranker on the same graph, so that nothing is left from the call before.
        ranking = FolkRank(Tables(data, cache=lambda name, compute: graph)).rank()
        return np.concatenate([ranking.scores(kind) for kind in KINDS])

    if (error := np.abs(ours() - exact).sum()) > TOLERANCE:
        raise SystemExit(f"folkgraph is off by {error:.1e}, so the comparison is void.")
    own = median_seconds(ours, budget=0.5)
    yield ["folkgraph", duration(own), "", f"{error:.0e}"]
    for name, trial in peers.trials(uniform, exact, LIBRARIES).items():
        time = usual_seconds(partial(trial.solve, uniform), trial.seconds)
        yield [name, duration(time), f"{time / own:.1f}x", f"{trial.error:.0e}"]


def builds(data: Folksonomy) -> Iterator[list[str]]:
    by_coo = partial(coo_adjacency, data)
    coo = usual_seconds(by_coo, seconds(by_coo))
    yield ["SciPy's COO route", duration(coo), ""]
    for name, build in (
        ("folkgraph, the whole SciPy matrix", lambda: FolkRank(data).adjacency()),
        ("folkgraph, the triangle that it solves on", lambda: FolkRank(data)),
    ):
        time = median_seconds(build, budget=0.5)
        yield [name, duration(time), f"{coo / time:.1f}x"]


def main() -> None:
    for name, data in inputs.chosen(__doc__, ["lastfm", "lobsters", "2M"]):
        print_table(f"One solve, {name}", ["solver", "time", "folkgraph's lead", "L1 error"], solves(data))
        print_table(f"Building the adjacency, {name}", ["builder", "time", "lead"], builds(data))


if __name__ == "__main__":
    main()
