import json
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from folkgraph import FolkGraphError, FolkRank, Query
from folkgraph.engine.training import model_path, recommender_for, train_on
from folkgraph.methods.learned import Learned
from folkgraph.methods.model_file import TrainReport, save_model
from tests.folksonomies import SHAPES, folksonomy
from tests.methods.habits import drifting_rows, from_rows

ROWS = drifting_rows()
QUERIES = [Query(f"user-{n}", f"item-{n}") for n in range(17)]
QUERIES += [Query("user-1", "new", (), "Genre-3, live"), Query(None, "item-2", ["era-2"]), Query()]


@pytest.fixture(scope="module")
def learned():
    return Learned().fit(from_rows(ROWS))


def test_it_beats_folkrank_where_recency_matters_and_trains_the_same_twice(learned):
    assert learned.model.report.f1 > learned.model.report.folkrank_f1
    assert learned.model.report.warning is None
    assert Learned().fit(from_rows(ROWS)).model.trees == learned.model.trees


def test_single_bulk_threads_and_a_pickle_agree(learned):
    expected = list(learned.recommend_many(QUERIES, 5))
    with ThreadPoolExecutor(4) as pool:
        singles = list(pool.map(lambda query: next(learned.recommend_many([query], 5)), QUERIES))
    assert [list(dict(each)) for each in singles] == [list(dict(each)) for each in expected]
    assert list(pickle.loads(pickle.dumps(learned)).use(learned.ranker).recommend_many(QUERIES, 5)) == expected


def test_typed_tags_titles_unknown_names_and_long_lists(learned):
    titled, typed, nothing = learned.recommend_many(QUERIES[-3:], 60)
    assert titled.unknown == (("resource", "new"),)
    assert dict(titled)["genre-3"] > dict(learned.recommend("user-1", "new", 66))["genre-3"]
    assert "era-2" not in dict(typed)
    assert [(len(each), each.is_global) for each in (titled, typed, nothing)] == [(60, False), (60, False), (60, True)]


def test_new_posts_count_with_no_retraining(learned):
    save_model(learned.model, model_path())
    later = [(f"user-{n}", "brand new", "fresh", 1_700_000_000) for n in range(1, 9)]
    method = recommender_for("learned", FolkRank(from_rows(ROWS + later)))
    assert method.recommend("user-20", "fresh")[0].name == "brand new"


def test_the_file_holds_no_name(learned):
    save_model(learned.model, model_path())
    assert not [word for word in ("user-", "item-", "mood", "genre") if word in model_path().read_text()]


def test_without_times():
    method = Learned().fit(from_rows(ROWS, timed=False))
    assert method.model.trees
    assert {"genre-5", "style-1", "era-2"} <= dict(method.recommend("user-3", "item-14")).keys()


@pytest.mark.parametrize("shape", SHAPES)
def test_any_shape_of_data_trains_and_is_answered(shape, learned):
    ranker = FolkRank(folksonomy(SHAPES[shape]))
    user, _, resource = SHAPES[shape][0]
    for method in (Learned().fit(ranker), Learned(learned.model).use(ranker)):
        assert len(method.recommend(user, resource, 3)) == min(3, len(ranker.data.tags))


def test_too_little_data_is_said():
    ranker = FolkRank(from_rows(ROWS[:40]))
    assert "too small" in train_on(ranker).warning
    assert recommender_for("learned", ranker).recommend("user-0").tags == ranker.recommend("user-0").tags
    assert "does not beat FolkRank" in TrainReport(500, 100, 0.1, 0.2, 0).warning
    assert "too small to show" in TrainReport(40, 9, 0.3, 0.2, 0).warning


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: text.replace("num_leaves=", "num_leaves=9", 1), "damaged"),
        (lambda text: "[]", "damaged"),
        (lambda text: json.dumps(json.loads(text) | {"version": 99}), "format version"),
    ],
)
def test_a_spoilt_model_is_refused(learned, spoil, message):
    save_model(learned.model, model_path())
    model_path().write_text(spoil(model_path().read_text()))
    with pytest.raises(FolkGraphError, match=f"{message}.*folkgraph train"):
        recommender_for("learned", learned.ranker)


def test_a_missing_model_or_extra(learned, monkeypatch):
    with pytest.raises(FolkGraphError, match=r"no model yet.*folkgraph train"):
        recommender_for("learned", learned.ranker)
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    with pytest.raises(FolkGraphError, match=r'pip install "\.\[learned\]"'):
        recommender_for("learned", learned.ranker)
