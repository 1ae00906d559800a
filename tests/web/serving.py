"""A real server on a thread, over Neo4j or over a source in memory."""

import threading
import time
from contextlib import contextmanager

import httpx

from folkgraph import Folksonomy
from folkgraph.errors import DatabaseError
from folkgraph.jobs.live import Live, Stored
from folkgraph.jobs.patches import patched
from folkgraph.questions.view import Solving
from folkgraph.web import server
from folkgraph.web.app import create_app
from folkgraph.web.guard import Tokens
from tests.folksonomies import folksonomy, lopsided

TOKEN, READ_TOKEN = "may-write", "may-read"
MARKUP = "<img src=x onerror=alert(1)>"
NOTHING = Folksonomy.from_columns(users=[], tags=[], resources=[])


def sample():
    """Tags t0, t1... from 2020 on, and a corner with titles, links and markup."""
    corner = [
        ("ann", "jazz", "https://example.org/kind-of-blue", "Kind of Blue"),
        ("ann", "cool jazz", "https://example.org/kind-of-blue", None),
        ("ann", "jazz", "javascript:alert(1)", None),
        ("ann", MARKUP, "debut", "Björk: Début"),
        ("ann", "t1", "debut", None),
        ("bob", "jazz", "debut", None),
    ]
    rows = [(*triple, None) for triple in lopsided()] + corner
    times = [f"{2020 + 4 * row // len(rows)}-03-01" for row in range(len(rows))]
    return folksonomy([row[:3] for row in rows], times=times, titles=[row[3] for row in rows])


class MemorySource:
    """For tests of what lies above the database. Those of writes themselves use Neo4j."""

    def __init__(self, data, *, writable=True, model=None):
        self.data, self.commits, self.down, self.writable = data, 0, False, writable
        self.model = model

    def moment(self):
        return None if self.down else str(self.commits)

    def read(self):
        self._reach()
        return Stored(self.data, {}, stale=False, writable=self.writable, model=self.model)

    def commit(self, patch):
        self._reach()
        before, self.data = len(self.data), patched(self.data, [patch], {})
        self.commits += 1
        return max(0, len(self.data) - before), max(0, before - len(self.data))

    def _reach(self):
        if self.down:
            raise DatabaseError("Cannot reach Neo4j.")


def client_for(url, token=TOKEN):
    return httpx.Client(base_url=url, headers={"Authorization": f"Bearer {token}"}, timeout=60, trust_env=False)


@contextmanager
def serving(source):
    """Yields a client."""
    with server.bound("127.0.0.1", 0) as listener, Live(source, Solving()) as live:
        url, running = server.url_of(listener), server.server_for(create_app(live, Tokens(TOKEN, READ_TOKEN)))
        thread = threading.Thread(target=running.run, args=([listener],))
        thread.start()
        try:
            with client_for(url) as client:
                yield client
        finally:
            running.should_exit = True
            thread.join()


def get(client, route, **fields):
    response = client.get(f"/api/{route}", params=fields)
    assert response.status_code == 200, response.text
    return response.json()


def names(entries):
    return [entry["name"] for entry in entries]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
