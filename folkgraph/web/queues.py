"""Bounded queues between the event loop and the threads that compute."""

import asyncio
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Work = Callable[[list[Any]], Sequence[Any]]
Job = tuple[Any, "asyncio.Future[Any]"]


class BusyError(Exception):
    """A queue is full."""


@dataclass(frozen=True, eq=False)
class _Alone:
    work: Callable[[], Any]

    def __call__(self, items: list[None]) -> list[Any]:
        return [self.work()]


class WorkQueue:
    """A free thread starts at once, on up to `block` items that wait for equal work. So blocks grow only under load.

    With `linger`, it first waits up to that many seconds for as many items as were under way when the last block ended.
    Clients that each send one after the other then share one block, where they would take turns in two.
    """

    def __init__(self, name: str, *, threads: int, capacity: int, block: int = 1, linger: float = 0) -> None:
        self.name, self.waiting = name, 0
        self._threads, self._capacity, self._block = threads, capacity, block
        self._linger, self._expected = linger, 0
        self._jobs: dict[Work, deque[Job]] = {}
        self._changed = threading.Condition()
        self._open = False

    def start(self) -> None:
        self._open = True
        for _ in range(self._threads):
            threading.Thread(target=self._serve, name=f"folkgraph-{self.name}", daemon=True).start()

    def close(self) -> None:
        with self._changed:
            self._open = False
            self._changed.notify_all()

    def run(self, work: Callable[[], Result]) -> "asyncio.Future[Result]":
        return self.run_combined(_Alone(work), None)

    def run_combined(self, work: Callable[[list[Item]], Sequence[Result]], item: Item) -> "asyncio.Future[Result]":
        """`work` gives a result for each item. It must be hashable. An item whose future is cancelled is not begun."""
        future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        with self._changed:
            if self.waiting >= self._capacity:
                self._drop_cancelled()
            if self.waiting >= self._capacity:
                raise BusyError(f"{self._capacity:,} {self.name} are already waiting. Try again in a moment.")
            self._jobs.setdefault(work, deque()).append((item, future))
            self.waiting += 1
            self._changed.notify()
        return future

    def _drop_cancelled(self) -> None:
        wanted = {work: deque(job for job in jobs if not job[1].cancelled()) for work, jobs in self._jobs.items()}
        self._jobs = {work: jobs for work, jobs in wanted.items() if jobs}
        self.waiting = sum(map(len, self._jobs.values()))

    def _serve(self) -> None:
        while self._serve_block():
            pass

    def _serve_block(self) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self._jobs or not self._open)
            if self._linger:
                self._changed.wait_for(lambda: self.waiting >= self._expected, self._linger)
            if not (self._open and self._jobs):
                return self._open
            jobs = self._jobs.pop(work := next(iter(self._jobs)))
            taken = [jobs.popleft() for _ in range(min(self._block, len(jobs)))]
            self.waiting -= len(taken)
            if jobs:
                self._jobs[work] = jobs  # to the back, so that other work gets its turn
        if not (wanted := [job for job in taken if not job[1].cancelled()]):
            return True
        items, futures = zip(*wanted, strict=True)
        outcomes = _outcomes(work, list(items))
        self._expected = min(len(items) + self.waiting, self._block)
        with suppress(RuntimeError):  # the loop has closed
            futures[0].get_loop().call_soon_threadsafe(_deliver, futures, outcomes)
        return True


def _outcomes(work: Work, items: list[Any]) -> Sequence[Any]:
    """A result or an error for each item. One that fails does not take its block with it."""
    try:
        return work(items)
    except Exception as error:
        return [error] if len(items) == 1 else [_outcomes(work, [item])[0] for item in items]


def _deliver(futures: Sequence["asyncio.Future[Any]"], outcomes: Sequence[Any]) -> None:
    for future, outcome in zip(futures, outcomes, strict=True):
        if not future.cancelled():
            (future.set_exception if isinstance(outcome, Exception) else future.set_result)(outcome)
