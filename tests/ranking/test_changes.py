"""The solver over a base with changes, against the oracle on the changed assignments."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from folkgraph import FolkRank
from folkgraph.data import NO_TIME
from folkgraph.data.changes import Changed, NewPost
from folkgraph.ranking.solver.edges import Edges
from folkgraph.ranking.tables import Tables
from folkgraph.settings import KINDS
from tests.changes import replayed, steps
from tests.folksonomies import dampings, folksonomy
from tests.oracle import Oracle
from tests.store.stores import many_triples


def on_top(changed, **settings):
    return FolkRank(Tables(changed.base.data).after(changed, None), **settings)


def assert_like_a_fresh_one(ranker, fresh, queries):
    k = len(fresh.data.tags)
    for query, in_bulk in zip(queries, ranker.recommend_many(queries, k), strict=True):
        exact = dict(fresh.recommend(*query, k, precise=True))
        for found in (in_bulk, ranker.recommend(*query, k), ranker.recommend(*query, 10, fast=True)):
            assert all(abs(score - exact[tag]) <= found.error_bound + 1e-7 for tag, score in found)
        assert {tag for tag, _ in in_bulk} == exact.keys()


@given(steps, dampings, st.sampled_from(["paper", "per-kind", "degree"]))
def test_rankings_keep_their_bounds(changes, damping, variant):
    for changed, expected in replayed(changes):
        if not (len(changed) and len(changed.base.data)):
            continue
        ranker, fresh = on_top(changed, damping=damping, variant=variant), FolkRank(expected, damping, variant)
        rows = list(zip(*(expected.names(kind).take(expected.ids(kind)) for kind in KINDS), strict=True))
        ranking, exact = ranker.rank(), Oracle(rows, damping).rank()
        error = sum(abs(score - exact[kind, name]) for kind in KINDS for name, score in ranking.top(kind, 100))
        assert error <= ranking.error_bound + 1e-12 and ranking.error_bound <= 1e-6
        assert_like_a_fresh_one(ranker, fresh, [(user, resource) for user, _, resource in (rows[0], rows[-1])])
        solvers = [each.tables.solver(damping) for each in (ranker, fresh)]
        for kind in KINDS:
            for id_ in range(len(expected.names(kind))):
                assert np.array_equal(*(solver.neighbours(solver.layout.node(kind, id_)) for solver in solvers))


@pytest.fixture(scope="module")
def slightly_changed():
    rows = [*many_triples(60_000), ("leaves", "leaves", "leaves")]
    posts = [NewPost("leaves", "leaves", {}), NewPost("joins", "r1", {"joins": NO_TIME, "t2": NO_TIME})]
    return Changed.of(folksonomy(rows)).with_posts(posts, {})


def test_a_slight_change_builds_nothing_anew(slightly_changed, monkeypatch):
    ranker, fresh = on_top(slightly_changed), FolkRank(slightly_changed.data)
    fresh.recommend("u1", fast=True)
    monkeypatch.setattr(Edges, "of", None)
    assert_like_a_fresh_one(ranker, fresh, [("joins", None), ("u1", "r1")])
    for options in ({}, {"tags": ["t2"]}, {"among": ["joins", "t1", "leaves"]}):
        ours, theirs = (each.recommend("joins", fast=True, **options) for each in (ranker, fresh))
        assert [tag for tag, _ in ours] == [tag for tag, _ in theirs]
    ours, theirs = (each.recommend("joins", explain=True).explanations[0] for each in (ranker, fresh))
    assert [part.name for part in ours.neighbours] == [part.name for part in theirs.neighbours]


def test_a_changed_solver_can_be_sent_to_a_worker(slightly_changed):
    solver = on_top(slightly_changed).tables.solver(0.7)
    assert np.array_equal(pickle.loads(pickle.dumps(solver)).layout.degrees, solver.layout.degrees)
