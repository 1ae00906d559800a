"""A real server behind a proxy, which drops connections or makes it look like an old server or a cluster."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import neo4j
import pytest

import folkgraph
from folkgraph.errors import DatabaseError
from folkgraph.store import link
from folkgraph.store.database import Database
from folkgraph.store.failures import InDoubtError, StartOverError
from tests.folksonomies import folksonomy, lopsided
from tests.oracle import Oracle
from tests.store.proxies import Proxy
from tests.store.stores import l1, stored_ranks

MARKS = "MATCH (mark:Mark) RETURN count(mark)"
HOLDS = {"lock": lambda store: store.lock("rank"), "ids": Database.holding_ids}


@pytest.fixture
def proxy(database):
    with closing(Proxy(database)) as opened:
        yield opened


@pytest.fixture
def behind(proxy):
    with closing(Database.open(proxy.uri, proxy.auth)) as opened:
        yield opened


def use(graph, before_each):
    calls = [
        lambda: graph.load(folksonomy(lopsided())).assignments_added,
        lambda: graph.add("ann", "song", "jazz").assignments_added,
        lambda: graph.rank().assignments,
        lambda: graph.top("tag"),
        lambda: not graph.status().stale,
        lambda: len(graph.export()),
        lambda: graph.remove(user="ann").assignments,
    ]
    for call in calls:
        before_each()
        assert call()


def test_methods_recover_from_reset_connections(proxy):
    with folkgraph.connect(proxy.uri, auth=proxy.auth) as graph:
        use(graph, proxy.forget)


def test_methods_recover_on_a_driver_of_the_callers(proxy):
    with neo4j.GraphDatabase.driver(proxy.uri, auth=proxy.auth) as driver, folkgraph.connect(driver=driver) as graph:
        use(graph, proxy.forget)


@pytest.mark.parametrize(
    "sooner", [{"max_connection_lifetime": 0.1}, {"liveness_check_timeout": 0.1, "connection_acquisition_timeout": 0.3}]
)
def test_methods_recover_from_silently_dropped_connections(proxy, monkeypatch, sooner):
    assert sooner.keys() <= link.POOL.keys()
    monkeypatch.setattr(link, "POOL", link.POOL | sooner)
    proxy.silently = True
    with folkgraph.connect(proxy.uri, auth=proxy.auth) as graph:
        use(graph, proxy.forget)


@pytest.mark.parametrize("kind", HOLDS)
def test_a_held_transaction_is_never_idle(proxy, behind, cypher, monkeypatch, kind):
    monkeypatch.setattr("folkgraph.store.database.HEARTBEAT_SECONDS", 0.05)
    with HOLDS[kind](behind):
        proxy.idle_seconds = 1
        time.sleep(1.5)
        behind.write("CREATE (:Mark)")
    assert cypher(MARKS) == [(1,)]


@pytest.mark.parametrize("kind", HOLDS)
@pytest.mark.parametrize("cause", ["reset", "terminated"])
def test_a_holder_that_lost_its_transaction_writes_nothing(proxy, behind, cypher, kind, cause):
    with pytest.raises(StartOverError, match="ended early"), HOLDS[kind](behind):
        if cause == "reset":
            proxy.forget()
        else:
            held = cypher(
                "SHOW TRANSACTIONS YIELD transactionId, currentQuery WHERE NOT currentQuery STARTS WITH 'SHOW'"
            )
            cypher("TERMINATE TRANSACTIONS $ids", ids=[row[0] for row in held])
        with pytest.raises(StartOverError):
            behind.write("CREATE (:Mark)")
        behind.write("CREATE (:Mark)")
    assert cypher(MARKS) == [(0,)]
    with HOLDS[kind](behind):
        behind.write("CREATE (:Mark)")
    assert cypher(MARKS) == [(1,)]


def test_the_wait_for_a_lock_outlasts_its_connection(proxy, behind, store, graph):
    graph.add("ann", "song", "jazz")  # for the constraint on locks

    def take():
        with behind.lock("rank"):
            return True

    with ThreadPoolExecutor(1) as pool:
        with store.lock("rank"):
            waiting = pool.submit(take)
            while not (proxy.saw(b"FolkGraphLock") or waiting.done()):
                time.sleep(0.01)
            proxy.forget()
            assert not waiting.done()
        assert waiting.result()


def test_a_ranking_that_lost_its_lock_starts_again(proxy, graph, cypher):
    graph.load(folksonomy(lopsided()))
    solves = []

    def progress(label, done, total):
        if label == "Solving":
            solves.append(label)
            if len(solves) == 1:
                proxy.forget()

    with folkgraph.connect(proxy.uri, auth=proxy.auth, progress=progress) as other:
        other.rank()
    assert len(solves) == 2
    assert l1(stored_ranks(cypher), Oracle(lopsided()).rank()) <= 1e-6


def test_a_commit_in_doubt_is_repeated_only_where_that_is_safe(proxy, behind, cypher):
    proxy.lose_commit_after(b"CREATE (:Mark)")
    with pytest.raises(InDoubtError, match="may or may not"):
        behind.write("CREATE (:Mark)")
    proxy.lose_commit_after(MARKS.encode())
    assert behind.read(MARKS)[0][0] == 1
    assert proxy.saw(MARKS.encode()) == 2

    with folkgraph.connect(proxy.uri, auth=proxy.auth) as graph:
        graph.add("ann", "song", "jazz")
        proxy.lose_commit_after(b"DELETE")
        with pytest.raises(InDoubtError):  # a repeat would say that there is no such user
            graph.remove(user="ann")
        proxy.lose_commit_after(b"MERGE (:Mark")
        graph.connection.run_repeatable(lambda connection: connection.database.write("MERGE (:Mark {once: true})"))
    assert proxy.saw(b"MERGE (:Mark") == 2
    assert cypher(MARKS) == [(2,)]


def test_the_change_check_and_held_transactions_go_to_the_writer(database, proxy, cypher):
    [(advertised,)] = cypher("SHOW SETTINGS 'server.bolt.advertised_address' YIELD value")
    if len(advertised) != len(proxy.place):
        pytest.skip("the proxy's address cannot take the place of the advertised one")
    with closing(Proxy(database)) as follower:

        def member(role):
            return (follower if role == b"READ" else proxy).place.encode() + b"\x84role"

        pattern = re.compile(rb"[\w.]+:\d+\x84role(?=.(READ|WRITE|ROUTE))", re.DOTALL)
        proxy.rewrite = lambda answer: pattern.sub(lambda found: member(found[1]), answer)
        with closing(Database.open(f"neo4j://{proxy.place}", proxy.auth)) as cluster:
            assert cluster.position().moment == cluster.position().moment is not None
            with cluster.holding_ids():
                cluster.read(MARKS)
    assert follower.saw(MARKS.encode()) and not proxy.saw(MARKS.encode())
    for text in (b"queryJmx", b"RETURN 1"):
        assert proxy.saw(text) and not follower.saw(text)


def test_a_server_that_hides_its_start_time_has_no_moment(database, monkeypatch):
    usual = link.statement
    monkeypatch.setattr(link, "statement", lambda name: usual(name).replace("queryJmx", "absent"))
    with folkgraph.connect() as graph:
        assert graph.add("ann", "song", "jazz").assignments_added == 1
        assert graph.moment() is None


@pytest.mark.parametrize("version", [b"4.4.", b"5.9.", b"5.25."])
def test_an_old_server_is_told_the_version_that_is_needed(proxy, version):
    proxy.rewrite = lambda answer: re.sub(
        rb"(?<=Neo4j/)[\d.]+", lambda found: version.ljust(len(found[0]), b"0"), answer
    )
    advice = rf"is version {version.decode()}0+, and folkgraph needs Neo4j 5\.26 or later"
    with pytest.raises(DatabaseError, match=advice):
        folkgraph.connect(proxy.uri, auth=proxy.auth)
    with neo4j.GraphDatabase.driver(proxy.uri, auth=proxy.auth) as driver, pytest.raises(DatabaseError, match=advice):
        folkgraph.connect(driver=driver).status()


def test_a_server_too_old_for_the_driver_is_told_so_too(proxy):
    proxy.rewrite = lambda answer: bytes(4)  # the handshake's answer for no version in common
    with pytest.raises(DatabaseError, match=r"needs Neo4j 5\.26"):
        folkgraph.connect(proxy.uri, auth=proxy.auth)


def test_bolt_to_a_follower_is_told_to_route_without_a_retry(proxy, behind):
    # Two strings of one length in Bolt's encoding.
    codes = b"\xd0\x23Neo.ClientError.Statement.TypeError", b"\xd1\x00\x22Neo.ClientError.Cluster.NotALeader"
    proxy.rewrite = lambda answer: answer.replace(*codes)
    with pytest.raises(DatabaseError, match="neo4j://") as raised:
        behind.write("CREATE (:Mark {value: $map})", map={"a": 1})
    assert "disk" not in str(raised.value)
    assert proxy.saw(b"CREATE (:Mark") == 1
