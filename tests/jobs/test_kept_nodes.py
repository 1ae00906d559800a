"""A node with a property of the application's outlives its last assignment."""

from dataclasses import replace

import pytest

from folkgraph.store.native.editing import removal
from tests.folksonomies import folksonomy, lopsided
from tests.store.stores import add_post, stored_triples

OTHERS = [("bob", "rock", "tune"), ("bob", "pop", "tune"), ("ann", "rock", "tune")]
ROWS = [("zoe", "jazz", "song"), *OTHERS]
THEIRS = "MATCH (n) WHERE n.email IS NOT NULL RETURN labels(n), properties(n) ORDER BY n.email"
EDITS = {
    "user": lambda graph, cypher: graph.remove(user="zoe"),
    "tag": lambda graph, cypher: graph.remove(tag="jazz"),
    "post": lambda graph, cypher: graph.remove(user="zoe", resource="song"),
    "replace": lambda graph, cypher: graph.load(folksonomy(OTHERS), replace=True),
    "clear": lambda graph, cypher: graph.clear(),
    "repair": lambda graph, cypher: (
        cypher("MATCH (:Tag {name: 'jazz'})-[a]-() DELETE a"),
        graph.check(repair=True),
        graph.rank(),
        graph.precompute(),
    ),
}


@pytest.fixture
def annotated(graph, cypher):
    graph.load(folksonomy(ROWS))
    cypher(
        "MATCH (u:User {name: 'zoe'})-->(p)-[:ON]->(r), (p)-->(t:Tag) "
        "SET u.email = 'a', t.email = 'b', r.email = 'c', p.email = 'd'"
    )
    graph.rank()
    graph.save_topic("mine", tags=["rock"], keep=None)
    graph.precompute()
    return graph


@pytest.mark.parametrize("edit", EDITS)
def test_it_stays_without_anything_that_was_derived(annotated, cypher, edit):
    EDITS[edit](annotated, cypher)
    assert annotated.check(repair=True).found == ()
    assert cypher(THEIRS) == [
        (["User"], {"name": "zoe", "email": "a"}),
        (["Tag"], {"name": "jazz", "email": "b"}),
        (["Resource"], {"name": "song", "email": "c"}),
        ([], {"email": "d"}),
    ]
    assert stored_triples(cypher) == ([] if edit == "clear" else sorted(OTHERS))


def test_a_large_clear_does_what_a_small_one_does(graph, cypher, monkeypatch):
    def cleared():
        cypher("MATCH (n:!FolkGraph) DETACH DELETE n")
        graph.load(folksonomy(lopsided(rows=80) + ROWS))
        graph.rank()
        cypher(
            "MATCH (u:User {name: 'zoe'})-->(p), (t:Tag {name: 'pop'}), (r:Resource {name: 'tune'}), "
            "(:User {name: 'ann'})-->(q), (v:User {name: 'u1'}) "
            "SET u.email = 'a', p.email = 'b', t:Genre CREATE (:Comment)-[:ON]->(r), (q)-[:IN]->(:Feed), "
            "(v)-[:KNOWS]->(:User {name: 'never posted', email: 'c', rank: 'captain'})"
        )
        report = graph.clear()
        nodes = cypher("MATCH (n:!FolkGraph) RETURN labels(n), properties(n), COUNT { (n)--() }")
        return report.atomic, replace(report, atomic=True), sorted(nodes, key=str)

    atomic, *small = cleared()
    monkeypatch.setattr(removal, "BATCH_SIZE", 10)
    monkeypatch.setattr(removal, "atomic_limit", lambda database: 10)
    assert atomic and small[0].kept == 6
    assert cleared() == (False, *small)


def test_it_stays_through_a_sync_a_replaced_post_and_a_merge(annotated, cypher):
    for edit in (
        lambda: annotated.load(folksonomy([("zoe", "rock", "tune")]), sync=True, force=True),
        lambda: annotated.add("zoe", "song", "rock", replace=True),
        lambda: annotated.merge_tags("jazz", "rock"),
    ):
        annotated.add("zoe", "song", "jazz")
        edit()
        assert [node["email"] for _, node in cypher(THEIRS)] == list("abcd")
        assert annotated.check().ok


def test_a_key_is_ours_only_on_the_labels_that_we_write_it_to(graph, cypher):
    graph.load(folksonomy(ROWS[:1], titles=["A song"]))
    cypher("MATCH (u:User) SET u.title = 'Dr'")
    assert graph.remove(user="zoe").kept == 1
    assert cypher("MATCH (n:!FolkGraph&!FolkGraphChange) RETURN properties(n)") == [({"name": "zoe", "title": "Dr"},)]


def test_joining_nodes_or_assignments_loses_no_property(graph, cypher):
    graph.load(folksonomy(ROWS))
    add_post(cypher, " zoe", "jazz", "song")
    add_post(cypher, " ann", "jazz", "song")
    cypher("MATCH (u:User WHERE trim(u.name) IN ['ann', 'zoe'] AND u.name <> 'zoe') SET u.email = u.name")
    cypher("MATCH (:User {name: ' zoe'})-->()-[a:TAGGED]->() SET a.source = 'phone'")
    cypher("MATCH ()-[a:TAGGED]->(:Tag {name: 'pop'}) SET a.source = 'web'")
    assert [problem.examples for problem in graph.check(repair=True).problems] == [("user  ann",)]
    assert [(node["name"], node["email"]) for _, node in cypher(THEIRS)] == [
        (" ann", " ann"),
        ("zoe", " zoe"),
        ("ann", "ann"),
    ]
    graph.merge_tags("pop", "rock")
    sources = cypher("MATCH ()-[a:TAGGED WHERE a.source IS NOT NULL]->(t) RETURN t.name, a.source ORDER BY t.name")
    assert sources == [("jazz", "phone"), ("rock", "web")]
