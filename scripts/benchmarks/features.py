"""Every feature through each interface that has it, with peak memory, on inputs of several shapes and sizes."""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import httpx
import psutil

import folkgraph
from folkgraph import FolkRank, Folksonomy
from folkgraph.data import write
from folkgraph.localdb import ManagedServer
from folkgraph.store.library import library
from scripts.benchmarks.recommending import draw_pairs
from scripts.benchmarks.servers import running
from scripts.benchmarks.shapes import SHAPES
from scripts.benchmarks.timing import duration, median_seconds, print_table, run_measured, with_memory

SINCE = "2023-01-01"
BULK = 256
Cells = Iterator[tuple[str, str]]  # a feature, and what it took


def in_python(data: Folksonomy, folder: Path) -> Cells:
    """The median time, and by how much the first call made the process grow."""
    pairs, tag = draw_pairs(data, BULK, real=True), data.tags[data.tag_ids[0]]
    ranker = FolkRank(data)
    damped = {damping: ranker.using("paper", damping=damping) for damping in (0.5, 0.85, 0.99)}
    features: dict[str, Callable[[], object]] = {
        "write CSV": lambda: write(data, folder / "written.csv"),
        "read CSV": lambda: folkgraph.read(folder / "written.csv"),
        "build the graph": lambda: FolkRank(data),
        **{f"rank, d = {damping}": each.rank for damping, each in damped.items()},
        "topic": lambda: ranker.topic(tags=[tag]).top("resource"),
        **{f"recommend, d = {damping}": partial(each.recommend, *pairs[0]) for damping, each in damped.items()},
        f"recommend_many, {BULK}": lambda: ranker.recommend_many(pairs),
        "the same, fast": lambda: ranker.recommend_many(pairs, fast=True),
        "explain": lambda: ranker.recommend(*pairs[0], explain=True),
        "trends": lambda: ranker.trends(SINCE).rising("tag"),
        "evaluate, 64 posts": lambda: folkgraph.evaluate(
            data, ["folkrank", "mix", "cf", "bll"], held_out=set(pairs[:64])
        ),
    }
    for name, work in features.items():
        _, growth = with_memory(work)
        yield name, f"{duration(median_seconds(work, budget=0.05))}, {growth / 1e6:.0f} MB"


def on_the_command_line(data: Folksonomy, folder: Path) -> Cells:
    """Whole processes, with the peak memory of Python. It leaves the data loaded, ranked and precomputed."""
    (user, resource), *_ = pairs = draw_pairs(data, BULK, real=True)
    file, batch, tag = folder / "tags.csv", folder / "batch.csv", data.tags[data.tag_ids[0]]
    write(data, file)
    batch.write_text("user,resource\n" + "".join(f"{user},{resource}\n" for user, resource in pairs))
    post = ["--user", user, "--resource", resource]
    commands = {
        "load --no-rank": ["load", file, "--no-rank"],
        "load --sync, unchanged": ["load", file, "--sync", "--no-rank"],
        "add": ["add", "--user", user, "--resource", "new", "--tag", "new"],
        "tags merge": ["tags", "merge", "new", tag],
        "remove": ["remove", "--user", user, "--resource", "new"],
        "rank": ["rank"],
        "topic --save": ["topic", "--tag", tag, "--save", "saved"],
        "precompute": ["precompute", "--fast"],
        "status, after a write": ["status"],
        "top": ["top"],
        "recommend": ["recommend", *post],
        f"recommend --batch, {BULK}": ["recommend", "--batch", batch],
        "trends": ["trends", "--since", SINCE],
        "tags similar": ["tags", "similar"],
        "check": ["check"],
        "export": ["export", folder / "exported.parquet"],
    }
    for name, arguments in commands.items():
        taken, peak = run_measured([sys.executable, "-m", "folkgraph", *arguments])
        yield name, f"{duration(taken)}, {peak / 1e6:.0f} MB"


def in_cypher(data: Folksonomy, folder: Path) -> Cells:
    """Each query of the library, through `graph.query`, for the most used tag and the busiest user."""
    degrees = FolkRank(data).degrees()
    values = {kind: degrees.top(kind, 1)[0].name for kind in ("user", "tag", "resource")} | {"topic": "saved", "k": 10}
    with folkgraph.connect() as graph:
        for name, query in library().items():
            work = partial(graph.query, name, {key: values[key] for key in query.parameters})
            yield name, duration(median_seconds(work, budget=0.05))


def over_http(data: Folksonomy, folder: Path) -> Cells:
    (user, resource), *_ = pairs = draw_pairs(data, BULK, real=True)
    post, tag = {"user": user, "resource": resource}, data.tags[data.tag_ids[0]]
    queries = [{"user": user, "resource": resource} for user, resource in pairs]
    requests = {
        "top": ("GET", "top", {}),
        "recommend": ("GET", "recommend", post),
        "recommend, fast": ("GET", "recommend", post | {"fast": "true"}),
        f"recommend/batch, {BULK}": ("POST", "recommend/batch", {"queries": queries}),
        "topic": ("GET", "topic", {"tag": tag}),
        "explain": ("GET", "explain", {"user": user, "kind": "tag", "name": tag}),
        "trends": ("GET", "trends", {"since": SINCE}),
        "complete": ("GET", "complete", {"q": "tag1"}),
        "PUT a post": ("PUT", "posts", post | {"tags": [tag]}),
    }
    with running("folkgraph", "serve", "--port", "0") as server:
        headers = {"Authorization": f"Bearer {server.token}"}
        with httpx.Client(base_url=f"{server.url}api/", headers=headers, timeout=600, trust_env=False) as client:

            def ask(method: str, route: str, fields: dict) -> None:
                client.request(method, route, **{"params" if method == "GET" else "json": fields}).raise_for_status()

            for name, request in requests.items():
                yield name, duration(median_seconds(partial(ask, *request), budget=0.05))
        yield "the server's memory", f"{psutil.Process(server.pid).memory_info().rss / 1e6:.0f} MB"


INTERFACES = {"Python": in_python, "Command line": on_the_command_line, "Cypher": in_cypher, "HTTP": over_http}


def measure(data: Folksonomy, interfaces: list[str]) -> dict[str, dict[str, str]]:
    with tempfile.TemporaryDirectory(prefix="folkgraph-benchmark-") as folder:
        os.environ["FOLKGRAPH_HOME"] = folder
        try:
            return {name: dict(INTERFACES[name](data, Path(folder))) for name in interfaces}
        finally:
            ManagedServer(Path(folder)).stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, default=[50_000, 500_000], help="in assignments")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--python-only", action="store_true", help="start no database")
    arguments = parser.parse_args()
    for name in [name for name in os.environ if name.startswith("NEO4J_")]:
        del os.environ[name]  # never the user's own database
    interfaces = ["Python"] if arguments.python_only else list(INTERFACES)
    for size in arguments.sizes:
        results = [measure(SHAPES[shape](size), interfaces) for shape in arguments.shapes]
        for name in interfaces:
            rows = ([feature, *(result[name][feature] for result in results)] for feature in results[0][name])
            print_table(f"{name}, {size:,} assignments", ["", *arguments.shapes], rows)


if __name__ == "__main__":
    main()
