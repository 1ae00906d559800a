"""Timing and reporting that every benchmark shares."""

import statistics
import time
from collections.abc import Callable, Iterable


def seconds(work: Callable[[], object]) -> float:
    """The wall time of one call."""
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(work: Callable[[], object], *, budget: float = 1.5) -> float:
    """The median of at least three calls, and of as many more as fit in `budget` seconds."""
    times: list[float] = []
    while len(times) < 3 or sum(times) < budget:
        times.append(seconds(work))
    return statistics.median(times)


def duration(value: float) -> str:
    """Three significant digits, in seconds or milliseconds."""
    amount, unit = (value, "s") if value >= 1 else (value * 1e3, "ms")
    return f"{float(f'{amount:.3g}'):g} {unit}"


def print_table(title: str, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """A Markdown table, printed row by row as the rows are measured."""
    columns = list(header)
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|---|{'--:|' * (len(columns) - 1)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
