"""The process's pool of threads for kernels. `NUMBA_NUM_THREADS` sets its size."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import numba

Item = TypeVar("Item")
Result = TypeVar("Result")

THREADS: int = numba.config.NUMBA_NUM_THREADS
_NAME = "folkgraph-kernels"


@cache
def pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(THREADS, thread_name_prefix=_NAME)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=pool.cache_clear)  # a child inherits the pool but none of its threads


def run_together(*jobs: Callable[[], Result]) -> list[Result]:
    """Run jobs side by side. The caller takes the first, and any that a busy pool has not begun by then."""
    if len(jobs) == 1:
        return [jobs[0]()]
    handed_over = [(job, pool().submit(job)) for job in jobs[1:]]
    return [jobs[0](), *(job() if future.cancel() else future.result() for job, future in handed_over)]


def in_order(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map` on the pool. It reads only a few items ahead of its reader, so memory is bounded."""
    if threading.current_thread().name.startswith(_NAME):  # the pool's threads could all wait for each other
        yield from map(work, items)
        return
    ahead: deque[Future[Result]] = deque()
    try:
        for item in items:
            ahead.append(pool().submit(work, item))
            if len(ahead) > 2 * THREADS:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()
    finally:
        for future in ahead:
            future.cancel()
