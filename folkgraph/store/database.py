"""One Neo4j database: its transactions, retried and on two threads."""

import random
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

import neo4j

from folkgraph.errors import DatabaseError, InputError
from folkgraph.store.failures import translated, worth_retrying
from folkgraph.store.statements import statement

Item = TypeVar("Item")
Value = TypeVar("Value")
Transaction = neo4j.ManagedTransaction

_THREADS = 2
_RETRY_SECONDS = 60


def in_parallel(work: Callable[[Item], Value], items: Iterable[Item]) -> Iterator[Value]:
    """Results in order. While the server runs one thread's statement, the other thread prepares the next."""
    with ThreadPoolExecutor(_THREADS) as pool:
        yield from pool.map(work, items)


class _Unlogged(list[Any]):
    def __repr__(self) -> str:
        return f"<{len(self)} values>"


def unlogged(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """The driver formats every parameter for its debug log, even when that is off. It is half of a write's Python."""
    return {key: _Unlogged(value) if type(value) is list else value for key, value in parameters.items()}


class Database:
    def __init__(self, driver: neo4j.Driver, name: str | None = None, *, server: str = "Neo4j") -> None:
        self._driver = driver
        self.reconnect: Callable[[], Database] | None = None  # for another process; None with someone else's driver
        self._name = name
        self._server = server
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()  # in a cluster, reads then see our earlier writes

    @classmethod
    def open(cls, uri: str, auth: Any, name: str | None = None) -> "Database":
        """Connect with a driver of its own."""
        if "@" in uri:
            raise InputError("The Neo4j URI holds a login. Put that in NEO4J_USERNAME and NEO4J_PASSWORD instead.")
        try:
            driver = neo4j.GraphDatabase.driver(uri, auth=auth, connection_timeout=10, telemetry_disabled=True)
        except (neo4j.exceptions.ConfigurationError, ValueError) as error:
            raise InputError(f"{uri!r} is no Neo4j URI. Set NEO4J_URI to one like bolt://localhost:7687.") from error
        database = cls(driver, name, server=f"Neo4j at {uri}")
        database.reconnect = partial(cls.open, uri, auth, name)
        try:
            database.bookmark()  # unlike verify_connectivity(), a query also finds an expired password
        except BaseException:
            driver.close()
            raise
        return database

    def close(self) -> None:
        if self.reconnect:
            self._driver.close()

    def read(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        return self.transact(lambda transaction: list(transaction.run(query, parameters)), write=False)

    def read_living(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        """For rows with no optional value. A node deleted during the read shows nulls, and its row is left out."""
        return [record for record in self.read(query, **parameters) if None not in record.values()]

    def write(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        return self.transact(lambda transaction: list(transaction.run(query, unlogged(parameters))), write=True)

    def transact(self, work: Callable[[Transaction], Value], *, write: bool) -> Value:
        """Run `work` in one transaction, again if it lost to another writer. An error in it rolls everything back."""
        deadline = time.monotonic() + _RETRY_SECONDS
        pause = 0.02
        with self._session(bookmark_manager=self._bookmarks) as session:
            while True:
                try:
                    return session.execute_write(work) if write else session.execute_read(work)
                except Exception as error:
                    if not worth_retrying(error) or time.monotonic() > deadline:
                        raise
                time.sleep(random.uniform(pause / 2, pause))
                pause = min(2 * pause, 2)

    def bookmark(self) -> str:
        """A value that stays the same until something commits. Later reads see at least that state."""
        with self._session() as session:
            session.execute_read(lambda transaction: transaction.run(statement("ping")).consume())
            values = session.last_bookmarks().raw_values
        self._bookmarks.update_bookmarks((), values)
        return " ".join(sorted(values))

    @contextmanager
    def holding_ids(self) -> Iterator[None]:
        """Keep Neo4j from giving a deleted node's id to a new node, which it does only once older transactions end."""
        with self._open_transaction(neo4j.READ_ACCESS) as transaction:
            transaction.run(statement("ping")).consume()
            yield
            try:
                transaction.run(statement("ping")).consume()
            except neo4j.exceptions.Neo4jError as error:
                raise DatabaseError(
                    f"{self._server} ended the transaction that keeps node ids steady. Run this again."
                ) from error

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Wait for a lock that all clients share. It is an open transaction, so it dies with its holder."""
        with self._open_transaction(neo4j.WRITE_ACCESS) as transaction:
            transaction.run(statement("lock"), name=name).consume()
            yield

    @contextmanager
    def _open_transaction(self, mode: str) -> Iterator[neo4j.Transaction]:
        with self._session(default_access_mode=mode) as session:
            yield session.begin_transaction(timeout=0)  # no time limit; closing the session rolls it back

    @contextmanager
    def _session(self, **config: Any) -> Iterator[neo4j.Session]:
        # The driver's own retries are off: they log to standard error, wait a second and know too few errors.
        with (
            translated(self._server),
            self._driver.session(
                database=self._name, notifications_min_severity="OFF", max_transaction_retry_time=-1, **config
            ) as session,
        ):
            yield session
