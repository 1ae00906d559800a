"""A seeded walk through every kind of write and mishap. After each step, every reader must agree with a fresh export.

FOLKGRAPH_TEST_RELEASE chooses the server's release, and FOLKGRAPH_TEST_SEED another walk.
"""

import os
import random
import time
from contextlib import ExitStack, closing, suppress
from functools import partial

import neo4j
import psutil
import pytest

import folkgraph
from folkgraph.data import changes
from folkgraph.errors import UnknownNameError
from folkgraph.graph import GraphSource
from folkgraph.jobs import backups
from folkgraph.jobs.arguments import post_edit, post_removal
from folkgraph.jobs.live import follower
from folkgraph.jobs.managed import Managed
from folkgraph.localdb import ManagedServer
from folkgraph.progress import silent
from folkgraph.questions.view import Solving
from folkgraph.store import journal
from folkgraph.store.native.editing import removal
from folkgraph.store.native.loading import load
from tests import servers
from tests.folksonomies import folksonomy, lopsided
from tests.oracle import Oracle
from tests.store.stores import (
    ADD_POST,
    RELEASED_ADD_POST,
    REMOVE_POST,
    Interrupted,
    interrupt_at,
    l1,
    stored_ranks,
    stored_triples,
)

SOME_POST = "MATCH (post:Post) WITH post ORDER BY post.key SKIP $skip LIMIT 1 "
SAME_COUNTS = (
    SOME_POST + "MATCH (post)-[:TAGGED]->(tag) WITH tag LIMIT 1 SET tag.name = $new",
    SOME_POST + "MATCH (post)-[:ON]->(resource) SET resource.title = $new",
    SOME_POST + "MATCH (post)-[given:TAGGED]->() SET given.at = datetime({epochSeconds: $skip})",
    SOME_POST + "MATCH (post)-[given:TAGGED]->(), (other:Tag) WHERE NOT (post)-[:TAGGED]->(other) "
    "WITH post, given, other LIMIT 1 DELETE given CREATE (post)-[:TAGGED]->(other)",
)
# The journal holds all that these steps write, so no reader may export after them.
JOURNALLED = {"add": 8, "add_by_statement": 6, "remove": 4, "remove_by_statement": 4, "post_through_the_server": 5}
JOURNALLED |= {"remake": 4, "merge": 3, "sync": 3, "rank": 3, "interrupted_sync": 2}
OTHERS = {"plain_cypher": 8, "released_statement": 1, "stay_away": 1, "kill_the_server": 1, "restore": 1}


