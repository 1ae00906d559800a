import asyncio
import threading

import pytest

from folkgraph.errors import InputError
from folkgraph.settings import KINDS
from folkgraph.web import limits
from folkgraph.web.guard import Tokens
from folkgraph.web.queues import BusyError, WorkQueue
from tests.web.serving import READ_TOKEN, TOKEN, MemorySource, client_for, get, sample, serving

POST = {"user": "ann", "resource": "song", "tags": ["jazz"]}


def test_every_route_but_health_needs_the_token(client):
    paths = client.get("/openapi.json").json()["paths"]
    with client_for(client.base_url, "wrong") as stranger:
        for _ in ("wrong", "missing"):
            for path, methods in paths.items():
                for method in methods:
                    response = stranger.request(method, path, params={"token": TOKEN})
                    assert response.status_code == (200 if path == "/healthz" else 401)
            stranger.headers.pop("Authorization", None)


def test_the_read_token_cannot_write(client):
    with client_for(client.base_url, READ_TOKEN) as reader:
        assert get(reader, "status")["access"] == "read"
        assert reader.post("/api/recommend/batch", json={"queries": [{"user": 7}]}).status_code == 200
        for path in ("/api/recommend", "/api/related"):
            assert reader.post(path, json={"text": "jazz"}).status_code == 200
        for verb, path in [("POST", "tags/merge"), *(("DELETE", f"{kind}s?name=jazz") for kind in KINDS)]:
            assert reader.request(verb, f"/api/{path}").status_code == 403
        assert {reader.request(verb, "/api/posts", json=POST).status_code for verb in ("POST", "PUT", "DELETE")} == {
            403
        }


def test_a_mapped_graph_takes_no_posts():
    with serving(MemorySource(sample(), writable=False)) as client:
        assert client.post("/api/posts", json=POST).status_code == 409
        assert client.post("/api/tags/merge", json={"tags": ["t1"], "into": "t2"}).status_code == 409
        assert client.delete("/api/users?name=ann").status_code == 409


def test_no_other_origin_is_let_in(client):
    headers = {"Origin": "http://127.0.0.1:1", "Access-Control-Request-Method": "POST"}
    for response in (client.options("/api/posts", headers=headers), client.get("/api/top", headers=headers)):
        assert not [name for name in response.headers if name.startswith("access-control")]
        assert response.headers["cross-origin-resource-policy"] == "same-origin"


@pytest.mark.parametrize(
    ("path", "status", "field"),
    [
        ("top?k=0", 422, "k"),
        (f"recommend?k={limits.K + 1}", 422, "k"),
        ("recommend?usr=ann", 422, "usr"),
        ("recommend?user=ann&user=bob", 422, "user"),
        ("recommend?user=%FF", 422, "user"),
        ("recommend?time=2024", 422, "time"),
        ("recommend?method=best", 422, "method"),
        ("recommend?fast=true&explain=true", 422, "explain"),
        (f"recommend?k={limits.K}&explain=true", 422, "explain"),
        (f"topic?tag=jazz&k={limits.K}&explain=true", 422, "explain"),
        pytest.param("topic?" + "tag=jazz&" * (limits.SEEDS + 1), 422, "tag", id="many seeds"),
        ("topic", 422, "tag"),
        ("topic?tag=jaz", 404, "tag"),
        ("topic?weighted_tag=nan:jazz", 422, "weighted_tag.0"),
        ("topic?title=no+known+word", 422, "title"),
        ("topic?tag=jazz&new_to=nobody", 404, "new_to"),
        ("explain?kind=tag&name=nothing", 404, "name"),
        ("trends?since=soon", 422, "since"),
        ("topic?tag=jazz&since=soon", 422, "since"),
        ("topic?user=ann&all_tags=true", 422, "all_tags"),
        ("posts", 422, "user"),
        ("posts?user=ann&offset=-1", 422, "offset"),
        ("tags/similar?k=0", 422, "k"),
    ],
)
def test_a_bad_query_names_its_field(client, path, status, field):
    response = client.get(f"/api/{path}")
    assert (response.status_code, response.json()["field"]) == (status, field)


