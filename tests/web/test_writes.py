"""Writes, refreshes and outages, on a real Neo4j."""

import os
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import folkgraph
from folkgraph.data import limits
from folkgraph.graph import GraphSource
from folkgraph.localdb import ManagedServer
from folkgraph.web import server
from scripts import make_http_examples
from tests.cli.running import run
from tests.store.stores import add_post, stored_triples
from tests.web.serving import client_for, eventually, get, names, sample, serving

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


def test_writes_that_wait_share_a_transaction_and_a_bad_one_fails_alone(graph, cypher, monkeypatch):
    monkeypatch.setattr(limits, "TAGS_IN_POST", 2)
    graph.add("Ann", "song", ["a", "b"])
    groups, first_is_in, go_on = [], threading.Event(), threading.Event()

    class Held(GraphSource):
        def commit(self, edits):
            groups.append(len(edits))
            first_is_in.set()
            go_on.wait(60)
            return super().commit(edits)

    def send(verb, user, tags):
        answer = client.request(verb, "/api/posts", json={"user": user, "resource": "song", "tags": tags})
        return answer.status_code, get(client, "posts", user=user, resource="song")["tags"]

    def together(*requests):
        groups.clear(), first_is_in.clear(), go_on.clear()
        sent = [pool.submit(send, "PUT", "first", ["x"])]
        assert first_is_in.wait(60)
        sent += [pool.submit(send, *request) for request in requests]
        waiting = f'folkgraph_waiting_requests{{queue="writes"}} {len(requests)}'
        eventually(lambda: waiting in client.get("/metrics").text)
        go_on.set()
        return [each.result() for each in sent[1:]]

    with serving(Held(graph)) as client, ThreadPoolExecutor(5) as pool:
        answers = together(("POST", "u", ["C"]), ("DELETE", "Ann", ["absent"]), ("PUT", "v", ["d"]))
        assert (answers, groups) == ([(200, ["c"]), (404, ["a", "b"]), (200, ["d"])], [1, 3])
        answers = together(("POST", "u", ["e"]), ("POST", "Ann", ["one too many"]), ("DELETE", "v", ["d"]))
        assert answers == [(200, ["c", "e"]), (422, ["a", "b"]), (200, [])]
    assert [tag for _, tag, _ in stored_triples(cypher)] == ["a", "b", "x", "c", "e"]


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
