"""The process's pool of threads for kernels. `NUMBA_NUM_THREADS` sets its size."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import numba

Result = TypeVar("Result")

THREADS: int = numba.config.NUMBA_NUM_THREADS


@cache
def pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(THREADS, thread_name_prefix="folkgraph")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=pool.cache_clear)  # a child inherits the pool but none of its threads


def run_together(jobs: Sequence[Callable[[], Result]]) -> list[Result]:
    """Run jobs side by side. The caller takes the first, and any that a busy pool has not begun by then."""
    handed_over = [(job, pool().submit(job)) for job in jobs[1:]]
    return [jobs[0](), *(job() if future.cancel() else future.result() for job, future in handed_over)]
