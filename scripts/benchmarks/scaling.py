"""Bulk work on one Dask worker and on two, each a process with one thread, and a solve on rows that they share."""

from collections.abc import Iterator

from distributed import Client

from folkgraph import FolkRank, Folksonomy
from folkgraph.data.triples import Triples
from folkgraph.ranking.distributed import distribute
from folkgraph.ranking.ranker import Ranker
from folkgraph.ranking.seeds import Resolver
from folkgraph.settings import DAMPING, KINDS, TOLERANCE, VARIANT
from scripts.benchmarks import inputs
from scripts.benchmarks.recommending import draw_pairs
from scripts.benchmarks.timing import duration, median_seconds, print_table, seconds
from tests.clusters import local_cluster


def spread_ranker(client: Client, data: Folksonomy) -> tuple[Ranker, list[int]]:
    """The ranker, and the bytes of rows on each worker."""
    triples = data.triples

    def read_slice(index: int, count: int) -> Triples:
        return triples.select(triples.users % count == index)

    graph = distribute(client, {kind: data.names(kind) for kind in KINDS}, read_slice, keep_case=False)
    held = client.gather(client.map(lambda shard: shard.__sizeof__(), graph.products.shards))
    return Ranker(Resolver(graph.data, {}), graph.system(DAMPING), VARIANT, TOLERANCE), held


def rows(data: Folksonomy) -> Iterator[list[str]]:
    ranker, pairs = FolkRank(data), draw_pairs(data, max(256, 3 * 10**9 // len(data)), real=True)
    ranker.recommend_many(pairs[:64])
    rate = len(pairs) / seconds(lambda: ranker.recommend_many(pairs))
    size = sum(
        array.nbytes for part in (ranker.model.graph.user_rows, ranker.model.graph.resource_rows) for array in part
    )
    yield ["threads, no cluster", f"{rate:,.0f}", "", duration(median_seconds(ranker.rank)), f"{size / 1e6:.0f} MB"]
    rates = []
    for workers in (1, 2):
        with local_cluster(workers) as cluster, Client(cluster) as client:
            ranker.recommend_many(pairs[:64], client=client)
            rates.append(len(pairs) / seconds(lambda: ranker.recommend_many(pairs, client=client)))
            spread, held = spread_ranker(client, data)
            solve, shares = median_seconds(spread.rank), " + ".join(f"{each / 1e6:.0f}" for each in held)
        yield [
            f"{workers} on Dask",
            f"{rates[-1]:,.0f}",
            f"{rates[-1] / rates[0]:.2f}x",
            duration(solve),
            f"{shares} MB",
        ]


def main() -> None:
    header = ["workers", "queries a second", "against one worker", "one solve", "rows held"]
    for name, data in inputs.chosen(__doc__, ["2M"]):
        print_table(f"Dask, {name}", header, rows(data))


if __name__ == "__main__":
    main()
