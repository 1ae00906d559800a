"""Locks and writes that survive a kill."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from folkgraph.progress import Progress


@contextmanager
def locked(path: Path, progress: Progress) -> Iterator[bool]:
    """Hold a lock that the system frees when its holder dies. A thread may take it again, and then gets False."""
    from filelock import FileLock, Timeout

    lock = FileLock(path, is_singleton=True)
    try:
        lock.acquire(timeout=0.5)
    except Timeout:
        label = "Waiting for another folkgraph command"
        progress(label, 0, None)
        lock.acquire()
        progress(label, 1, 1)
    try:
        yield lock.lock_counter == 1
    finally:
        lock.release()


def write_private(path: Path, text: str) -> None:
    """Replace a file in one step with one that only its owner can read."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.part")
    with os.fdopen(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def last_lines(log: Path, count: int = 6) -> str:
    """The last cause that a Java log names and its end, without stack frames, for an error message."""
    lines = log.read_text("utf-8", "replace").splitlines() if log.exists() else []
    telling = [line for line in lines if line.strip() and not line.lstrip().startswith(("at ", "... "))]
    cause = [line for line in telling[:-count] if line.startswith(("Caused by", "Import error"))][-1:]
    return "\n".join(f"  {line[:400]}" for line in cause + telling[-count:])
