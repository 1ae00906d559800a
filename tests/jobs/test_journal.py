"""What the journal spares, what it cannot vouch for, and what it keeps."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import folkgraph
from folkgraph.data import changes
from folkgraph.jobs.snapshots import current
from folkgraph.settings import home
from folkgraph.store import journal
from folkgraph.store.database import one_job
from tests.folksonomies import folksonomy, lopsided
from tests.store.stores import ADD_POST, RELEASED_ADD_POST, REMOVE_POST, add_post, load, stored_triples

ROWS = lopsided()
RENAME = "MATCH (tag:Tag {name: 't1'}) SET tag.name = 'renamed'"


@pytest.fixture
def exports_for(graph, exports):
    """A function that makes some writes, checks the next ranker against an export, and says whether it needed one."""
    graph.load(folksonomy(ROWS))
    graph.ranker()

    def after(write):
        exports.clear()
        write()
        data, needed = graph.ranker().data, bool(exports)
        assert data == graph.export()
        return needed

    return after


@pytest.mark.parametrize("slight", [0, 10**9], ids=["on top", "compacted"])
def test_no_write_of_ours_costs_an_export(exports_for, graph, cypher, monkeypatch, slight):
    monkeypatch.setattr(changes, "_SLIGHT", slight)
    writes = (
        lambda: graph.add("ann", "song", ["jazz", "live"], title="A title"),
        lambda: cypher(ADD_POST, user="bob", resource={"name": "song", "text": "A body"}, tags=["Jaz"]),
        graph.rank,
        lambda: graph.save_topic("mine", tags=["t1"]),
        lambda: graph.precompute(k=2),
        lambda: graph.merge_tags("jaz", "jazz"),
        lambda: graph.forget_alias("jaz"),
        lambda: graph.add("ann", "song", ["piano"], replace=True),
        lambda: cypher(REMOVE_POST, user="bob", resource="song", tags=None),
        lambda: graph.load(folksonomy([("cy", "a", "b"), ("cy", "c", "r1")], titles=["New", "Retitled"])),
        lambda: graph.load(folksonomy([("cy", "a", "b"), ("cy", "d", "r1")]), sync=True),
        lambda: graph.remove(tag="t2"),
        lambda: graph.drop_topic("mine"),
    )
    assert [place for place, write in enumerate(writes) if exports_for(write)] == []


def test_a_write_that_the_journal_lacks_is_never_missed(exports_for, graph, cypher, driver):
    def hidden_by_two_posts_in_one_transaction():
        with driver.session() as session:
            session.execute_write(
                lambda tx: [tx.run(ADD_POST, user=u, resource="r", tags=["x"]).consume() for u in "ab"]
            )
        cypher(RENAME)

    def beside_a_post_in_its_transaction():
        with driver.session() as session, session.begin_transaction() as transaction:
            transaction.run(ADD_POST, user="c", resource="r", tags=["x"]).consume()
            add_post(lambda query, **values: transaction.run(query, values).consume(), "d", "y", "s")

    def before_a_post_in_its_transaction():
        with driver.session() as session, session.begin_transaction() as transaction:
            transaction.run("MATCH (tag:Tag {name: 't2'}) SET tag.name = 'renamed too'").consume()
            time.sleep(0.002)
            transaction.run(ADD_POST, user="f", resource="r", tags=["x"]).consume()

    assert exports_for(before_a_post_in_its_transaction)
    assert exports_for(hidden_by_two_posts_in_one_transaction)
    assert exports_for(beside_a_post_in_its_transaction)
    assert exports_for(lambda: cypher(RELEASED_ADD_POST, user="old", resource="r", tags=["x"]))
    assert exports_for(lambda: (graph.add("e", "r", "x"), cypher("MATCH (entry:FolkGraphChange) DELETE entry")))


def test_a_transaction_of_many_posts_costs_no_export(exports_for, driver):
    def write():
        with driver.session() as session, session.begin_transaction() as transaction:
            time.sleep(0.05)
            for number in range(20):
                transaction.run(ADD_POST, user="a", resource=f"r{number}", tags=["x"]).consume()
            transaction.run(REMOVE_POST, user="a", resource="r0", tags=None).consume()

    assert not exports_for(write)


def test_writers_do_not_wait_for_each_other(graph, driver, cypher):
    graph.load(folksonomy(ROWS))
    with driver.session() as session, session.begin_transaction() as held, ThreadPoolExecutor(1) as pool:
        held.run(ADD_POST, user="a", resource="a", tags=["a"]).consume()
        pool.submit(cypher, ADD_POST, user="b", resource="b", tags=["b"]).result(60)
        pool.submit(graph.add, "c", "c", "c").result(60)


@pytest.mark.parametrize("name", ["add", "remove", "ours"])
def test_the_journal_is_pruned_by_whoever_writes(graph, cypher, name):
    graph.add("ann", "song", "jazz")
    cypher("UNWIND range(1, $kept + 1) AS at CREATE (:FolkGraphChange {at: at})", kept=journal.KEPT)
    statement = {"add": ADD_POST, "remove": REMOVE_POST, "ours": journal.statement("journal/write_entry")}[name]
    surely = statement.replace("rand() < 0.02", "true")
    cypher(surely, user="ann", resource="song", tags=["jazz"], entry={}, kept=journal.KEPT)
    assert cypher("MATCH (entry:FolkGraphChange) RETURN count(entry), min(entry.at)") == [(journal.KEPT - 197, 201)]


def test_the_statement_that_removes_does_what_remove_does(graph, cypher):
    graph.add("ann", "song", ["jazz", "live", "kept"])
    graph.add("bob", "song", ["jazz"])
    graph.merge_tags("live", "concert")
    cypher("MATCH (tag:Tag {name: 'kept'}) SET tag.colour = 'red'")
    graph.rank()
    for tags, removed in (([], 0), (["absent"], 0), ([" LIVE"], 1), (None, 2), (None, 0)):
        assert cypher(REMOVE_POST, user=" ann", resource="song", tags=tags) == [(removed,)]
    assert stored_triples(cypher) == [("bob", "jazz", "song")]
    assert cypher("MATCH (tag:Tag {name: 'kept'}) RETURN properties(tag)") == [({"name": "kept", "colour": "red"},)]
    assert "'ann'" not in str(cypher("MATCH (node) RETURN properties(node)"))
    assert graph.check().ok


def test_a_name_that_the_statement_removes_leaves_lists_topics_and_snapshots(graph, cypher):
    graph.load(folksonomy([*ROWS, ("u1", "a-secret", "r1")]))
    graph.save_topic("mine", tags=["a-secret", "t1"])
    graph.precompute(k=100)
    cypher(REMOVE_POST, user="u1", resource="r1", tags=["a-secret"])
    graph.rank()
    assert "a-secret" not in str(cypher("MATCH (node) RETURN properties(node)"))
    assert not [path for path in home().rglob("*") if path.is_file() and b"a-secret" in path.read_bytes()]


def test_a_removal_costs_the_next_program_no_export(graph, exports):
    graph.load(folksonomy(ROWS))
    graph.ranker()
    with folkgraph.connect() as other:
        other.remove(user="u2")
        assert not list(home().glob("snapshots/*"))
    assert (graph.ranker().data.find("user", "u2"), len(exports)) == (None, 1)


def test_many_changes_become_the_saved_base_in_the_background(exports_for, graph, monkeypatch):
    monkeypatch.setattr(changes, "_SLIGHT", 0)
    monkeypatch.setattr(current, "_REPLAYED", 2)
    graph.add("ann", "song", ["a", "b", "c"])
    with folkgraph.connect() as other:
        assert other.ranker().tables.changed.size
    assert not graph.ranker().tables.changed.size
    assert not exports_for(lambda: graph.add("bob", "song", "a"))


def test_a_reader_beside_steady_writers_misses_no_acknowledged_post(exports_for, graph, cypher):
    acknowledged, stop = [], threading.Event()

    def write(writer):
        while not stop.wait(0.01):
            cypher(ADD_POST, user=(user := f"{writer} {len(acknowledged)}"), resource=writer, tags=[writer])
            acknowledged.append(user)

    with ThreadPoolExecutor(3) as pool:
        writers = [pool.submit(write, writer) for writer in "abc"]
        try:
            while len(acknowledged) < 60 and not any(writer.done() for writer in writers):
                before = list(acknowledged)
                assert (graph.ranker().vocabulary.users.find_all(before) >= 0).all()
        finally:
            stop.set()
    assert [writer.result() for writer in writers] == [None] * 3
    exports_for(lambda: None)


def test_commits_are_counted_as_the_server_counts_them(store, cypher):
    load(store, folksonomy(ROWS))
    key = f"key{np.random.default_rng().integers(2**62)}"  # a server never forgets one
    for others in (0, 1):
        start = journal.start(store)
        with one_job(), journal.journalled(store, [key, key + "b"]):
            for _ in range(70):  # all but the first change nothing, and the number outgrows one byte
                store.write(f"MATCH (tag:Tag) SET tag.{key} = 1")
            cypher("MATCH (user:User) WHERE $others = 1 SET user.rank = 1", others=others)
        reading = journal.read(store, start.cursor, start.totals)
        assert (reading.proven, reading.unexplained) == (not others, bool(others))
    assert store.position().commits_since(start.cursor.position._replace(started=0)) is None
    assert store.position().commits_since(start.cursor.position._replace(bookmark="FB:unknown")) is None
