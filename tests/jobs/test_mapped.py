from datetime import UTC, datetime

import pytest

import folkgraph
from folkgraph.errors import DatabaseError, InputError
from folkgraph.store.exports import Details
from folkgraph.store.failures import TooLargeError
from folkgraph.store.mapped.claims import release_all
from folkgraph.store.mapped.export import export_mapped, rows_query
from folkgraph.store.mapped.query import bare, for_one_share, mapping_for, resource_property
from tests.cli.running import run, run_json
from tests.folksonomies import folksonomy, lopsided
from tests.jobs.applications import MAPPING, NAMES, QUERY, add_bookmarks, everything, values_of
from tests.oracle import KINDS, Oracle
from tests.store.stores import Interrupted, interrupt_at, l1, stored_ranks
from tests.store.test_export import triples_of

pytestmark = pytest.mark.bare

TRIPLES = sorted(set(lopsided()))
RANKS = Oracle(TRIPLES).rank()


@pytest.fixture
def theirs(graph, cypher):
    add_bookmarks(cypher, TRIPLES)
    cypher("CREATE (:Person {login: 'lurker', score: 1.5}), (:User {score: 'high'})")
    return graph


def ours(cypher, key="score"):
    return {node: value for node, value in values_of(cypher, key).items() if node != ("user", "lurker")}


def test_ranks_land_on_the_querys_nodes_and_clear_leaves_the_graph_as_it_was(theirs, cypher):
    before = everything(cypher)
    for damping in (0.5, 0.7):  # what we wrote, we may replace
        assert theirs.rank(query=QUERY, property="score", damping=damping).assignments == len(TRIPLES)
    assert l1(ours(cypher), RANKS) <= 1e-6
    assert cypher("SHOW INDEXES YIELD labelsOrTypes AS of WHERE NOT of[0] STARTS WITH 'FolkGraph' RETURN of") == []
    with pytest.raises(DatabaseError, match="did not create"):
        theirs.load(folksonomy(TRIPLES))
    theirs.rank(**MAPPING)
    theirs.save_topic("mine", tags=["t1"])
    theirs.precompute()
    theirs.clear()
    assert everything(cypher) == before


def test_a_value_that_we_did_not_write_is_replaced_only_when_asked(theirs, cypher):
    theirs.rank(**MAPPING)
    add_bookmarks(cypher, [("lurker", "t1", "r1")])
    before = everything(cypher)
    with pytest.raises(InputError, match=r"already on 1 of.*--overwrite"):
        theirs.rank()
    with pytest.raises(InputError, match="--overwrite"):
        theirs.rank(query=QUERY, property="headline")
    assert everything(cypher) == before
    theirs.rank(overwrite=True)
    assert l1(values_of(cypher), Oracle([*TRIPLES, ("lurker", "t1", "r1")]).rank()) <= 1e-6

    cypher("MATCH (p:Page {url: 'r1'}) SET p.suggestedTags = ['theirs'], p.folkrank_mine = 1")
    for action in (theirs.precompute, lambda: theirs.save_topic("mine", tags=["t1"])):
        with pytest.raises(InputError, match="did not write"):
            action()
    assert (values_of(cypher, "suggestedTags"), theirs.topics()) == ({("resource", "r1"): ["theirs"]}, {})


def test_every_command_works_through_a_saved_mapping(theirs, cypher, tmp_path):
    (file := tmp_path / "mine.cypher").write_text(QUERY, encoding="utf-8-sig", newline="\r\n")
    run("rank", "--query", file, "--property", "score", "--save", "--names", "user=login, tag=text,resource=url")
    plain = folkgraph.FolkRank(folksonomy(TRIPLES))
    top = run_json("top", "-k", 3)
    for kind in KINDS:
        expected = [name for name, _ in plain.rank().top(kind, 3)]
        assert [entry["name"] for entry in top[f"{kind}s"]] == expected
        assert [row[kind] for row in theirs.query(f"top_{kind}s", k=3)] == expected
    assert [entry["title"] for entry in top["resources"]] == [f"On {entry['name']}" for entry in top["resources"]]
    status = run_json("status")
    assert (status["assignments"], status["users"], status["stale"]) == (len(TRIPLES), len(plain.data.users), False)
    assert "saved mapping" in run("status").stdout

    expected = [name for name, _ in plain.recommend("u1", "r2", 3)]
    assert [
        tag["name"] for tag in run_json("recommend", "--user", "u1", "--resource", "r2", "-k", 3)["tags"]
    ] == expected
    theirs.precompute()
    assert [row["tag"] for row in theirs.query("suggest_tags", user="u1", resource="r2", k=3)] == expected
    assert len(theirs.query("suggest_tags", user="nobody", resource="r2", k=3)) == 3
    assert run_json("trends", "--since", "2003-01-01")["rising"]["tags"]
    run("export", tmp_path / "out.csv")
    assert triples_of(folkgraph.read(tmp_path / "out.csv")) == set(TRIPLES)
    with pytest.raises(DatabaseError, match="query FILE"):
        theirs.query("tags_of_user", user="u1")
    with pytest.raises(DatabaseError, match="saved mapping"):
        theirs.load(folksonomy(TRIPLES, keep_case=True))


