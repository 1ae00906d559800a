"""A graph whose rows are divided among the workers of a Dask cluster. After one shuffle, only vectors travel."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import getitem
from typing import Any

import numpy as np

from folkgraph.cluster import shards
from folkgraph.cluster.clients import translated, workers_of
from folkgraph.cluster.shards import Partition
from folkgraph.data import Folksonomy, Names
from folkgraph.data.names import fingerprint
from folkgraph.data.triples import Triples
from folkgraph.data.vocabulary import Vocabulary
from folkgraph.errors import ClusterError, InputError
from folkgraph.ranking.solver.kernels import rows
from folkgraph.ranking.solver.kernels.lanes import Floats
from folkgraph.ranking.solver.layout import Layout, Tally
from folkgraph.ranking.solver.system import System
from folkgraph.settings import KINDS, Kind
from folkgraph.text.index import TextIndex


@dataclass(frozen=True, eq=False)
class DistributedGraph:
    """The `Solvable` of a ranker whose process holds only the names."""

    vocabulary: Vocabulary
    layout: Layout
    products: "DistributedProducts"
    assignments: int
    fingerprint: str  # as of a `Folksonomy`

    @property
    def data(self) -> Folksonomy:
        raise InputError("That needs the assignments, which are on the cluster. Ask without the cluster.")

    @cached_property
    def matcher(self) -> TextIndex:
        return TextIndex.of_tags(self.vocabulary.tags)

    def system(self, damping: float) -> System:
        return System(self.layout, self.products, damping)


def distribute(
    client: Any, names: Mapping[Kind, Names], read_slice: Callable[[int, int], Triples], *, keep_case: bool
) -> DistributedGraph:
    """Worker i of n calls `read_slice(i, n)` for its assignments, as positions among `names`, each post's together."""
    workers = sorted(workers_of(client))
    count = len(workers)

    def on(worker: int, work: Callable[..., Any], *arguments: Any) -> Any:
        """A preference and no more, so that another worker takes over from one that dies."""
        return client.submit(work, *arguments, workers=workers[worker], allow_other_workers=True, pure=False)

    with translated():
        slices = [on(i, read_slice, i, count) for i in range(count)]
        sizes = tuple(len(names[kind]) for kind in KINDS)
        partition = Partition.of(
            _total(_results([on(i, shards.tally_of, slices[i], sizes) for i in range(count)])), count
        )
        if not partition.sizes[0]:
            raise InputError("There are no assignments to rank. Load some first.")
        sent = on(0, _same, partition)
        divided = [on(i, shards.divide, slices[i], sent) for i in range(count)]
        held = [
            on(j, shards.assemble, [on(i, getitem, divided[i], j) for i in range(count)], sent, j) for j in range(count)
        ]
        del slices, divided  # workers drop them after the shuffle, and Dask remembers how to make them again
        summaries = client.gather([on(j, shards.summary_of, held[j]) for j in range(count)])
    digests = [summary.digests for summary in summaries]
    of_users, of_resources = (sum(half) % 2**64 for half in zip(*digests, strict=True))
    tally = _total(summary.tally for summary in summaries)
    layout = Layout.of(tally, partition.node_of)
    if of_users != of_resources or not layout.degrees.all():
        raise ClusterError(shards.CHANGED)
    users, tags, resources = (
        Names(names[kind].array.filter(ids >= 0)) for kind, ids in zip(KINDS, partition.new_ids, strict=True)
    )
    vocabulary = Vocabulary(users, tags, resources, keep_case=keep_case)
    products = DistributedProducts(on, held, digests, partition)
    return DistributedGraph(
        vocabulary, layout, products, int(tally.of_user.sum()), fingerprint([users, tags, resources], of_users)
    )


class DistributedProducts:
    def __init__(
        self, on: Callable[..., Any], held: list[Any], digests: list[tuple[int, int]], partition: Partition
    ) -> None:
        self._on, self.shards, self._digests, self._partition = on, held, digests, partition

    def gather(self, kind: Kind, scale: float, source: Floats, into: Floats) -> None:
        self._add("gather", kind, scale, lambda span: (source, into[span]))

    def scatter(self, kind: Kind, scale: float, source: Floats, into: Floats) -> None:
        self._add("scatter", kind, scale, lambda span: (source[span], into))

    def relay(self, scale: float, source: Floats, into: Floats) -> None:
        self._add("relay", "resource", scale, lambda span: (source, into))

    def resource_row(self, row: int) -> tuple[rows.Columns, rows.Weights]:
        shard = int(np.searchsorted(self._partition.cuts["resource"], row, "right")) - 1
        first = self._partition.rows("resource", shard).start
        with translated():
            columns, weights = self._on(shard, shards.resource_row, self.shards[shard], row - first).result()
        return columns, weights

    def _add(self, name: str, kind: Kind, scale: float, ends: Callable[[slice], tuple[Floats, Floats]]) -> None:
        """`ends` gives the source and the target for a shard's rows."""
        pairs = [ends(self._partition.rows(kind, shard)) for shard in range(len(self.shards))]
        with translated():
            futures = [
                self._on(j, shards.product, self.shards[j], self._digests[j], name, kind, scale, source, len(into))
                for j, (source, into) in enumerate(pairs)
            ]
            for (_, into), added in zip(pairs, _results(futures), strict=True):
                into += added


def _results(futures: Sequence[Any]) -> Iterable[Any]:
    """One in memory at a time."""
    return (future.result() for future in futures)


def _total(tallies: Iterable[Tally]) -> Tally:
    return reduce(lambda total, tally: Tally(*map(np.add, total, tally)), tallies)


def _same(partition: Partition) -> Partition:
    """A task's result reaches each worker once, and can be made again. An argument would travel with every task."""
    return partition
