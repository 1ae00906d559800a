"""The way to one Neo4j database, kept usable through dropped connections, restarts and restores."""

import math
import random
import threading
import time
from base64 import b64decode
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import neo4j
from neo4j import exceptions

from folkgraph.errors import InputError
from folkgraph.store import failures
from folkgraph.store.failures import Wording
from folkgraph.store.statements import statement

Value = TypeVar("Value")
Login = tuple[str, Any]  # a URI and its auth
Read = Callable[[neo4j.ManagedTransaction], Any]

RETRY_SECONDS = 60
_TRIES_WHILE_DOWN = 9  # about four seconds
_QUIET_SECONDS = 2  # no restart is quicker, so a server that was heard since is the same one
# A proxy may forget a connection without telling either end, and using it would then wait two minutes for an answer.
POOL: dict[str, Any] = {
    "max_connection_lifetime": 30,
    "liveness_check_timeout": _QUIET_SECONDS,
    "connection_acquisition_timeout": 12,
}


class Position(NamedTuple):
    """Where the writer stands."""

    started: int | None  # None where the server will not say when
    bookmark: str

    @property
    def moment(self) -> str | None:
        """A value that stays the same while nothing commits. Take it before the read that it vouches for.

        None where the server will not say when it started: a restored backup repeats bookmarks.
        """
        return None if self.started is None else f"{self.started} {self.bookmark}"

    def commits_since(self, earlier: "Position") -> int | None:
        """By anyone. None if the server has restarted, or its bookmarks are of an unknown form."""
        before, now = _transaction_number(earlier.bookmark), _transaction_number(self.bookmark)
        comparable = self.started is not None and self.started == earlier.started
        return now - before if comparable and before is not None and now is not None else None


def _transaction_number(bookmark: str) -> int | None:
    """Undocumented: after `FB:` comes PackStream for one database's id and its last transaction's number."""
    try:
        packed = b64decode(bookmark.removeprefix("FB:"), validate=True)
    except ValueError:
        return None
    if not (packed.startswith(b"\x91\xcc\x10") and packed.endswith(b"\x90")):
        return None
    number = packed[19:-1]  # a small one is its own marker
    return int.from_bytes(number[1:] or number)


def open_driver(uri: str, auth: Any, wording: Wording) -> neo4j.Driver:
    if "@" in uri:
        raise InputError(f"The Neo4j URI holds a login. Put that in {wording.login} instead.")
    try:
        return neo4j.GraphDatabase.driver(uri, auth=auth, connection_timeout=10, telemetry_disabled=True, **POOL)
    except (exceptions.ConfigurationError, ValueError) as error:
        raise InputError(f"{uri!r} is no Neo4j URI. Set {wording.uri} to one like bolt://localhost:7687.") from error


class Link:
    """`login` is None with someone else's driver. `locate` waits out a restart, and says where the server is then."""

    def __init__(
        self,
        driver: neo4j.Driver,
        name: str | None,
        wording: Wording,
        login: Login | None = None,
        locate: Callable[[], Login] | None = None,
    ) -> None:
        self.name, self.wording, self.login = name, wording, login
        self.position: Position | None = None  # at the last check-in
        self._driver, self._locate = driver, locate
        self._moving = threading.Lock()
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()  # in a cluster, reads then see our earlier writes
        self._heard_at = -math.inf
        self._tells_start = True

    def close(self) -> None:
        if self.login:
            self._driver.close()

    def session(self) -> neo4j.Session:
        """After a silence, the server may hold a restored backup, and would wait in vain for our bookmarks."""
        if time.monotonic() - self._heard_at > _QUIET_SECONDS:
            self.check_in()
        return self._session(bookmark_manager=self._bookmarks, notifications_min_severity="OFF")

    def check_in(self, read: Read = lambda transaction: None) -> tuple[Position, Any]:
        """Ask the writer where it stands after a `read`. Its bookmark covers our earlier ones, and so replaces them."""
        earlier = self._bookmarks.get_bookmarks()
        if self._tells_start:
            try:
                return self._ask("connection/read_start_time", earlier, read)
            except exceptions.Neo4jError as error:
                if failures.worth_retrying(error) or isinstance(error, exceptions.AuthError):
                    raise
                # A hosted server may not allow it.
                self._tells_start = not any(part in (error.code or "") for part in ("Forbidden", "Procedure"))
        return self._ask("connection/ping", earlier, read)

    def retrying(self, attempt: Callable[[], Value], seconds: float = RETRY_SECONDS) -> Value:
        """Call `attempt` again after a passing failure, for that long from the first one."""
        deadline, pause, refusals = math.inf, 0.02, 0
        with failures.translated(self.wording):
            while True:
                try:
                    value = attempt()
                except Exception as error:
                    if not failures.worth_retrying(error) or time.monotonic() > deadline:
                        raise
                    deadline = min(deadline, time.monotonic() + seconds)
                    if isinstance(error, exceptions.ServiceUnavailable):
                        refusals = refusals + 1 if self._heard_at == -math.inf else 1
                        if refusals == _TRIES_WHILE_DOWN or not (self.position or self._locate):
                            raise  # a server that has never answered is more likely a wrong URI
                    if failures.is_disconnection(error) or failures.is_about_bookmarks(error):
                        self.lose_touch()
                        self._follow()
                else:
                    self._heard_at = time.monotonic()
                    return value
                time.sleep(random.uniform(pause / 2, pause))
                pause = min(2 * pause, 2)

    def lose_touch(self) -> None:
        """Make the next session check in first."""
        self._heard_at = -math.inf

    def _follow(self) -> None:
        if self._locate is None:
            return
        login = self._locate()
        with self._moving:
            if login != self.login:  # another program took its port meanwhile
                old, self._driver, self.login = self._driver, open_driver(*login, self.wording), login
                old.close()

    def _ask(self, name: str, earlier: Any, read: Read) -> tuple[Position, Any]:
        def work(transaction: neo4j.ManagedTransaction) -> tuple[int | None, Any]:
            result = transaction.run(statement(name))
            rows = result.data()
            failures.require_version(result.consume().server.agent, self.wording)
            return rows[0].get("started") if rows else None, read(transaction)

        # At first with no filter on notifications, which an old server would refuse before it has told its version.
        with self._session(notifications_min_severity="OFF" if self.position else None) as session:
            started, value = session.execute_write(work)
            values = session.last_bookmarks().raw_values
        self._bookmarks.update_bookmarks(earlier, values)
        self.position = position = Position(started, " ".join(sorted(values)))
        self._heard_at = time.monotonic()
        return position, value

    def _session(self, **config: Any) -> neo4j.Session:
        # The driver's own retries are off: they log to standard error, wait a second and know too few errors.
        return self._driver.session(
            database=self.name, default_access_mode=neo4j.WRITE_ACCESS, max_transaction_retry_time=-1, **config
        )