def test_a_saved_topic_follows_the_graph(theirs, cypher):
    theirs.rank(**MAPPING)
    theirs.save_topic("mine", tags=["t4"], keep=3)
    more = [("u5", tag, f"new{i}") for i in range(40) for tag in ("t4", "fresh")]
    add_bookmarks(cypher, more)
    theirs.rank()
    scores = Oracle(TRIPLES + more).topic({("tag", "t4"): 1}, "paper")
    assert len(values_of(cypher, "folkrank_mine")) == 9
    for kind in KINDS:
        best = sorted((score for (of, _), score in scores.items() if of == kind), reverse=True)[:3]
        assert [row["score"] for row in theirs.query(f"topic_{kind}s", topic="mine")] == pytest.approx(best, abs=1e-6)
    theirs.drop_topic("mine")
    assert not values_of(cypher, "folkrank_mine")
    assert not cypher("SHOW INDEXES WHERE properties = ['folkrank_mine']")


def test_mapped_ranks_go_stale_when_the_querys_rows_change_and_only_then(theirs, cypher):
    theirs.rank(**MAPPING)
    cypher("MATCH (p:Page) SET p.visits = 1 CREATE (:Visit)")
    assert not theirs.status().stale
    add_bookmarks(cypher, [("new", "new", "new")])
    assert theirs.status().stale
    theirs.rank()
    cypher("MATCH (k:Keyword {text: 'new'}) DETACH DELETE k")
    add_bookmarks(cypher, [("new", "new", "new")])
    assert theirs.status().stale, "the rows are the same, but the new node has no rank"
    cypher("MATCH (:Person {login: 'new'})-->(b) DETACH DELETE b")
    with folkgraph.connect(progress=interrupt_at("Writing ranks")) as other, pytest.raises(Interrupted):
        other.rank()
    assert theirs.status().stale
    theirs.rank()
    assert not theirs.status().stale
    assert l1(ours(cypher), RANKS) <= 1e-6, "nodes that left the query lose their ranks"
    assert values_of(cypher)["user", "lurker"] == 1.5


def test_labels_and_names_may_be_shared_missing_or_awkward(graph, cypher):
    odd, key = "a `b` \\u0060 KEY", "x`}) DETACH DELETE n // \\u0060 $é"
    cypher(
        "CREATE (a:Thing {name: 'Ann'}), (b:Thing {name: 'Ann'}), (c {name: 7}), (t:Thing {name: 'Jazz'}), (s:Thing), "
        "(r {name: 'song'}), (a)-[:DID]->(:Act {n: 1})-[:TO]->(r), (b)-[:DID]->(:Act {n: 2})-[:TO]->(r), "
        "(c)-[:DID]->(:Act {n: 3})-[:TO]->(a), (c)-[:DID]->(:Act {n: 4})-[:TO]->(r) SET r:$($odd) "
        "WITH t, s MATCH (x:Act WHERE x.n < 4) WITH x, CASE x.n WHEN 3 THEN s ELSE t END AS y CREATE (x)-[:AS]->(y)",
        odd=odd,
    )
    query = (
        "MATCH (user)-[:DID]->(x)-[:TO]->(resource) OPTIONAL MATCH (x)-[:AS]->(tag) "
        "RETURN user, tag, resource, toUpper(resource.name) AS title"
    )
    graph.rank(query=query, property=key, save=True)
    ranks = Oracle([("a", "t", "r"), ("b", "t", "r"), ("c", "s", "a")]).rank()
    stored = [value for (value,) in cypher("MATCH (n) WHERE n[$key] IS NOT NULL RETURN n[$key]", key=key)]
    ranks["user", "a"] += ranks.pop(("resource", "a"))
    assert sorted(stored) == pytest.approx(sorted(ranks.values()), abs=1e-6)
    assert [name.partition("#")[0] for name, _ in graph.top("tag")] == ["Jazz", ""]
    assert sorted(name for name, _ in graph.top("user")) == ["7", "Ann", "Ann"]
    assert graph.titles(["song"]) == {"song": "SONG"}
    assert graph.ranker().recommend(7, None, 1)[0].name.startswith("#")
    assert not graph.status().stale
    with pytest.raises(InputError, match="both a user and a resource"):
        graph.precompute()


@pytest.mark.parametrize(
    "at", ["datetime('2021-03-04T02:00+02:00')", "localdatetime('2021-03-04')", "1614816000000", "'2021-03-04'"]
)
def test_times_of_any_usual_type(store, cypher, at):
    add_bookmarks(cypher, [("a", "t", "r"), ("a", "untimed", "r")])
    query = QUERY.replace("l.on", f"CASE k.text WHEN 't' THEN {at} END")
    times = export_mapped(store, mapping_for(store, query, "score", NAMES), Details(True, False)).data.times
    assert times.tolist() == [datetime(2021, 3, 4, tzinfo=UTC).timestamp() * 10**6, folkgraph.data.NO_TIME]


