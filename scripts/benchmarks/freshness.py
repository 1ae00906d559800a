"""What a write costs its readers: python -m scripts.benchmarks.freshness [lobsters 2M 18M] [--soak 100000]

Each set gets a managed Neo4j in a temporary folder, and the real `folkgraph serve`.
"""

import argparse
import http.client
import itertools
import json
import multiprocessing
import random
import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from urllib.parse import urlencode, urlsplit

import neo4j
import numpy as np
import psutil

import folkgraph
from folkgraph.localdb import Address
from folkgraph.store.statements import CYPHER
from scripts.benchmarks import inputs
from scripts.benchmarks.servers import Running, managed, running
from scripts.benchmarks.timing import duration, print_table, seconds

CLIENTS = 8
SAMPLES = 15
ADD_POST = (CYPHER / "applications" / "add_post.cypher").read_text("utf-8")
PLAIN_CYPHER = """
MERGE (user:User {name: $user})
MERGE (resource:Resource {name: $resource})
MERGE (post:Post {key: size($user) + ':' + $user + ':' + $resource})
MERGE (user)-[:POSTED]->(post)
MERGE (post)-[:ON]->(resource)
FOREACH (name IN $tags | MERGE (tag:Tag {name: name}) MERGE (post)-[given:TAGGED]->(tag) SET given.at = datetime())
"""

Post = dict[str, object]
Row = tuple[str, str, str]


class Posts:
    """On new resources, by users and with tags as often as they are in the data."""

    def __init__(self, data: folkgraph.Folksonomy) -> None:
        rows = np.random.default_rng(0).integers(len(data), size=5000)
        self.users, self.tags = data.users.take(data.user_ids[rows]), data.tags.take(data.tag_ids[rows])
        self.titles = data.titles and data.titles.take(data.resource_ids[rows]).to_pylist()

    def new(self) -> Post:
        resource = f"https://example.org/new/{random.getrandbits(60)}"
        return {"user": random.choice(self.users), "resource": resource, "tags": random.sample(self.tags, 2)}

    def question(self, **fields: str) -> str:
        title = {"title": random.choice(self.titles) or ""} if self.titles else {}
        return f"/api/recommend?{urlencode({'user': random.choice(self.users), **title, **fields})}"


class Api:
    def __init__(self, server: Running) -> None:
        self._connection = http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=120)
        self._headers, self.close = {"Authorization": f"Bearer {server.token}"}, self._connection.close

    def ask(self, path: str, verb: str = "GET", body: Post | None = None) -> bytes:
        self._connection.request(verb, path, body and json.dumps(body), self._headers)
        answer = (response := self._connection.getresponse()).read()
        assert response.status == 200, answer
        return answer

    def add(self, post: Post) -> None:
        assert json.loads(self.ask("/api/posts", "POST", post))["visible"]

    def metric(self, name: str) -> float:
        self.close()
        return next(
            float(line.split()[1]) for line in self.ask("/metrics").decode().split("\n") if line.startswith(name)
        )


@contextmanager
def writer(target: Running | tuple[Address, str]) -> Iterator[Callable[[Post], object]]:
    """Through the API, or by a statement."""
    if isinstance(target, Running):
        with closing(Api(target)) as api:
            yield api.add
        return
    address, query = target
    with neo4j.GraphDatabase.driver(address.uri, auth=(address.username, address.password)) as driver:
        yield lambda post: driver.execute_query(query, post, database_="neo4j")


def writes_a_second(target: Running | tuple[Address, str], posts: Posts, length: float) -> float:
    """By clients that each send the next post as soon as the last is acknowledged."""

    def client(_: int) -> int:
        with writer(target) as write:
            done = 0
            while time.monotonic() < end:
                write(posts.new())
                done += 1
            return done

    end = time.monotonic() + length
    with ThreadPoolExecutor(CLIENTS) as pool:
        return sum(pool.map(client, range(CLIENTS))) / length


def seconds_until_shown(api: Api, write: Callable[[Post], object], posts: Posts) -> float:
    """From sending a post until a suggestion for its resource knows of it."""
    time.sleep(random.uniform(0.1, 0.3))
    post, started = posts.new(), time.perf_counter()
    write(post)
    while json.loads(api.ask(f"/api/recommend?{urlencode({'resource': post['resource'], 'fast': 'true'})}"))["unknown"]:
        time.sleep(0.005)
    return time.perf_counter() - started


