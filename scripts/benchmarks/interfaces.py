"""What the benchmark `features` times: every feature, through each interface that has it."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import httpx
import psutil

import folkgraph
from folkgraph import FolkRank, Folksonomy
from folkgraph.data import write
from folkgraph.localdb import ManagedServer
from folkgraph.settings import KINDS, home
from folkgraph.store.queries import library
from folkgraph.store.statements import CYPHER
from folkgraph.text.index import TextIndex
from scripts.benchmarks.database import open_driver
from scripts.benchmarks.mapped import QUERIES
from scripts.benchmarks.recommending import draw_pairs
from scripts.benchmarks.servers import running
from scripts.benchmarks.timing import median_seconds, run_measured, with_memory

SINCE = "2023-01-01"
BULK = 256
DAMPINGS = 0.5, 0.85, 0.99
COUNTING = "mix", "cf", "bll"


class Cost(NamedTuple):
    seconds: float
    memory: int  # bytes


Costs = Iterator[tuple[str, Cost]]


def in_this_process(features: dict[str, Callable[[], object]]) -> Costs:
    """A median, or one call if that takes a second, and by how much the first call made the process grow."""
    for name, work in features.items():
        first, growth = with_memory(work)
        yield name, Cost(first if first > 1 else median_seconds(work, budget=0.05), growth)


def as_processes(commands: dict[str, list]) -> Costs:
    """One run of each, with the peak memory of Python."""
    for name, arguments in commands.items():
        yield name, Cost(*run_measured([sys.executable, "-m", "folkgraph", *arguments]))


def busiest(data: Folksonomy) -> dict[str, str]:
    degrees = FolkRank(data).degrees()
    return {kind: degrees.top(kind, 1)[0].name for kind in KINDS}


def in_python(data: Folksonomy, folder: Path) -> Costs:
    post, *_ = pairs = draw_pairs(data, BULK, real=True)
    ranker, file, tag = FolkRank(data), folder / "written.csv", busiest(data)["tag"]
    ranker.recommend(title=tag)  # the index has a row of its own
    damped = {damping: ranker.using("paper", damping=damping) for damping in DAMPINGS}
    yield from in_this_process(
        {
            "write CSV": lambda: write(data, file),
            "read CSV": lambda: folkgraph.read(file),
            "`FolkRank(data)`": lambda: FolkRank(data),
            **{f"`rank`, d = {damping}": each.rank for damping, each in damped.items()},
            **{f"`recommend`, d = {damping}": partial(each.recommend, *post) for damping, each in damped.items()},
            "`recommend`, explained": lambda: ranker.recommend(*post, explain=True),
            f"`recommend_many`, {BULK}": lambda: ranker.recommend_many(pairs),
            "the same, `fast`": lambda: ranker.recommend_many(pairs, fast=True),
            "the same, `fast`, d = 0.99": lambda: damped[0.99].recommend_many(pairs, fast=True),
            **{f"the same, `{name}`": partial(ranker.recommend_many, pairs, method=name) for name in COUNTING},
            "the text index": lambda: TextIndex.of(ranker.tables.counts),
            "`recommend`, from a title": lambda: ranker.recommend(post[0], title=f"About {tag}"),
            "`related`, a resource": lambda: ranker.related(post[1]),
            "`related`, a user": lambda: ranker.related(user=post[0]),
            "`similar_tags`": lambda: FolkRank(data).similar_tags(),
            "`topic`, all tags": lambda: ranker.topic(tags=[tag]).top("resource", all_tags=True, since=SINCE),
            "`topic`": lambda: ranker.topic(tags=[tag]).top("resource"),
            "`trends`": lambda: ranker.trends(SINCE).rising("tag"),
            "`evaluate`, 64 posts": lambda: folkgraph.evaluate(data, ["folkrank"], held_out=set(pairs[:64])),
        }
    )


def on_the_command_line(data: Folksonomy, folder: Path) -> Costs:
    """It leaves the data loaded, ranked, precomputed and trained."""
    (user, resource), *_ = pairs = draw_pairs(data, BULK, real=True)
    file, batch, query, dump = (folder / name for name in ("tags.csv", "batch.csv", "own.cypher", "neo4j.dump"))
    write(data, file)
    batch.write_text("user,resource\n" + "".join(f"{user},{resource}\n" for user, resource in pairs))
    query.write_text(QUERIES["a plain query"])
    post, tag = ["--user", user, "--resource", resource], busiest(data)["tag"]
    commands = {
        "`load --no-rank`": ["load", file, "--no-rank"],
        "`db backup`": ["db", "backup", dump],
        "`db restore`": ["db", "restore", dump, "--yes"],
        "`load --sync`, unchanged": ["load", file, "--sync", "--no-rank"],
        "`add`": ["add", "--user", user, "--resource", "new", "--tag", "new"],
        "`tags merge`": ["tags", "merge", "new", tag],
        "`remove`": ["remove", "--user", user, "--resource", "new"],
        "`rank`": ["rank"],
        "`rank --query`": ["rank", "--query", query, "--property", "score"],
        "`topic --save`": ["topic", "--tag", tag, "--save", "saved"],
        "`precompute --fast`": ["precompute", "--fast"],
        "`status`, after a write": ["status"],
        "`train`": ["train"],
        "`top`": ["top"],
        "`query`": ["query", "top_tags"],
        "`recommend`": ["recommend", *post],
        "`recommend --method learned`": ["recommend", *post, "--method", "learned"],
        f"`recommend --batch`, {BULK}": ["recommend", "--batch", batch],
        "`recommend --title`": ["recommend", "--title", f"About {tag}"],
        "`add` again": ["add", "--user", user, "--resource", "newer", "--tag", tag, "--title", "Newer"],
        "`recommend --title`, after it": ["recommend", "--title", "Newer"],
        "`rank --tolerance 1e-3`, after it": ["rank", "--tolerance", "1e-3"],
        "`related`": ["related", "--resource", resource],
        "`related --user`": ["related", "--user", user],
        "`topic`": ["topic", "--tag", tag],
        "`trends`": ["trends", "--since", SINCE],
        "`evaluate`, the batch's posts": ["evaluate", file, "--held-out", batch, "--method", "folkrank"],
        "`tags similar`": ["tags", "similar"],
        "`check`": ["check"],
        "`export`": ["export", folder / "exported.parquet"],
    }
    yield from as_processes(commands)


def clearing(data: Folksonomy, folder: Path) -> Costs:
    yield from as_processes({"`clear`": ["clear", "--yes"]})


def in_cypher(data: Folksonomy, folder: Path) -> Costs:
    """Through the driver alone, for the busiest user, tag and resource."""
    values = busiest(data) | {"k": 10, "title": "About tag1"}
    texts = {name: query.text.replace("TOPIC", "saved") for name, query in library().items()}
    with open_driver(ManagedServer(home()).start()) as driver:
        run = partial(driver.execute_query, parameters_=values | {"tags": [values["tag"]]})
        texts |= {path.stem: path.read_text("utf-8") for path in sorted(CYPHER.glob("applications/*"))}
        yield from in_this_process({f"`{name}`": partial(run, text) for name, text in texts.items()})


def in_python_with_neo4j(data: Folksonomy, folder: Path) -> Costs:
    user, tag, _ = busiest(data).values()
    with folkgraph.connect() as graph:
        yield from in_this_process(
            {
                "`add`, then `remove`": lambda: (
                    graph.add(user, "new", [tag]),
                    graph.remove(user=user, resource="new"),
                ),
                "`add`, then a suggestion": lambda: (
                    graph.add(user, uuid4().hex, [tag]),
                    graph.ranker().recommend(user),
                ),
                "`rank`, unchanged": graph.rank,
                "`export`": graph.export,
                "`ranker`, unchanged": graph.ranker,
                "`status`, unchanged": graph.status,
                "`top`": lambda: graph.top("tag"),
                "`query`": lambda: graph.query("top_tags"),
            }
        )


def over_http(data: Folksonomy, folder: Path) -> Costs:
    """With the server's memory after each."""
    (user, resource), *_ = pairs = draw_pairs(data, BULK, real=True)
    post, tag = {"user": user, "resource": resource}, busiest(data)["tag"]
    queries = [{"user": user, "resource": resource} for user, resource in pairs]
    requests = {
        "`top`": ("GET", "top", {}),
        "`recommend`": ("GET", "recommend", post),
        "`recommend`, `fast`": ("GET", "recommend", post | {"fast": "true"}),
        "`recommend`, `learned`": ("GET", "recommend", post | {"method": "learned"}),
        f"`recommend/batch`, {BULK}": ("POST", "recommend/batch", {"queries": queries}),
        "`topic`": ("GET", "topic", {"tag": tag}),
        "`explain`": ("GET", "explain", {"user": user, "kind": "tag", "name": tag}),
        "`trends`": ("GET", "trends", {"since": SINCE}),
        "`complete`": ("GET", "complete", {"q": "tag1"}),
        "`edges`": ("GET", "edges", post | {"tag": tag}),
        "`status`": ("GET", "status", {}),
        "`recommend`, from a title": ("GET", "recommend", {"user": user, "title": f"About {tag}"}),
        "`related`": ("GET", "related", {"resource": resource}),
        "`related`, a user": ("GET", "related", {"user": user}),
        "`tags/similar`": ("GET", "tags/similar", {}),
        "`posts`": ("GET", "posts", {"user": user}),
        "`posts`, PUT": ("PUT", "posts", post | {"tags": [tag]}),
    }
    with running("folkgraph", "serve", "--port", "0") as server:
        headers = {"Authorization": f"Bearer {server.token}"}
        with httpx.Client(base_url=f"{server.url}api/", headers=headers, timeout=600, trust_env=False) as client:

            def ask(method: str, route: str, fields: dict) -> None:
                client.request(method, route, **{"params" if method == "GET" else "json": fields}).raise_for_status()

            for name, request in requests.items():
                taken = median_seconds(partial(ask, *request), budget=0.05)
                yield name, Cost(taken, psutil.Process(server.pid).memory_info().rss)


# In order: each works on the database that the ones before it leave.
WITH_NEO4J = [
    ("The command line", on_the_command_line),
    ("Cypher", in_cypher),
    ("Python with Neo4j", in_python_with_neo4j),
    ("HTTP", over_http),
    ("The command line", clearing),
]
WITHOUT_NEO4J = [("Python", in_python)]
