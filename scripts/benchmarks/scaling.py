"""Dask workers, each a process with one thread: bulk work on one and on two, and a graph whose rows they share."""

import argparse
import re
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from distributed import Client

from folkgraph import FolkRank, Folksonomy
from folkgraph.cluster import keeping
from folkgraph.cluster.graph import DistributedGraph, distribute
from folkgraph.data.triples import Triples
from folkgraph.ranking.ranker import Ranker
from folkgraph.settings import DAMPING, KINDS, TOLERANCE, VARIANT
from scripts.benchmarks import inputs
from scripts.benchmarks.recommending import draw_pairs
from scripts.benchmarks.timing import duration, median_seconds, print_table
from tests.clusters import local_cluster


def bulk_rows(data: Folksonomy) -> Iterator[list[str]]:
    ranker, pairs = FolkRank(data), draw_pairs(data, max(256, 3 * 10**9 // len(data)), real=True)

    def rate(client: object) -> float:
        ranker.recommend_many(pairs[:64], client=client)
        return len(pairs) / median_seconds(lambda: ranker.recommend_many(pairs, client=client))

    yield ["two threads, no cluster", f"{rate(None):,.0f}", "", "", ""]
    rates = []
    for workers in (1, 2):
        with local_cluster(workers) as cluster, Client(cluster) as client, keeping(client) as holding:
            rates.append((rate(client), rate(holding)))
        leads = ((f"{now:,.0f}", f"{now / one:.2f}x") for now, one in zip(rates[-1], rates[0], strict=True))
        yield [f"{workers} on Dask", *(cell for lead in leads for cell in lead)]


def spread(client: Client, data: Folksonomy, folder: Path) -> tuple[DistributedGraph, Ranker]:
    """Files stand in for Neo4j, so that each worker reads only its own slice."""
    count = len(client.nthreads())
    for index in range(count):
        np.save(folder / f"{index}.npy", data.triples.select(data.user_ids % count == index))
    names = {kind: data.names(kind) for kind in KINDS}
    graph = distribute(client, names, partial(read_slice, folder), keep_case=False)
    return graph, Ranker(graph, DAMPING, VARIANT, TOLERANCE)


def read_slice(folder: Path, index: int, count: int) -> Triples:
    return Triples(*np.load(folder / f"{index}.npy"))


def peak_bytes() -> int:
    """Not from getrusage, which starts at the peak of the parent."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024


def spread_rows(data: Folksonomy) -> Iterator[list[object]]:
    for workers in (1, 2, 4):
        with local_cluster(workers) as cluster, Client(cluster) as client, tempfile.TemporaryDirectory() as folder:
            spread(client, inputs.load("20k"), Path(folder))[1].rank()  # loads the kernels
            idle = client.run(peak_bytes)
            graph, ranker = spread(client, data, Path(folder))
            solve = median_seconds(ranker.rank)
            held = max(client.gather(client.map(lambda shard: shard.__sizeof__(), graph.products.shards)))
            growth = max(peak - idle[worker] for worker, peak in client.run(peak_bytes).items())
        yield [workers, duration(solve), f"{held / 1e6:.0f} MB", f"{growth / 1e6:.0f} MB"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bulk", default="2M", help="the data of the bulk work")
    parser.add_argument("--spread", default="18M", help="the data whose rows the workers share")
    given = parser.parse_args()
    header = ["", "queries a second", "against one worker", "once they hold the graph", "against one worker"]
    print_table(f"Bulk work, {given.bulk}", header, bulk_rows(inputs.load(given.bulk)))
    header = ["workers", "one solve", "the largest share of rows", "the most that a worker grew"]
    print_table(f"Spread rows, {given.spread}", header, spread_rows(inputs.load(given.spread)))


if __name__ == "__main__":
    main()
