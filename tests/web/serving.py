"""A real server on a thread, over Neo4j or over a source in memory."""

import threading
import time
from contextlib import contextmanager

import httpx

from folkgraph import Folksonomy
from folkgraph.data import normalise
from folkgraph.data.changes import Changed, NewPost
from folkgraph.data.posts import to_microseconds
from folkgraph.errors import DatabaseError
from folkgraph.jobs.live.follower import Live
from folkgraph.jobs.live.sources import Stored
from folkgraph.questions.view import Solving
from folkgraph.store.native.editing.post_edits import EditedPost
from folkgraph.store.native.replica import Step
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
        self.changed, self.down, self.writable, self.model = Changed.of(data), False, writable, model
        self.commits = 0

    @property
    def data(self):
        return self.changed.data

    def read(self):
        self._reach()
        return Stored(self.changed, {}, stale=False, writable=self.writable, model=self.model)

    def following(self, stored, *, thorough):
        return self.read(), Step(proven=True)

    def with_posts(self, stored, posts, entries=()):
        return self.read()

    def save(self):
        pass

    def commit(self, edits):
        self._reach()
        self.commits += 1
        return [self._edit(edit) for edit in edits], []

    def _edit(self, edit):
        data, given = self.changed.data, {normalise(tag, "tag") for tag in edit.tags}
        rows = data.to_arrow().to_pylist()
        own = [row for row in rows if (row["user"], row["resource"]) == (edit.user, edit.resource)]
        before = {row["tag"]: to_microseconds(row["time"]) for row in own}
        tags = {"add": before.keys() | given, "replace": given, "remove": before.keys() - given}[edit.action]
        post = NewPost(edit.user, edit.resource, {tag: before.get(tag, edit.microseconds) for tag in tags})
        captions = {edit.resource: (edit.title, edit.text)} if edit.title or edit.text else {}
        self.changed = Changed.of(self.changed.with_posts([post], captions).data)
        return EditedPost(added=len(tags - before.keys()), removed=len(before.keys() - tags))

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
