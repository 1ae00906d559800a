"""Time the export through a user's query, and `precompute`: python -m scripts.benchmarks.mapped [lastfm 2M]

Both exports read the same store, on a server with a 512 MB heap.
"""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import neo4j

import folkgraph
from folkgraph.localdb import ManagedServer
from folkgraph.store.database import Database
from folkgraph.store.exports import ALL_DETAILS, NO_DETAILS, Details
from folkgraph.store.mapped.export import export_mapped
from folkgraph.store.mapped.query import mapping_for, name_properties
from folkgraph.store.native.export import export
from scripts.benchmarks.database import open_driver, temporary
from scripts.benchmarks.inputs import chosen
from scripts.benchmarks.timing import duration, median_seconds, print_table
from tests.jobs.stored_lists import overlap

HEAP_MB = 512
PRECOMPUTE_UP_TO = 200_000  # assignments
MOST_POSTS = 10_000
MATCH = "MATCH (u:User)-[:POSTED]->(p:Post)-[:ON]->(r:Resource), (p)-[a:TAGGED]->(t:Tag) "
QUERIES = {
    "a plain query": MATCH + "RETURN u AS user, t AS tag, r AS resource, a.at AS at, r.title AS title",
    "a query that every share runs in full": (
        MATCH + "WITH u AS user, t AS tag, r AS resource, a.at AS at, r.title AS title RETURN *"
    ),
}

Row = tuple[str, str, str]


def main() -> None:
    for name, data in chosen(__doc__, ["lastfm", "lobsters", "ml-10m"]):
        with (
            tempfile.TemporaryDirectory(prefix="folkgraph-benchmark-") as folder,
            temporary(ManagedServer(Path(folder), heap_mb=HEAP_MB)) as server,
            open_driver(server.start(len(data))) as driver,
        ):
            print_table(f"{name}: {len(data):,} assignments", ["step", "time", "notes"], measure(driver, data))


def measure(driver: neo4j.Driver, data: folkgraph.Folksonomy) -> Iterator[Row]:
    graph = folkgraph.connect(driver=driver)
    graph.load(data)
    yield from exports(Database(driver), data, "export", NO_DETAILS)
    yield from exports(Database(driver), data, "export with times and titles", ALL_DETAILS)
    graph.rank(query=QUERIES["a plain query"], property="score")
    yield (
        "`rank --query`, the second time",
        duration(graph.rank(query=QUERIES["a plain query"], property="score").seconds),
        "",
    )
    if len(data) > PRECOMPUTE_UP_TO:
        return
    report = graph.precompute()
    yield "`precompute`", duration(report.seconds), f"{report.users + report.resources:,} lists, {report.method}"
    posts = min(len(data.post_starts) - 1, MOST_POSTS)
    one = median_seconds(lambda: graph.query("suggest_tags", user=data.users[0], resource=data.resources[0]))
    yield (
        "`suggest_tags`",
        duration(one),
        f"{overlap(driver, data, posts):.2%} of the exact top five, on {posts:,} posts",
    )


def exports(database: Database, data: folkgraph.Folksonomy, step: str, details: Details) -> Iterator[Row]:
    ours = partial(export, database, details, keep_case=False)
    ours()
    baseline = median_seconds(ours)
    yield f"{step}, native", duration(baseline), ""
    for name, query in QUERIES.items():
        mapped = partial(export_mapped, database, mapping_for(database, query, "score", name_properties(None)), details)
        if mapped().data.fingerprint() != data.fingerprint():
            raise SystemExit(f"The export through {name} differs from the data.")
        taken = median_seconds(mapped)
        yield f"{step}, {name}", duration(taken), f"{taken / baseline:.2f} times native"


if __name__ == "__main__":
    main()
