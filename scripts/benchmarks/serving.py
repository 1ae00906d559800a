"""The HTTP API under load: python -m scripts.benchmarks.serving [throughput latency soak]

It needs `wrk`. Each server is a process of its own on loopback, and Neo4j gets a temporary folder.
"""

import argparse
import http.client
import json
import random
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, urlencode, urlsplit

import httpx
import psutil

import folkgraph
from scripts.benchmarks import inputs
from scripts.benchmarks.recommending import draw_pairs
from scripts.benchmarks.servers import Running, managed, running
from scripts.benchmarks.timing import duration, print_table

SERVERS = "scripts.benchmarks.servers"
PAIRS = 20_000
MOST_REQUESTS = 500_000  # of one run of wrk
SOAK_CLIENTS = 8
SOAK_SECONDS = 900

Pairs = list[tuple[str, str]]


class Load(NamedTuple):
    rate: float
    median: float
    p99: float


def under_load(server: Running, paths: list[str], connections: int, seconds: int) -> Load:
    with tempfile.NamedTemporaryFile("w") as file:
        file.write("\n".join(paths))
        file.flush()
        options = [
            "-t1",
            f"-c{connections}",
            f"-d{seconds}s",
            "--timeout",
            "30s",
            "-s",
            Path(__file__).with_name("load.lua"),
        ]
        command = ["wrk", *options, "-H", f"Authorization: Bearer {server.token}", server.url, "--", file.name]
        output = subprocess.run([*command, str(MOST_REQUESTS)], capture_output=True, text=True, check=True).stdout
    *figures, failures = map(float, output.splitlines()[-1].split())
    assert not failures, output
    return Load(*figures)


def paths_of(route: str, pairs: Pairs, **fields: str) -> list[str]:
    return [f"{route}?{urlencode({'user': user, 'resource': resource, **fields})}" for user, resource in pairs]


def ask(server: Running, path: str) -> dict:
    headers = {"Authorization": f"Bearer {server.token}"}
    return httpx.get(server.url + path[1:], headers=headers, timeout=60, trust_env=False).raise_for_status().json()


@contextmanager
def served(data: folkgraph.Folksonomy) -> Iterator[Running]:
    """The real `folkgraph serve`, on a managed Neo4j."""
    with managed(data), running("folkgraph", "serve", "--port", "0") as server:
        yield server


def throughput(name: str, seconds: int) -> None:
    data = inputs.load(name)
    pairs, rows = draw_pairs(data, PAIRS, real=True), []
    with running(SERVERS, "peer", name) as peer:
        for library in ask(peer, "/libraries"):
            for way, connections in (("loop", 4), ("threads", 4), ("threads", 32)):
                paths = paths_of(f"/{way}/{quote(library)}", pairs)
                rows.append((f"{library}, on the {way}", connections, under_load(peer, paths, connections, seconds)))
                ask(peer, paths[0])  # lets the requests that wrk abandoned end
    fastest = max(load.rate for _, _, load in rows)
    with served(data) as server:
        paths = paths_of("/api/recommend", pairs)
        under_load(server, paths, 32, seconds)  # Neo4j's start-up work dies down
        rows += [("folkgraph", each, under_load(server, paths, each, seconds)) for each in (1, 4, 32, 64)]
    print_table(
        f"Exact suggestions over HTTP, {name}",
        ["", "connections", "requests a second", "against the best peer", "median", "p99"],
        (
            [label, connections, f"{rate:,.0f}", f"{rate / fastest:.3g}x", duration(median), duration(p99)]
            for label, connections, (rate, median, p99) in rows
        ),
    )


def latency(name: str, seconds: int) -> None:
    paths = paths_of("/api/recommend", draw_pairs(inputs.load(name), PAIRS, real=True), fast="true")

    def rows(server: Running) -> Iterator[list[object]]:
        under_load(server, paths, 4, 1)
        for connections in (1, 8, 32):
            alone = under_load(server, ["/healthz"], connections, seconds)
            with ThreadPoolExecutor(1) as pool:
                probing = pool.submit(under_load, server, ["/healthz"], 1, seconds)
                crowded = under_load(server, paths, connections, seconds)
            fast = under_load(server, paths, connections, seconds)
            yield [
                *(connections, f"{fast.rate:,.0f}", duration(fast.median), duration(fast.p99), duration(alone.p99)),
                *(f"{fast.p99 / alone.p99:.3g}x", f"{crowded.p99 / probing.result().p99:.3g}x"),
            ]

    header = ["connections", "requests a second", "median", "p99", "p99 of /healthz", "ratio", "ratio, both at once"]
    with running(SERVERS, "ours", name) as server:
        print_table(f"Suggestions with `fast`, {name}, with no Neo4j behind the server", header, rows(server))


