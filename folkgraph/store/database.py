"""One Neo4j database: its transactions, retried and on two threads, and its locks."""

import math
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, TypeVar, cast

import neo4j
from neo4j.exceptions import DriverError, Neo4jError

from folkgraph.progress import Progress
from folkgraph.store.failures import InDoubtError, StartOverError, Wording
from folkgraph.store.link import Link, Login, Position, open_driver
from folkgraph.store.statements import statement

Item = TypeVar("Item")
Value = TypeVar("Value")
Transaction = neo4j.ManagedTransaction

HEARTBEAT_SECONDS = 1.0  # a proxy forgets a connection that stays silent

_THREADS = 2
_FROM_PYTHON = Wording()


class _Wrapping(NamedTuple):
    around: Callable[[Transaction], AbstractContextManager[None]]  # the work of each write, inside its transaction
    altered: Callable[[int], None]  # told the commits that no transaction of ours can share


@dataclass
class _Job:
    started: dict["Database", int | None] = field(default_factory=dict)  # when each one's server had started
    wrappings: dict["Database", _Wrapping] = field(default_factory=dict)


_job: ContextVar[_Job | None] = ContextVar("job", default=None)


@contextmanager
def one_job() -> Iterator[None]:
    """The transactions inside build on each other, so they do not go on after a restart, which may be a restore."""
    token = _job.set(_Job())
    try:
        yield
    finally:
        _job.reset(token)


def job_threads(count: int) -> ThreadPoolExecutor:
    """Their transactions belong to the running job."""
    return ThreadPoolExecutor(count, initializer=_job.set, initargs=(_job.get(),))


def in_parallel(work: Callable[[Item], Value], items: Iterable[Item]) -> Iterator[Value]:
    """Results in order. While the server runs one thread's statement, the other thread prepares the next."""
    with job_threads(_THREADS) as pool:
        yield from pool.map(work, items)


def each_in_parallel(
    work: Callable[[Item], Value], items: Sequence[Item], label: str, progress: Progress
) -> list[Value]:
    values = []
    for value in in_parallel(work, items):
        values.append(value)
        progress(label, len(values), len(items))
    return values


class _Unlogged(list[Any]):
    def __repr__(self) -> str:
        return f"<{len(self)} values>"


