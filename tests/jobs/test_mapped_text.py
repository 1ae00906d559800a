"""Mapped queries whose columns are text, and those with no user."""

import json
import re
from pathlib import Path
from threading import Event

import pytest

import folkgraph
from folkgraph.errors import DatabaseError, InputError
from folkgraph.store.exports import ALL_DETAILS
from folkgraph.store.mapped.export import export_mapped, rows_query
from folkgraph.store.mapped.query import mapping_for
from tests.cli.running import run, run_json
from tests.folksonomies import folksonomy, lopsided
from tests.jobs.applications import MAPPING, NAMES, add_bookmarks, everything, values_of
from tests.oracle import KINDS, Oracle
from tests.store.test_export import triples_of

pytestmark = pytest.mark.bare

TRIPLES = sorted(set(lopsided()))
MANUAL = (Path(__file__).parents[2] / "docs" / "operations/mapped.md").read_text(encoding="utf-8")
EXAMPLES = dict(re.findall(r"```cypher\n// (\w+)\.cypher\n(.*?)```", MANUAL, re.DOTALL))
MATCH = "MATCH (p:Person)-[:SAVED]->(b:Bookmark)-[:OF]->(page:Page), (b)-[l:LABELLED]->(k:Keyword)"
VARIABLES = {"user": "p", "tag": "k", "resource": "page"}


def query_with(text):
    columns = (f"{node}{f'.{NAMES[kind]}' * (kind in text)} AS {kind}" for kind, node in VARIABLES.items())
    return f"{MATCH} RETURN {', '.join(columns)}, l.on AS at, page.headline AS title, page.url + '!' AS text"


def of_kind(scores, kind):
    return {name: score for (of, name), score in scores.items() if of == kind}


@pytest.fixture
def films(cypher):
    cypher(
        "UNWIND $rows AS row MERGE (p:Person {name: row[0]}) MERGE (f:Film {name: row[2], title: 'On ' + row[2]}) "
        "CREATE (p)-[:TAGGED {tag: row[1]}]->(f) WITH p, f, collect(row[1]) AS tags "
        "CREATE (p)-[:WROTE]->(:Review {tags: tags})-[:OF]->(f) "
        "WITH f, tags UNWIND tags AS tag WITH f, collect(DISTINCT tag) AS genres SET f.genres = genres",
        rows=list(map(list, TRIPLES)),
    )


@pytest.mark.parametrize("example", EXAMPLES)
def test_the_manuals_examples(graph, cypher, request, tmp_path, example):
    names = ["--names", "user=login,tag=text,resource=url"] * (example == "tagging")
    add_bookmarks(cypher, TRIPLES) if names else request.getfixturevalue("films")
    triples = {("me", tag, film) for _, tag, film in TRIPLES} if example == "catalogue" else TRIPLES
    (file := tmp_path / "query.cypher").write_text(EXAMPLES[example], encoding="utf-8")
    run("rank", "--query", file, "--property", "score", "--save", *names)
    top, ranks = run_json("top", "-k", 1000), Oracle(sorted(triples)).rank()
    for kind in KINDS:
        assert dict(graph.top(kind, 1000)) == pytest.approx(of_kind(ranks, kind), abs=1e-6)
    assert all(entry["title"] == f"On {entry['name']}" for entry in top["resources"])
    status = run("status").stdout
    assert "up to date" in status and ("tags have no nodes" in status) == (not names)
    expected = folkgraph.FolkRank(folksonomy(sorted(triples))).recommend(None, "r2", 3)
    found = run_json("recommend", "--resource", "r2", "-k", 3)["tags"]
    assert [tag["name"] for tag in found] == [name for name, _ in expected]


@pytest.mark.parametrize("text", [("user",), ("tag",), ("resource",), ("user", "resource"), KINDS], ids="+".join)
def test_text_gives_the_answers_that_nodes_give(graph, cypher, text):
    def answers(query):
        graph.rank(**MAPPING | {"query": query}, damping=0.6)
        graph.save_topic("mine", tags=["t4"], keep=2)
        graph.precompute(k=4)
        assert not graph.status().stale and not graph.status().suggestions.stale
        scores = [dict(graph.top(kind, 1000)) for kind in KINDS]
        scores += [dict(enumerate(row["score"] for row in graph.query(f"topic_{k}s", topic="mine"))) for k in KINDS]
        for user, resource in [("u1", "r2"), ("nobody", "r2"), ("u1", None), ("nobody", "new")]:
            rows = graph.query("suggest_tags", user=user, resource=resource)
            scores.append({row["tag"]: row["score"] for row in rows})
        return scores, graph.top("resource").titles, graph.ranker().data

    add_bookmarks(cypher, TRIPLES)
    before = everything(cypher)
    scores, *rest = answers(query_with(()))
    found, *found_rest = answers(query_with(text))
    assert found == [pytest.approx(some, abs=1e-6) for some in scores] and found_rest == rest
    for key, kinds in [("score", KINDS), ("folkrank_mine", KINDS), ("suggestedTags", ("user", "resource"))]:
        assert {kind for kind, _ in values_of(cypher, key)} == set(kinds) - set(text)
    said = run("precompute", "-k", 4).stdout
    assert [kind in said for kind in ("user", "resource")] == [kind not in text for kind in ("user", "resource")]
    graph.clear()
    assert everything(cypher) == before


