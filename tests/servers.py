"""The Neo4j that integration tests share: a container, or a temporary managed server where there can be none."""

import os
import secrets
import shutil
from collections.abc import Callable
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from folkgraph.localdb import Address, ManagedServer
from folkgraph.localdb.config import HOST, USERNAME, common_settings
from folkgraph.localdb.releases import DEFAULT_RELEASE, release_named
from folkgraph.store.statements import native_indexes, quoted

RELEASE = release_named(os.environ.get("FOLKGRAPH_TEST_RELEASE") or DEFAULT_RELEASE)
HEAP_MB = int(os.environ.get("FOLKGRAPH_TEST_HEAP_MB") or 512)
CONTAINER_REQUIRED = os.environ.get("FOLKGRAPH_TEST_REQUIRE_CONTAINER", "") not in ("", "0")
# The first option alone shrinks the room for compiled code to 48 MB, of which one load and rank take 40.
QUICK_JAVA = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m"
IMAGE = os.environ.get("FOLKGRAPH_TEST_IMAGE")


class NoContainer(Exception):
    """There is no engine or no image, or the container is out of reach."""


@dataclass(frozen=True)
class RunningServer:
    address: Address
    description: str
    save_logs: Callable[[Path], None]


@contextmanager
def running_server(home, release=RELEASE, heap_mb=HEAP_MB):
    with ExitStack() as stack:
        try:
            running = stack.enter_context(container_server(release, heap_mb))
        except NoContainer as reason:
            if CONTAINER_REQUIRED:
                pytest.fail(f"FOLKGRAPH_TEST_REQUIRE_CONTAINER is set, but {reason}.", pytrace=False)
            running = stack.enter_context(managed_server(home, release, heap_mb, reason))
        yield running


@contextmanager
def managed_server(home, release, heap_mb, reason):
    server = ManagedServer(home, release=release.version, heap_mb=heap_mb)
    try:
        yield RunningServer(
            server.start(),
            f"Neo4j {release.version} as a temporary managed server, not in a container: {reason}",
            lambda folder: shutil.copytree(server.logs, folder, dirs_exist_ok=True),
        )
    finally:
        server.stop()


@contextmanager
def container_server(release, heap_mb):
    image = _image(release)

    from testcontainers.community.neo4j import Neo4jContainer

    container = Neo4jContainer(image, username=USERNAME, password=secrets.token_hex(16))
    # A bare port would be published on every interface.
    container.ports = {container.port: (HOST, None)}
    memory = {"server.memory.heap.max_size": f"{heap_mb}m", "server.memory.pagecache.size": "512m"}
    # Sizes change so much from test to test that Neo4j would plan every statement again each ten seconds.
    planning = {"dbms.cypher.min_replan_interval": "1h"}
    container.with_env("JAVA_TOOL_OPTIONS", QUICK_JAVA)
    for key, value in (common_settings(release) | memory | planning).items():
        container.with_env("NEO4J_" + key.replace("_", "__").replace(".", "_"), value)

    def save_logs(folder):
        (folder / "container.log").write_bytes(b"".join(container.get_logs()))

    with ExitStack() as stack:
        stack.callback(container.stop)
        try:
            container.start()
        except Exception as error:
            # Such as an engine behind a tunnel, whose loopback is not ours.
            raise NoContainer(f"the container did not start, or cannot be reached ({error})") from error
        address = Address(container.get_connection_url(), USERNAME, container.password)
        yield RunningServer(address, f"Neo4j {release.version} in a container of {image}", save_logs)


def _image(release):
    """The named image, or else one that scripts/build_image.py made, or else the official one."""
    import docker
    from testcontainers.core.docker_client import DockerClient, get_docker_host

    if is_remote(get_docker_host()):
        raise NoContainer("the container engine is on another machine, and the tests publish ports on loopback only")
    candidates = [IMAGE] if IMAGE else [f"localhost/folkgraph-neo4j:{release.version}", f"neo4j:{release.version}"]
    try:
        engine = DockerClient().client
    except docker.errors.DockerException:
        raise NoContainer("no container engine answers") from None
    with closing(engine):
        for image in candidates:
            with suppress(docker.errors.ImageNotFound):
                engine.images.get(image)
                return image
        try:
            engine.images.pull(candidates[-1])
        except docker.errors.DockerException:
            raise NoContainer(f"{candidates[-1]} cannot be pulled (scripts/build_image.py builds an image)") from None
    return candidates[-1]


def is_remote(docker_host):
    url = urlsplit(docker_host or "unix://")
    return url.scheme not in ("unix", "http+unix", "npipe") and url.hostname not in (None, "localhost", HOST, "::1")


def stop_any_in(home):
    ManagedServer(home).stop()


def empty(driver, *, bare=True):
    """Remove every node. Leave only the lookup indexes of a new database or, unless `bare`, the store's as well.

    Neo4j plans every statement again after any change to its indexes, which takes longer than most tests.
    """
    missing = {} if bare else {index.name: index.command for index in native_indexes()}
    with driver.session() as session:
        for name, constraint in session.run(_OWN_INDEXES).values():
            if not missing.pop(name, None):
                session.run(f"DROP {'CONSTRAINT' if constraint else 'INDEX'} {quoted(name)}").consume()
        # Relationships go first, so that a node with very many of them does not fill the heap.
        for pattern in ("()-[x]->()", "(x)"):
            session.run(f"MATCH {pattern} CALL (x) {{ DELETE x }} IN TRANSACTIONS OF 20000 ROWS").consume()
        if missing:
            session.execute_write(lambda transaction: [transaction.run(each).consume() for each in missing.values()])
            session.run("CALL db.awaitIndexes()").consume()


_OWN_INDEXES = "SHOW INDEXES YIELD name, type, owningConstraint WHERE type <> 'LOOKUP' RETURN name, owningConstraint"


def ask(address, query):
    """The first column of a query's result, on a connection of its own."""
    from neo4j import GraphDatabase

    with GraphDatabase.driver(address.uri, auth=(address.username, address.password)) as driver:
        return [record[0] for record in driver.execute_query(query).records]
