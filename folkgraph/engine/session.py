"""The connection that a graph's reads and edits share."""

from collections.abc import Callable
from typing import Self, TypeVar

from folkgraph.engine.managed import Managed
from folkgraph.errors import DatabaseError
from folkgraph.progress import Progress, silent
from folkgraph.store.database import Database

Value = TypeVar("Value")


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

    def _across_restart(self, work: Callable[[], Value]) -> Value:
        """Another command's load may restart the managed server, to import or to grow. Then start the work again."""
        try:
            return work()
        except DatabaseError:
            if not (isinstance(self._source, Managed) and self._source.was_restarted()):
                raise
        self._source.close()
        return work()
