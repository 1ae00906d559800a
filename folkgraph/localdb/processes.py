"""Starting, recognising and ending Java processes, and the lock by which commands take turns at it.

A process is ours only if its command line holds a marker that names our folder. A pid alone may have been reused.
"""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from folkgraph.errors import ServerError
from folkgraph.progress import Progress

_KILL_SECONDS = 30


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


def spawn(command: Sequence[str], *, cwd: Path, log: Path) -> psutil.Process:
    """Start a process that outlives this one, its terminal and a Ctrl-C."""
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("wb") as output:
        child = subprocess.Popen(
            command,
            cwd=cwd,
            env=clean_environment(),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            creationflags=flags,
        )
    process = psutil.Process(child.pid)
    # A long-lived caller would otherwise collect zombies.
    threading.Thread(target=child.wait, daemon=True).start()
    return process


def clean_environment() -> dict[str, str]:
    """Without NEO4J_HOME, NEO4J_CONF and the like, which belong to the user's own server."""
    return {name: value for name, value in os.environ.items() if not name.startswith("NEO4J_")}


def find(marker: str, likely_pid: int | None = None) -> psutil.Process | None:
    """The process that has `marker` as an argument. A command may have died before it could record the pid."""
    if likely_pid and (process := _marked(likely_pid, marker)):
        return process
    return next(filter(None, (_marked(pid, marker) for pid in psutil.pids())), None)


def _marked(pid: int, marker: str) -> psutil.Process | None:
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        if marker in process.cmdline():
            return process
    return None


def is_alive(process: psutil.Process) -> bool:
    try:
        # A killed JVM shows as a zombie while its last threads still hold the store's lock and the port.
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    except psutil.Error:
        return False


def end(process: psutil.Process, *, patience: float) -> None:
    """Ask a process to stop, and kill it after `patience` seconds. On Windows, asking is killing."""
    with suppress(psutil.NoSuchProcess):
        for send, seconds in ((process.terminate, patience), (process.kill, _KILL_SECONDS)):
            send()
            deadline = time.monotonic() + seconds
            while time.monotonic() < deadline:
                if not is_alive(process):
                    return
                time.sleep(0.02)
        raise ServerError(f"Neo4j's process {process.pid} does not end, though it was killed. Check the disk.")


def end_all(marker: str, *, patience: float) -> None:
    """End every process that has the marker: a launcher passes it on to the real Java, which outlives it."""
    while process := find(marker):
        end(process, patience=patience)


def last_lines(log: Path, count: int = 6) -> str:
    """The last cause that a Java log names and its end, without stack frames, for an error message."""
    lines = log.read_text("utf-8", "replace").splitlines() if log.exists() else []
    telling = [line for line in lines if line.strip() and not line.lstrip().startswith(("at ", "... "))]
    cause = [line for line in telling[:-count] if line.startswith(("Caused by", "Import error"))][-1:]
    return "\n".join(f"  {line[:400]}" for line in cause + telling[-count:])
