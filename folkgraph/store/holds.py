"""A transaction that is kept open for what it holds: a lock, or the ids of deleted nodes."""

import threading
from contextlib import suppress

import neo4j
from neo4j.exceptions import DriverError, Neo4jError

from folkgraph.store.failures import StartOverError
from folkgraph.store.statements import statement

HEARTBEAT_SECONDS = 1.0  # a proxy forgets a connection that stays silent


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
                self._transaction.run(statement("ping")).consume()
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
