"""The database that a graph's jobs share, and starting a job again after a restart."""

from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar
from weakref import WeakSet

from folkgraph.errors import DatabaseError
from folkgraph.jobs.managed import Managed
from folkgraph.progress import Progress, silent
from folkgraph.store.database import Database, one_job
from folkgraph.store.failures import InDoubtError, StartOverError

Value = TypeVar("Value")
Arguments = ParamSpec("Arguments")
Job = Callable[Concatenate["Connection", Arguments], Value]

_STARTS = 3


class Connection:
    def __init__(self, source: Database | Managed, progress: Progress = silent) -> None:
        self._source, self.progress = source, progress
        self.managed = source if isinstance(source, Managed) else None
        self.has_indexes = False  # known to be so, which spares each small write a look
        self.sources: WeakSet[object] = WeakSet()  # of its rankers, by which their rankings are known again

    @property
    def database(self) -> Database:
        """It starts the managed server, so a job checks its arguments before it asks."""
        return self._source.database() if isinstance(self._source, Managed) else self._source

    def close(self) -> None:
        self._source.close()

    def run(self, job: Job[Arguments, Value], /, *arguments: Arguments.args, **named: Arguments.kwargs) -> Value:
        """Start the job again if it lost its lock, or the server restarted in the middle of it.

        A single transaction recovers by itself.
        """
        return self._until_done(lambda: job(self, *arguments, **named), (StartOverError,))

    def run_repeatable(
        self, job: Job[Arguments, Value], /, *arguments: Arguments.args, **named: Arguments.kwargs
    ) -> Value:
        """For a job that gives the same result and report whether or not a commit that is in doubt has happened."""
        return self._until_done(lambda: job(self, *arguments, **named), (StartOverError, InDoubtError))

    def _until_done(self, work: Callable[[], Value], passing: tuple[type[Exception], ...]) -> Value:
        for _ in range(_STARTS - 1):
            try:
                with one_job():
                    return work()
            except passing:
                pass
            except DatabaseError as error:  # a server that is stopping fails its transactions in many ways
                if isinstance(error, InDoubtError) or not (self.managed and self.managed.was_restarted()):
                    raise
        with one_job():
            return work()
