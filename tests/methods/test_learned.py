import json
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from folkgraph import FolkGraphError, FolkRank, Query, evaluate
from folkgraph.methods.learned.model import TrainReport, save_model
from tests.folksonomies import SHAPES, folksonomy
from tests.methods.habits import drifting_rows, from_rows

ROWS = drifting_rows()
QUERIES = [Query(f"user-{n}", f"item-{n}") for n in range(17)]
QUERIES += [Query("user-1", "new", (), "Genre-3, live"), Query(None, "item-2", ["era-2"]), Query()]


def trained(data):
    return FolkRank(method="learned").fit(data)


@pytest.fixture
def path(learned, tmp_path):
    save_model(learned.model.load(), tmp_path / "model.json")
    return tmp_path / "model.json"


@pytest.fixture(scope="module")
def learned():
    return trained(from_rows(ROWS))


def test_it_beats_folkrank_where_recency_matters_and_trains_the_same_twice(learned):
    assert learned.model.load().report.f1 > learned.model.load().report.folkrank_f1
    assert learned.model.load().report.warning is None
    assert trained(from_rows(ROWS)).model.load().trees == learned.model.load().trees


def test_single_bulk_threads_and_a_pickle_agree(learned):
    expected = list(learned.recommend_many(QUERIES, 5))
    with ThreadPoolExecutor(4) as pool:
        singles = list(pool.map(lambda query: learned.recommend_many([query], 5)[0], QUERIES))
    assert [list(dict(each)) for each in singles] == [list(dict(each)) for each in expected]
    assert list(pickle.loads(pickle.dumps(learned)).recommend_many(QUERIES, 5)) == expected


def test_typed_tags_titles_unknown_names_and_long_lists(learned):
    titled, typed, nothing = learned.recommend_many(QUERIES[-3:], 60)
    assert titled.unknown == (("resource", "new"),)
    assert dict(titled)["genre-3"] > dict(learned.recommend("user-1", "new", 66))["genre-3"]
    assert "era-2" not in dict(typed)
    assert [(len(each), each.is_global) for each in (titled, typed, nothing)] == [(60, False), (60, False), (60, True)]


def test_new_posts_count_with_no_retraining(path):
    later = [(f"user-{n}", "brand new", "fresh", 1_700_000_000) for n in range(1, 9)]
    method = FolkRank(from_rows(ROWS + later), method="learned", model=path)
    assert method.recommend("user-20", "fresh")[0].name == "brand new"


def test_the_file_holds_no_name(path):
    assert not [word for word in ("user-", "item-", "mood", "genre") if word in path.read_text()]


def test_without_times():
    method = trained(from_rows(ROWS, timed=False))
    assert method.model.load().trees
    assert {"genre-5", "style-1", "era-2"} <= dict(method.recommend("user-3", "item-14")).keys()


@pytest.mark.parametrize("shape", SHAPES)
def test_any_shape_of_data_trains_and_is_answered(shape, learned):
    ranker = FolkRank(folksonomy(SHAPES[shape]))
    user, _, resource = SHAPES[shape][0]
    for method in (trained(ranker.data), FolkRank(ranker.data, method="learned", model=learned.model)):
        assert len(method.recommend(user, resource, 3)) == min(3, len(ranker.data.tags))


def test_too_little_data_is_said():
    ranker = FolkRank(from_rows(ROWS[:40]))
    assert "too small" in ranker.train().warning
    assert ranker.recommend("user-0", method="learned").tags == ranker.recommend("user-0").tags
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
def test_a_spoilt_model_is_refused(learned, path, spoil, message):
    path.write_text(spoil(path.read_text()))
    with pytest.raises(FolkGraphError, match=f"{message}.*folkgraph train"):
        learned.recommend("user-1", model=path)


def test_a_missing_model_or_extra(learned, path, monkeypatch):
    with pytest.raises(FolkGraphError, match=r"no model yet.*train\(\)"):
        FolkRank(learned.data).recommend("user-1", method="learned")
    with pytest.raises(FolkGraphError, match=r"no model yet.*folkgraph train"):
        learned.recommend("user-1", model=path.with_name("absent.json"))
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    with pytest.raises(FolkGraphError, match=r'pip install "\.\[learned\]"'):
        learned.recommend("user-1", model=path)


def test_without_openmp_the_other_methods_are_still_evaluated(learned, tmp_path, monkeypatch):
    (tmp_path / "lightgbm.py").write_text("raise OSError('Library not loaded: @rpath/libomp.dylib')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "lightgbm")
    report = evaluate(learned.data)
    assert "learned" not in report.methods
    assert "brew install libomp" in report.notes[-1]
    with pytest.raises(FolkGraphError, match="brew install libomp"):
        evaluate(learned.data, ["learned"])
