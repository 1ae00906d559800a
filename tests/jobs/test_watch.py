import json
import signal
import subprocess
import sys
import threading
import time

import pytest

import folkgraph
from tests.folksonomies import folksonomy, lopsided
from tests.jobs.applications import QUERY, add_bookmarks, values_of
from tests.oracle import Oracle
from tests.store.stores import add_post, l1, stored_ranks

NEW = ("u1", "t2", "new")


class Looks(threading.Event):
    """Does one thing in each pause between looks, and then stops the watch."""

    def __init__(self, *actions):
        super().__init__()
        self.actions = list(actions)

    def wait(self, timeout):
        if not self.actions:
            return True
        self.actions.pop(0)()
        return False


def idle():
    pass


def test_a_watch_ranks_after_a_change_only_and_from_the_last_solution(graph, cypher):
    graph.load(folksonomy(lopsided()))
    steps = []
    looks = Looks(idle, lambda: cypher("CREATE (:Unrelated)"), lambda: add_post(cypher, *NEW), idle, steps.clear, idle)
    with folkgraph.connect(progress=lambda label, *_: steps.append(label)) as watcher:
        first, second = watcher.watch(stop=looks)
    assert steps == [], "nothing is exported while nothing commits"
    assert second.assignments == first.assignments + 1
    assert l1(stored_ranks(cypher), Oracle([*lopsided(), NEW]).rank()) <= 1e-6
    assert not graph.status().stale

    cold, warm = graph.watch(stop=Looks(lambda: cypher("MATCH (t:Tag {name: 't1'}) REMOVE t.rank")), damping=0.8)
    assert warm.sweeps < cold.sweeps


def test_a_watch_follows_a_query_and_outlives_an_error(graph, cypher):
    add_bookmarks(cypher, [("a", "b", "c")])
    errors = []
    looks = Looks(
        idle, lambda: cypher("MATCH (b:Bookmark) DETACH DELETE b"), lambda: add_bookmarks(cypher, [NEW]), idle
    )
    assert len(list(graph.watch(stop=looks, on_error=errors.append, query=QUERY, property="score"))) == 2
    assert len(errors) == 1
    assert l1(values_of(cypher), Oracle([NEW]).rank()) <= 1e-6


@pytest.mark.skipif(sys.platform == "win32", reason="it sends Ctrl-C as a signal")
def test_the_command_keeps_its_interval_and_ends_on_ctrl_c(graph, cypher):
    graph.load(folksonomy(lopsided()))
    command = [sys.executable, "-m", "folkgraph", "rank", "--watch", "--interval", "1s", "--json"]

    def take_ctrl_c():  # a shell's background job inherits it as ignored
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(command, stdout=subprocess.PIPE, preexec_fn=take_ctrl_c) as watcher:
        try:
            first = json.loads(watcher.stdout.readline())
            ranked_at = graph.last_ranking().ranked_at.timestamp()
            add_post(cypher, *NEW)
            assert json.loads(watcher.stdout.readline())["assignments"] == first["assignments"] + 1
            assert time.time() >= ranked_at + 1
            watcher.send_signal(signal.SIGINT)
            assert watcher.wait(60) == 0
        finally:
            watcher.kill()
