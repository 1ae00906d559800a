"""A Java with Neo4j's jars, and the command lines that run them."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from folkgraph.localdb import class_archive
from folkgraph.localdb.jars import install
from folkgraph.localdb.java import find_java
from folkgraph.localdb.releases import Release
from folkgraph.progress import Progress

JVM_OPTIONS = (
    *(
        f"--add-opens=java.base/{package}=ALL-UNNAMED"
        for package in ("java.nio", "java.io", "sun.nio.ch", "java.util.concurrent")
    ),
    # The work is in batches, so throughput counts for more than short pauses.
    "-XX:+UseParallelGC",
    "-XX:+ExitOnOutOfMemoryError",
    "-Dfile.encoding=UTF-8",
    "-Djava.awt.headless=true",
)


Program = Literal["server", "admin"]


@dataclass(frozen=True)
class Runtime:
    """Its fields are text, because `server.json` keeps them for the command that stops the server."""

    java: str
    class_path: str
    archives: str

    def command(self, program: Program, logs: Path, *options: str) -> list[str]:
        """Everything before the main class."""
        return [*self._java_command(), *class_archive.options(*self._archive_files(program, logs)), *options]

    def refresh_archives(self, logs: Path) -> None:
        for program in get_args(Program):
            class_archive.refresh_in_background(*self._archive_files(program, logs), self._java_command())

    def _java_command(self) -> list[str]:
        return [self.java, *JVM_OPTIONS, "-cp", self.class_path]

    def _archive_files(self, program: Program, logs: Path) -> tuple[Path, Path]:
        return Path(self.archives, f"{program}.jsa"), logs / f"{program}.classes"


def prepare_runtime(release: Release, progress: Progress) -> Runtime:
    # Java comes first, so that a machine without one is told before the download.
    java = find_java(release)
    jars = install(release, progress)
    # An archive fits one build of Java, and jars that have not been written since.
    fit = hashlib.sha256(repr((java, JVM_OPTIONS, jars.stat().st_mtime_ns)).encode()).hexdigest()[:8]
    return Runtime(str(java.executable), str(jars / "*"), str(jars.with_name(f"classes-{fit}")))
