"""Timing and reporting that every benchmark shares."""

import statistics
import subprocess
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress

import psutil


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


def _peak_while(work: Callable[[], object], process: psutil.Process) -> int:
    """The largest resident size of a process, sampled every few milliseconds."""
    done, sizes = threading.Event(), [0]

    def watch() -> None:
        with suppress(psutil.Error):
            while not done.wait(0.005):
                sizes.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    try:
        work()
    finally:
        done.set()
    return max(sizes)


def with_memory(work: Callable[[], object]) -> tuple[float, int]:
    """The seconds of one call, and the bytes by which this process grew at most."""
    process, start = psutil.Process(), time.perf_counter()
    before = process.memory_info().rss
    growth = max(0, _peak_while(work, process) - before)
    return time.perf_counter() - start, growth


def run_measured(command: Sequence[object], environment: Mapping[str, str] | None = None) -> tuple[float, int]:
    """The seconds and the peak bytes of a process, without its children. It must succeed."""
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), env=environment, stdout=subprocess.DEVNULL) as run:
        peak = _peak_while(run.wait, psutil.Process(run.pid))
    if run.returncode:
        raise SystemExit(f"{command} failed.")
    return time.perf_counter() - start, peak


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
