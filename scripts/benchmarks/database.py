"""Time `load` and `rank` against their peers: python -m scripts.benchmarks.database [lastfm 2M 18M]

Every load gets a new server in a temporary folder. OpenGDS is fetched with `mvn`.
"""

import csv
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path

import neo4j

import folkgraph
from folkgraph.data import write
from folkgraph.jobs.snapshots import delete_snapshots
from folkgraph.localdb import Address, ManagedServer
from folkgraph.settings import TOLERANCE
from folkgraph.store.database import Database
from folkgraph.store.state import create_indexes
from scripts.benchmarks import opengds
from scripts.benchmarks.inputs import chosen
from scripts.benchmarks.recommending import draw_pairs
from scripts.benchmarks.timing import duration, print_table, run_measured, seconds

PEERS_UP_TO = 5_000_000  # assignments; beyond that, one run of batched MERGE takes most of an hour
RANK_RUNS = 3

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
READ_RANKS = "MATCH (n:User|Tag|Resource) RETURN collect(id(n)), collect(n.rank)"

Row = tuple[str, str, str, str]


def main() -> None:
    for name, data in chosen(__doc__):
        with tempfile.TemporaryDirectory(prefix="folkgraph-benchmark-") as folder:
            file = Path(folder, "assignments.csv")
            write(data, file)
            header = ["step", "time", "faster than the peer", "notes"]
            print_table(f"{name}: {len(data):,} assignments", header, measure(file, len(data)))


def measure(file: Path, size: int) -> Iterator[Row]:
    peer = None
    if size <= PEERS_UP_TO:
        with temporary(ManagedServer(file.parent / "merge")) as server:
            address = server.start(size)
            peer = batched_merge(address, file)
            check_count(address, size)
        yield "batched MERGE over Bolt", duration(peer), "", "the peer"
        with temporary(ManagedServer(file.parent / "bolt")) as server:
            address = server.start(size)
            yield command("`load --no-rank` over Bolt", ["load", file, "--no-rank"], server, address, peer)
            check_count(address, size)
    with temporary(ManagedServer(file.parent / "managed")) as server:
        options = ["--no-rank"] if peer else []  # with no peer, what matters is the peak memory of both steps
        step = f"`{' '.join(['load', *options])}`, managed, with its start"
        yield command(step, ["load", file, *options], server, None, peer)
        check_count(server.start(), size)
        stored = sum(path.stat().st_size for path in (server.folder / "data" / "databases").rglob("*"))
        yield "the store, with its indexes", "", "", f"{stored / size:.0f} bytes for each assignment"
        if peer is not None:
            yield command("the same again, adding nothing", ["load", file, "--no-rank"], server)
        yield command("`rank`, the first time", ["rank"], server)
        yield command("`status`, after a write", ["status"], server)
        yield command("`status`, unchanged", ["status"], server)
        server.stop()
        if peer is not None:
            yield from rank_against_gds(opengds.ServerWithGds(server.folder.parent).start(size))


@contextmanager
def temporary(server: ManagedServer) -> Iterator[ManagedServer]:
    try:
        yield server
    finally:
        server.stop()
        shutil.rmtree(server.folder.parent, ignore_errors=True)


def command(
    step: str, arguments: list, server: ManagedServer, address: Address | None = None, peer: float | None = None
) -> Row:
    """One whole process of ours, with the peak memory of Python alone."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NEO4J_")}
    environment |= {"FOLKGRAPH_HOME": str(server.folder.parent), **(address.environment() if address else {})}
    taken, peak = run_measured([sys.executable, "-m", "folkgraph", *arguments], environment)
    return step, duration(taken), f"{peer / taken:.1f}x" if peer else "", f"{peak / 1e9:.2f} GB in Python"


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
    return time.perf_counter() - start


def check_count(address: Address, size: int) -> None:
    with open_driver(address) as driver:
        stored = driver.execute_query("MATCH ()-[a:TAGGED]->() RETURN count(a)").records[0][0]
    if stored != size:
        sys.exit(f"The load stored {stored:,} assignments, not {size:,}.")


def rank_against_gds(address: Address) -> Iterator[Row]:
    """Both warm, on one server and one indexed property. They take turns, so each overwrites the other's values."""
    with open_driver(address) as driver, folkgraph.connect(driver=driver) as graph:

        def stored() -> dict[int, float]:
            return dict(zip(*driver.execute_query(READ_RANKS).records[0], strict=True))

        def error() -> float:
            found = sum(abs(rank - exact[node]) for node, rank in stored().items())
            return found if found <= TOLERANCE else sys.exit(f"The stored ranks are off by {found:.1e}.")

        graph.rank(tolerance=1e-10)
        exact = stored()
        iterations = opengds.fewest_iterations(driver, exact)
        theirs, ours = [], []
        for _ in range(1 + RANK_RUNS):
            theirs.append(seconds(lambda: opengds.rank(driver, iterations)))
            their_error = error()
            delete_snapshots(graph.connection.database)  # so that it exports, as the peer projects
            ours.append(graph.rank())
            our_error = error()
        recommending = list(recommend_against_gds(driver, graph.ranker(times=False), iterations))
    peer = statistics.median(theirs[1:])
    report = sorted(ours[1:], key=lambda report: report.seconds)[RANK_RUNS // 2]
    yield "OpenGDS project, PageRank, write", duration(peer), "", f"{iterations} iterations, L1 error {their_error:.0e}"
    parts = ", ".join(f"{part} {duration(getattr(report, f'{part}_seconds'))}" for part in ("export", "solve", "write"))
    yield (
        "`graph.rank()`",
        duration(report.seconds),
        f"{peer / report.seconds:.1f}x",
        f"{parts}, L1 error {our_error:.0e}",
    )
    yield from recommending


def recommend_against_gds(driver: neo4j.Driver, ranker: folkgraph.FolkRank, iterations: int) -> Iterator[Row]:
    pairs = draw_pairs(ranker.data, 7, real=True)
    ours = statistics.median(seconds(partial(ranker.recommend, *pair)) for pair in pairs)
    peer = opengds.seconds_for_a_post(driver, pairs, iterations)
    yield "OpenGDS, one personalised run", duration(peer), "", f"up to {iterations} iterations"
    yield "`ranker.recommend()`", duration(ours), f"{peer / ours:.0f}x", ""


if __name__ == "__main__":
    main()
