"""The life of the managed Neo4j: one server for each home, shared by every command."""

import logging
import secrets
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import IO

import psutil

from folkgraph.errors import ServerError
from folkgraph.localdb import config, processes
from folkgraph.localdb.config import STORE_BYTES_PER_ASSIGNMENT, Memory, machine_memory_mb, memory_for
from folkgraph.localdb.record import Address, ServerRecord, ServerStatus, free_port, is_free, read_record
from folkgraph.localdb.releases import DEFAULT_RELEASE, release_named
from folkgraph.localdb.runtime import Runtime, prepare_runtime
from folkgraph.localdb.staging import Files, Staging, database_folders, last_commit_mark
from folkgraph.progress import Progress, silent

_START_SECONDS = 600
_STOP_SECONDS = 120


class ManagedServer:
    """The Neo4j in `home`. It keeps running after this process ends, until `stop`.

    `heap_mb` fixes the heap, which otherwise follows the data.
    """

    def __init__(
        self, home: Path, *, progress: Progress = silent, release: str = DEFAULT_RELEASE, heap_mb: int | None = None
    ) -> None:
        self.folder = home.resolve() / "neo4j"
        self.logs = self.folder / "logs"
        self._progress = progress
        self._release = release_named(release)
        self._heap_mb = heap_mb
        self._console = self.logs / "console.log"
        self._marker = f"--home-dir={self.folder}"
        self._staging = Staging(self.folder)

    def start(self, assignments: int = 0) -> Address:
        """Make sure that the server runs, with memory for a store of that many assignments."""
        with self._locked():
            record = read_record(self.folder)
            process = self._process(record)
            store_bytes = assignments * STORE_BYTES_PER_ASSIGNMENT
            if not (record and process and self._can_stay(record, store_bytes)):
                self._halt()
                record, process = self._launch(record or self._first_record(), store_bytes)
            if record.phase != "running":
                self._await_start(process)
                replace(record, phase="running", pid=process.pid).save(self.folder)
            return record.address

    def stop(self) -> bool:
        """Stop the server, and say whether it was running."""
        if not self.folder.is_dir():
            return False
        with self._locked():
            was_running = self._halt()
            with suppress(ServerError):
                if was_running and (record := read_record(self.folder)) and record.runtime:
                    Runtime(**record.runtime).refresh_archives(self.logs)
            return was_running

    def status(self) -> ServerStatus:
        """Changes nothing, and waits for nobody."""
        with self._explaining_errors():
            record = read_record(self.folder)
        process = self._process(record)
        status = ServerStatus(bool(process), self._release.version, self.folder, pid=process.pid if process else None)
        if record:
            status = replace(status, release=record.release, uri=record.address.uri)
        if record and process:
            status = replace(status, heap_mb=record.heap_mb, page_cache_mb=record.page_cache_mb)
        return status

    def address(self) -> Address:
        """Where the server listens when it runs. This starts nothing."""
        with self._locked():
            return (read_record(self.folder) or self._first_record()).address

    def holds_no_database(self) -> bool:
        """True until the first start or import."""
        return not (self._staging.is_swapping() or any(folder.exists() for folder in database_folders(self.folder)))

    def bulk_import(
        self,
        nodes: Files,
        relationships: Files,
        *,
        options: Sequence[str] = (),
        still_empty: Callable[[], bool] | None = None,
        assignments: int = 0,
    ) -> bool:
        """Fill an empty database through Neo4j's importer, and leave the server running as `start` would.

        `nodes` and `relationships` map a label or type to its header and CSV files. A database that exists is replaced
        only if `still_empty`, which must only read and is called with the server running, says so and nobody commits
        meanwhile. Otherwise nothing changes and the result is False: write over Bolt instead.
        """
        with self._locked():
            is_new = self.holds_no_database() and not self.status().running
            if not is_new:
                self.start()
            mark = last_commit_mark(self.folder)

            def may_replace() -> bool:
                return is_new or (mark is not None and still_empty is not None and still_empty())

            if not may_replace():
                return False
            try:
                with self._step("Importing"):
                    heap_mb = self._memory(_size_of(*nodes.values(), *relationships.values())).heap_mb
                    self._staging.run_importer(self._runtime, self._release, nodes, relationships, options, heap_mb)
                # Asking again sees a transaction that was logged before the mark but not yet visible. The mark
                # sees every later one, up to the moment at which the server is gone.
                imported = may_replace() and last_commit_mark(self.folder) == mark
                if imported:
                    self._halt()
                    imported = last_commit_mark(self.folder) == mark
                if imported:
                    self._staging.accept()
            finally:
                self._staging.discard()
            # The indexes are still to come. Memory for them now saves a restart straight after this start.
            with_indexes = 2 * self._store_bytes() // STORE_BYTES_PER_ASSIGNMENT if imported else 0
            self.start(assignments or with_indexes)
            return imported

    @contextmanager
    def dumped(self) -> Iterator[Path]:
        """A dump of the database, for the length of the block. The server is stopped meanwhile, and runs afterwards."""
        with self._locked():
            self.start()  # which finishes a swap, and refuses another release's store
            self._halt()
            try:
                yield self._dump()
            finally:
                self._staging.discard()
                self.start()

    def restore(self, dump: IO[bytes], accept: Callable[[Address], None]) -> None:
        """Replace the database by a dump, unless `accept`, given a server that runs on the dump's data, raises."""
        with self._locked():
            try:
                with self._step("Loading the dump"):
                    self._staging.load_dump(self._runtime, self._release, dump)
                trial = ManagedServer(self._staging.trial_home, progress=self._progress, release=self._release.version)
                accept(trial.start())
                trial._halt()
                self._staging.end_trial()
                self._halt()
                self._staging.accept()
            finally:
                self._staging.discard()
            self.start()

    @cached_property
    def _runtime(self) -> Runtime:
        return prepare_runtime(self._release, self._progress)

    def _process(self, record: ServerRecord | None) -> psutil.Process | None:
        return processes.find(self._marker, record.pid if record else None)

    def _halt(self) -> bool:
        if self._process(None) is None:
            return False
        with self._step("Stopping Neo4j"):
            # With a full disk or a damaged file, the server must still stop.
            with suppress(OSError, ServerError):
                if record := read_record(self.folder):
                    replace(record, phase="stopped").save(self.folder)
            processes.end_all(self._marker, patience=_STOP_SECONDS)
        return True

    def _dump(self) -> Path:
        try:
            with self._step("Dumping"):
                return self._staging.dump(self._runtime, self._release)
        except ServerError as error:
            if "recover" not in str(error):
                raise
        # The stop was a kill, as each one on Windows is. A start moves the log's last writes into the store, and
        # with Bolt off nobody can add to them before the next kill.
        record = read_record(self.folder) or self._first_record()
        self._await_start(self._launch(record, 0, listening=False)[1])
        self._halt()
        with self._step("Dumping"):
            return self._staging.dump(self._runtime, self._release)

    def _store_bytes(self) -> int:
        return _size_of(database_folders(self.folder)[0].rglob("*"))

    def _memory(self, store_bytes: int) -> Memory:
        memory = memory_for(store_bytes, machine_memory_mb())
        return replace(memory, heap_mb=self._heap_mb or memory.heap_mb)

    def _can_stay(self, record: ServerRecord, store_bytes: int) -> bool:
        if record.phase == "stopped":
            return False
        return not store_bytes or Memory(record.heap_mb, record.page_cache_mb).covers(self._memory(store_bytes))

    def _first_record(self) -> ServerRecord:
        """Choose a port and password. If both records are gone, Neo4j's old accounts go too, and the data stays."""
        self._halt()
        for folder in database_folders(self.folder, "system"):
            if folder.exists():
                shutil.rmtree(folder)
        record = ServerRecord(self._release.version, free_port(), secrets.token_hex(24))
        record.save(self.folder)
        return record

    def _launch(
        self, record: ServerRecord, store_bytes: int, *, listening: bool = True
    ) -> tuple[ServerRecord, psutil.Process]:
        if record.release.split(".")[0] != self._release.version.split(".")[0]:
            raise ServerError(
                f"{self.folder} belongs to Neo4j {record.release}, and {self._release.version} would damage it. "
                "Use that release, or choose another FOLKGRAPH_HOME."
            )
        runtime = self._runtime
        self._staging.finish_swap()
        memory = self._memory(max(store_bytes, self._store_bytes()))
        port = record.port if is_free(record.port) else free_port()
        if port != record.port:
            logging.getLogger(__name__).warning(
                "Another program has port %d, so Neo4j moves to %d. See `folkgraph db env`.", record.port, port
            )
        bolt = config.listening_on(port) if listening else {"server.bolt.enabled": "false"}
        page_cache = {"server.memory.pagecache.size": f"{memory.page_cache_mb}m"}
        config.write_settings(self.folder, self._release, bolt | page_cache)
        # At every start, or a home whose `data/` was deleted would open with Neo4j's well-known password.
        config.write_first_password(self.folder, record.password)
        record = ServerRecord(self._release.version, port, record.password, **asdict(memory), runtime=asdict(runtime))
        if listening:  # or else the next command, finding it "stopped", replaces this process
            record.phase = "starting"
        record.save(self.folder)
        record.save_spare(self.folder)
        command = runtime.command("server", self.logs, f"-Xmx{memory.heap_mb}m")
        command += [self._release.main_class, self._marker, f"--config-dir={self.folder / 'conf'}", "--console-mode"]
        return record, processes.spawn(command, cwd=self.folder, log=self._console)

    def _await_start(self, process: psutil.Process) -> None:
        deadline = time.monotonic() + _START_SECONDS
        with self._step("Starting Neo4j"):
            while b" Started." not in self._console.read_bytes():
                if not processes.is_alive(process):
                    raise ServerError(
                        "Neo4j did not start. Mend the cause, or set NEO4J_URI to a server of your own. "
                        f"{self._console} ends:\n{processes.last_lines(self._console)}"
                    )
                if time.monotonic() > deadline:
                    raise ServerError(
                        f"Neo4j is still starting after {_START_SECONDS} s. See {self._console}, then try again "
                        "or run `folkgraph db stop`."
                    )
                time.sleep(0.02)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with self._explaining_errors():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with suppress(OSError):  # some file systems have no permissions
                self.folder.chmod(0o700)  # a folder that was copied or unpacked here may be open to all
            with processes.locked(self.folder / "server.lock", self._progress) as outermost:
                if outermost:
                    self._staging.discard()  # left by a command that was killed
                yield

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, psutil.AccessDenied) as error:
            raise ServerError(
                f"Cannot manage the Neo4j in {self.folder}: {error}. Check free space and permissions, or choose "
                "other folders with FOLKGRAPH_HOME (the database) and FOLKGRAPH_CACHE (the jars)."
            ) from error

    @contextmanager
    def _step(self, label: str) -> Iterator[None]:
        self._progress(label, 0, None)
        yield
        self._progress(label, 1, 1)


def _size_of(*groups: Iterable[Path]) -> int:
    return sum(path.stat().st_size for paths in groups for path in paths)
