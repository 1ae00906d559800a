"""Clients that leave or stall, stopping, and the log."""

import asyncio
import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack

import pytest

from folkgraph import FolkRank
from folkgraph.data import write
from folkgraph.methods.scorer import Solve
from folkgraph.questions.view import View
from folkgraph.web import limits, server
from folkgraph.web.queues import WorkQueue
from tests.web.serving import TOKEN, MemorySource, client_for, eventually, get, sample, serving

POST = {"user": "ann", "resource": "song", "tags": ["jazz"]}


def request(verb, path, document=None):
    body = "" if document is None else json.dumps(document)
    head = f"{verb} {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {TOKEN}\r\nContent-Length: {len(body)}"
    return f"{head}\r\n\r\n{body}".encode()


def sent(client, data):
    connection = socket.create_connection(("127.0.0.1", client.base_url.port), timeout=30)
    connection.sendall(data)
    return connection


def all_until_closed(connection):
    with connection, connection.makefile("rb") as stream:
        return stream.read()


HALF_SENT = [
    b"",
    b"\r\n",
    b"GET /api/top HTT",
    request("GET", "/api/top")[:-2],
    request("PUT", "/api/posts", POST)[:-3],
]


@pytest.mark.parametrize("method", ["folkrank", "folkrank-degree"])
def test_a_batch_ends_when_its_client_leaves(monkeypatch, method):
    solved, go_on, ended = [], threading.Event(), threading.Event()
    solve, recommend = Solve.best, View.recommend

    def held(scorer, queries, wanted):
        solved.extend(queries)
        go_on.wait(60)
        return solve(scorer, queries, wanted)

    with serving(MemorySource(sample())) as client:
        monkeypatch.setattr(Solve, "best", held)
        monkeypatch.setattr(View, "recommend", lambda *given, **named: (recommend(*given, **named), ended.set())[0])
        with sent(client, request("POST", "/api/recommend/batch", {"queries": [{}] * limits.BATCH, "method": method})):
            eventually(lambda: solved)
        eventually(lambda: '{route="/api/recommend/batch",status="499"}' in client.get("/metrics").text)
        go_on.set()
        assert ended.wait(60)
    assert len(solved) < limits.BATCH


def test_cancelled_work_is_not_begun_and_takes_no_room():
    done, begun, release = [], threading.Event(), threading.Event()

    def work(items):
        begun.set()
        release.wait(60)
        done.extend(items)
        return items

    async def scenario():
        queue = WorkQueue("items", threads=1, capacity=3, block=2)
        queue.start()
        first = queue.run_combined(work, "first")
        begun.wait(60)
        waiting = [queue.run_combined(work, item) for item in "abc"]
        waiting[0].cancel()
        last = queue.run_combined(work, "last")
        waiting[1].cancel()
        release.set()
        await asyncio.gather(first, waiting[2], last)
        queue.close()

    asyncio.run(scenario())
    assert done == ["first", "c", "last"]


def test_a_write_that_arrived_is_made_though_its_client_leaves():
    source, go_on = MemorySource(sample()), threading.Event()
    commit = source.commit
    source.commit = lambda patch: go_on.wait(60) and commit(patch)
    with serving(source) as client:
        for tag in ("a", "b"):
            sent(client, request("POST", "/api/posts", {**POST, "tags": [tag]})).close()
        eventually(lambda: 'waiting_requests{queue="writes"} 1.0' in client.get("/metrics").text)
        go_on.set()
        eventually(lambda: get(client, "posts", user="ann", resource="song")["tags"] == ["a", "b"])


def test_half_sent_requests_are_closed_but_slow_answers_are_not(monkeypatch):
    monkeypatch.setattr(limits, "SECONDS_TO_SEND", 1)
    source, go_on = MemorySource(sample()), threading.Event()
    commit = source.commit
    source.commit = lambda patch: go_on.wait(60) and commit(patch)
    with serving(source) as client, sent(client, request("PUT", "/api/posts", POST)) as patient:
        stalled = [sent(client, data) for data in HALF_SENT]
        stalled.append(second := sent(client, request("HEAD", "/docs")))
        assert second.recv(1 << 16).startswith(b"HTTP/1.1 ")
        second.sendall(b"GET /hea")
        assert [all_until_closed(connection) for connection in stalled] == [b""] * len(stalled)
        go_on.set()
        assert patient.recv(12) == b"HTTP/1.1 200"


def test_a_request_that_outlasts_the_stop_gets_503_and_no_traceback(monkeypatch, caplog):
    monkeypatch.setattr(server, "_SECONDS_TO_FINISH", 0.2)
    source, begun, go_on = MemorySource(sample()), threading.Event(), threading.Event()
    source.commit = lambda patch: (begun.set(), go_on.wait(60))
    with serving(source) as client:
        stuck = sent(client, request("PUT", "/api/posts", POST))
        assert begun.wait(60)
    go_on.set()
    assert all_until_closed(stuck).startswith(b"HTTP/1.1 503")
    assert [record for record in caplog.records if record.exc_info] == []


def test_the_command_takes_its_environment_logs_no_secret_and_stops_cleanly(graph):
    graph.load(sample())
    settings = {"PORT": "0", "ACCESS_LOG": "1", "LOG_LEVEL": "DEBUG", "DAMPING": "0.5"}
    environment = os.environ | {"FOLKGRAPH_TOKEN": TOKEN} | {f"FOLKGRAPH_SERVE_{k}": v for k, v in settings.items()}
    command = [sys.executable, "-m", "folkgraph", "serve"]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=environment)
    try:
        with client_for(process.stdout.readline().strip()) as client, ExitStack() as connections:
            for data in HALF_SENT:
                connections.enter_context(sent(client, data))
            assert get(client, "status")["damping"] == 0.5
            for path in (f"/api/top?token={TOKEN}", f"/{TOKEN}", f"/static/{TOKEN}", "/api/recommend?user=somebody"):
                client.get(path)
            process.send_signal(signal.SIGTERM)
            _, log = process.communicate(timeout=60)
    finally:
        process.kill()
    assert process.returncode == 0
    assert [line for line in log.splitlines() if not re.match(r"\d{4}-\d\d-\d\dT[\d:.]+Z (INFO|DEBUG) ", line)] == []
    assert "127.0.0.1 GET /api/recommend 200 " in log
    assert TOKEN not in log
    assert "somebody" not in log


def test_a_file_is_served_with_no_database_and_by_the_method_given(tmp_path):
    write(sample(), file := tmp_path / "tags.txt", "csv")
    settings = {"PORT": "0", "DATA": str(file), "FORMAT": "csv", "METHOD": "popular"}
    environment = os.environ | {f"FOLKGRAPH_SERVE_{k}": v for k, v in settings.items()}
    environment |= {"FOLKGRAPH_TOKEN": TOKEN, "FOLKGRAPH_HOME": str(home := tmp_path / "home")}
    command = [sys.executable, "-m", "folkgraph", "serve"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            with client_for(process.stdout.readline().strip()) as client:
                for named, method in [({}, "popular"), ({"method": "folkrank"}, "folkrank")]:
                    expected = FolkRank(sample()).recommend("ann", method=method)
                    assert get(client, "recommend", user="ann", **named)["tags"] == [t._asdict() for t in expected]
                assert [get(client, "status")[key] for key in ("method", "access")] == ["popular", "read"]
                assert client.get("/api/recommend?user=ann&fast=true").status_code == 422
                assert client.post("/api/posts", json=POST).status_code == 409
        finally:
            process.terminate()
    assert not (home / "neo4j").exists()