def mixed_request(draw: random.Random, pairs: Pairs, tags: list[str]) -> tuple[str, str, dict | None]:
    """Two in a hundred write, to a fixed set of posts, so that the data itself does not grow."""
    (user, resource), tag = draw.choice(pairs), draw.choice(tags)
    post = {"user": f"soak {draw.randrange(20)}", "resource": draw.choice(pairs[:5])[1], "tags": [tag]}
    suggest = {"user": user, "resource": resource}
    requests = [
        (50, "GET", "recommend", suggest),
        (12, "GET", "recommend", suggest | {"fast": "true", "tag": tag}),
        (6, "GET", "recommend", suggest | {"method": draw.choice(["mix", "folkrank-per-kind"])}),
        (15, "GET", "complete", {"q": tag[:2]}),
        (5, "GET", "topic", {"tag": tag}),
        (3, "GET", "top", {}),
        (2, "GET", "explain", {"user": user, "kind": "tag", "name": tag}),
        (2, "GET", "status", {}),
        (2, "GET", "topic", {"tag": f"unknown {draw.random()}"}),
        (0.9, "POST", "recommend/batch", {"queries": [suggest] * 16}),
        (0.1, "GET", "trends", {"since": "2009-01-01"}),
        *((weight, verb, "posts", post) for weight, verb in ((0.7, "POST"), (0.7, "PUT"), (0.6, "DELETE"))),
    ]
    ((_, verb, route, fields),) = draw.choices(requests, [request[0] for request in requests])
    return (verb, f"/api/{route}?{urlencode(fields)}", None) if verb == "GET" else (verb, f"/api/{route}", fields)


def soak(name: str, requests: int) -> None:
    data = inputs.load(name)
    pairs, tags = draw_pairs(data, PAIRS, real=True), data.tags.take(data.tag_ids[:: max(1, len(data) // 2000)])

    def client(server: Running, seed: int, deadline: float) -> Counter[int]:
        draw, statuses = random.Random(seed), Counter()
        with closing(http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=60)) as connection:
            while statuses.total() < requests / 10 / SOAK_CLIENTS and time.monotonic() < deadline:
                verb, path, body = mixed_request(draw, pairs, tags)
                connection.request(verb, path, body and json.dumps(body), {"Authorization": f"Bearer {server.token}"})
                (response := connection.getresponse()).read()
                statuses[response.status // 100] += 1
        return statuses

    def rows(server: Running) -> Iterator[list[object]]:
        statuses, started = Counter(), time.monotonic()
        for tenth in range(10):
            with ThreadPoolExecutor(SOAK_CLIENTS) as pool:
                seeds = range(tenth * SOAK_CLIENTS, (tenth + 1) * SOAK_CLIENTS)
                statuses = sum(pool.map(lambda seed: client(server, seed, started + SOAK_SECONDS), seeds), statuses)
            refreshes = ask(server, "/api/status")["freshness"]["version"]
            memory = f"{psutil.Process(server.pid).memory_info().rss / 2**20:.0f} MB"
            yield [
                f"{statuses.total():,}",
                statuses[4],
                statuses[5],
                refreshes,
                memory,
                duration(time.monotonic() - started),
            ]

    with served(data) as server:
        header = ["requests", "4xx, asked for", "5xx", "refreshes", "memory", "time"]
        print_table(f"Mixed requests with writes, {name}", header, rows(server))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["throughput", "latency", "soak"])
    parser.add_argument("--data", nargs="+", default=["lastfm", "lobsters"], help="for throughput; the first for soak")
    parser.add_argument("--large", default="18M", help="for latency")
    parser.add_argument("--seconds", type=int, default=5, help="of each run of wrk")
    parser.add_argument("--requests", type=int, default=100_000, help="of the soak")
    given = parser.parse_args()
    parts = {
        "throughput": lambda: [throughput(name, given.seconds) for name in given.data],
        "latency": lambda: latency(given.large, given.seconds),
        "soak": lambda: soak(given.data[0], given.requests),
    }
    for part in given.parts:
        parts[part]()


if __name__ == "__main__":
    main()