def test_a_watch_follows_text_and_leaves_the_applications_values(graph, cypher, films):
    reports = graph.watch(0.01, stop=Event(), query=EXAMPLES["catalogue"], property="score", save=True)
    first = next(reports)
    cypher("MATCH (f:Film {name: 'r1'}) SET f.genres = f.genres + 'new'")
    assert next(reports).tags == first.tags + 1
    reports.close()
    cypher("MATCH (f:Film {name: 'r1'}) SET f.score = 9.5")
    with pytest.raises(InputError, match="--overwrite"):
        graph.rank()
    graph.clear()
    assert cypher("MATCH (n) RETURN collect(n.score)") == [([9.5],)]


def test_text_is_cleaned_as_names_are(store):
    query = (
        "UNWIND [['a', ' hip  hop', 7, ''], [' a ', 'hip hop', '7', 'Seven'], ['a', 'Jazz', -1, null], "
        "['a', 'jazz', 'e\\u0301', null], ['a', 1999, '\\u00e9', null], ['a', ' ', 'x', 'X'], ['', 't', 'x', 'X'], "
        "[null, 't', 'x', 'X'], ['a', null, 'x', 'X'], ['a', 't', '', 'X']] AS row "
        "RETURN row[0] AS user, row[1] AS tag, row[2] AS resource, row[3] AS title"
    )
    data = export_mapped(store, mapping_for(store, query, "score", None), ALL_DETAILS).data
    assert triples_of(data) == {("a", "hip hop", "7"), ("a", "Jazz", "-1"), ("a", "jazz", "é"), ("a", "1999", "é")}
    assert data.titles.to_pylist() == [None, "Seven", None]


def test_text_spreads_over_the_shares(store):
    query = "UNWIND range(1000, 1999) AS i RETURN 't' AS tag, 'item' + i AS resource"
    query = rows_query(mapping_for(store, query, "score", None))
    sizes = [len(store.read(query, shares=8, share=share)[0]["tag"]) for share in range(8)]
    assert sum(sizes) == 1000 and max(sizes) < 250


def test_a_column_that_cannot_serve_gets_its_remedy(graph, cypher, films):
    for columns, message in [
        ("f.genres AS tag", "is a list.*UNWIND"),
        ("['t', []][i] AS tag", "is a list.*UNWIND"),
        ("['t', f][i] AS tag", "tag is a node in some rows.*only text"),
        ("[f, 't'][i] AS tag", "tag is text in some rows.*only nodes"),
        ("[f, 7][i] AS user, 't' AS tag", "user is text in some rows"),
        ("['t', 1.5][i] AS tag", r"FLOAT.*toString\(\)"),
        ("'ann' AS usr, 't' AS tag", "usr.*AS user"),
    ]:
        with pytest.raises(InputError, match=message):
            graph.rank(query=f"MATCH (f:Film) UNWIND [0, 1] AS i RETURN {columns}, f AS resource", property="score")
    with pytest.raises(InputError, match="user is text in some rows"):
        query = "MATCH (f:Film) UNWIND [f, 'ann'] AS user RETURN user, 't' AS tag, f AS resource"
        graph.rank(query=query, property="score")
    with pytest.raises(DatabaseError, match="No assignments"):
        graph.rank(query="MATCH (f:Film) RETURN toLower(f.absent) AS tag, f AS resource", property="score")
    assert cypher("MATCH (n) RETURN count(n.score)") == [(0,)]


def test_a_mapping_that_does_not_list_its_text_kinds_has_only_nodes(graph, cypher):
    add_bookmarks(cypher, TRIPLES)
    graph.rank(**MAPPING)
    stored = json.loads(cypher("MATCH (state:FolkGraph) RETURN state.mapping")[0][0])
    released = {key: stored[key] for key in ("query", "property", "names", "columns")}
    cypher("MATCH (state:FolkGraph) SET state.mapping = $mapping", mapping=json.dumps(released))
    assert graph.status().mapping.text_kinds == [] and not graph.status().stale
