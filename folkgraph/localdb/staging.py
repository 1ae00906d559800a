"""Building a database beside the real one with neo4j-admin, and swapping it in.

    staging/  being built; whoever finds it left over discards it
    staged/   complete and accepted; whoever finds it moves it into place before Neo4j starts

The rename from the first to the second is the commit, so a kill leaves the old database or the whole new one.
"""

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

from folkgraph.errors import ServerError
from folkgraph.localdb import processes
from folkgraph.localdb.config import DATABASE, write_settings
from folkgraph.localdb.releases import Release, sha256_of
from folkgraph.localdb.runtime import Runtime

Files = Mapping[str, Sequence[Path]]
# A short import would be over before the optimising compiler has paid for itself.
_QUICK_JIT, _SHORT_IMPORT_BYTES = ("-XX:TieredStopAtLevel=1",), 32 << 20
_ADMIN_TOOL = "org.neo4j.cli.AdminTool"
_DUMP_HEAP_MB = 512


def database_folders(neo4j_home: Path, database: str = DATABASE) -> tuple[Path, Path]:
    """A database's store and its transaction logs."""
    return neo4j_home / "data" / "databases" / database, neo4j_home / "data" / "transactions" / database


def last_commit_mark(neo4j_home: Path) -> tuple[str, str] | None:
    """A value that changes with every commit, since Neo4j logs a transaction before it acknowledges it."""
    logs = database_folders(neo4j_home)[1].glob("neostore.transaction.db.*")
    newest = max(logs, key=lambda log: int(log.suffix[1:]), default=None)
    return (newest.name, sha256_of(newest)) if newest else None


class Staging:
    """Use it only under the home's lock."""

    def __init__(self, neo4j_home: Path) -> None:
        self._home = neo4j_home
        self._building = neo4j_home / "staging"
        self._accepted = neo4j_home / "staged"
        self.trial_home = self._building
        self._trial = self._building / "neo4j"
        self._marker = f"-Dfolkgraph.staging={self._building}"

    def run_importer(
        self,
        runtime: Runtime,
        release: Release,
        nodes: Files,
        relationships: Files,
        options: Sequence[str],
        heap_mb: int,
    ) -> None:
        # The importer splits its lists at commas, which a folder's name may hold, so it gets relative paths.
        # Neo4j 2026 wants each to have a parent, hence the dot.
        paths = [path.resolve() for files in (*nodes.values(), *relationships.values()) for path in files]
        base = Path(os.path.commonpath([path.parent for path in paths]))
        sources = [
            f"--{option}={name}={','.join(f'./{path.resolve().relative_to(base)}' for path in files)}"
            for option, groups in (("nodes", nodes), ("relationships", relationships))
            for name, files in groups.items()
        ]
        report = f"--report-file={self._building / 'import.report'}"
        arguments = ["database", "import", "full", DATABASE, "--verbose", report, *options, *sources]
        is_short = sum(path.stat().st_size for path in paths) < _SHORT_IMPORT_BYTES
        self._run_admin_tool(runtime, release, arguments, base, heap_mb, jit=_QUICK_JIT if is_short else ())

    def dump(self, runtime: Runtime, release: Release) -> Path:
        """Dump the real database, which must have been shut down cleanly. The file lasts until `discard`."""
        arguments = ["database", "dump", DATABASE, f"--to-path={self._building}"]
        self._run_admin_tool(runtime, release, arguments, self._home, _DUMP_HEAP_MB, home=self._home)
        return self._building / f"{DATABASE}.dump"

    def load_dump(self, runtime: Runtime, release: Release, dump: IO[bytes]) -> None:
        """Build the database of a server whose home is `trial_home`."""
        arguments = ["database", "load", DATABASE, "--from-stdin"]
        self._run_admin_tool(runtime, release, arguments, self._home, _DUMP_HEAP_MB, stdin=dump)
        self._trial.mkdir(mode=0o700)
        (self._building / "data").rename(self._trial / "data")

    def end_trial(self) -> None:
        """Take the database back from that server, which must be stopped, ready for `accept`."""
        (self._trial / "data").rename(self._building / "data")

    def _run_admin_tool(
        self,
        runtime: Runtime,
        release: Release,
        arguments: Sequence[str],
        cwd: Path,
        heap_mb: int,
        *,
        jit: Sequence[str] = (),
        home: Path | None = None,
        stdin: IO[bytes] | int = subprocess.DEVNULL,
    ) -> None:
        self.discard()
        write_settings(self._building, release, {})
        log = self._home / "logs" / "admin.log"
        log.parent.mkdir(exist_ok=True)
        command = [
            *runtime.command("admin", log.parent, self._marker, f"-Xmx{heap_mb}m", *jit),
            _ADMIN_TOOL,
            *arguments,
        ]
        environment = processes.clean_environment() | {"NEO4J_HOME": str(home or self._building)}
        with log.open("wb") as output:
            run = subprocess.run(command, cwd=cwd, env=environment, stdin=stdin, stdout=output, stderr=output)
        if run.returncode:
            raise ServerError(
                f"neo4j-admin failed, and the database is unchanged. Mend the cause and try again. {log} ends:\n"
                + processes.last_lines(log)
            )

    def discard(self) -> None:
        if self._building.exists():
            for marker in (self._marker, f"--home-dir={self._trial}"):
                processes.end_all(marker, patience=0)
            shutil.rmtree(self._building)

    def accept(self) -> None:
        """Commit to the new database. The server must be stopped."""
        self._building.rename(self._accepted)
        self.finish_swap()

    def is_swapping(self) -> bool:
        return self._accepted.exists()

    def finish_swap(self) -> None:
        """Safe to repeat after a kill at any point."""
        if not self.is_swapping():
            return
        for new, old in zip(database_folders(self._accepted), database_folders(self._home), strict=True):
            if new.exists():
                if old.exists():
                    shutil.rmtree(old)
                old.parent.mkdir(parents=True, exist_ok=True)
                new.rename(old)
        shutil.rmtree(self._accepted)
