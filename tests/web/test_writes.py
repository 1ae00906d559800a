"""Writes, refreshes and outages, on a real Neo4j."""

import os
import random
import re
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from types import SimpleNamespace

import folkgraph
from folkgraph.graph import GraphSource
from folkgraph.jobs.live import Live
from folkgraph.jobs.patches import Patch, patched
from folkgraph.localdb import ManagedServer
from folkgraph.questions.view import Solving
from folkgraph.web import server
from scripts import make_http_examples
from tests.cli.running import run
from tests.store.stores import add_post, stored_triples
from tests.web.serving import NOTHING, MemorySource, client_for, eventually, get, names, sample, serving

POST = {"user": "Ann", "resource": "song"}


def test_a_posts_life_from_an_empty_database(graph, cypher):
    with serving(GraphSource(graph)) as client:
        for verb, tags, counts, expected in [
            ("POST", ["Jazz ", "piano"], (2, 0), ["jazz", "piano"]),
            ("POST", ["jazz", "live"], (1, 0), ["jazz", "live", "piano"]),
            ("PUT", ["piano", "solo"], (1, 2), ["piano", "solo"]),
            ("POST", ["a", "b"], (2, 0), ["a", "b", "piano", "solo"]),
            ("DELETE", ["A ", "b", "absent"], (0, 2), ["piano", "solo"]),
            ("DELETE", None, (0, 2), []),
        ]:
            written = client.request(verb, "/api/posts", json=POST | ({"tags": tags} if tags else {})).json()
            assert (written["added"], written["removed"]) == counts
            assert stored_triples(cypher) == [("Ann", tag, "song") for tag in expected]
            eventually(lambda expected=expected: get(client, "posts", **POST)["tags"] == expected)
            assert sorted(names(get(client, "recommend", **POST)["tags"])) == expected
        assert client.request("DELETE", "/api/posts", json=POST).status_code == 404


def test_a_removal_never_takes_more_than_it_names(graph, cypher):
    graph.add("Ann", "song", ["jazz", "piano"])
    with serving(GraphSource(graph)) as client:
        for tags, status in [([], 422), (None, 422), ([" "], 422), ("jazz", 422), (["absent"], 404)]:
            assert client.request("DELETE", "/api/posts", json={**POST, "tags": tags}).status_code == status
        assert client.request("DELETE", "/api/posts?tags=jazz", json=POST).status_code == 422
    assert stored_triples(cypher) == [("Ann", "jazz", "song"), ("Ann", "piano", "song")]


def test_names_are_merged_and_removed(graph, cypher):
    graph.add("Ann", "song", ["jazz", "jaz"])
    graph.add("Bob", "song", ["jaz", "live"])
    graph.add("Bob", "tune", ["folk", "live"])
    with serving(GraphSource(graph)) as client:
        before, merge = stored_triples(cypher), {"tags": ["Jaz"], "into": "jazz"}
        assert client.post("/api/tags/merge", json={**merge, "dry_run": True}).json()["assignments_moved"] == 2
        assert client.delete("/api/users?name=Bob&dry_run=true").json()["assignments"] == 4
        assert client.request("DELETE", "/api/users?name=Bob", json={"dry_run": True}).status_code == 422
        assert client.delete("/api/users?name=Bob&dryrun=true").status_code == 422
        assert client.delete("/api/users?name=").status_code == 422
        unknown = client.delete("/api/users?name=Bobb")
        assert (unknown.status_code, names(unknown.json()["nearest"])) == (404, ["Bob"])
        assert stored_triples(cypher) == before

        assert client.post("/api/tags/merge", json=merge).json()["duplicates"] == 1
        assert get(client, "posts", user="Bob", resource="song")["tags"] == ["jazz", "live"]
        for path, removed, left in [("tags?name=live", 2, 3), ("resources?name=tune", 1, 2), ("users?name=Bob", 1, 1)]:
            assert client.delete(f"/api/{path}").json()["assignments"] == removed
            assert get(client, "status")["assignments"] == left
        assert stored_triples(cypher) == [("Ann", "jazz", "song")]

        client.put("/api/posts", json={**POST, "tags": ["jaz"], "text": "A slow tune"}).raise_for_status()
        eventually(lambda: get(client, "posts", **POST).get("text") == "A slow tune")
        assert graph.export().texts.to_pylist() == ["A slow tune"]


def test_each_route_has_an_example_that_still_holds(graph):
    graph.load(make_http_examples.example_data())
    with serving(GraphSource(graph)) as client:
        paths = client.get("/openapi.json").json()["paths"]
        shown, current = client.get("/static/reference.json").json(), list(make_http_examples.examples(client))
    routes = {(verb.upper(), path) for path, verbs in paths.items() for verb in verbs}
    assert {(example["method"], example["url"].partition("?")[0]) for example in shown} == routes

    def outline(example):
        return {**example, "answer": sorted(example["answer"])}

    assert list(map(outline, shown)) == list(map(outline, current)), "run python -m scripts.make_http_examples"


