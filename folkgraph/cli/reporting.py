"""Progress on standard error: a bar in a terminal, and an occasional line in a log. A quick job shows neither."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from folkgraph.cli.output import visible
from folkgraph.errors import InputError
from folkgraph.progress import Progress

_LINE_SECONDS = 10
_BAR_SECONDS = 0.15

Step = tuple[str, int, int | None]


class _Job:
    """The job only notes its step, and another thread looks at it, so a step may be reported as often as it likes."""

    def __init__(self, label: str) -> None:
        self.step: Step = label, 0, None
        self.ended = threading.Event()

    def report(self, label: str, done: int, total: int | None) -> None:
        self.step = label, done, total

    def steps(self, seconds: float) -> Iterator[Step]:
        while not self.ended.wait(seconds):
            yield self.step


@contextmanager
def showing_progress(label: str = "Working", *, bar: bool = True) -> Iterator[Progress]:
    """`label` holds until the first report. Without `bar`, a terminal shows nothing."""
    job = _Job(label)
    if sys.stderr.isatty():
        show, seconds = _draw_bar, _BAR_SECONDS * bar
    else:
        show, seconds = _write_lines, _line_seconds()
    if not seconds:
        yield job.report
        return
    thread = threading.Thread(target=show, args=(job, seconds), daemon=True)
    thread.start()
    try:
        yield job.report
    finally:
        job.ended.set()
        thread.join()


def _line_seconds() -> float:
    text = os.environ.get("FOLKGRAPH_PROGRESS_SECONDS") or _LINE_SECONDS
    with suppress(ValueError):
        if 0 <= (seconds := float(text)) < threading.TIMEOUT_MAX:
            return seconds
    raise InputError(f"FOLKGRAPH_PROGRESS_SECONDS is {text!r}. Give the seconds between two lines, or 0 for none.")


def _write_lines(job: _Job, seconds: float) -> None:
    started = time.monotonic()
    for label, done, total in job.steps(seconds):
        amount = f": {done:,} of {total:,}" if total else f": {done:,}" if done else ""
        with suppress(OSError):  # a log that is full or closed is no reason to disturb the job
            sys.stderr.write(f"[{time.monotonic() - started:.0f} s] {visible(label)}{amount}\n")


def _draw_bar(job: _Job, seconds: float) -> None:
    if job.ended.wait(2 * seconds):
        return
    from rich import console, progress

    bars = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    with bars:
        task, shown = None, None
        for label, done, total in job.steps(seconds):
            if task is None or label != shown:
                if task is not None:
                    bars.remove_task(task)
                task, shown = bars.add_task(visible(label), total=total), label
            bars.update(task, completed=done, total=total)
