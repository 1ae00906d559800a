import subprocess
import sys

import pytest

import folkgraph
from folkgraph.data import write
from folkgraph.settings import home
from tests.cli.running import run
from tests.folksonomies import folksonomy, lopsided
from tests.jobs.applications import MAPPING, QUERY, add_bookmarks
from tests.oracle import Oracle
from tests.store.stores import l1, stored_ranks

ROWS = lopsided()
DATA = folksonomy(ROWS, times=range(10**9, 10**9 + len(ROWS)), titles=[f"É {r}" if "1" in r else "" for *_, r in ROWS])


@pytest.fixture
def ranker_and_exported(database):
    """A function that gives a new connection's ranker, and whether that took an export."""

    def get(**options):
        steps = set()
        with folkgraph.connect(progress=lambda label, *_: steps.add(label)) as graph:
            return graph.ranker(**options), "Reading the graph" in steps

    with folkgraph.connect() as graph:
        graph.load(DATA)
    return get


def answers(ranker):
    return ranker.data, ranker.recommend("u2", "r3"), ranker.recommend("u2", "r3", fast=True)


def test_an_unchanged_database_is_exported_once(ranker_and_exported):
    (first, exported), (second, again) = ranker_and_exported(), ranker_and_exported(times=False)
    assert (exported, again) == (True, False)
    assert answers(first) == answers(second) == answers(folkgraph.FolkRank(DATA))


def test_times_are_exported_when_they_are_first_wanted(ranker_and_exported):
    assert ranker_and_exported(times=False)[0].data.times is None
    assert ranker_and_exported()[0].data == DATA


def test_a_write_in_plain_cypher_shows_unless_an_age_is_allowed(ranker_and_exported, driver):
    ranker_and_exported()
    driver.execute_query("MATCH (tag:Tag {name: 't1'}) SET tag.name = 'renamed'")
    old, exported = ranker_and_exported(max_age=3600)
    assert (old.rank().top("tag", 1)[0].name, exported) == ("t1", False)
    assert ranker_and_exported(max_age=1e-9)[0].rank().top("tag", 1)[0].name == "renamed"
    driver.execute_query("MATCH (resource:Resource {name: 'r1'}) SET resource.title = 'Retitled'")
    assert "Retitled" in ranker_and_exported()[0].data.titles.to_pylist()
    assert len(list(home().glob("snapshots/*/*/data-*"))) == 1


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-9], lambda b: b[:-1] + bytes([b[-1] ^ 64])])
def test_damage_to_any_file_is_repaired(ranker_and_exported, damage):
    expected = answers(ranker_and_exported()[0])
    paths = [path for path in home().glob("snapshots/**/*") if path.name in ("1.npy", "checksums.json", "record.json")]
    assert len(paths) > 8
    for path in paths:
        path.write_bytes(damage(path.read_bytes()))
        assert answers(ranker_and_exported()[0]) == expected
    assert not ranker_and_exported()[1]


def test_a_home_that_cannot_be_written_only_costs_time(ranker_and_exported, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("FOLKGRAPH_HOME", str(tmp_path / "file" / "home"))
    assert answers(ranker_and_exported()[0]) == answers(folkgraph.FolkRank(DATA))


def test_an_export_that_a_removal_overtakes_is_not_saved(ranker_and_exported):
    def remove_at_the_end(label, done, total):
        if (label, done) == ("Reading the graph", total):
            other.remove(user="u2")

    with folkgraph.connect() as other, folkgraph.connect(progress=remove_at_the_end) as graph:
        assert graph.ranker().data == DATA
    assert list(home().glob("snapshots/*")) == []


def test_a_load_and_the_commands_after_it_export_once(graph, exports, tmp_path, cypher):
    write(DATA, file := tmp_path / "tags.csv")
    run("load", file)
    for command in (["recommend", "--user", "u2"], ["rank", "--damping", 0.5], ["rank", "--damping", 0.5], ["status"]):
        run(*command)
    assert l1(stored_ranks(cypher), Oracle(ROWS, 0.5).rank()) <= 1e-6
    graph.precompute()
    graph.precompute()
    assert graph.ranker().data == DATA
    assert len(exports) == 1


def test_refreshing_topics_and_a_mapped_graph_keeps_the_snapshot(graph, exports, cypher):
    add_bookmarks(cypher, ROWS)
    graph.rank(**MAPPING)
    graph.save_topic("mine", tags=["t1"])
    graph.ranker()
    exports.clear()
    graph.rank(damping=0.5)
    graph.ranker()
    assert not exports
    assert not cypher("MATCH (entry:FolkGraphChange) RETURN entry")


def test_a_query_that_reads_the_ranks_is_exported_after_each_ranking(graph, cypher):
    add_bookmarks(cypher, ROWS)
    graph.rank(**MAPPING | {"query": QUERY.replace("RETURN", "WHERE coalesce(k.score, 0) < 0.9 RETURN")})
    graph.ranker()
    graph.rank()
    steps = set()
    with folkgraph.connect(progress=lambda label, *_: steps.add(label)) as other:
        other.ranker()
    assert "Running the query" in steps


def test_a_write_beside_a_job_is_not_taken_for_one_of_its_own(graph, cypher):
    graph.load(DATA)
    for job, step in (("rank", "Solving"), ("rank", "Writing ranks"), ("precompute", "Storing suggestions")):

        def retitle(label, done, total, step=step):
            if label == step:
                cypher("MATCH (resource:Resource {name: 'r1'}) SET resource.title = $step", step=step)

        graph.rank()
        # The next one then writes the values that are there, and Neo4j counts no such commit.
        cypher("MATCH (state:FolkGraph) REMOVE state.fingerprint")
        graph.ranker()
        with folkgraph.connect(progress=retitle) as other:
            getattr(other, job)()
        assert graph.ranker().vocabulary.titles_of(["r1"]) == {"r1": step}


def test_top_and_status_do_not_import_the_compiler(graph):
    graph.load(DATA)
    graph.rank()
    code = (
        "import sys, folkgraph; g = folkgraph.connect(); g.top('resource'); g.status(); g.close(); print(*sys.modules)"
    )
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "neo4j" in modules and "numba" not in modules
