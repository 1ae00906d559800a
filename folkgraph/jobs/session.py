"""The connection that a graph's reads and edits share."""

from collections.abc import Callable
from typing import Self, TypeVar

from folkgraph.errors import DatabaseError
from folkgraph.jobs.managed import Managed
from folkgraph.progress import Progress, silent
from folkgraph.store.database import Database, one_job
from folkgraph.store.failures import InDoubtError, StartOverError

Value = TypeVar("Value")

_STARTS = 3


class Session:
    def __init__(self, source: Database | Managed, progress: Progress = silent) -> None:
        self._source = source
        self._progress = progress

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """A driver that you passed in stays open, and the managed server keeps running."""
        self._source.close()

    @property
    def _database(self) -> Database:
        return self._source.database() if isinstance(self._source, Managed) else self._source

    def _across_restart(self, work: Callable[[], Value], *, repeatable: bool = False) -> Value:
        """Start a job of several transactions again if it lost its lock, or the server restarted in the middle of it.

        A single transaction recovers by itself. `repeatable` says that the job gives the same result and report
        whether or not a commit that is in doubt has happened.
        """
        for _ in range(_STARTS - 1):
            try:
                with one_job():
                    return work()
            except StartOverError:
                pass
            except InDoubtError:
                if not repeatable:
                    raise
            except DatabaseError:  # a server that is stopping fails its transactions in many ways
                if not (isinstance(self._source, Managed) and self._source.was_restarted()):
                    raise
        with one_job():
            return work()
