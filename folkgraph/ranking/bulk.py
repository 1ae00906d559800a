"""Many queries, a block at a time: on this process's threads, or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar

from folkgraph import cluster
from folkgraph.ranking.kernels.lanes import LANES
from folkgraph.ranking.threads import in_order

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")


def in_bulk(
    work: Callable[[Shared, list[Item]], list[Result]], shared: Shared, items: Iterable[Item], client: Any = None
) -> Iterator[Result]:
    """One result for each item, in order and in bounded memory. `work` gets a block of items and uses one thread."""
    if client is None:
        return chain.from_iterable(in_order(partial(work, shared), blocks(items)))
    return chain.from_iterable(cluster.map_in_order(client, work, shared, blocks(items)))


def blocks(items: Iterable[Item]) -> Iterator[list[Item]]:
    remaining = iter(items)
    while block := list(islice(remaining, LANES)):
        yield block
