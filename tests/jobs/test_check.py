from tests.folksonomies import folksonomy
from tests.store.stores import add_post, stored_triples

CLEAN = [("ann", "jazz", "song"), ("ann", "piano", "song"), ("bob", "jazz", "song"), ("cy", "rock", "tune")]
ANN = "MATCH (u:User {name: 'ann'})-[:POSTED]->(p)-[:ON]->(r), (p)-[a:TAGGED]->(t:Tag {name: 'jazz'}) "
# What a careless client might run, and the problem that it makes. No one of them changes what is meant.
DAMAGE = {
    "broken_posts": "MATCH (:User {name: 'bob'})-[e:POSTED]->() DELETE e",
    "empty_posts": ANN + "CREATE (u)-[:POSTED]->(:Post {key: '3:ann:x'})-[:ON]->(:Resource {name: 'x'})",
    "names": "MATCH (t:Tag {name: 'rock'}) SET t.name = ' Rock'",
    "duplicate_relationships": ANN + "CREATE (p)-[:TAGGED {at: datetime('1999-01-01')}]->(t), (u)-[:POSTED]->(p)",
    "keys": "MATCH (:User {name: 'cy'})-[:POSTED]->(p) REMOVE p.key",
    "orphans": "CREATE (:Tag {name: 'unused'})",
    "constraints": "DROP CONSTRAINT folkgraph_tag_name",
}


def names(problems):
    return {problem.name for problem in problems}


def test_each_damage_is_found_and_mended(graph, store, cypher):
    assert graph.check().ok
    graph.load(folksonomy(CLEAN, times=["2001-01-01"] * 4))
    for name, damage in DAMAGE.items():
        cypher(damage)
        before = store.bookmark()
        assert name in names(graph.check().problems)
        assert store.bookmark() == before
        report = graph.check(repair=True)
        assert (name in names(report.found), report.problems) == (True, ())
        assert stored_triples(cypher) == CLEAN
    assert cypher(ANN + "RETURN a.at.year") == [(1999,)]


def test_names_and_posts_that_mean_the_same_are_joined(graph, cypher):
    graph.load(folksonomy(CLEAN))
    graph.merge_tags("piano", "keys")
    add_post(cypher, " ann", "JAZZ", "song ")
    add_post(cypher, " ann", "Piano", "song ")
    add_post(cypher, " ann", "new", "song ")
    add_post(cypher, "Zoe\u0308", "new", "song")
    cypher("MATCH (r:Resource {name: 'song '}) SET r.title = 'Song'")
    for constraint in ("user_name", "post_key"):
        cypher(f"DROP CONSTRAINT folkgraph_{constraint}")
    cypher(
        "MATCH (r:Resource {name: 'tune'}), (t:Tag {name: 'new'}), (u:User {name: 'cy'}) "
        "CREATE (:User {name: 'cy'})-[:POSTED]->(p:Post {key: '2:cy:tune'})-[:ON]->(r), (p)-[:TAGGED]->(t), "
        "(u)-[:POSTED]->(q:Post {key: '2:cy:tune'})-[:ON]->(r), (q)-[:TAGGED]->(t)"
    )
    report = graph.check(repair=True)
    assert (names(report.found), report.problems) == ({"names", "constraints", "duplicate_posts"}, ())
    new = [("ann", "keys", "song"), ("ann", "new", "song"), ("cy", "new", "tune"), ("Zoë", "new", "song")]
    assert stored_triples(cypher) == sorted([CLEAN[0], *CLEAN[2:], *new])
    assert graph.titles(["song"]) == {"song": "Song"}


def test_the_posts_of_a_user_deleted_in_cypher_follow(graph, cypher):
    graph.load(folksonomy(CLEAN))
    cypher("MATCH (u:User {name: 'cy'}) DETACH DELETE u")
    assert graph.check(repair=True).ok
    assert cypher("MATCH (n:Post|Tag|Resource) RETURN count(n)") == [(5,)]


def test_what_is_ambiguous_or_not_ours_is_left(graph, cypher):
    graph.load(folksonomy(CLEAN))
    cypher(ANN + "MATCH (bob:User {name: 'bob'}) CREATE (bob)-[:POSTED]->(p), (:Post {key: '?'})-[:TAGGED]->(t)")
    cypher("MATCH (u:User {name: 'cy'}) SET u.name = 7 CREATE (:Post {text: 'a blog'}), (:User {email: 'x'})")
    contents = "MATCH (n) RETURN properties(n), COUNT { (n)--() }"
    before = cypher(contents)
    assert {problem.name: problem.count for problem in graph.check(repair=True).problems} == {
        "broken_posts": 2,
        "names": 1,
    }
    assert cypher(contents) == before
