"""Keeping ranks fresh."""

from collections.abc import Callable, Iterator
from numbers import Real
from threading import TIMEOUT_MAX, Event

from folkgraph.errors import DatabaseError, InputError, ServerError
from folkgraph.jobs.refresh import Refreshed
from folkgraph.jobs.reports import RankReport


def check_interval(interval: float) -> None:
    if not (isinstance(interval, Real) and 0 < interval <= TIMEOUT_MAX):
        raise InputError(f"The interval must be a number of seconds above 0, not {interval!r}.")


def watch(
    refresh: Callable[[Refreshed | None], Refreshed],
    moment: Callable[[], str | None],
    *,
    interval: float,
    stop: Event,
    on_error: Callable[[Exception], None] | None,
) -> Iterator[RankReport]:
    """Rank now, and whenever a look finds the ranks stale. A look comes `interval` seconds after the last ended."""
    seen = moment()
    last = refresh(None)
    yield last.report
    while not stop.wait(interval):
        try:
            now = moment()  # before the export, so that a write during it is seen next time
            if now is not None and now == seen:
                continue
            before, last, seen = last, refresh(last), now
        except (DatabaseError, ServerError) as error:
            if on_error is None:
                raise
            on_error(error)
            continue
        if last is not before:
            yield last.report
