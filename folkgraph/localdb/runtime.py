"""A Java with Neo4j's jars, and the command lines that run them."""

from dataclasses import dataclass
from pathlib import Path

from folkgraph.localdb.jars import install
from folkgraph.localdb.java import Java, find_java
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


@dataclass(frozen=True)
class Runtime:
    java: Java
    jars: Path

    def command(self, main_class: str, *options: str) -> list[str]:
        return [str(self.java.executable), *JVM_OPTIONS, *options, "-cp", str(self.jars / "*"), main_class]


def prepare_runtime(release: Release, progress: Progress) -> Runtime:
    # Java comes first, so that a machine without one is told before the download.
    return Runtime(find_java(release), install(release, progress))
