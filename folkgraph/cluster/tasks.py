"""`map` on a cluster, for work that shares one large object."""

import time
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any, TypeVar

from folkgraph.cluster.clients import translated, workers_of

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")

_TASK_SECONDS = 0.3  # long enough that scheduling costs about 1%
_TASKS_FOR_A_THREAD = 3


class Workers:
    """A client's workers, with the objects that they hold. It stands for the client in bulk work."""

    def __init__(self, client: Any) -> None:
        self.client = client
        self._held: dict[int, tuple[object, str]] = {}  # with the object itself, so that no other gets its id

    def holding(self, shared: object) -> str:
        """The name under which every worker has it, also one that joins later."""
        from distributed import WorkerPlugin

        class Holder(WorkerPlugin):
            """The scheduler hands a plugin to every worker before its first task."""

            def __init__(self, shared: object) -> None:
                self.shared = shared

        if id(shared) not in self._held:
            self._held[id(shared)] = shared, f"folkgraph-{uuid.uuid4().hex}"
            self.client.register_plugin(Holder(shared), name=self._held[id(shared)][1])
        return self._held[id(shared)][1]

    def release(self) -> None:
        while self._held:
            _, (_, name) = self._held.popitem()
            with suppress(Exception):  # the cluster may be gone
                self.client.unregister_worker_plugin(name)


@contextmanager
def keeping(client: Any) -> Iterator[Any]:
    """A `client=` whose workers keep what they are sent until the block ends, so that several jobs send it once."""
    if client is None or isinstance(client, Workers):
        yield client
        return
    workers = Workers(client)
    try:
        yield workers
    finally:
        workers.release()


def map_in_order(
    client: Any, work: Callable[[Shared, Item], Result], shared: Shared, items: Iterable[Item]
) -> Iterator[Result]:
    """Each worker receives `shared` once. Dask runs a dead worker's tasks again."""
    with keeping(client) as workers, translated():
        client, remaining, size = workers.client, iter(items), 1
        in_flight, name = _TASKS_FOR_A_THREAD * sum(workers_of(client).values()), workers.holding(shared)
        ahead: deque[Any] = deque()
        try:
            while True:
                while len(ahead) < in_flight and (chunk := list(islice(remaining, size))):
                    ahead.append(client.submit(_run, work, name, _Opaque(chunk), pure=False))
                if not ahead:
                    return
                results, seconds = ahead.popleft().result()
                size = max(1, min(4 * size, int(_TASK_SECONDS * len(results) / max(seconds, 1e-6))))
                yield from results
        finally:
            with suppress(Exception):
                client.cancel(list(ahead))


class _Opaque:
    """Dask searches a task's lists and tuples for keys, which is slow and would take a user's text for one."""

    def __init__(self, items: list[Any]) -> None:
        self.items = items


def _run(work: Callable[[Any, Any], Any], name: str, chunk: _Opaque) -> tuple[list[Any], float]:
    from distributed import get_worker

    shared, started = get_worker().plugins[name].shared, time.perf_counter()  # type: ignore[attr-defined]
    return [work(shared, item) for item in chunk.items], time.perf_counter() - started
