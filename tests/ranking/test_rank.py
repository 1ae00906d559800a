import numpy as np
import pytest
from hypothesis import given

from folkgraph import FolkGraphError, FolkRank
from folkgraph.errors import ConvergenceError
from tests.folksonomies import SHAPES, dampings, folksonomy, lopsided, triples
from tests.oracle import KINDS, Oracle, distance


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("damping", [0, 0.5, 0.7, 0.99])
@pytest.mark.parametrize("tolerance", [1e-2, 1e-6, 1e-11])
def test_the_error_is_within_the_bound_and_the_bound_within_the_tolerance(shape, damping, tolerance):
    ranking = FolkRank(folksonomy(SHAPES[shape]), damping, tolerance=tolerance).rank()
    assert distance(ranking, Oracle(SHAPES[shape], damping).rank()) <= ranking.error_bound <= tolerance


@given(triples, dampings)
def test_any_graph_agrees_with_the_oracle_and_sums_to_one(triples, damping):
    ranking = FolkRank(folksonomy(triples), damping).rank()
    assert distance(ranking, Oracle(triples, damping).rank()) <= ranking.error_bound
    assert sum(ranking.scores(kind).sum() for kind in KINDS) == pytest.approx(1, abs=1e-11)


@given(triples)
def test_the_adjacency_is_the_oracles(triples):
    oracle = Oracle(triples)
    order = [position for kind in KINDS for position, node in enumerate(oracle.nodes) if node[0] == kind]
    adjacency = FolkRank(folksonomy(triples)).adjacency()
    assert (adjacency.toarray() == oracle.adjacency[np.ix_(order, order)]).all()
    assert adjacency.nnz == np.count_nonzero(oracle.adjacency)


def test_row_order_and_duplicates_change_nothing():
    rows = lopsided()
    assert FolkRank(folksonomy(rows)).rank().top("tag") == FolkRank(folksonomy(rows[::-1] * 2)).rank().top("tag")


def test_equal_scores_are_ordered_by_name():
    twins = [(f"{side}{user}", f"{side}{tag}", f"{side}{item}") for side in "cab" for user, tag, item in lopsided()]
    names = [name for name, _ in FolkRank(folksonomy(twins)).rank().top("tag", 6)]
    assert names == ["at1", "bt1", "ct1", "at2", "bt2", "ct2"]


def test_a_long_list_gives_what_there_is():
    assert FolkRank(folksonomy(SHAPES["single assignment"])).rank().top("tag", 9) == [("jazz", pytest.approx(1 / 3))]


def test_a_start_from_an_earlier_ranking_saves_sweeps_and_keeps_the_bound():
    before, after = SHAPES["chain"], [*SHAPES["chain"][:-3], ("new", "t1", "r1")]
    ranker = FolkRank(folksonomy(after), 0.95)
    ranking = ranker.rank(start=FolkRank(folksonomy(before), 0.95).rank())
    assert distance(ranking, Oracle(after, 0.95).rank()) <= ranking.error_bound <= 1e-6
    assert ranker.rank(start=ranking).sweeps <= 2 < ranking.sweeps


def test_a_tolerance_that_cannot_be_proven_raises():
    with pytest.raises(ConvergenceError, match="larger tolerance"):
        FolkRank(folksonomy(lopsided()), tolerance=1e-18).rank()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"damping": value}, "damping") for value in (1, -0.1, float("nan"), "0.7")]
    + [({"tolerance": value}, "tolerance") for value in (0, -1, float("inf"))]
    + [({"variant": "other"}, "per-kind")],
)
def test_bad_settings_are_named(settings, cause):
    with pytest.raises(FolkGraphError, match=cause):
        FolkRank(folksonomy(lopsided()), **settings)
