"""Graphs that stay open while their server is restored, moved or stopped."""

import socket
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import pytest

import folkgraph
from folkgraph.errors import DatabaseError
from folkgraph.graph import GraphSource
from folkgraph.jobs import backups
from folkgraph.jobs.managed import Managed
from folkgraph.progress import silent
from folkgraph.store import failures
from folkgraph.store.native.loading import load
from tests.folksonomies import folksonomy, lopsided
from tests.jobs.test_watch import Looks


@pytest.fixture(scope="module")
def own_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("restarted")
    yield home
    Managed(home, silent).server.stop()


@pytest.fixture
def managed(own_home, isolated_settings, monkeypatch):
    monkeypatch.setenv("FOLKGRAPH_HOME", str(own_home))
    with folkgraph.connect() as graph:
        graph.load(folksonomy(lopsided()), replace=True, force=True)
        graph.rank()
    with closing(Managed(own_home, silent)) as opened:
        yield opened


@pytest.mark.slow
def test_everything_that_is_open_carries_on_after_a_restore(managed, tmp_path, monkeypatch):
    backed_up = backups.back_up(managed, dump := tmp_path / "dump").assignments
    address, errors = managed.server.address(), []
    usual = failures.worth_retrying
    monkeypatch.setattr(failures, "worth_retrying", lambda error: errors.append(error) or usual(error))
    monkeypatch.setattr(load, "BATCH_SIZE", 2)
    more = folksonomy([(f"new {number}", "t1", "page") for number in range(40)])
    restores = []

    def restore_in_the_load(label, done, total):
        if label == "Writing users" and not restores:
            restores.append(backups.restore(managed, dump))
            # Before the load goes on, and with no failed connection to warn those that are checked first.
            for graph, source, stored in zip(graphs, sources, before, strict=True):
                assert graph.status().assignments == len(source.read().changed) == backed_up
                assert source.following(stored, thorough=True)[1].behind
            assert [next(watch).assignments for watch in watches] == [backed_up] * len(graphs)

    with ExitStack() as stack:
        auth = address.username, address.password
        uris = address.uri, address.uri.replace("bolt", "neo4j")
        graphs = [stack.enter_context(folkgraph.connect(uri, auth=auth)) for uri in uris]
        graphs.append(stack.enter_context(folkgraph.connect()))
        for number in range(30):  # far ahead of the backup's last transaction
            graphs[0].add("late", f"page {number}", "t1")
        # Each watch finds the ranks missing, which the one before it has just written.
        unrank = managed.database
        watches = [
            graph.watch(stop=Looks(lambda: unrank().write("MATCH (tag:Tag) REMOVE tag.rank"))) for graph in graphs
        ]
        assert {next(watch).assignments for watch in watches} == {backed_up + 30}
        sources = [GraphSource(graph) for graph in graphs]
        before = [source.read() for source in sources]
        with folkgraph.connect(progress=restore_in_the_load) as loader:
            assert loader.load(more).assignments_added == len(more)
        assert restores and graphs[0].status().assignments == backed_up + len(more)
        assert graphs[0].check().ok
    assert not any(map(failures.is_about_bookmarks, errors)), "nothing waited for a bookmark from before"


def test_a_stopped_server_names_its_remedy_and_is_followed_to_another_port(managed):
    with ExitStack() as stack:
        graphs = [stack.enter_context(folkgraph.connect()) for _ in range(3)]
        best, *_ = [graph.top("tag") for graph in graphs]
        before = urlsplit(managed.server.address().uri)
        managed.server.stop()
        for call in (graphs[0].status, graphs[0].rank, graphs[0].moment):
            with pytest.raises(DatabaseError, match="`folkgraph db start`") as raised:
                call()
            assert "NEO4J_URI" not in str(raised.value)
        assert not managed.server.status().running
        with socket.create_server((before.hostname, before.port)):
            assert managed.server.start().uri != before.geturl()
        assert graphs[0].top("tag") == graphs[1].top("tag") == best
        assert not graphs[2].status().stale
