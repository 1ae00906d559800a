"""The managed Neo4j as a store: started on first use, and filled by Neo4j's importer where that pays."""

import shutil
import threading
from pathlib import Path

from filelock import FileLock

from folkgraph.data import Folksonomy
from folkgraph.errors import DatabaseError, ServerError
from folkgraph.localdb import ManagedServer
from folkgraph.progress import Progress
from folkgraph.store.database import Database
from folkgraph.store.failures import Wording
from folkgraph.store.link import Login
from folkgraph.store.native.loading.import_files import write_import_files
from folkgraph.store.state import create_indexes, is_blank

# The importer is a second Java process, and a running server restarts for it. Below these sizes, Bolt is done first.
IMPORT_FROM = 100_000
IMPORT_WITH_RESTART_FROM = 300_000

_RESTART = "restart it with `folkgraph db stop` and `folkgraph db start`"
_WORDING = Wording("the managed Neo4j", if_down=f"If that lasts, {_RESTART}", restart=_RESTART)


class Managed:
    def __init__(self, home: Path, progress: Progress) -> None:
        self.server = ManagedServer(home, progress=progress)
        self._home = home
        self._progress = progress
        self._database: Database | None = None
        self._pid: int | None = None  # of the server when it was last looked at
        self._starting = threading.Lock()

    def database(self) -> Database:
        with self._starting:
            if self._database is None:
                address = self.server.start()
                self._pid = self.server.status().pid
                auth = address.username, address.password
                self._database = Database.open(address.uri, auth, wording=_WORDING, locate=self._locate)
            return self._database

    def close(self) -> None:
        """Disconnect. The server keeps running."""
        if self._database is not None:
            self._database.close()
            self._database = None

    def was_restarted(self) -> bool:
        """Since this was last asked."""
        self.server.address()  # waits for a command that is in the middle of a restart
        before, self._pid = self._pid, self.server.status().pid or self._pid
        return self._pid != before

    def _locate(self) -> Login:
        """Follow the server through a restart, but never start one that somebody has stopped."""
        address = self.server.address()
        if not self.server.status().running:
            raise DatabaseError(
                "The managed Neo4j has stopped. Start it with `folkgraph db start`, then run this again."
            )
        return address.uri, (address.username, address.password)

    def try_import(self, data: Folksonomy) -> bool:
        """Get the server ready for the data, and import it if it is large and the database holds nothing at all."""
        if self.server.holds_no_database():
            pays = len(data) >= IMPORT_FROM
        else:
            pays = len(data) >= IMPORT_WITH_RESTART_FROM and is_blank(self.database())
        imported = pays and self._import(data)
        self.server.start(assignments=len(data))
        if self.was_restarted():
            self.close()
        if imported:
            self._progress("Building indexes", 0, None)
            create_indexes(self.database())
        return imported

    def _import(self, data: Folksonomy) -> bool:
        self._progress("Preparing the import", 0, None)
        folder = self._home / "import-files"  # always the same, so that a killed import's files are cleared away
        try:
            with FileLock(self._home / "import.lock"):
                folder.mkdir(mode=0o700, exist_ok=True)
                try:
                    files = write_import_files(data, folder)
                    return self.server.bulk_import(
                        files.nodes,
                        files.relationships,
                        options=files.options,
                        assignments=len(data),
                        still_empty=lambda: is_blank(self.database()),
                    )
                finally:
                    shutil.rmtree(folder)
        except OSError as error:
            raise ServerError(
                f"Cannot write the importer's files in {self._home}: {error.strerror or error}. "
                "Check free space and permissions, or choose another FOLKGRAPH_HOME."
            ) from error
