"""`map` on a cluster, for work that shares one large object."""

import time
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar

from folkgraph.cluster.clients import translated, workers_of

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")

_TASK_SECONDS = 0.3  # long enough that scheduling costs about 1%
_TASKS_FOR_A_THREAD = 3


def map_in_order(
    client: Any, work: Callable[[Shared, Item], Result], shared: Shared, items: Iterable[Item]
) -> Iterator[Result]:
    """Each worker receives `shared` once, also one that joins later. Dask runs a dead worker's tasks again."""
    from folkgraph.cluster.plugin import Holder

    in_flight = _TASKS_FOR_A_THREAD * sum(workers_of(client).values())
    name, remaining, size = f"folkgraph-{uuid.uuid4().hex}", iter(items), 1
    ahead: deque[Any] = deque()
    try:
        with translated():
            client.register_plugin(Holder(shared), name=name)
            while True:
                while len(ahead) < in_flight and (chunk := list(islice(remaining, size))):
                    ahead.append(client.submit(_run, work, name, _Opaque(chunk), pure=False))
                if not ahead:
                    return
                results, seconds = ahead.popleft().result()
                size = max(1, min(4 * size, int(_TASK_SECONDS * len(results) / max(seconds, 1e-6))))
                yield from results
    finally:
        with suppress(Exception):  # the cluster may be gone
            client.cancel(list(ahead))
            client.unregister_worker_plugin(name)


class _Opaque:
    """Dask searches a task's lists and tuples for keys, which is slow and would take a user's text for one."""

    def __init__(self, items: list[Any]) -> None:
        self.items = items


def _run(work: Callable[[Any, Any], Any], name: str, chunk: _Opaque) -> tuple[list[Any], float]:
    from distributed import get_worker

    shared, started = get_worker().plugins[name].shared, time.perf_counter()  # type: ignore[attr-defined]
    return [work(shared, item) for item in chunk.items], time.perf_counter() - started