def p99(api: Api, question: Callable[[], str], length: float) -> float:
    api.close()  # the server has dropped a connection that was idle
    times, end = [], time.monotonic() + length
    while time.monotonic() < end:
        times.append(seconds(partial(api.ask, question())))
    return float(np.quantile(times, 0.99))


def measure(posts: Posts, address: Address, length: float, soak: int) -> Iterator[Row]:
    with folkgraph.connect() as graph:
        graph.ranker().recommend(posts.users[0])
        export = min(seconds(graph.export) for _ in range(2))
        yield "a full export", duration(export), ""
        ready = statistics.median(graph.add(**posts.new()) and seconds(graph.ranker) for _ in range(5))
        yield "`graph.ranker()` after one `add`", duration(ready), f"{ready / export:.2f} of an export"
    clients = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    with clients, running("folkgraph", "serve", "--port", "0") as server, closing(Api(server)) as api:
        for way, target in (("the API", server), ("`add_post.cypher`", (address, ADD_POST))):
            with writer(target) as write:
                times = [seconds_until_shown(api, write, posts) for _ in range(2 * SAMPLES)][SAMPLES:]
            yield f"a post through {way} shows", duration(statistics.median(times)), f"at most {duration(max(times))}"
        for target in ((address, ADD_POST), server):
            clients.submit(writes_a_second, target, posts, 2 * length).result()  # Java compiles meanwhile
        for kind, fields in (("exact", {}), ("`fast`", {"fast": "true"})):
            time.sleep(2)
            idle = p99(api, partial(posts.question, **fields), length)
            writing = clients.submit(writes_a_second, server, posts, length)
            busy = p99(api, partial(posts.question, **fields), length)
            notes = f"{busy / idle:.1f} times an idle server's, at {writing.result():.0f} writes a second"
            yield f"p99 of {kind} suggestions beside the API's writers", duration(busy), notes
        yield from soaked(server, address, posts, soak)
        # As late as the peer's, so that Java is as warm.
        ours = clients.submit(writes_a_second, server, posts, length).result()
        by_statement = clients.submit(writes_a_second, (address, ADD_POST), posts, length).result()
        yield "exports by the server since its start", f"{api.metric('folkgraph_exports_total'):.0f}", ""
    writes_a_second((address, PLAIN_CYPHER), posts, length)
    plain = writes_a_second((address, PLAIN_CYPHER), posts, length)
    yield "writes a second in plain Cypher, with no `serve`", f"{plain:.0f}", ""
    yield "through the API", f"{ours:.0f}", f"{ours / plain:.2f} of that"
    yield (
        "through `add_post.cypher`, with `serve` following",
        f"{by_statement:.0f}",
        f"{by_statement / plain:.2f} of that",
    )


def soaked(server: Running, address: Address, posts: Posts, writes: int) -> Iterator[Row]:
    """Each write replaces the tags of one of a fixed set of posts, so that the data itself does not grow."""
    fixed, count = [posts.new() for _ in range(2000)], itertools.count()

    def client(until: int) -> None:
        with closing(Api(server)) as api:
            while next(count) < until:
                api.ask("/api/posts", "PUT", random.choice(fixed) | {"tags": random.sample(posts.tags, 2)})

    for quarter in range(1, 5 if writes else 1):
        with ThreadPoolExecutor(CLIENTS) as pool:
            list(pool.map(client, [writes * quarter // 4] * CLIENTS))
        with writer((address, "MATCH (entry:FolkGraphChange) RETURN count(entry)")) as count_entries:
            entries = count_entries({}).records[0][0]
        memory = psutil.Process(server.pid).memory_info().rss
        yield f"after {writes * quarter // 4:,} more writes", f"{memory / 1e6:,.0f} MB", f"{entries:,} entries"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="*", default=["lobsters", "2M", "18M"])
    parser.add_argument("--seconds", type=float, default=8, help="of each run of writers")
    parser.add_argument("--soak", type=int, default=0, help="the number of writes to watch memory over")
    given = parser.parse_args()
    for name in given.data:
        posts = Posts(data := inputs.load(name))
        with managed(data) as address:
            del data
            print_table(f"Staying fresh, {name}", ["", "", ""], measure(posts, address, given.seconds, given.soak))


if __name__ == "__main__":
    main()
