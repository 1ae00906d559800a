import re
from collections import Counter
from pathlib import Path

import pytest

from folkgraph.errors import FolkGraphError, InputError
from folkgraph.store.queries import library
from tests.folksonomies import folksonomy, lopsided
from tests.oracle import Oracle

TRIPLES = set(lopsided())


def test_each_library_query_agrees_with_the_oracle(graph):
    graph.load(folksonomy(TRIPLES))
    graph.rank(tolerance=1e-10)
    ranks, tested = Oracle(TRIPLES).rank(), set()

    def check(name, kind, candidates, **parameters):
        tested.add(name)
        rows = graph.query(name, k=3, **parameters)
        assert [row[kind] for row in rows] == sorted(set(candidates), key=lambda name: -ranks[kind, name])[:3]
        assert [row["rank"] for row in rows] == pytest.approx([ranks[kind, row[kind]] for row in rows])
        return [(row, Counter(candidates)[row[kind]]) for row in rows]

    users, tags, resources = zip(*TRIPLES, strict=True)
    check("top_users", "user", users)
    check("top_tags", "tag", tags)
    check("top_resources", "resource", resources)
    for row, uses in check("resources_for_tag", "resource", [r for _, t, r in TRIPLES if t == "t4"], tag=" T4"):
        assert row["users"] == uses
    for row, uses in check("tags_of_user", "tag", [t for u, t, _ in TRIPLES if u == "u5"], user="u5"):
        assert row["posts"] == uses
    for row, uses in check("rank_against_degree", "tag", tags):
        assert row["ratio"] == pytest.approx(row["rank"] / (2 * uses / (6 * len(TRIPLES))))
    assert tested == {name for name in library() if not re.search("topic|suggest", name)}  # tested with their data
    assert len(graph.query("top_tags")) == 10
    with pytest.raises(InputError, match="takes tag and k"):
        graph.query("resources_for_tag", tags="t4")


def test_each_library_query_is_documented():
    page = (
        (Path(__file__).parents[2] / "docs" / "reference/cypher.md")
        .read_text(encoding="utf-8")
        .partition("## Your own")[0]
    )
    assert set(re.findall(r"\w+", " ".join(re.findall(r"^\| (`.*?) \|", page, re.MULTILINE)))) == library().keys()


def test_a_query_cannot_write(graph, store):
    before = store.bookmark()
    for query in [
        "CREATE (:Made)",
        "MATCH (n) DETACH DELETE n",
        "CALL () { CREATE (:Made) } IN TRANSACTIONS",
        "RETURN 1; CREATE (:Made)",
        "CALL db.createLabel('Made')",
        "CREATE INDEX made FOR (n:Made) ON (n.x)",
        "CREATE USER made SET PASSWORD 'long-enough'",
        "TERMINATE TRANSACTIONS 'neo4j-transaction-0'",
        "CALL dbms.killConnections([])",
    ]:
        with pytest.raises(FolkGraphError):
            print(query, graph.query(query))
    assert store.bookmark() == before
    assert graph.query("RETURN $query AS x; // a comment", query="007") == [{"x": "007"}]


def test_a_faulty_query_is_explained(graph):
    with pytest.raises(InputError, match="Invalid input"):
        graph.query("MATCH (n RETURN n")
    with pytest.raises(InputError, match=r"(?s)missing.*--param"):
        graph.query("RETURN $missing")
