import pytest

import folkgraph
from folkgraph.errors import InputError
from folkgraph.store.queries import library
from tests.folksonomies import folksonomy, lopsided
from tests.oracle import KINDS, Oracle

SEEDS = {("tag", "t4"): 2, ("user", "u5"): 1}


def stored(driver, topic="mine"):
    records = driver.execute_query(
        "MATCH (n) WHERE n[$key] IS NOT NULL RETURN toLower(labels(n)[0]), n.name, n[$key]", key=f"folkrank_{topic}"
    ).records
    return {(kind, name): score for kind, name, score in records}


def best_three(triples, seeds=SEEDS):
    scores = Oracle(triples, 0.5).topic(seeds, "per-kind")
    ordered = sorted(scores, key=lambda node: -scores[node])
    return pytest.approx({n: scores[n] for kind in KINDS for n in [n for n in ordered if n[0] == kind][:3]}, abs=1e-6)


def indexes(driver):
    return len(driver.execute_query("SHOW INDEXES WHERE properties = ['folkrank_mine']").records)


@pytest.fixture
def saved(graph):
    graph.load(folksonomy(lopsided()))
    graph.save_topic("mine", tags={"t4": 2}, users=["u5"], keep=3, damping=0.5, variant="per-kind")
    return graph


def test_a_saved_topic_is_on_the_best_nodes_indexed_and_read_by_the_library(saved, driver):
    scores = stored(driver)
    assert scores == best_three(lopsided())
    assert indexes(driver) == 3
    for kind in KINDS:
        expected = sorted(((name, score) for (of, name), score in scores.items() if of == kind), key=lambda e: -e[1])
        assert saved.top(kind, topic="mine") == expected
        assert [(row[kind], row["score"]) for row in saved.query(f"topic_{kind}s", topic="mine")] == expected
    assert [row["topic"] for row in saved.query("saved_topics")] == ["mine"]
    assert len([name for name in library() if "topic" in name]) == 4


def test_rank_refreshes_a_topic_and_leaves_no_score_behind(saved, driver):
    before, more = stored(driver), [("u5", tag, f"new{i}") for i in range(40) for tag in ("t4", "fresh")]
    saved.load(folksonomy(more))
    saved.rank()
    assert stored(driver) == best_three(lopsided() + more)
    assert before.keys() - stored(driver).keys()


def test_a_seed_that_has_gone_is_left_out(saved, driver):
    driver.execute_query("MATCH (tag:Tag {name: 't4'}) DETACH DELETE tag")
    saved.rank()
    assert stored(driver) == best_three([row for row in lopsided() if row[1] != "t4"], {("user", "u5"): 1})
    driver.execute_query("MATCH (user:User {name: 'u5'})-->(post) DETACH DELETE user, post")
    saved.rank()
    assert stored(driver) == {}


def test_dropping_removes_one_topic_whole(saved, driver):
    saved.save_topic("everything", tags=["t1"], keep=None)
    saved.drop_topic("mine")
    assert (stored(driver), indexes(driver), list(saved.topics())) == ({}, 0, ["everything"])
    assert stored(driver, "everything").keys() == set(Oracle(lopsided()).nodes)
    for use in (lambda: saved.drop_topic("mine"), lambda: saved.top("tag", topic="mine")):
        with pytest.raises(InputError, match="saved ones are: everything"):
            use()


def test_a_ranking_of_other_data_is_refused(saved, driver):
    before = stored(driver)
    with pytest.raises(InputError, match="other data"):
        saved.save_topic("mine", folkgraph.FolkRank(folksonomy(lopsided(1))).topic(tags=["t1"]))
    assert stored(driver) == before
    saved.save_topic("same", folkgraph.FolkRank(folksonomy(lopsided())).topic(tags=["t1"]))
    assert saved.top("tag", 1, topic="same")[0].name == "t1"


def test_rank_writes_no_score_of_a_topic_that_is_still_right(saved, driver):
    steps = []
    with folkgraph.connect(progress=lambda label, *_: steps.append(label)) as other:
        other.rank()
        assert "Writing the tags of mine" not in steps
        driver.execute_query("MATCH (tag:Tag {name: 't4'}) SET tag.folkrank_mine = 'text'")
        other.rank()
    assert "Writing the tags of mine" in steps and stored(driver) == best_three(lopsided())


def test_a_topic_that_cannot_be_saved_changes_nothing(saved, driver):
    before = stored(driver), saved.topics()
    for name in ("a b", "x`}) DETACH DELETE n //", "1st", "", "é", "mine\n", "x" * 65):
        with pytest.raises(InputError, match="plain identifier"):
            saved.save_topic(name, tags=["t1"])
    with pytest.raises(InputError, match="no tag"):
        saved.save_topic("mine", tags=["absent"])
    assert (stored(driver), saved.topics()) == before