def unlogged(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """The driver formats every parameter for its debug log, even when that is off. It is half of a write's Python."""
    return {key: _Unlogged(value) if type(value) is list else value for key, value in parameters.items()}


class Hold:
    """It takes over the session. `loss` is the message for when the transaction has ended too early."""

    def __init__(self, session: neo4j.Session, transaction: neo4j.Transaction, loss: str) -> None:
        self._session, self._transaction, self._loss = session, transaction, loss
        self._turn = threading.Lock()  # a session serves one thread at a time
        self._released = threading.Event()
        threading.Thread(target=self._beat, daemon=True).start()

    def confirm(self) -> None:
        """Raise unless the server still has the transaction. Once that has failed, it always does."""
        with self._turn:
            if self._released.is_set():
                return
            try:
                self._transaction.run(statement("connection/ping")).consume()
            except (DriverError, Neo4jError) as error:
                raise StartOverError(self._loss) from error

    def release(self) -> None:
        self._released.set()
        with self._turn, suppress(DriverError, Neo4jError):  # a broken connection has nothing to roll back
            self._session.close()

    def _beat(self) -> None:
        with suppress(StartOverError):
            while not self._released.wait(HEARTBEAT_SECONDS):
                self.confirm()


class Database:
    def __init__(self, source: neo4j.Driver | Link, name: str | None = None) -> None:
        self._link = source if isinstance(source, Link) else Link(source, name, _FROM_PYTHON)
        self._holds: set[Hold] = set()
        self.before_closing: dict[str, Callable[[], object]] = {}  # work to finish, by what it is

    @classmethod
    def open(
        cls,
        uri: str,
        auth: Any,
        name: str | None = None,
        wording: Wording = _FROM_PYTHON,
        locate: Callable[[], Login] | None = None,
    ) -> "Database":
        """Connect with a driver of its own. `locate` is for a server that others may restart: see `Link`."""
        driver = open_driver(uri, auth, wording)
        wording = wording if locate else replace(wording, server=f"Neo4j at {uri}")
        database = cls(Link(driver, name, wording, (uri, auth), locate))
        try:
            database.position()  # unlike verify_connectivity(), a query also finds an expired password
        except BaseException:
            database.close()
            raise
        return database

    @property
    def reconnect(self) -> Callable[[], "Database"] | None:
        """For another process. None with someone else's driver."""
        link = self._link
        return partial(self.open, *link.login, link.name, link.wording) if link.login else None

    def close(self) -> None:
        try:
            for purpose in sorted(self.before_closing):
                self.before_closing.pop(purpose)()
        finally:
            self._link.close()

    def read(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        return self.transact(lambda transaction: list(transaction.run(query, parameters)), write=False)

    def read_living(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        """For rows with no optional value. A node deleted during the read shows nulls, and its row is left out."""
        return [record for record in self.read(query, **parameters) if None not in record.values()]

    def write(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        return self.transact(lambda transaction: list(transaction.run(query, unlogged(parameters))), write=True)

    def alter(self, command: str) -> None:
        """Create or drop an index, which no other write can share a transaction with."""
        done = self.transact_alone(lambda transaction: transaction.run(command).consume(), write=True).counters
        if (done.indexes_added or done.indexes_removed) and (wrapping := self._wrapping()):
            wrapping.altered(1)

    def transact(self, work: Callable[[Transaction], Value], *, write: bool) -> Value:
        """Run `work` in one transaction, again if it lost its connection or a race. An error rolls everything back.

        A write commits only while every lock that was taken here is still held, and is never sent again once its
        commit is in doubt.
        """
        if not (write and (wrapping := self._wrapping())):
            return self.transact_alone(work, write=write)

        def wrapped(transaction: Transaction) -> Value:
            with wrapping.around(transaction):
                return work(transaction)

        return self.transact_alone(wrapped, write=True)

    @contextmanager
    def wrapping(
        self, around: Callable[[Transaction], AbstractContextManager[None]], altered: Callable[[int], None]
    ) -> Iterator[None]:
        """For every write of the running job, on any of its threads. It is how the journal hears of them."""
        job = _job.get() or _Job()
        earlier, job.wrappings = job.wrappings, {**job.wrappings, self: _Wrapping(around, altered)}
        try:
            yield
        finally:
            job.wrappings = earlier

    def _wrapping(self) -> _Wrapping | None:
        return job.wrappings.get(self) if (job := _job.get()) else None

    def create_tokens(self, keys: Sequence[str], labels: Sequence[str] = ()) -> None:
        """The first use of a property key or a label is a commit of its own. This makes it happen now."""
        query = statement("connection/create_tokens")
        self.transact_alone(lambda transaction: transaction.run(query, keys=keys, labels=labels).consume(), write=True)

    def property_keys(self) -> set[str]:
        """All that any node has ever had."""
        return set(self.read(statement("connection/read_keys"))[0]["keys"])

    def identity(self) -> str:
        """Which database this is."""
        return str(self.read(statement("connection/identify"))[0]["id"])

    def transact_alone(self, work: Callable[[Transaction], Value], *, write: bool) -> Value:
        """`transact`, with nothing wrapped around the work."""

        def while_held(transaction: Transaction) -> Value:
            value = work(transaction)
            for hold in self._holds.copy():  # with our nodes locked, so that a new holder's writes land after ours
                hold.confirm()
            return value

        def attempt() -> Value:
            with self._session() as session:
                if not write:
                    return session.execute_read(work)
                try:
                    return session.execute_write(while_held)
                except neo4j.exceptions.IncompleteCommit as error:
                    self._link.lose_touch()
                    raise InDoubtError(
                        f"The connection to {self._link.wording.server} broke during a commit, so the change may or "
                        "may not have been made. To be sure of it, run this again."
                    ) from error

        return self._link.retrying(attempt)

    def position(self) -> Position:
        """Where the writer stands. Later reads see at least that state."""
        return self._link.retrying(self._link.check_in)[0]

    def check_in(self, read: Callable[[Transaction], Value]) -> tuple[Position, Value]:
        """A read on the writer, and where that stands right after it."""
        position, value = self._link.retrying(partial(self._link.check_in, read))
        return position, cast(Value, value)

    def bookmark(self) -> str:
        """A value that stays the same until something commits."""
        return self.position().bookmark

    @contextmanager
    def holding_ids(self) -> Iterator[None]:
        """Keep Neo4j from giving a deleted node's id to a new node, which it does only once older transactions end."""
        with self._holding("keeps node ids steady", statement("connection/ping")) as hold:
            yield
            hold.confirm()  # for what was read

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Wait for a lock that all clients share. It is an open transaction, so it dies with its holder."""
        with self._holding(f"holds the {name} lock", statement("connection/lock"), name=name):
            yield

    @contextmanager
    def _holding(self, purpose: str, query: str, **parameters: Any) -> Iterator[Hold]:
        """On a cluster's writer, which has the locks and hands out the ids."""
        loss = f"The transaction that {purpose} in {self._link.wording.server} ended early, so run this again."

        def begin() -> Hold:
            with ExitStack() as on_failure:
                session = on_failure.enter_context(self._session())
                transaction = session.begin_transaction(timeout=0)  # no time limit
                transaction.run(query, parameters).consume()
                on_failure.pop_all()
            return Hold(session, transaction, loss)

        hold = self._link.retrying(begin, math.inf)  # a long wait for a lock may outlast several connections
        self._holds.add(hold)
        try:
            yield hold
        finally:
            self._holds.discard(hold)
            hold.release()

    def _session(self) -> neo4j.Session:
        session, job, position = self._link.session(), _job.get(), self._link.position
        if job is not None and position and job.started.setdefault(self, position.started) != position.started:
            session.close()
            raise StartOverError(f"Meanwhile {self._link.wording.server} was restarted, so run this again.")
        return session
