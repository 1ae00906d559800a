"""The servers that scripts.benchmarks.serving puts under load, each in a process of its own on loopback."""

import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from fastapi import FastAPI, Response
from pydantic_core import to_json

from folkgraph import Folksonomy, connect
from folkgraph.data.scored import best
from folkgraph.jobs.live.follower import Live
from folkgraph.jobs.live.sources import FileSource
from folkgraph.localdb import Address, ManagedServer
from folkgraph.questions.view import Solving
from folkgraph.web import server
from folkgraph.web.app import create_app
from folkgraph.web.guard import Tokens
from scripts.benchmarks import inputs


@dataclass(frozen=True)
class Running:
    url: str
    token: str
    pid: int


@contextmanager
def running(module: str, *arguments: str) -> Iterator[Running]:
    """A module that prints its URL when it is ready."""
    token = secrets.token_hex(16)
    command, environment = [sys.executable, "-m", module, *arguments], os.environ | {"FOLKGRAPH_TOKEN": token}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            url = process.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:"), f"{module} did not start"
            yield Running(url, token, process.pid)
        finally:
            process.terminate()


@contextmanager
def managed(data: Folksonomy) -> Iterator[Address]:
    """A managed Neo4j in a temporary folder, which holds the data and is the one that `connect()` finds."""
    os.environ.pop("NEO4J_URI", None)
    with tempfile.TemporaryDirectory(prefix="folkgraph-benchmark-") as home:
        os.environ["FOLKGRAPH_HOME"] = home
        try:
            with connect() as graph:
                graph.load(data)
            yield ManagedServer(Path(home)).address()
        finally:
            ManagedServer(Path(home)).stop()


def peer_app(data: Folksonomy) -> FastAPI:
    """Every library, both on the event loop and on FastAPI's threads. It checks no token and keeps no metrics."""
    from scripts.benchmarks.peers import SCIPY, Peers

    peers, app = Peers(data), FastAPI()
    tags = slice(len(data.users), len(data.users) + len(data.tags))
    baseline = peers.exact(np.full(peers.size, 1 / peers.size))[tags]
    solvers = peers.calibrated(peers.preference(data.user_ids[0], data.resource_ids[0]))

    @app.get("/libraries")
    def libraries() -> list[str]:
        return [name for name in solvers if name != SCIPY]

    @app.get("/threads/{library}")
    def on_threads(library: str, user: str, resource: str, k: int = 5) -> Response:
        preference = peers.preference(data.users.find(user), data.resources.find(resource))
        scores = solvers[library](preference)[tags] - baseline
        ids = best(scores, k)
        found = [{"name": name, "score": scores[id_]} for name, id_ in zip(data.tags.take(ids), ids, strict=True)]
        return Response(to_json({"tags": found}), media_type="application/json")

    @app.get("/loop/{library}")
    async def on_the_loop(library: str, user: str, resource: str, k: int = 5) -> Response:
        return on_threads(library, user, resource, k)

    return app


def main(which: str, name: str) -> None:
    data = inputs.load(name)
    with server.bound("127.0.0.1", 0) as listener:

        def announce() -> None:
            print(server.url_of(listener), flush=True)

        if which == "peer":
            server.run(peer_app(data), listener, announce)
            return
        with Live(FileSource(data), Solving()) as live:
            server.run(create_app(live, Tokens.from_environment()), listener, announce)


if __name__ == "__main__":
    main(*sys.argv[1:])
