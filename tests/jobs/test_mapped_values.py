"""On an application's nodes, a value is replaced or removed only if it is the one that we wrote."""

import io
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest

import folkgraph
from folkgraph.errors import InputError
from folkgraph.store import scores
from folkgraph.store.mapped import claims
from tests.folksonomies import folksonomy, lopsided
from tests.jobs.applications import MAPPING, QUERY, add_bookmarks, everything, values_of
from tests.oracle import Oracle
from tests.store.stores import Interrupted, interrupt_at, l1

pytestmark = pytest.mark.bare

TRIPLES = sorted(set(lopsided()))
THEIRS = {"score": 0.25, "folkrank_mine": 0.25, "suggestedTags": ["theirs"], "suggestedScores": [1.0]}
FIRST_RELEASE = "e612948"


def write_all(graph, **options):
    graph.rank(**MAPPING, **options)
    graph.save_topic("mine", tags=["t1"], keep=None)
    graph.precompute(**options)


def page(cypher, url):
    ((found,),) = cypher("MATCH (p:Page {url: $url}) RETURN properties(p)", url=url)
    return {key: value for key, value in found.items() if key in THEIRS}


def test_values_on_nodes_that_took_the_ids_of_ours_stay(graph, cypher):
    add_bookmarks(cypher, [*TRIPLES, *(("u1", "t1", f"old{i}") for i in range(200))])
    write_all(graph)
    freed = cypher("MATCH (p:Page WHERE p.url STARTS WITH 'old') WITH p, id(p) AS id DETACH DELETE p RETURN id")
    made, deadline = set(), time.monotonic() + 60
    while not made & set(freed):
        assert time.monotonic() < deadline, "Neo4j reused no id"
        time.sleep(0.2)
        made |= set(
            cypher(
                "UNWIND range(1, 3000) AS i CREATE (p:Page {url: randomUUID()}) SET p += $set RETURN id(p)", set=THEIRS
            )
        )
    untouched = "MATCH (p:Page) WHERE all(key IN keys($set) WHERE p[key] = $set[key]) RETURN count(p)"
    assert all(name.startswith("r") for name, _ in graph.top("resource") + graph.top("resource", topic="mine"))
    write_all(graph)
    assert cypher(untouched, set=THEIRS) == [(len(made),)]
    graph.clear()
    assert cypher(untouched, set=THEIRS) == [(len(made),)]


def test_a_value_set_over_ours_stops_every_writer_and_outlives_clear(graph, cypher):
    add_bookmarks(cypher, TRIPLES)
    write_all(graph)
    cypher("MATCH (p:Page {url: 'r1'}) SET p += $set", set=THEIRS)
    before = everything(cypher)
    for write in (graph.rank, graph.precompute, lambda: graph.save_topic("mine", tags=["t2"])):
        with pytest.raises(InputError, match=r"already on 1 of.*did not write"):
            write()
    assert everything(cypher) == before
    assert graph.status().stale
    cypher("MATCH (p:Page {url: 'r2'}) REMOVE p:Page")
    graph.clear()
    assert page(cypher, "r1") == THEIRS
    for key in THEIRS:
        assert cypher("MATCH (n) RETURN count(n[$key])", key=key) == [(1,)], "ours go, whatever became of the label"


def test_a_value_that_is_set_after_the_check_stays(graph, cypher, monkeypatch):
    add_bookmarks(cypher, TRIPLES)
    write_all(graph)
    claim = claims.claim

    def overtaken(database, holding, wanted):
        cypher("MATCH (p:Page {url: 'r1'}) SET p[$key] = $value", key=holding.key, value=THEIRS[holding.key])
        claim(database, holding, wanted)

    monkeypatch.setattr(claims, "claim", overtaken)
    graph.rank(damping=0.5)
    graph.precompute(k=3)
    assert page(cypher, "r1") == THEIRS
    assert len(page(cypher, "r2")["suggestedTags"]) == 3