class Walk:
    def __init__(self, seed, managed, dump, stack):
        self.draw, self.managed, self.dump, self.stack = random.Random(seed), managed, dump, stack
        self.graph = stack.enter_context(folkgraph.connect())
        self.graph.load(folksonomy(lopsided(seed)))
        backups.back_up(managed, dump)
        self.live = follower.Live(GraphSource(stack.enter_context(folkgraph.connect())), Solving())

    def cypher(self, query, **parameters):
        address = self.managed.server.address()
        auth = address.username, address.password
        with (
            neo4j.GraphDatabase.driver(address.uri, auth=auth, notifications_min_severity="OFF") as driver,
            driver.session() as session,
        ):
            return [tuple(row) for row in session.run(query, parameters)]

    def name(self, letter):
        """Often one in use, and else one of a few that come and go."""
        return f"{letter}{self.draw.choice([1, 2, 3, 5, 8, 100, 101, 102])}"

    def post(self):
        return self.name("u"), self.name("r"), [self.name("t") for _ in range(self.draw.randint(1, 3))]

    def stored_post(self):
        user, _, resource = self.draw.choice(stored_triples(self.cypher))
        return user, resource

    def add(self):
        self.graph.add(*self.post(), title=self.draw.choice([None, "One", "Two"]), replace=self.draw.random() < 0.4)

    def add_by_statement(self, statement=ADD_POST):
        user, resource, tags = self.post()
        self.cypher(statement, user=user, resource=resource, tags=tags)

    def released_statement(self):
        self.add_by_statement(RELEASED_ADD_POST)

    def remove(self):
        kind = self.draw.choice(["user", "tag", "resource"])
        with suppress(folkgraph.InputError):
            self.graph.remove(**{kind: self.name(kind[0])})

    def remove_by_statement(self):
        user, resource = self.stored_post()
        self.cypher(REMOVE_POST, user=user, resource=resource, tags=self.draw.choice([None, ["t1", "t2"]]))

    def post_through_the_server(self):
        self.live.write([post_edit(*self.post(), "replace"), post_removal(*self.stored_post(), [])])

    def remake(self):
        """Nodes go and others come while no reader looks, late enough to be given the same ids."""
        user, resource = self.stored_post()
        self.graph.remove(resource=resource)
        time.sleep(0.6)
        self.graph.add(self.name("u"), f"r{self.draw.random()}", [f"t{self.draw.random()}"])
        self.graph.add(user, resource, self.name("t"))

    def merge(self):
        with suppress(folkgraph.InputError, UnknownNameError):
            self.graph.merge_tags(self.name("t"), self.name("t"))

    def sync(self, graph=None):
        triples = [(user, self.name("t"), self.name("r")) for user in [self.name("u")] for _ in range(12)]
        (graph or self.graph).load(folksonomy(triples), sync=True, force=True)

    def interrupted_sync(self):
        step = self.draw.choice(["Writing posts", "Removing assignments"])
        with folkgraph.connect(progress=interrupt_at(step)) as graph, suppress(Interrupted):
            self.sync(graph)

    def rank(self):
        tolerance = self.draw.choice([1e-2, 1e-6])
        bound = self.graph.rank(tolerance=tolerance).error_bound
        assert l1(stored_ranks(self.cypher), Oracle(stored_triples(self.cypher)).rank()) <= bound <= tolerance

    def plain_cypher(self):
        self.cypher(self.draw.choice(SAME_COUNTS), skip=self.draw.randrange(50), new=f"t{self.draw.random()}")
        if self.draw.random() < 0.5:
            self.add_by_statement()

    def stay_away(self):
        """For so many writes that the first one's entry is pruned."""
        self.graph.add("u1", "while away", "t1")
        prune = f"CALL (n) {{ {journal.statement('journal/write_entry')} }} IN TRANSACTIONS OF 1 ROW RETURN date"
        while self.cypher("MATCH (entry:FolkGraphChange) WHERE entry.users IS NOT NULL RETURN entry"):
            self.cypher(f"UNWIND range(1, 50) AS n {prune}", entry={}, kept=1)

    def kill_the_server(self):
        self.add()
        (process := psutil.Process(self.managed.server.status().pid)).kill()
        psutil.wait_procs([process], 10)
        self.managed.server.start()
        self.add_by_statement()

    def restore(self):
        backups.restore(self.managed, self.dump)
        self.add()

    def check(self):
        before = time.time()
        while self.live.state.as_of < before:
            assert time.time() < before + 60
            self.live.follow(), self.live.renew()
        with folkgraph.connect() as other:
            return self.live.state.view.ranker, self.graph.ranker(), other.ranker()


def rows(data):
    return {tuple(row.values()) for row in data.to_arrow().to_pylist()}


@pytest.fixture
def walk(isolated_settings, tmp_path, monkeypatch):
    of_release = partial(ManagedServer, release=servers.RELEASE.version, heap_mb=servers.HEAP_MB)
    monkeypatch.setattr("folkgraph.jobs.managed.ManagedServer", of_release)
    for module, name, value in (
        (changes, "_SLIGHT", 10),  # so that this small store has changes on top of its base, and compactions
        (follower, "_TINY", 0),
        (follower, "REST", 0),
        (load, "BATCH_SIZE", 4),
        (removal, "BATCH_SIZE", 4),
    ):
        monkeypatch.setattr(module, name, value)
    with ExitStack() as stack:
        managed = stack.enter_context(closing(Managed(isolated_settings, silent)))
        yield Walk(int(os.environ.get("FOLKGRAPH_TEST_SEED") or 0), managed, tmp_path / "backup", stack)


def test_every_reader_agrees_with_a_fresh_export_after_every_step(walk, monkeypatch):
    steps = [step for step, times in (JOURNALLED | OTHERS).items() for _ in range(times)]
    walk.draw.shuffle(steps)
    starts = []
    monkeypatch.setattr(journal, "start", lambda database, usual=journal.start: starts.append(1) or usual(database))
    walk.check()
    for done, step in enumerate(steps, 1):
        starts.clear()
        history = ", ".join(steps[:done])
        getattr(walk, step)()
        rankers, fresh = walk.check(), folkgraph.FolkRank(walk.graph.export(), aliases=walk.graph.aliases())
        assert not (starts and step in JOURNALLED), history
        user, resource, tags = walk.post()
        expected = dict(fresh.recommend(user, resource, 1000, tags=tags[1:], precise=True))
        for ranker in rankers:
            assert not rows(ranker.data) ^ rows(fresh.data), f"reader {rankers.index(ranker)} after {history}"
            assert ranker.data == fresh.data
            found = dict(ranker.recommend(user, resource, 1000, tags=tags[1:], precise=True))
            assert found == pytest.approx(expected, abs=1e-6), history