def test_a_query_that_cannot_serve_is_refused_before_any_write(theirs, cypher):
    before = everything(cypher)
    for query, message in [
        ("", "empty"),
        ("MATCH (n RETURN n", "Invalid input"),
        (QUERY.replace("k AS tag", "k"), "no tag"),
        (QUERY.replace("k AS tag", "l AS tag"), "tag is of type RELATIONSHIP"),
        (QUERY.replace("RETURN", "SET p.seen = true RETURN"), "more than read"),
    ]:
        with pytest.raises(InputError, match=message):
            theirs.rank(query=query, property="score")
    assert everything(cypher) == before
    with pytest.raises(DatabaseError, match="No assignments"):
        theirs.rank(query=QUERY.replace("SAVED", "SVAED"), property="score")
    with pytest.raises(InputError, match="--names user="):
        theirs.rank(query=QUERY, property="score", save=True)
    with pytest.raises(InputError, match="holds names"):
        theirs.rank(**MAPPING | {"property": "url"}, overwrite=True)
    assert everything(cypher)[0] == before[0]
    for usage in (["--property", "x"], ["--save"], ["--interval", "5"], ["--watch", "--interval", "0"]):
        run("rank", *usage, exit_code=2)


def test_a_query_ranks_part_of_our_own_store_without_disturbing_it(graph, cypher, store):
    graph.load(folksonomy(TRIPLES))
    graph.rank()
    query = (
        "MATCH (user:User)-->(p)-[:ON]->(resource), (p)-->(tag:Tag WHERE tag.name <> 't1') RETURN user, tag, resource"
    )
    assert graph.rank(query=query, property="part").assignments == sum(tag != "t1" for _, tag, _ in TRIPLES)
    for arguments in ({"property": "rank", "overwrite": True}, {"property": "part", "save": True}):
        with pytest.raises(DatabaseError, match="native schema"):
            graph.rank(query=query, **arguments)
    release_all(store)
    assert cypher("MATCH (n) RETURN count(n.part)") == [(0,)]
    assert l1(stored_ranks(cypher), RANKS) <= 1e-6 and not graph.status().stale


def test_an_export_too_large_for_the_heap_is_read_in_more_shares(theirs, store):
    mapping, read, refused = mapping_for(store, QUERY, "score", NAMES), store.read, []

    def refusing(query, **parameters):
        if parameters.get("shares", 8) < 8:
            refused.append(parameters["shares"])
            raise TooLargeError
        return read(query, **parameters)

    store.read = refusing
    assert triples_of(export_mapped(store, mapping).data) == set(TRIPLES)
    assert sorted(refused) == [2, 2, 4, 4]


def test_the_shares_of_a_plain_query_split_its_work(theirs, store, driver):
    def hits(plan):
        return plan.get("dbHits", 0) + sum(map(hits, plan.get("children", [])))

    def work(shares):
        query = "PROFILE " + rows_query(mapping_for(store, QUERY, "score", NAMES))
        driver.execute_query("CALL db.prepareForReplanning()")
        return sum(hits(driver.execute_query(query, shares=shares, share=i).summary.profile) for i in range(shares))

    assert work(4) < 1.5 * work(1)


@pytest.mark.parametrize(
    "ending",
    [
        "RETURN a AS user, tag, resource LIMIT 5",
        "RETURN coalesce(a, user, b) AS user, tag, resource",
        "RETURN *",
        "WHERE a.x = 'RETURN a AS user'",
        "RETURN b.owner AS user, tag, resource ORDER BY a, user",
    ],
)
def test_a_query_is_rewritten_only_where_that_gives_the_same_rows(ending):
    assert for_one_share(f"MATCH (a) {ending}", "title") == f"MATCH (a) {ending}"
    assert resource_property(f"MATCH (a) {ending}", "title") is None


def test_comments_go_and_quoted_text_stays():
    kept = "MATCH (r:`a//b` {url: 'http://x/*\\'*/;'})"
    query = bare(
        f"{kept} /* it's\nold */ RETURN r AS resource, r.new AS title; // RETURN r AS resource, r.old AS title"
    )
    assert query == f"{kept} \n RETURN r AS resource, r.new AS title"
    assert resource_property(query, "title") == "new"


@pytest.mark.parametrize(
    "query",
    [
        "{match} RETURN DISTINCT p AS user, k AS tag, page AS resource, l.on AS at ORDER BY at DESC, p.login",
        "{match} RETURN p AS user, k AS tag, page AS resource, min(l.on) AS at",
        "{match} WHERE k.text < 't2' RETURN {columns} UNION {match} WHERE k.text >= 't2' RETURN {columns}",
    ],
)
def test_other_shapes_of_a_query_give_the_same_export(theirs, store, query):
    match, columns = bare(QUERY).split("RETURN")
    shaped, plain = (mapping_for(store, q, "score", NAMES) for q in (query.format(match=match, columns=columns), QUERY))
    for times in (False, True):
        assert (
            export_mapped(store, shaped, Details(times, False)).data
            == export_mapped(store, plain, Details(times, False)).data
        )