def test_an_interrupted_run_leaves_only_values_that_are_known_as_ours(graph, cypher, monkeypatch):
    monkeypatch.setattr(scores, "BATCH_SIZE", 10)
    add_bookmarks(cypher, TRIPLES)
    before = everything(cypher)
    for damping in (0.2, 0.3, 0.4):
        with folkgraph.connect(progress=interrupt_at("Writing ranks")) as other, pytest.raises(Interrupted):
            other.rank(damping=damping, **MAPPING)
    graph.rank()
    assert l1(values_of(cypher), Oracle(TRIPLES).rank()) <= 1e-6
    graph.clear()
    assert everything(cypher) == before


def test_what_a_query_wrote_on_the_native_schema_keeps_no_node(graph, cypher):
    graph.load(folksonomy([("ann", "jazz", "one"), ("bob", "jazz", "one"), ("cy", "jazz", "one")]))
    query = "MATCH (user:User)-->(p)-[:ON]->(resource), (p)-->(tag:Tag) RETURN user, tag, resource"
    graph.rank(query=query, property="part")
    cypher("MATCH (u:User {name: 'bob'}) SET u.part = 'tenor'")
    assert [graph.remove(user=user).kept for user in ("ann", "bob")] == [0, 1]
    assert cypher("MATCH (u:User WHERE u.name <> 'cy') RETURN u.name, u.part") == [("bob", "tenor")]


@pytest.fixture(scope="module")
def first_release(tmp_path_factory):
    """Runs Python with the code of the first release, whose claims hold only node ids."""
    command = ["git", "archive", "--format=zip", FIRST_RELEASE, "folkgraph", "cypher"]
    try:
        packed = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        pytest.skip(f"this copy has no git history with {FIRST_RELEASE}")
    zipfile.ZipFile(io.BytesIO(packed)).extractall(folder := tmp_path_factory.mktemp("release"))
    return lambda code: subprocess.run([sys.executable, "-c", code], cwd=folder, check=True)


@pytest.fixture
def released(first_release, graph, cypher):
    add_bookmarks(cypher, TRIPLES)
    before = everything(cypher)
    first_release(
        f"import folkgraph; graph = folkgraph.connect(); graph.rank(**{MAPPING!r}); "
        "graph.save_topic('mine', tags=['t1']); graph.precompute(); graph.close()"
    )
    assert not cypher("MATCH (n:FolkGraphReceipts) RETURN n")
    return before


@pytest.mark.parametrize("rewritten", [False, True])
def test_the_first_releases_values_are_taken_over_where_they_are_intact(released, graph, cypher, rewritten):
    assert graph.top("tag", 1)[0].name == graph.top("tag", 1, topic="mine")[0].name == "t1"
    assert not graph.status().stale
    if rewritten:
        graph.rank(damping=0.5)
        graph.precompute(k=3)
        assert l1(values_of(cypher), Oracle(TRIPLES, 0.5).rank()) <= 1e-6
    graph.clear()
    assert everything(cypher) == released


@pytest.mark.parametrize("then", ["overwrite", "clear"])
def test_the_first_releases_values_are_left_where_one_may_be_the_applications(released, graph, cypher, caplog, then):
    cypher("MATCH (p:Page {url: 'r1'}) SET p.score = 0.25, p.suggestedTags = ['theirs']")
    before = everything(cypher)
    for write in (graph.rank, graph.precompute):
        with pytest.raises(InputError, match=r"no proof.*--overwrite"):
            write()
    assert everything(cypher) == before
    if then == "clear":
        graph.clear()
        assert "values of 'score' were left" in caplog.text
    else:
        cypher("MATCH (:Page {url: 'r1'})<--(b) DETACH DELETE b")
        write_all(graph, overwrite=True)
        graph.rank(query=QUERY, property="score")
    assert (page(cypher, "r1")["score"], page(cypher, "r1")["suggestedTags"]) == (0.25, ["theirs"])
