import json

import pytest

import folkgraph
from folkgraph.errors import DatabaseError
from folkgraph.jobs import precompute as job
from folkgraph.store.database import Database
from folkgraph.store.native.editing.deletion import LIST_INDEX
from folkgraph.store.queries import library
from tests.cli.running import run, run_json
from tests.folksonomies import folksonomy, lopsided
from tests.jobs.stored_lists import LISTS, overlap
from tests.oracle import Oracle
from tests.store.stores import AWKWARD, Interrupted, add_post, interrupt_at
from tests.store.test_export import operators


@pytest.fixture
def loaded(graph, monkeypatch):
    monkeypatch.setattr(job, "BATCH_SIZE", 16)
    graph.load(folksonomy(lopsided()))
    return graph


def test_two_whole_lists_add_up_to_the_oracles_scores(loaded, driver):
    with pytest.raises(DatabaseError, match="folkgraph precompute"):
        loaded.query("suggest_tags", user="u1")
    assert run_json("precompute", "--tolerance", 1e-10)["method"] == "exact"
    expected = Oracle(lopsided()).topic({("user", "u5"): 1, ("resource", "r3"): 1}, "paper")
    rows = loaded.query("suggest_tags", user=" u5", resource="r3", k=50)
    scores = {name: score for (kind, name), score in expected.items() if kind == "tag"}
    assert {row["tag"]: row["score"] for row in rows} == pytest.approx(scores, abs=1e-5)

    ranker = loaded.ranker()
    for user, resource in [("u5", "unknown"), ("unknown", "r3"), (None, "r3")]:
        rows = loaded.query("suggest_tags", user=user, resource=resource, k=5)
        assert [row["tag"] for row in rows] == [name for name, _ in ranker.recommend(user, resource)]
    assert loaded.query("suggest_tags", user="unknown", resource="unknown") == []
    plan = driver.execute_query("EXPLAIN " + library()["suggest_tags"].text).summary.plan
    assert not [operator for operator in operators(plan) if "Scan" in operator or "Expand" in operator]


def test_a_stopped_run_goes_on_where_it_was_and_ends_as_a_clean_one(loaded, cypher):
    loaded.precompute(k=5)
    clean = cypher(LISTS)
    assert loaded.precompute(k=5).already_done == len(clean)
    loaded.precompute(k=6)
    with folkgraph.connect(progress=interrupt_at("Storing suggestions")) as other, pytest.raises(Interrupted):
        other.precompute(k=5)
    assert "unfinished: 16 of" in run("status").stdout
    assert loaded.precompute(k=5).already_done == 16
    assert cypher(LISTS) == clean
    assert not loaded.status().suggestions.stale


def test_lists_follow_the_data_and_leave_the_ranks_fresh(loaded, cypher):
    loaded.rank()
    loaded.precompute()
    assert not loaded.status().stale
    cypher("MATCH (:User {name: 'u5'})-->(post) DETACH DELETE post")
    add_post(cypher, "new", "new", "new")
    assert loaded.status().suggestions.stale
    assert loaded.precompute().already_done == 0
    first_tags = {name: tags[0] for name, tags, _ in cypher(LISTS)}
    assert first_tags["new"] == "new" and "u5" not in first_tags


def test_a_tag_that_is_removed_meanwhile_enters_no_list(loaded, cypher):
    def remove(label, done, total):
        if label == "Computing suggestions":
            cypher("MATCH (t:Tag {name: 't1'}) DETACH DELETE t")

    with folkgraph.connect(progress=remove) as other:
        other.precompute()
    assert {("t1" in tags, len(tags) == len(scores) > 0) for _, tags, scores in cypher(LISTS)} == {(False, True)}


def stopped_after_a_batch(**options):
    with folkgraph.connect(progress=interrupt_at("Storing suggestions")) as other, pytest.raises(Interrupted):
        other.precompute(**options)


def test_changed_users_and_resources_go_first_however_often_a_run_is_stopped(loaded, cypher):
    def with_k(k):
        return {name for name, tags, _ in cypher(LISTS) if len(tags) == k}

    loaded.precompute(k=2)
    loaded.add("u9", "r9", "new")
    stopped_after_a_batch(k=3)
    assert with_k(3) == {"u9"}
    add_post(cypher, "u8", "other", "r9")
    stopped_after_a_batch(k=4)
    stopped_after_a_batch(k=4)
    assert with_k(4) == {"u8", "r9"}
    assert loaded.precompute(k=4).already_done == 2
    resumed = cypher(LISTS)
    loaded.precompute(k=2)
    loaded.precompute(k=4)
    assert cypher(LISTS) == resumed


def test_a_run_that_the_released_version_left_goes_on_in_its_order(loaded, cypher):
    loaded.precompute(k=5)
    clean = cypher(LISTS)
    loaded.precompute(k=6)
    stopped_after_a_batch(k=5)
    cypher("MATCH (n:FolkGraphReceipts) DELETE n")
    ((record,),) = cypher("MATCH (state:FolkGraph) RETURN state.precomputed")
    assert list(json.loads(record)) == ["fingerprint", "damping", "tolerance", "k", "method", "nodes", "done"]
    assert loaded.precompute(k=5).already_done == 16
    assert cypher(LISTS) == clean


@pytest.mark.parametrize("released", [False, True])
def test_a_removed_tag_of_any_spelling_leaves_just_the_lists_that_hold_it(graph, cypher, monkeypatch, released):
    tags = [*AWKWARD, "*", "a*", "AND", "x OR y", "name:z", "\\u0041", "Up", "up", "/re/", "-"]
    graph.load(
        folksonomy([(f"u{n}", tag, f"r{n}") for n, odd in enumerate(tags) for tag in (odd, f"t{n}")], keep_case=True)
    )
    graph.precompute(k=2)
    if released:
        cypher(f"DROP INDEX {LIST_INDEX}")
    visited, write = [], Database.write
    monkeypatch.setattr(
        Database,
        "write",
        lambda *given, **named: ("tags" in named and visited.extend(named["ids"])) or write(*given, **named),
    )
    for tag in tags:
        graph.remove(tag=tag)
    assert [(tags, len(scores)) for name, tags, scores in cypher(LISTS)] == [
        ([f"t{name[1:]}"], 1) for name, _, _ in cypher(LISTS)
    ]
    assert len(visited) == len(cypher(LISTS)) == 2 * len(tags)


def test_large_data_gets_the_local_method_and_says_so(loaded, monkeypatch):
    monkeypatch.setattr(job, "EXACT_UP_TO", 100)
    assert loaded.precompute().method == loaded.status().suggestions.method == "local"
    assert loaded.precompute(fast=False).method == "exact"


@pytest.mark.slow
def test_the_query_agrees_with_the_exact_top_five_on_real_posts(graph, driver, real_data):
    """On the set where the two differ most."""
    data = folkgraph.read(real_data / "ml-10m")
    graph.load(data)
    graph.precompute()
    assert overlap(driver, data, posts=2000) >= 0.98
