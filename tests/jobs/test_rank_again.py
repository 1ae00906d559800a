"""A later ranking writes only what it must, and never takes the stored ranks on trust."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import folkgraph
from folkgraph.data import changes
from folkgraph.jobs.snapshots import delete_snapshots
from folkgraph.store.native import ranks
from folkgraph.store.scores import outdated
from tests.cli.running import run
from tests.folksonomies import folksonomy, lopsided
from tests.jobs.applications import MAPPING, add_bookmarks, values_of
from tests.oracle import Oracle
from tests.store.stores import ADD_POST, REMOVE_POST, Interrupted, interrupt_at, l1, stored_ranks, stored_triples

ROWS = lopsided()
NODES = len(Oracle(ROWS).nodes)


@pytest.fixture
def ranked(graph):
    graph.load(folksonomy(ROWS))
    assert graph.rank().written == NODES
    return graph


@pytest.fixture
def reads(monkeypatch):
    """The kinds whose stored ranks were read."""
    kinds, read = [], ranks._read
    monkeypatch.setattr(ranks, "_read", lambda database, kind, ids: kinds.append(kind) or read(database, kind, ids))
    return kinds


def checked_rank(graph, cypher, **options):
    before, report = stored_ranks(cypher), graph.rank(**options)
    after = stored_ranks(cypher)
    assert l1(after, Oracle(stored_triples(cypher), report.damping).rank()) <= report.error_bound <= report.tolerance
    assert sum(before.get(node) != rank for node, rank in after.items()) <= report.written
    assert graph.last_ranking().error_bound == report.error_bound and not graph.status().stale
    return report


@given(st.lists(st.tuples(*[st.sampled_from([np.nan, 0, 0.25, 0.5, 1])] * 2)), st.sampled_from([0, 0.25, 0.6, 2]))
def test_the_fewest_scores_are_chosen(pairs, slack):
    old, new = np.array(pairs, float).reshape(-1, 2).T
    chosen, error = outdated({"a": old[:2], "b": old[2:]}, {"a": new[:2], "b": new[2:]}, slack)
    places = {*chosen["a"].tolist(), *(chosen["b"] + 2).tolist()}
    errors = [0 if np.isnan(a) and np.isnan(b) else np.nan_to_num(abs(a - b), nan=np.inf) for a, b in pairs]
    assert error == sum(one for place, one in enumerate(errors) if place not in places) <= slack
    assert not places or sum(sorted(errors)[: len(errors) - len(places) + 1]) > slack


@pytest.mark.parametrize("slight", [0, 10**9], ids=["on top", "compacted"])
def test_errors_do_not_pile_up_over_many_runs(ranked, cypher, reads, monkeypatch, slight):
    monkeypatch.setattr(changes, "_SLIGHT", slight)
    assert checked_rank(ranked, cypher).written == 0
    for number in range(6):
        cypher(ADD_POST, user=f"u{number}", resource=f"new{number // 2}", tags=["t1", f"new{number}"])
        assert 0 < checked_rank(ranked, cypher, tolerance=0.02).written < NODES / 2
    assert checked_rank(ranked, cypher, tolerance=1e-9).written > NODES / 2
    assert not reads


def test_it_starts_from_the_stored_ranks(ranked):
    warm = ranked.rank()
    delete_snapshots(ranked.connection.database)
    cold = ranked.rank()
    assert warm.sweeps < cold.sweeps and cold.written == 0


def test_a_node_that_went_and_came_back_gets_its_rank_again(ranked, cypher, exports):
    post = {"user": "zoe", "resource": "song", "tags": ["jazz"]}
    cypher(ADD_POST, **post)
    cypher("MATCH (user:User {name: 'zoe'}) SET user.email = 'keeps her node, and so her id'")
    ranked.rank()
    exports.clear()
    for _ in range(2):
        cypher(REMOVE_POST, **post)
        cypher(ADD_POST, **post)
        assert checked_rank(ranked, cypher, tolerance=0.1).written >= 3
    cypher(REMOVE_POST, **post)
    checked_rank(ranked, cypher, tolerance=0.1)
    assert not exports


@pytest.mark.parametrize("value", ["0.5", "null", "'text'", "NaN", "[0.1]"])
def test_a_rank_that_someone_else_wrote_is_found(ranked, cypher, value):
    cypher(f"MATCH (tag:Tag {{name: 't1'}}) SET tag.rank = {value} CREATE (:Tag {{name: 'orphan', rank: 1e-12}})")
    assert checked_rank(ranked, cypher).written == 2


def test_what_another_home_wrote_is_not_taken_for_our_own(ranked, cypher, monkeypatch, tmp_path):
    ranked.add("u1", "new", "t1")
    ranked.rank(tolerance=1e-9)
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("FOLKGRAPH_HOME", str(tmp_path))
        cypher(REMOVE_POST, user="u1", resource="new", tags=None)
        ranked.rank()
    ranked.add("u1", "new", "t1")
    assert checked_rank(ranked, cypher).written > NODES / 2


def test_all_are_written_after_another_damping_or_a_stopped_run(ranked, cypher):
    assert checked_rank(ranked, cypher, damping=0.7001, tolerance=0.1).written == NODES
    ranked.add("u1", "r1", "t9")
    with folkgraph.connect(progress=interrupt_at("Writing ranks")) as other, pytest.raises(Interrupted):
        other.rank(damping=0.7001)
    assert ranked.status().stale and ranked.last_ranking().partly_overwritten
    assert checked_rank(ranked, cypher, damping=0.7001, tolerance=0.1).written == NODES


def test_a_mapped_graph_keeps_the_receipts_of_what_stays(graph, cypher):
    add_bookmarks(cypher, ROWS)
    graph.rank(**MAPPING)
    add_bookmarks(cypher, [new := ("u1", "t1", "new")])
    report = graph.rank(tolerance=0.02)
    assert 0 < report.written < NODES / 2
    assert l1(values_of(cypher), Oracle([*ROWS, new]).rank()) <= report.error_bound <= 0.02
    assert not graph.status().stale
    assert "the saved mapping and the values of score" in run("clear", "--yes").stdout
    assert values_of(cypher) == {}
