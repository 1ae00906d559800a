import threading
import time

import pytest

from folkgraph.store.exports import ALL_DETAILS
from folkgraph.store.failures import TooLargeError
from folkgraph.store.native import export as exporting
from folkgraph.store.native.export import export
from folkgraph.store.state import count
from folkgraph.store.statements import statement
from tests.folksonomies import folksonomy, lopsided
from tests.store.stores import add_post, load, path_of


def triples_of(data):
    columns = (data.names(kind).take(data.ids(kind)) for kind in ("user", "tag", "resource"))
    return set(zip(*columns, strict=True))


def test_one_user_with_200_000_assignments_fits_the_small_heap(store):
    data = folksonomy([("ann", f"t{i % 5000}", f"r{i // 40}") for i in range(200_000)])
    assert load(store, data) == count(store).assignments == 200_000
    assert export(store, keep_case=False).data == data


def test_a_slice_that_is_too_large_for_the_server_is_halved(store):
    data = folksonomy(lopsided())
    load(store, data)
    read = store.read

    with pytest.raises(TooLargeError, match="heap"):
        read("UNWIND range(1, 1000000000) AS i RETURN size(collect($text))", text="x" * 100_000)

    def refusing(query, **parameters):
        if parameters.get("last", 0) - parameters.get("first", 0) > 50:
            raise TooLargeError
        return read(query, **parameters)

    store.read = refusing
    assert export(store, keep_case=False).data == data


def test_nodes_and_values_of_other_shapes_are_passed_over(store, cypher):
    data = folksonomy(lopsided())
    load(store, data)
    cypher("MATCH (p:Post) WITH p LIMIT 1 CREATE (p)-[:TAGGED]->(:Other {name: 'x'}), (p)-[:TAGGED]->(:Tag {name: 7})")
    cypher("CREATE (:Tag), (:Tag {name: 'orphan'}), (:Post {key: 'empty'})")
    cypher("MATCH ()-[a:TAGGED]->(), (r:Resource {name: 'r1'}) SET a.at = 'yesterday', r.title = 7")
    assert export(store, ALL_DETAILS, keep_case=False).data == data


def test_an_export_beside_a_writer_misses_nothing_and_invents_nothing(store, cypher, monkeypatch):
    monkeypatch.setattr(exporting, "_ROWS_PER_SLICE", 20)
    load(store, folksonomy(lopsided()))
    ever, stop = set(lopsided()), threading.Event()

    def churn():
        for i in range(10**6):
            if stop.is_set():
                return
            ever.add(triple := (f"x{i}", f"x{i}", f"x{i}"))
            add_post(cypher, *triple)
            cypher(
                "MATCH (u:User {name: $name})-->(p)-->(n) WITH u, p, collect(n) AS ends "
                "DETACH DELETE u, p FOREACH (n IN ends | DELETE n)",
                name=f"x{i - 5}",
            )

    writer = threading.Thread(target=churn)
    writer.start()
    try:
        while len(ever) < len(set(lopsided())) + 60 and writer.is_alive():
            assert set(lopsided()) <= triples_of(export(store, keep_case=False).data) <= ever
        assert writer.is_alive()
    finally:
        stop.set()
        writer.join()


def test_an_open_read_transaction_keeps_ids_from_reuse(store, cypher):
    def reused_within(seconds):
        deleted = {row[0] for row in cypher("UNWIND range(1, 2000) AS i CREATE (n:Scratch) RETURN id(n)")}
        cypher("MATCH (n:Scratch) DELETE n")
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            if deleted & {row[0] for row in cypher("UNWIND range(1, 2000) AS i CREATE (n:Kept) RETURN id(n)")}:
                return True
            time.sleep(0.1)
        return False

    assert reused_within(30)
    with store.holding_ids():
        assert not reused_within(3)


def test_the_moment_moves_only_with_a_commit(store, cypher):
    load(store, folksonomy(lopsided()))
    before = store.position().moment
    assert before is not None
    export(store, keep_case=False)
    with store.lock("rank"):
        pass
    assert store.position().moment == before
    cypher("CREATE (:Unrelated)")
    assert store.position().moment != before


def test_the_fingerprint_is_of_the_set_of_assignments():
    triples = [("a", "bc", "r"), ("ab", "c", "s")]
    same = folksonomy(triples[::-1] * 2, times=["2020-01-01"] * 4, titles=["x"] * 4)
    assert same.fingerprint() == folksonomy(triples).fingerprint()
    others = [triples, triples[:1], [("a", "b", "r"), ("ab", "cc", "s")], [("a", "bc", "s"), ("ab", "c", "r")]]
    assert len({folksonomy(other).fingerprint() for other in others}) == len(others)


def operators(plan):
    return {plan["operatorType"].partition("@")[0]}.union(*map(operators, plan.get("children", [])))


@pytest.mark.parametrize("triples", [[("ann", "jazz", "song")], lopsided()])
def test_statements_for_a_slice_scan_nothing(store, driver, triples):
    load(store, folksonomy(triples))
    driver.execute_query("CALL db.prepareForReplanning()")
    by_id = ["read_assignments", "read_timed_assignments", "read_names", "read_descriptions", "write_ranks"]
    by_id += ["delete_ranks"]
    by_id += ["read_ranks", "strip_suggestions", "create_posts", "delete_posts", "delete_names", "read_sizes"]
    for name in [*by_id, "merge_posts", "merge_names", "write_descriptions", "read_top"]:
        used = operators(driver.execute_query("EXPLAIN " + statement(path_of(name), "tag", key="rank")).summary.plan)
        assert {operator for operator in used if "Scan" in operator} <= ({"NodeIndexScan"} if "top" in name else set())
        assert name not in by_id or "NodeByIdSeek" in used
