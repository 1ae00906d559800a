import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

import folkgraph
from folkgraph.store import scores
from folkgraph.store.native import export
from tests.folksonomies import folksonomy, lopsided
from tests.jobs.applications import MAPPING, QUERY, add_bookmarks, values_of
from tests.oracle import Oracle
from tests.store.stores import add_post, l1, stored_ranks
from tests.store.test_export import triples_of

TRIPLES = set(lopsided())
# The first node goes with its post. Other nodes are made at once, to take any id that is free.
DELETE = "MATCH (n:User|Person) WHERE $name IN [n.name, n.login] MATCH (n)-->(post) DETACH DELETE n, post"
BYSTANDERS = "UNWIND range(1, 20) AS i CREATE (:User:Person:Bystander {name: randomUUID()})"


@contextmanager
def application(add, cypher):
    """Adds and deletes posts until the block ends. Yields every assignment that it ever made."""
    ever, stop = [], threading.Event()

    def churn():
        while not stop.is_set():
            ever.append(triple := (f"x{len(ever)}", f"t{len(ever) % 5}", f"r{len(ever) % 7}"))
            add(triple)
            cypher(DELETE, name=f"x{len(ever) - 4}")
            cypher(BYSTANDERS)

    with ThreadPoolExecutor(1) as pool:
        writer = pool.submit(churn)
        try:
            yield ever, writer
        finally:
            stop.set()
        writer.result()


@pytest.mark.parametrize("mapped", [False, True])
def test_rank_beside_an_application_that_adds_and_deletes_posts(graph, cypher, monkeypatch, mapped):
    monkeypatch.setattr(export, "_ROWS_PER_SLICE", 100)
    monkeypatch.setattr(scores, "BATCH_SIZE", 20)
    if mapped:
        add_bookmarks(cypher, TRIPLES)
        graph.rank(**MAPPING)
    else:
        graph.load(folksonomy(TRIPLES))

    def add(triple):
        add_bookmarks(cypher, [triple]) if mapped else add_post(cypher, *triple)

    with application(add, cypher) as (ever, writer):
        while len(ever) < 40 and not writer.done():
            assert len(TRIPLES) <= graph.rank().assignments <= len(TRIPLES) + len(ever)
            assert TRIPLES <= triples_of(graph.export()) <= {*TRIPLES, *ever}
    assert cypher("MATCH (n:Bystander) RETURN count(n.rank) + count(n.score)") == [(0,)]
    graph.rank()
    assert l1(values_of(cypher) if mapped else stored_ranks(cypher), Oracle([*TRIPLES, *ever[-3:]]).rank()) <= 1e-6


def test_no_rank_lands_on_a_node_that_could_take_a_deleted_nodes_id(graph, cypher):
    add_bookmarks(cypher, [(f"u{i}", "t", "r") for i in range(1000)])

    def replace_users(label, done, total):
        if label == "Solving":
            cypher("MATCH (p:Person) DETACH DELETE p")
            for _ in range(20):  # Neo4j would hand the ids out again within this time
                cypher("UNWIND range(1, 1000) AS i CREATE (:Person)")
                threading.Event().wait(0.1)

    with folkgraph.connect(progress=replace_users) as other:
        other.rank(query=QUERY, property="score")
    assert values_of(cypher).keys() == {("tag", "t"), ("resource", "r")}


def test_two_rankings_of_a_mapped_graph_at_once_leave_one_whole(graph, cypher, monkeypatch):
    monkeypatch.setattr(scores, "BATCH_SIZE", 10)
    add_bookmarks(cypher, TRIPLES)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda damping: graph.rank(damping=damping, **MAPPING), [0.2, 0.9]))
    status = graph.status()
    assert not status.stale
    assert l1(values_of(cypher), Oracle(TRIPLES, status.ranking.damping).rank()) <= 1e-6