def test_other_writers_are_followed_while_no_read_fails(graph, cypher):
    graph.load(sample())
    with serving(GraphSource(graph)) as client, ThreadPoolExecutor(3) as pool:

        def read_until_seen():
            eventually(lambda: names(get(client, "recommend", user="outsider", k=1)["tags"]) == ["theirs"])

        readers = [pool.submit(read_until_seen) for _ in range(3)]
        add_post(cypher, "outsider", "theirs", "elsewhere")
        committed = datetime.now(UTC)
        for reader in readers:
            reader.result()
        eventually(lambda: datetime.fromisoformat(get(client, "status")["freshness"]["as_of"]) > committed)
        assert get(client, "status")["stale"]
        graph.rank()
        eventually(lambda: not get(client, "status")["stale"])


def test_an_older_export_never_undoes_a_write(graph):
    graph.load(sample())
    exported, go_on = threading.Semaphore(0), threading.Semaphore(1)

    class Slow(GraphSource):
        def read(self):
            stored = super().read()
            exported.release()
            go_on.acquire(timeout=60)
            return stored

    with Live(Slow(graph), Solving()) as live:
        exported.acquire()
        graph.add("outsider", "elsewhere", ["theirs"])
        assert exported.acquire(timeout=60)
        live.write(Patch("ann", "debut", ("ours",), replace=True)).visible.result(60)
        go_on.release()
        eventually(lambda: live.state.view.data.find("tag", "theirs") is not None)
        data = live.state.view.data  # the next export is held up, so this is the older one
        go_on.release(100)
    assert data.find("tag", "ours") is not None
    assert data.find("tag", "<img src=x onerror=alert(1)>") is None


def test_waiting_for_a_restart_earns_no_long_rest(monkeypatch):
    clock, source = SimpleNamespace(time=time.time, monotonic=lambda: waited), MemorySource(sample())
    waited, read = 0, source.read
    monkeypatch.setattr("folkgraph.jobs.live.time", clock)

    def read_after_an_hour():
        nonlocal waited
        waited, source.read = 3600, read
        return read()

    with Live(source, Solving()) as live:
        source.read = read_after_an_hour
        for tag in ("first", "second"):
            source.commit(Patch("ann", "song", (tag,)))
            eventually(lambda tag=tag: live.state.view.data.find("tag", tag) is not None)


def test_patches_give_what_an_export_gives(graph):
    draw, source, data = random.Random(0), GraphSource(graph), NOTHING
    for size in (1, 4, 10, 15):
        patches = []
        for day in range(1, size + 1):
            tags = tuple(draw.sample(["a", "A ", "b", "c  d", "é"], draw.randint(1, 3)))
            title, at = draw.choice([None, " One", "Two"]), datetime(2000 + size, 1, day, tzinfo=UTC)
            patches.append(Patch(draw.choice(["u", " u", "v"]), draw.choice("rs"), tags, day % 3 == 0, title, at))
        patches += [Patch(patches[-1].user, patches[-1].resource, replace=True)] * (size == 10)
        patches += [Patch(patches[-1].user, patches[-1].resource, (tags[0], "b"), remove=True)] * (size in (4, 15))
        for patch in patches:
            source.commit(patch)
        data = patched(data, patches, {})
        assert data == graph.export()


def test_an_outage_and_a_clean_stop(isolated_settings):
    """The real command, on a managed server of its own."""
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_TOKEN")}
    command = [sys.executable, "-m", "folkgraph", "serve", "--port", "0"]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=environment)
    try:
        url, token = re.fullmatch(r"(http://127\.0\.0\.1:\d+/)#token=(\S+)\n", process.stdout.readline()).groups()
        with client_for(url, token) as client:
            assert client.post("/api/posts", json={**POST, "tags": ["jazz"]}).status_code == 200
            ManagedServer(isolated_settings).stop()
            eventually(lambda: client.get("/healthz").json()["database"] == "down")
            assert names(get(client, "recommend", **POST)["tags"]) == ["jazz"]
            assert client.post("/api/posts", json={**POST, "tags": ["lost"]}).status_code == 503
            assert ManagedServer(isolated_settings).status().pid is None
            with folkgraph.connect() as graph:
                graph.add("bob", "song", ["meanwhile"])
            eventually(lambda: get(client, "status")["tags"] == 2)
            assert client.post("/api/posts", json={**POST, "tags": ["again"]}).json()["freshness"]["database"] == "up"
        process.send_signal(signal.SIGTERM)
        _, log = process.communicate(timeout=60)
    finally:
        process.kill()
    assert process.returncode == 0
    assert token not in log
    assert "Traceback" not in log


def test_a_busy_port_is_a_clear_error():
    with server.bound("127.0.0.1", 0) as taken:
        assert "--port" in run("serve", "--port", taken.getsockname()[1], exit_code=1).stderr
