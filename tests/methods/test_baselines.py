"""The counting methods, against figures worked out from their definitions, and what every method shares."""

import pickle
from datetime import UTC, datetime

import pytest

from folkgraph import FolkGraphError, FolkRank, Query
from folkgraph.engine.training import recommender_for
from folkgraph.methods.catalogue import method_called
from folkgraph.methods.names import METHODS
from folkgraph.methods.protocol import Recommender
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
    method = recommender_for(name, FolkRank(DATA, aliases={"concert": "live"}))
    assert isinstance(method, Recommender)
    typed, new = method.recommend_many([Query("ann", "song", ["Concert"]), Query("who", "what")], 2)
    assert "live" not in dict(typed)
    assert (new.is_global, new.unknown, new[0].name) == (True, (("user", "who"), ("resource", "what")), "jazz")


@pytest.mark.parametrize("name", UNTRAINED)
def test_a_pickle_holds_no_data_and_works_with_another_ranker(name):
    ranker = FolkRank(folksonomy(lopsided()))
    method = method_called(name).fit(ranker)
    expected, packed = method.recommend("u1", "r2"), pickle.dumps(method)
    assert len(packed) < 300
    with pytest.raises(FolkGraphError, match="fit"):
        pickle.loads(packed).recommend("u1", "r2")
    assert pickle.loads(packed).use(ranker).recommend("u1", "r2") == expected
