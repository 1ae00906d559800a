"""The peer for `rank`: OpenGDS's projection, PageRank and write, on a managed server that has the plugin."""

import os
import re
import shutil
import statistics
import subprocess
import tempfile
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path

import neo4j

from folkgraph.localdb import ManagedServer
from folkgraph.localdb.runtime import Runtime, prepare_runtime
from folkgraph.settings import DAMPING, TOLERANCE
from scripts.benchmarks.timing import seconds
from scripts.make_manifest import LISTED_JAR, POM

VERSION = "2.13.9"
ARTIFACTS = ("proc", "proc-sysinfo", "opengds-extension", "open-model-catalog", "open-write-services")
THREADS = min(4, os.cpu_count() or 1)  # the open edition allows no more

PROJECT = """
MATCH (user:User)-[:POSTED]->(post:Post)-[:ON]->(resource:Resource), (post)-[:TAGGED]->(tag:Tag)
UNWIND [[user, tag], [user, resource], [tag, resource]] AS edge
RETURN gds.graph.project('folksonomy', edge[0], edge[1], {},
  {undirectedRelationshipTypes: ['*'], readConcurrency: $threads}).nodeCount
"""
DROP = "CALL gds.graph.drop('folksonomy') YIELD graphName RETURN graphName"
STREAM = """
CALL gds.pageRank.stream('folksonomy', $config) YIELD nodeId, score
RETURN collect(nodeId), collect(score)
"""
TOP_FIVE = """
MATCH (user:User {name: $user}), (resource:Resource {name: $resource})
CALL gds.pageRank.stream('folksonomy', {dampingFactor: $config.dampingFactor, maxIterations: $config.maxIterations,
  concurrency: $config.concurrency, sourceNodes: [user, resource]}) YIELD nodeId, score
RETURN nodeId ORDER BY score DESC LIMIT 5
"""
WRITE = "CALL gds.pageRank.write('folksonomy', $config) YIELD nodePropertiesWritten RETURN nodePropertiesWritten"


class ServerWithGds(ManagedServer):
    def __init__(self, home: Path) -> None:
        super().__init__(home)
        settings = {**self._release.settings, "dbms.security.procedures.unrestricted": "gds.*"}
        self._release = replace(self._release, settings=settings)

    @cached_property
    def _runtime(self) -> Runtime:
        plugins = self.folder / "plugins"
        plugins.mkdir(parents=True, exist_ok=True)
        # By group too, since GDS has an `annotations` and a `neo4j-values` of its own.
        in_neo4j = {":".join(line.split(":")[:2]) for line in self._release.manifest.read_text("utf-8").splitlines()}
        for jar in filter(None, map(LISTED_JAR.search, _resolve().splitlines())):
            if jar["name"] not in in_neo4j:
                shutil.copy(jar["path"], plugins / f"{jar['name'].partition(':')[0]}-{Path(jar['path']).name}")
        plain = prepare_runtime(self._release, self._progress)
        class_path = f"{plain.class_path}{os.pathsep}{plugins / '*'}"
        return replace(plain, class_path=class_path, archives=str(self.folder / "classes"))


@contextmanager
def projection(driver: neo4j.Driver) -> Iterator[None]:
    driver.execute_query(PROJECT, threads=THREADS)
    yield
    driver.execute_query(DROP)


def rank(driver: neo4j.Driver, iterations: int) -> None:
    with projection(driver):
        driver.execute_query(WRITE, config={**_config(iterations), "writeProperty": "rank"})


def seconds_for_a_post(driver: neo4j.Driver, pairs: Sequence[tuple[str, str]], iterations: int) -> float:
    """The median of personalised runs on a ready projection. It is spared the baseline and the choice of tags."""
    run = partial(driver.execute_query, TOP_FIVE, config=_config(iterations))
    return statistics.median(seconds(partial(run, user=user, resource=resource)) for user, resource in pairs)


def fewest_iterations(driver: neo4j.Driver, error_of: Callable[[list[int], list[float]], float]) -> int:
    """How many it needs on a ready projection to come within our tolerance. `error_of` takes node ids and ranks."""

    def is_enough(iterations: int) -> bool:
        return error_of(*driver.execute_query(STREAM, config=_config(iterations)).records[0]) <= TOLERANCE

    # The usual range first, since long runs are dear.
    fewest = bisect_left(range(64), True, 1, 32, key=is_enough)
    return fewest if fewest < 32 else bisect_left(range(64), True, 32, key=is_enough)


def _config(iterations: int) -> dict[str, object]:
    # Scaling to a sum of 1 also removes most of its error, so it needs fewer iterations.
    return {"dampingFactor": DAMPING, "maxIterations": iterations, "scaler": "L1Norm", "concurrency": THREADS}


@cache
def _resolve() -> str:
    """Maven's listing of the plugin's jars."""
    dependencies = "".join(
        f"<dependency><groupId>org.neo4j.gds</groupId><artifactId>{name}</artifactId><version>{VERSION}</version>"
        "</dependency>"
        for name in ARTIFACTS
    )
    pom = re.sub("<dependency>.*</dependency>", dependencies, POM, flags=re.DOTALL)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(pom, "utf-8")
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:list"
        options = ["-DincludeScope=runtime", "-DoutputAbsoluteArtifactFilename=true", "-DoutputFile=listed"]
        subprocess.run(["mvn", "-B", "-q", "--strict-checksums", goal, *options], cwd=folder, check=True)
        return Path(folder, "listed").read_text("utf-8")
