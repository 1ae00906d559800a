"""With no threads of its own, so that each test says when it follows and when it renews."""

import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from folkgraph.errors import DatabaseError, InputError
from folkgraph.graph import GraphSource
from folkgraph.jobs.arguments import post_edit, post_removal
from folkgraph.jobs.live import follower
from folkgraph.jobs.live.follower import Live
from folkgraph.jobs.live.sources import FileSource
from folkgraph.questions.view import Solving
from tests.folksonomies import folksonomy, lopsided
from tests.store.stores import ADD_POST, add_post

DATA = folksonomy([("ann", "js", "page"), ("bob", "javascript", "book"), ("cy", "web", "book")])


@pytest.fixture
def clock(monkeypatch):
    """It stands still, so work takes only as long as a test makes it."""
    hands = SimpleNamespace(seconds=0.0)
    monkeypatch.setattr(follower, "time", SimpleNamespace(time=time.time, monotonic=lambda: hands.seconds))
    monkeypatch.setattr(follower, "_TINY", 0)
    return hands


@pytest.fixture
def live(graph, clock, exports):
    """An export takes a second."""

    class Slow(GraphSource):
        def read(self):
            clock.seconds += 1
            return super().read()

    graph.load(folksonomy(lopsided()))
    started = Live(Slow(graph), Solving())
    exports.clear()
    return started


def tags(live):
    return set(live.state.view.data.tags.array.to_pylist())


def test_an_edit_of_the_whole_store_shows_before_it_returns(graph, exports):
    graph.load(DATA)
    live = Live(GraphSource(graph), Solving())
    assert live.write([post_edit("cy", "blog", "web", text="A body")]) == [(1, 0, True)]
    assert live.remove("user", "cy", dry_run=True).assignments == 2
    assert live.remove("user", "cy").users == 1
    assert list(live.state.view.data.users) == ["ann", "bob"]
    assert live.merge_tags(["JS"], "javascript").assignments_moved == 1
    assert (list(live.state.view.data.tags), live.state.view.aliases) == (["javascript"], {"js": "javascript"})
    assert len(exports) == 1
    assert live.state.view.data == graph.export()


def test_edits_in_one_transaction_count_as_if_one_after_the_other(live, graph):
    edits = [
        post_edit("ann", "song", ["a", "b"], title="First"),
        post_edit("bob", "tune", ["a"]),
        post_edit("ann", "song", ["b", "c"], "replace", title="Second"),
        post_removal("bob", "tune", []),
        post_removal("ann", "song", ["C"]),
        post_edit("bob", "tune", ["A", "a"]),
    ]
    assert [written[:2] for written in live.write(edits)] == [(2, 0), (1, 0), (1, 1), (0, 1), (0, 1), (1, 0)]
    assert live.state.view.data == graph.export()
    assert graph.titles(["song"]) == {"song": "Second"}


def test_journalled_writes_show_with_no_export_and_are_compacted_later(live, graph, cypher, clock, exports):
    base, before = live.state.view.changed.base, time.time()
    cypher(ADD_POST, user="new", resource="new", tags=["theirs"])
    assert live.follow() and live.state.as_of >= before
    assert live.state.view.ranker.recommend("new", k=1)[0].name == "theirs"
    assert live.state.view.changed.base is base
    clock.seconds += 100
    version = live.state.version
    live.renew()
    assert (live.state.view.changed.size, live.state.version, exports) == (0, version, [])
    assert live.state.view.data == graph.export()


def test_a_count_that_is_off_is_exported_at_once(live, cypher, clock):
    clock.seconds += follower.REST_IF_BEHIND
    add_post(cypher, "new", "theirs", "new")
    as_of = live.state.as_of
    assert not live.follow() and live.state.as_of == as_of
    live.renew()
    assert "theirs" in tags(live) and live.state.as_of > as_of


def test_writes_to_other_data_take_at_most_a_tenth_of_the_time(live, cypher, clock, exports):
    cypher("MATCH (tag:Tag {name: 't1'}) SET tag.name = 'renamed'")
    as_of = live.state.as_of
    while clock.seconds < 40:
        cypher("CREATE (:Unrelated)")
        live.follow(), live.renew()
        assert ("renamed" in tags(live)) == (live.state.as_of > as_of) == bool(exports)
        clock.seconds += 2
    assert 2 <= len(exports) <= clock.seconds / 10


def test_the_journal_shows_while_other_writes_wait_for_their_export(live, cypher, exports):
    cypher("CREATE (:Unrelated)")
    for tag in ("first", "second"):
        cypher(ADD_POST, user="new", resource="new", tags=[tag])
        assert not live.follow()
        live.renew()
        assert tag in tags(live)
    assert not exports


def test_an_older_export_never_undoes_a_write(graph, cypher, clock):
    class Overtaken(GraphSource):
        def read(self):
            stored = super().read()
            if live:
                with ThreadPoolExecutor(1) as pool:
                    pool.submit(live.write, [post_edit("ann", "page", "ours", "replace")]).result()
            return stored

    graph.load(DATA)
    live = None
    live = Live(Overtaken(graph), Solving())
    add_post(cypher, "outsider", "theirs", "elsewhere")
    live.follow(), live.renew()
    assert tags(live) == {"javascript", "web", "ours", "theirs"}


def test_waiting_for_a_restart_earns_no_long_rest(live, cypher, clock, monkeypatch):
    usual = GraphSource.read
    for tag, waited in (("first", 3600), ("second", 0)):

        def read(source, waited=waited):
            clock.seconds += waited
            return usual(source)

        monkeypatch.setattr(GraphSource, "read", read)
        clock.seconds += 10
        add_post(cypher, "ann", tag, "song")
        live.follow(), live.renew()
        assert tag in tags(live)


def test_an_export_that_keeps_failing_shows_as_a_problem_until_one_works(live, cypher, clock, monkeypatch):
    def refuse(source):
        raise DatabaseError("The query fails.")

    add_post(cypher, "new", "theirs", "new")
    with monkeypatch.context() as patch:
        patch.setattr(GraphSource, "read", refuse)
        for _ in range(2):
            clock.seconds += 100
            live.follow(), live._surviving(live.renew), live.follow()
            assert live.state.problem == "The query fails."
    clock.seconds += 100
    live.renew(), live.follow()
    assert live.state.problem is None and "theirs" in tags(live)


def test_a_file_is_served_and_never_changed():
    live = Live(FileSource(DATA), Solving())
    assert live.state.view.data == DATA and not live.state.writable
    for edit in (
        lambda: live.write([post_edit("ann", "page", "web")]),
        lambda: live.remove("user", "ann"),
        lambda: live.merge_tags(["js"], "web"),
    ):
        with pytest.raises(InputError, match="cannot be changed"):
            edit()
