"""Time the database's jobs against their peers: python -m scripts.benchmarks.database [lastfm lobsters 2M]

Every load gets a new server in a temporary folder. OpenGDS is fetched with `mvn`.
"""

import csv
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import neo4j

import folkgraph
from folkgraph.data import write
from folkgraph.localdb import Address, ManagedServer
from folkgraph.localdb.releases import cache_folder
from folkgraph.store.database import Database
from folkgraph.store.state import create_indexes, create_state
from scripts.benchmarks import opengds
from scripts.benchmarks.inputs import chosen
from scripts.benchmarks.ranking import Row, against_gds, precompute_against_writing
from scripts.benchmarks.timing import duration, print_table, run_measured

PEERS_UP_TO = 5_000_000  # assignments; beyond that, one run of batched MERGE takes most of an hour
EVERY_JOB_UP_TO = 500_000  # beyond that, only `load` and `rank` are timed

BATCHED_MERGE = """
UNWIND $rows AS row
MERGE (user:User {name: row.user})
MERGE (resource:Resource {name: row.resource})
MERGE (tag:Tag {name: row.tag})
MERGE (post:Post {key: size(row.user) + ':' + row.user + ':' + row.resource})
ON CREATE SET resource.title = row.title
MERGE (user)-[:POSTED]->(post)
MERGE (post)-[:ON]->(resource)
MERGE (post)-[assignment:TAGGED]->(tag)
ON CREATE SET assignment.at = datetime(row.time)
"""


def main() -> None:
    for name, data in chosen(__doc__, ["lastfm", "lobsters", "2M"]):
        with tempfile.TemporaryDirectory(prefix="folkgraph-benchmark-") as folder:
            file = Path(folder, "assignments.csv")
            os.environ["FOLKGRAPH_HOME"] = folder  # for this process's snapshots
            write(data, file)
            header = ["step", "time", "faster than the peer", "notes"]
            print_table(f"{name}: {len(data):,} assignments", header, measure(file, len(data)))


def measure(file: Path, size: int) -> Iterator[Row]:
    peer, is_small = None, size <= EVERY_JOB_UP_TO
    if size <= PEERS_UP_TO:
        with temporary(ManagedServer(file.parent / "merge")) as server:
            peer, *warm_peer = loads(server, size, partial(batched_merge, file=file))[::2]
        yield "batched MERGE over Bolt", duration(peer), "", "the peer"
        with temporary(ManagedServer(file.parent / "bolt")) as server:
            arguments = ["load", file, "--no-rank"]
            ours, *later = loads(server, size, lambda address: command(arguments, server, address).seconds)
        yield "`load --no-rank` over Bolt", duration(ours), f"{peer / ours:.1f}x", ""
        if later:
            (clearing, warm), (theirs,) = later, warm_peer
            yield "`clear`", duration(clearing), "", f"{clearing / ours:.2f} of that load"
            yield (
                "that load again, on the warm server",
                duration(warm),
                f"{theirs / warm:.1f}x",
                f"peer: {duration(theirs)}",
            )
    with temporary(ManagedServer(file.parent / "managed")) as server:
        options = ["--no-rank"] if peer else []  # with no peer, what matters is the peak memory of both steps
        step = f"`{' '.join(['load', *options])}`, managed, with its start"
        yield command(["load", file, *options], server).row(step, peer)
        check_count(server.start(), size)
        stored = sum(path.stat().st_size for path in (server.folder / "data" / "databases").rglob("*"))
        yield "the store, with its indexes", "", "", f"{stored / size:.0f} bytes for each assignment"
        if is_small:
            yield command(["load", file, "--no-rank"], server).row("the same again, adding nothing")
        yield command(["rank"], server).row("`rank`, the first time" if peer else "`rank` again")
        yield command(["status"], server).row("`status`")
        server.stop()
        if peer is not None:
            address = opengds.ServerWithGds(server.folder.parent).start(size)
            with open_driver(address) as driver, folkgraph.connect(driver=driver) as graph:
                yield from against_gds(driver, graph)
                if is_small:
                    yield from precompute_against_writing(graph)


def loads(server: ManagedServer, size: int, load: Callable[[Address], float]) -> list[float]:
    """The seconds of a load on a new server. For a small size, also those of `clear` and of a second load."""
    address = server.start(size)
    times = [load(address)]
    check_count(address, size)
    if size <= EVERY_JOB_UP_TO:
        times.append(command(["clear", "--yes"], server, address).seconds)
        check_count(address, 0)
        times.append(load(address))
        check_count(address, size)
    return times


@contextmanager
def temporary(server: ManagedServer) -> Iterator[ManagedServer]:
    while any(cache_folder().glob("*/classes-*/*.pending")):  # the last server's stop began a class archive
        time.sleep(0.5)
    try:
        yield server
    finally:
        server.stop()
        shutil.rmtree(server.folder.parent, ignore_errors=True)


class Run(NamedTuple):
    seconds: float
    peak_bytes: int

    def row(self, step: str, peer: float | None = None) -> Row:
        ratio = f"{peer / self.seconds:.1f}x" if peer else ""
        return step, duration(self.seconds), ratio, f"{self.peak_bytes / 1e9:.2f} GB in Python"


def command(arguments: list, server: ManagedServer, address: Address | None = None) -> Run:
    """One whole process of ours, with the peak memory of Python alone."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NEO4J_")}
    environment |= {"FOLKGRAPH_HOME": str(server.folder.parent), **(address.environment() if address else {})}
    return Run(*run_measured([sys.executable, "-m", "folkgraph", *arguments], environment))


def open_driver(address: Address) -> neo4j.Driver:
    auth = (address.username, address.password)
    return neo4j.GraphDatabase.driver(address.uri, auth=auth, notifications_min_severity="OFF")


def batched_merge(address: Address, file: Path) -> float:
    """The usual way to load, with our constraints and indexes."""
    start = time.perf_counter()
    with open_driver(address) as driver, file.open(encoding="utf-8-sig", newline="") as lines:
        create_indexes(Database(driver))
        rows = ({key: value for key, value in row.items() if value} for row in csv.DictReader(lines))
        while batch := list(islice(rows, 10_000)):
            driver.execute_query(BATCHED_MERGE, rows=batch)
        taken = time.perf_counter() - start
        create_state(Database(driver), keep_case=False)  # so that `clear` takes these posts for ours
    return taken


def check_count(address: Address, size: int) -> None:
    with open_driver(address) as driver:
        stored = driver.execute_query("MATCH ()-[a:TAGGED]->() RETURN count(a)").records[0][0]
    if stored != size:
        sys.exit(f"The database holds {stored:,} assignments, not {size:,}.")


if __name__ == "__main__":
    main()