@pytest.mark.parametrize(
    ("body", "field"),
    [
        (b"{", "body"),
        (b"", "body"),
        (b'{"user": " ", "resource": "r", "tags": ["t"]}', "user"),
        (b'{"user": "u", "resource": "\\ud800", "tags": ["t"]}', "resource"),
        (b'{"user": "u", "resource": "r", "tags": []}', "tags"),
        (b'{"user": "u", "resource": "r", "tags": ["t", null]}', "tags.1"),
        pytest.param(f'{{"user": "u", "resource": "r", "tags": ["{"é" * 2001}"]}}'.encode(), "tags.0", id="long"),
        (b'{"user": "u", "resource": "r", "tags": ["t"], "time": 0}', "time"),
        (b'{"user": "u", "resource": "r", "tags": ["t"], "text": "a\\u0000"}', "text"),
        (b'{"user": 1.5, "resource": 7, "tags": ["t"]}', "user"),
    ],
)
def test_a_bad_body_names_its_field(client, body, field):
    response = client.put("/api/posts", content=body)
    assert (response.status_code, response.json()["field"]) == (422, field)


def test_a_wrong_verb_is_told_the_right_ones(client):
    assert {"DELETE", "GET", "POST", "PUT"} <= set(client.patch("/api/posts").headers["allow"].split(", "))


def test_limits_on_bodies_and_batches(client):
    large = b" " * (limits.BODY_BYTES + 1)
    assert [client.post("/api/posts", content=body).status_code for body in (large, iter([large]))] == [413, 413]
    for length, k, field in [(limits.BATCH + 1, 5, "queries"), (limits.BATCH, limits.K, "k")]:
        assert client.post("/api/recommend/batch", json={"queries": [{}] * length, "k": k}).json()["field"] == field


def test_a_full_queue_answers_429_and_holds_up_no_other(monkeypatch):
    monkeypatch.setattr(limits, "WAITING_ANALYSES", 0)
    with serving(MemorySource(sample())) as client:
        response = client.get("/api/topic?tag=jazz")
        assert (response.status_code, response.headers["retry-after"]) == (429, "1")
        assert get(client, "recommend", user="ann")["tags"]


def test_a_queue_combines_what_waits_and_keeps_a_failure_to_itself():
    blocks, begun, release = [], threading.Event(), threading.Event()

    def invert(numbers):
        blocks.append(numbers)
        begun.set()
        release.wait(60)
        return [1 / number for number in numbers]

    async def scenario():
        queue = WorkQueue("sums", threads=1, capacity=5, block=3)
        queue.start()
        first = queue.run_combined(invert, 1)
        begun.wait(60)
        rest = [queue.run_combined(invert, number) for number in (2, 4, 5, 0, 10)]
        with pytest.raises(BusyError):
            queue.run_combined(invert, 1)
        release.set()
        results = await asyncio.gather(first, *rest, return_exceptions=True)
        queue.close()
        return results

    results = asyncio.run(scenario())
    assert isinstance(results.pop(4), ZeroDivisionError)
    assert results == [1, 0.5, 0.25, 0.2, 0.1]
    assert blocks[:3] == [[1], [2, 4, 5], [0, 10]]


def test_token_settings(monkeypatch):
    monkeypatch.setenv("FOLKGRAPH_TOKEN", " ")
    monkeypatch.setenv("FOLKGRAPH_READ_TOKEN", "")
    tokens = Tokens.from_environment()
    assert tokens.made_up
    assert tokens.access(b"Bearer ") is None
    for write, read in [("same", "same"), ("two words", "")]:
        monkeypatch.setenv("FOLKGRAPH_TOKEN", write)
        monkeypatch.setenv("FOLKGRAPH_READ_TOKEN", read)
        with pytest.raises(InputError, match="FOLKGRAPH_TOKEN"):
            Tokens.from_environment()
