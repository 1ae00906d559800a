import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import folkgraph
from folkgraph.errors import DatabaseError, InputError
from folkgraph.store import scores
from tests.folksonomies import SHAPES, folksonomy, lopsided
from tests.oracle import Oracle, distance
from tests.store.stores import Interrupted, add_post, interrupt_at, l1, stored_ranks


@pytest.fixture
def loaded(graph):
    graph.load(folksonomy(lopsided()))
    return graph


@pytest.mark.parametrize(
    ("shape", "damping"), [("disconnected", 0.99), ("single assignment", 0.7), ("shared names", 0)]
)
def test_stored_ranks_agree_with_the_oracle(graph, cypher, shape, damping):
    graph.load(folksonomy(SHAPES[shape]))
    report = graph.rank(damping=damping)
    expected = Oracle(SHAPES[shape], damping).rank()
    assert l1(stored_ranks(cypher), expected) <= 1e-6
    assert distance(graph.ranker(damping=damping).rank(), expected) <= 1e-6
    assert report.assignments == len(set(SHAPES[shape]))
    last = graph.status().ranking
    assert (last.damping, last.error_bound) == (damping, report.error_bound)
    tags = [(name, rank) for (kind, name), rank in stored_ranks(cypher).items() if kind == "tag"]
    assert graph.top("tag", 10**12) == sorted(tags, key=lambda tag: (-tag[1], tag[0]))


def test_ranks_go_stale_when_the_assignments_change_and_only_then(loaded, cypher):
    assert loaded.status().stale
    loaded.rank()
    assert not loaded.status().stale
    cypher("CREATE (:Unrelated) WITH 1 AS one MATCH (r:Resource) SET r.title = 'new'")
    assert not loaded.status().stale
    add_post(cypher, "new", "new", "new")
    assert loaded.status().stale
    loaded.rank()
    assert not loaded.status().stale

    cypher("MATCH (t:Tag {name: 'new'}) DETACH DELETE t")
    add_post(cypher, "new", "new", "new")
    assert loaded.status().stale, "the assignments are the same, but the new node has no rank"

    cypher("MATCH (:User {name: 'new'})-->(p) DETACH DELETE p")
    loaded.rank()
    assert l1(stored_ranks(cypher), Oracle(lopsided()).rank()) <= 1e-6, "orphans lose their ranks"
    assert not loaded.status().stale


def test_an_unfinished_write_back_is_stale(loaded):
    loaded.rank()
    with folkgraph.connect(progress=interrupt_at("Writing ranks")) as other, pytest.raises(Interrupted):
        other.rank(damping=0.5)
    status = loaded.status()
    assert status.stale and status.ranking.partly_overwritten
    loaded.rank()
    assert not loaded.status().stale


def test_two_rankings_at_once_leave_one_whole(loaded, cypher, monkeypatch):
    monkeypatch.setattr(scores, "BATCH_SIZE", 3)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda damping: loaded.rank(damping=damping), [0.2, 0.9]))
    status = loaded.status()
    assert not status.stale
    assert l1(stored_ranks(cypher), Oracle(lopsided(), status.ranking.damping).rank()) <= 1e-6
    assert cypher("MATCH (n:FolkGraphLock) RETURN n") == []


def test_a_run_that_was_taken_over_stops_writing(loaded, cypher, monkeypatch):
    monkeypatch.setattr(scores, "BATCH_SIZE", 1)

    def take_over(label, done, total):
        if label == "Writing ranks" and done == 1:
            cypher("MATCH (state:FolkGraph) SET state.run = 'another'")

    with folkgraph.connect(progress=take_over) as other, pytest.raises(DatabaseError, match="took over"):
        other.rank()
    assert len(stored_ranks(cypher)) < len(Oracle(lopsided()).nodes)
    assert loaded.status().stale


def test_a_ranking_waits_for_the_lock_until_its_holder_is_killed(loaded):
    holding = (
        "import folkgraph, time\n"
        "hang = lambda label, *_: label == 'Solving' and (print(flush=True), time.sleep(600))\n"
        "folkgraph.connect(progress=hang).rank()"
    )
    with (
        subprocess.Popen([sys.executable, "-c", holding], stdout=subprocess.PIPE) as holder,
        ThreadPoolExecutor() as pool,
    ):
        try:
            assert holder.stdout.readline()
            ranking = pool.submit(loaded.rank)
            with pytest.raises(TimeoutError):
                ranking.result(timeout=2)
            assert loaded.last_ranking() is None
        finally:
            holder.kill()
        ranking.result()
    assert not loaded.status().stale


def test_no_rank_lands_on_a_node_that_changed_its_name_or_label(loaded, cypher):
    def change(label, done, total):
        if label == "Solving":
            cypher("MATCH (t:Tag {name: 't1'}) SET t.name = 'renamed'")
            cypher("MATCH (t:Tag {name: 't2'}) REMOVE t:Tag SET t:Other")
            cypher("MATCH (t:Tag {name: 't3'}) DETACH DELETE t")

    with folkgraph.connect(progress=change) as other:
        other.rank()
    assert cypher("MATCH (n) WHERE n.name IN ['renamed', 't2'] RETURN n.rank") == [(None,), (None,)]
    assert loaded.status().stale


@pytest.mark.bare
def test_an_empty_or_unranked_database_names_the_remedy(graph, cypher):
    for action in (graph.rank, graph.ranker, graph.export, lambda: graph.top("tag")):
        with pytest.raises(DatabaseError, match="folkgraph load"):
            action()
    assert graph.status().assignments == 0
    assert cypher("MATCH (n) RETURN n") == cypher("SHOW CONSTRAINTS") == []
    graph.load(folksonomy(lopsided()))
    with pytest.raises(DatabaseError, match="folkgraph rank"):
        graph.top("tag")
    with pytest.raises(InputError, match="damping"):
        graph.rank(damping=1)


def test_a_newer_format_is_refused_untouched(loaded, store, cypher):
    cypher("MATCH (state:FolkGraph) SET state.formatVersion = 2")
    before = store.bookmark()
    for action in (loaded.rank, loaded.status, loaded.export, lambda: loaded.load(folksonomy(lopsided(1)))):
        with pytest.raises(DatabaseError, match=r"format version 2.*Upgrade"):
            action()
    assert store.bookmark() == before
