import json
import random
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from neo4j.exceptions import Neo4jError

import folkgraph
from folkgraph.data import limits, normalise
from folkgraph.errors import DatabaseError, InputError, UnknownNameError
from folkgraph.store.native.editing import removal
from folkgraph.store.statements import CYPHER, statement
from tests.folksonomies import folksonomy, lopsided
from tests.store.stores import AWKWARD, Interrupted, interrupt_at, path_of, stored_triples
from tests.store.test_export import operators

ADD_POST = (CYPHER / "applications" / "add_post.cypher").read_text()
SMALL = [("ann", "js", "page"), ("ann", "web", "page"), ("ann", "js", "book"), ("bob", "javascript", "page")]


def everything(cypher):
    return json.dumps(cypher("MATCH (n) RETURN properties(n)"), default=str)


@pytest.fixture
def small_heap(monkeypatch):
    monkeypatch.setattr(removal, "BATCH_SIZE", 10)
    monkeypatch.setattr(removal, "atomic_limit", lambda database: 10)


def test_add_normalises_keeps_the_earliest_time_and_replaces(graph, cypher):
    first = graph.add(" ann ", 7, ["Modern  JAZZ", "piano", "PIANO"], title="Seven", at="2001-02-03")
    assert (first.user, first.resource, first.tags, first.title) == ("ann", "7", ("modern jazz", "piano"), "Seven")
    assert (first.at, first.assignments_added) == (datetime(2001, 2, 3, tzinfo=UTC), 2)
    assert graph.add("ann", "7", "live").tags == ("live", "modern jazz", "piano")
    last = graph.add("ann", "7", ["piano", "solo"], replace=True)
    assert (last.tags, last.assignments_added, last.assignments_removed) == (("piano", "solo"), 1, 2)
    times = {tag: at.to_native() for tag, at in cypher("MATCH ()-[a:TAGGED]->(t) RETURN t.name, a.at")}
    assert times == {"piano": first.at, "solo": last.at}
    assert graph.check().ok


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"user": " "}, "blank"),
        ({"user": None}, "text or a whole number"),
        ({"tags": []}, "from 1 to"),
        ({"tags": ["é" * (limits.NAME_BYTES // 2) + "x"]}, "4,001 bytes"),
        ({"resource": "r" * (limits.NAME_BYTES + 1)}, "at most 4,000"),
        ({"resource": "\ud800"}, "surrogate"),
        ({"title": "\ud800"}, "surrogate"),
        ({"at": "soon"}, "time"),
    ],
)
def test_a_bad_post_is_refused_before_anything_starts(isolated_settings, changes, message):
    with folkgraph.connect() as graph, pytest.raises(InputError, match=message):
        graph.add(**{"user": "ann", "resource": "song", "tags": ["jazz"], **changes})
    assert not list(isolated_settings.iterdir())


def test_random_edits_agree_with_a_set(graph, cypher):
    """Every name is awkward, and one is as long as a name may be."""
    draw = random.Random(1)
    model, aliases = set(), {}
    users, resources = AWKWARD[:5] + AWKWARD[-1:], AWKWARD[5:]
    tags = [normalise(name, "tag") for name in AWKWARD]
    for _ in range(60):
        user, resource, some = draw.choice(users), draw.choice(resources), draw.sample(tags, 3)
        action = draw.choice(["add", "add", "replace", "remove", "merge"]) if model else "add"
        if action == "remove":
            named = dict(zip(("user", "tag", "resource"), draw.choice(sorted(model)), strict=True))
            kinds = draw.choice([["user"], ["tag"], ["resource"], ["user", "resource"], list(named)])
            doomed = {row for row in model if all(row[list(named).index(kind)] == named[kind] for kind in kinds)}
            assert graph.remove(**{kind: named[kind] for kind in kinds}).assignments == len(doomed)
            model -= doomed
            aliases = {old: new for old, new in aliases.items() if kinds != ["tag"] or new != named["tag"]}
        elif action == "merge":
            old, new = draw.choice(sorted(model))[1], aliases.get(some[0], some[0])
            if old != new:
                graph.merge_tags(old, some[0])
                model = {(u, new if t == old else t, r) for u, t, r in model}
                aliases = {alias: new if tag == old else tag for alias, tag in aliases.items()} | {old: new}
        else:
            graph.add(user, resource, some, replace=action == "replace")
            model -= {row for row in model if action == "replace" and row[::2] == (user, resource)}
            model |= {(user, aliases.get(tag, tag), resource) for tag in some}
        assert stored_triples(cypher) == sorted(model)
    assert graph.aliases() == aliases != {}
    assert graph.check().ok


def test_a_dry_run_counts_and_an_unknown_name_is_an_error(graph, store):
    graph.load(folksonomy(SMALL))
    before = store.bookmark()
    extent = graph.remove(user="ann", dry_run=True)
    assert (extent.assignments, extent.posts_affected) == (3, 2)
    assert graph.merge_tags("js", "javascript", dry_run=True).assignments_moved == 2
    for target in (
        {"user": "cy"},
        {"user": "bob", "resource": "book"},
        {"user": "bob", "resource": "page", "tag": "js"},
    ):
        for dry_run in (False, True):
            with pytest.raises(UnknownNameError):
                graph.remove(**target, dry_run=dry_run)
    for target in ({}, {"user": "ann", "tag": "js"}):
        with pytest.raises(InputError, match="Name what to remove"):
            graph.remove(**target)
    with pytest.raises(UnknownNameError):
        graph.merge_tags(["js", "nothing"], "javascript")
    assert store.bookmark() == before


def test_some_tags_leave_a_post_together(graph, cypher):
    graph.load(folksonomy([*SMALL, ("ann", "stays", "page")]))
    graph.merge_tags("js", "javascript")
    before = stored_triples(cypher)
    for tags, error in ([], "from 1 to"), (["x", "y"], "with the tag 'x' or 'y'"):
        with pytest.raises(InputError, match=error):
            graph.remove(user="ann", resource="page", tag=tags)
    with pytest.raises(InputError, match="Name what to remove"):
        graph.remove(tag=["web", "stays"])
    for dry_run in (True, False):
        removed = graph.remove(user="ann", resource="page", tag=["JS", "javascript", "web", "absent"], dry_run=dry_run)
        assert (removed.assignments, removed.atomic) == (2, True)
    assert set(before) - set(stored_triples(cypher)) == {("ann", "javascript", "page"), ("ann", "web", "page")}


def test_a_merge_keeps_the_earliest_time_and_later_writes_follow_it(graph, cypher):
    graph.load(
        folksonomy([*SMALL, ("bob", "js", "page")], times=[None, None, "2003-01-01", "2002-01-01", "2001-01-01"])
    )
    merged = graph.merge_tags(" JS", "javascript")
    assert (merged.assignments_moved, merged.duplicates, merged.atomic) == (3, 1, True)
    years = cypher("MATCH (p)-[a:TAGGED]->(:Tag {name: 'javascript'}) RETURN a.at.year ORDER BY p.key")
    assert years == [(2003,), (None,), (2001,)]
    graph.merge_tags("javascript", "ecmascript")
    assert graph.load(folksonomy([*SMALL, ("cy", "js", "page"), ("cy", "javascript", "page")])).assignments_added == 1
    assert cypher("MATCH (t:Tag) RETURN t.name ORDER BY t.name") == [("ecmascript",), ("web",)]
    with pytest.raises(InputError, match="was merged into 'ecmascript'"):
        graph.remove(tag="js")
    with pytest.raises(InputError, match="already merged"):
        graph.merge_tags("js", "web")
    graph.merge_tags("ecmascript", "js")
    assert graph.aliases() == {"javascript": "js", "ecmascript": "js"}
    graph.forget_alias("ecmascript")
    assert graph.add("di", "page", ["javascript", "ecmascript"]).tags == ("ecmascript", "js")


def test_a_load_that_a_merge_overtakes_leaves_no_old_name(graph, cypher, monkeypatch):
    graph.load(folksonomy(SMALL))

    def merge_now(label, done, total):
        if label == "Reading the graph" and done == total:
            graph.merge_tags("js", "javascript")

    with folkgraph.connect(progress=merge_now) as other:
        other.load(folksonomy([("cy", "js", "page")]))
    assert ("cy", "javascript", "page") in stored_triples(cypher)
    assert graph.check().ok


@pytest.mark.parametrize("edit", ["remove", "merge"])
def test_an_edit_too_large_for_the_heap_goes_by_whole_posts_and_can_be_repeated(graph, cypher, small_heap, edit):
    triples = sorted(set(lopsided()))
    graph.load(folksonomy(triples))
    if edit == "remove":
        step, run, expected = "Removing posts", lambda on: on.remove(user="u1"), [t for t in triples if t[0] != "u1"]
    else:
        step, run = "Merging tags", lambda on: on.merge_tags(["t1", "t2"], "t3")
        expected = sorted({(u, "t3" if t in ("t1", "t2") else t, r) for u, t, r in triples})
    with folkgraph.connect(progress=interrupt_at(step)) as other, pytest.raises(Interrupted):
        run(other)
    partial = stored_triples(cypher)
    assert partial not in (triples, expected)
    for post in {row[::2] for row in triples}:
        now, old, new = ([row for row in rows if row[::2] == post] for rows in (partial, triples, expected))
        assert now in (old, new)
    assert not run(graph).atomic
    assert stored_triples(cypher) == expected
    assert graph.check().ok


@pytest.mark.parametrize("way", ["user", "tag", "merge", "sync", "replace a post", "killed"])
def test_a_removed_name_is_nowhere(graph, cypher, isolated_settings, monkeypatch, way):
    graph.load(folksonomy([*SMALL, ("zelda", "secret", "page")]))
    graph.save_topic("mine", tags=["secret", "web"], users=["zelda"])
    graph.precompute()
    lists = "MATCH (n:Resource {name: 'page'}) RETURN n.suggestedTags, n.suggestedScores"
    before = dict(zip(*cypher(lists)[0], strict=True))

    def on_disk():
        return b"".join(path.read_bytes() for path in isolated_settings.rglob("*") if path.is_file())

    assert b"secret" in on_disk()
    if way == "killed":
        with (
            folkgraph.connect(progress=interrupt_at("Updating stored suggestions")) as other,
            pytest.raises(Interrupted),
        ):
            other.remove(tag="secret")
        assert [problem.name for problem in graph.check().problems] == ["unfinished_removals"]
        with pytest.raises(UnknownNameError):
            graph.remove(tag="secret")
    {
        "user": lambda: graph.remove(user="zelda"),
        "tag": lambda: graph.remove(tag="secret"),
        "merge": lambda: (graph.merge_tags("secret", "js"), graph.forget_alias("secret")),
        "sync": lambda: graph.load(folksonomy(SMALL), replace=True),
        "replace a post": lambda: graph.add("zelda", "page", "js", replace=True),
        "killed": lambda: None,
    }[way]()
    for name in ["secret"] if way in ("merge", "replace a post") else ["secret", "zelda"]:
        assert name not in everything(cypher)
        assert name.encode() not in on_disk()
    del before["secret"]
    assert dict(zip(*cypher(lists)[0], strict=True)) == before
    seeds = {name for kind, name, _ in graph.topics()["mine"].seeds if kind == "tag"}
    assert seeds == ({"web", "js"} if way == "merge" else {"web"})


def test_what_an_application_attached_is_never_deleted(graph, cypher):
    graph.load(folksonomy(SMALL))
    graph.rank()
    cypher("MATCH (u:User {name: 'bob'})-[:POSTED]->(p) CREATE (u)<-[:BILLS]-(:Invoice)-[:CITES]->(p)")
    assert graph.remove(user="bob").kept == 2
    assert cypher("MATCH (:Invoice)-[e]->(n) RETURN labels(n), properties(n) ORDER BY type(e)") == [
        (["User"], {"name": "bob"}),
        ([], {}),
    ]
    assert graph.check().ok
    assert graph.clear().assignments == 3
    assert cypher("MATCH ()-[e]->() RETURN count(e)") == [(2,)]
    assert graph.load(folksonomy(SMALL)).assignments_added == 4


@pytest.mark.bare
def test_clear_leaves_the_database_as_it_was_found(graph, cypher, isolated_settings, small_heap):
    cypher("CREATE (:Invoice {rank: 7})-[:ON]->(:Day)")
    cypher("CREATE INDEX theirs FOR (n:Invoice) ON (n.rank)")

    def contents():
        return everything(cypher), cypher("SHOW INDEXES YIELD name"), cypher("MATCH ()-[e]->() RETURN count(e)")

    before = contents()
    graph.load(folksonomy(lopsided(rows=60)))
    graph.rank()
    graph.save_topic("one", tags=["t1"])
    graph.precompute(k=2)
    graph.merge_tags("t2", "t3")
    cypher("CREATE (:Tag {name: 'orphan'})")
    stored = graph.status().assignments
    assert graph.clear(dry_run=True).assignments == graph.clear().assignments == stored
    assert contents() == before
    assert not list((isolated_settings / "snapshots").iterdir())
    cypher("CREATE (:User {name: 'theirs'})")
    assert graph.clear().assignments == 0
    assert "theirs" in everything(cypher)


def test_the_statement_for_applications_writes_what_add_does(graph, cypher):
    with pytest.raises(Neo4jError, match="no store yet"):
        cypher(ADD_POST, user="ann", resource="page", tags=["js"])
    graph.load(folksonomy(SMALL))
    graph.merge_tags("js", "javascript")
    tags = [*AWKWARD, " JS", "Two \u00a0\tWords\u3000", "ΟΔΟΣ", "Cafe\u0301", "😀" * 1000]
    for user, resource in [("\u00a0Zoe\u0308 ", " 😀:a\n"), (AWKWARD[3], AWKWARD[-1])]:
        (written,) = cypher(ADD_POST, user=user, resource=resource, tags=[*tags, " "])
        again = graph.add(user, resource, tags)
        assert (again.assignments_added, again.user, again.resource) == (0, *written[:2])
        assert list(again.tags) == sorted(written[2])
    before = stored_triples(cypher)
    for bad, reason in [({"tags": [" "]}, "from 1 to"), ({"user": None}, "blank"), ({"user": "😀" * 1001}, "4,000")]:
        with pytest.raises(Neo4jError, match=reason):
            cypher(ADD_POST, **{"user": "new", "resource": "new", "tags": ["new"], **bad})
    assert stored_triples(cypher) == before
    assert graph.check().ok


def test_clearing_away_orphans_loses_no_write(graph, cypher):
    """Each writer's post is often the only one of the shared tag and resource, which its removal then deletes."""
    graph.add("first", "other", "other")

    def churn(user):
        for _ in range(15):
            if user.startswith("cypher"):
                cypher(ADD_POST, user=user, resource="shared", tags=["shared"])
            else:
                graph.add(user, "shared", "shared")
            assert (user, "shared", "shared") in stored_triples(cypher)
            assert graph.remove(user=user, resource="shared").assignments == 1

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(churn, ["ann", "bob", "cypher"]))
    assert stored_triples(cypher) == [("first", "other", "other")]
    assert graph.check().ok


def test_an_orphan_stays_for_a_writer_that_has_not_committed(graph, driver, cypher):
    graph.add("ann", "song", "jazz")
    with driver.session() as session, ThreadPoolExecutor(1) as pool:
        with session.begin_transaction() as writer:
            writer.run(ADD_POST, user="bob", resource="song", tags=["jazz"]).consume()
            removal = pool.submit(graph.remove, user="ann")
            while not (removal.done() or cypher("SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked'")):
                pass
        assert removal.result().tags == 0
    assert stored_triples(cypher) == [("bob", "jazz", "song")]


def test_two_replacements_at_once_leave_one_of_them(graph):
    graph.add("ann", "song", "first")
    with ThreadPoolExecutor(4) as pool:
        for post, n in pool.map(lambda n: (graph.add("ann", "song", [f"a{n}", f"b{n}"], replace=True), n), range(40)):
            assert post.tags == (f"a{n}", f"b{n}")
    assert graph.status().assignments == graph.status().tags == 2


def test_the_statements_of_a_small_edit_scan_nothing(graph, driver):
    graph.load(folksonomy(lopsided()))
    driver.execute_query("CALL db.prepareForReplanning()")
    names = "select_user select_tag select_resource select_post select_merged find_aliases read_posts lock_posts "
    names += "read_changed_posts merge_posts write_descriptions "
    names += "lock_nodes delete_assignments delete_empty_posts delete_orphans move_assignments read_assignments_of"
    queries = {name: statement(path_of(name)) for name in names.split()}
    queries |= {
        path.stem: path.read_text() for path in [*CYPHER.glob("applications/*"), *CYPHER.glob("store/journal/*entry*")]
    }
    for name, query in queries.items():
        used = operators(driver.execute_query(f"EXPLAIN {query}").summary.plan)
        assert (name, [operator for operator in used if "Scan" in operator]) == (name, [])


def test_a_mapped_graph_is_not_edited(graph, cypher):
    cypher("CREATE (:Person {name: 'ann'})-[:SAID]->(:Word {name: 'jazz'})-[:OF]->(:Song {name: 'one'})")
    query = "MATCH (user:Person)-[:SAID]->(tag)-[:OF]->(resource) RETURN user, tag, resource"
    before = everything(cypher)
    graph.rank(query=query, property="score", save=True)
    for edit in (
        lambda: graph.add("ann", "one", "rock"),
        lambda: graph.remove(user="ann"),
        lambda: graph.merge_tags("jazz", "rock"),
        lambda: graph.load(folksonomy(SMALL), replace=True),
        lambda: graph.check(repair=True),
    ):
        with pytest.raises(DatabaseError, match="saved mapping"):
            edit()
    graph.clear()
    assert everything(cypher) == before
