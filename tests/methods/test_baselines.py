"""The counting methods, against figures worked out from their definitions, and what every method shares."""

import pickle
from datetime import UTC, datetime

import numpy as np
import pytest

from folkgraph import FolkGraphError, FolkRank, Query
from folkgraph.evaluation import Recommender
from folkgraph.methods.catalogue import METHODS, method_called
from tests.folksonomies import folksonomy, lopsided

ROWS = [
    ("ann", "jazz", "a", 100),
    ("ann", "jazz", "b", 100),
    ("ann", "piano", "c", 196),
    ("bob", "jazz", "a", 1),
    ("bob", "live", "song", 1),
    ("cat", "rock", "song", 1),
    ("cat", "live", "song", 1),
]
DATA = folksonomy([row[:3] for row in ROWS], times=[datetime.fromtimestamp(row[3], UTC) for row in ROWS])
UNTRAINED = [name for name in METHODS if name != "learned"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("popular", {"jazz": 3, "live": 2, "piano": 1, "rock": 1}),
        ("popular-user", {"jazz": 2, "piano": 1}),
        ("popular-resource", {"live": 2, "rock": 1}),
        ("mix", {"live": 0.6, "jazz": 0.4, "rock": 0.3, "piano": 0.2}),
        ("cf", {"live": 0.5}),
        ("bll", {"piano": 0.5 / 0.7, "live": 2 / 3, "rock": 1 / 3, "jazz": 0.2 / 0.7}),
    ],
)
def test_scores_follow_the_definitions(name, expected):
    found = method_called(name).fit(DATA).recommend("ann", "song", time=datetime.fromtimestamp(199, UTC))
    assert [tag for tag, _ in found] == list(expected)
    assert dict(found) == pytest.approx(expected)


def test_bll_counts_where_there_are_no_times():
    found = method_called("bll").fit(folksonomy([row[:3] for row in ROWS])).recommend("ann", "new")
    assert dict(found) == pytest.approx({"jazz": 2 / 3, "piano": 1 / 3})


@pytest.mark.parametrize("name", UNTRAINED)
def test_typed_tags_aliases_and_unknown_names(name):
    method = FolkRank(DATA, method=name, aliases={"concert": "live"})
    assert isinstance(method, Recommender)
    typed, new = method.recommend_many([Query("ann", "song", ["Concert"]), Query("who", "what")], 2)
    assert "live" not in dict(typed)
    assert (new.is_global, new.unknown, new[0].name) == (True, (("user", "who"), ("resource", "what")), "jazz")


@pytest.mark.parametrize("name", UNTRAINED)
def test_a_method_needs_data_takes_other_data_and_can_be_pickled(name):
    method = method_called(name)
    with pytest.raises(FolkGraphError, match="fit"):
        method.recommend("u1", "r2")
    expected = FolkRank(folksonomy(lopsided())).recommend("u1", "r2", method=name)
    method.fit(DATA)
    assert method.fit(folksonomy(lopsided())).recommend("u1", "r2") == expected
    assert pickle.loads(pickle.dumps(method)).recommend("u1", "r2") == expected


@pytest.mark.parametrize("name", UNTRAINED)
def test_candidates_and_a_least_score_narrow_any_method(name):
    ranker = FolkRank(folksonomy(lopsided()), method=name)
    whole = ranker.recommend("u1", "r2", 1000, precise=True)
    allowed = [tag for tag, _ in whole[1::2]]
    assert [tag for tag, _ in ranker.recommend("u1", "r2", 3, among=[*allowed, "absent"])] == allowed[:3]
    assert not ranker.recommend("u1", "r2", among=[])
    least = np.mean([score for _, score in whole[:4]] or [0]) * 1.0001
    kept = [tag for tag, score in whole[:5] if score >= least]
    assert list(dict(ranker.recommend("u1", "r2", min_score=least, precise=True))) == kept


def test_a_list_gives_a_list_and_an_iterator_an_iterator_for_every_method():
    ranker, pairs = FolkRank(DATA), [("ann", "song")] * 3
    for name in UNTRAINED:
        streamed = ranker.recommend_many(iter(pairs), method=name)
        assert iter(streamed) is streamed
        assert ranker.recommend_many(pairs, method=name) == list(streamed)


def test_only_a_solve_is_fast_or_explained():
    for option in ({"fast": True}, {"explain": True}):
        with pytest.raises(FolkGraphError, match="goes only with the methods folkrank"):
            FolkRank(DATA).recommend("ann", "song", method="bll", **option)
