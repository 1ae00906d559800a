import json
from datetime import UTC, datetime
from math import log2
from xml.etree import ElementTree

import numpy as np
import pytest

from folkgraph import FolkGraphError, Folksonomy, Scored, read
from folkgraph.data.splits import hold_out
from folkgraph.evaluation import contestants, evaluate
from folkgraph.evaluation.metrics import METRICS, Bootstrap, intervals, measure
from folkgraph.evaluation.page import page, plot
from folkgraph.methods.catalogue import METHODS
from tests.methods.habits import drifting_rows, from_rows

ROWS = drifting_rows(users=30)
DATA = from_rows(ROWS)
SMALL = Folksonomy.from_columns(
    users=["ann", "ann", "ann", "bob", "bob"],
    tags=["x", "a", "b", "x", "c"],
    resources=["old", "song", "song", "song", "film"],
    times=["2001-01-01", "2002-01-01", "2003-01-01", "2001-01-01", "2004-01-01"],
    titles=[None, "A Song", None, None, None],
)


class Fixed:
    def __init__(self, answer):
        self.answer, self.asked = answer, []

    def fit(self, data):
        self.data = data

    def recommend(self, user, resource, k, *, time, title):
        self.asked.append((user, resource, k, time, title))
        return self.answer


def test_metrics_on_a_worked_example():
    mine = Fixed(["x", "A ", Scored("a", 1.0), "b"])  # ann has a and b, bob has c; the second a is a miss
    figures = evaluate(SMALL, [mine]).methods["Fixed"]
    ndcg = (1 / log2(3) + 1 / log2(5)) / (1 + 1 / log2(3)) / 2
    expected = {"precision@1": 0, "f1@1": 0, "precision@5": 0.2, "recall@5": 0.5, "f1@5": 2 / 7, "recall@3": 0.25}
    expected |= {"map": 0.25, "mrr": 0.25, "ndcg": ndcg}
    assert {metric: figures[metric] for metric in expected} == pytest.approx(expected)
    assert (figures["known_resources"]["recall@5"], figures["new_resources"]["recall@5"]) == (1, 0)
    assert mine.asked == [
        ("ann", "song", 10, datetime(2002, 1, 1, tzinfo=UTC), "A Song"),
        ("bob", "film", 10, datetime(2004, 1, 1, tzinfo=UTC), None),
    ]
    assert mine.data.tags.take([0]) == ["x"] and len(mine.data.tags) == 1


def test_changing_the_held_out_tags_changes_no_recommendation(monkeypatch):
    split = hold_out(DATA, "latest", seed=0)
    hidden, seen = set(zip(split.users, split.resources, strict=True)), []
    changed = [(u, f"secret-{t[0]}" if (u, r) in hidden else t, r, at) for u, t, r, at in ROWS]
    monkeypatch.setattr(contestants, "measure", lambda lists, truths: seen.append(lists) or measure(lists, truths))
    before, after = (evaluate(data, METHODS, split="latest") for data in (DATA, from_rows(changed)))
    assert len(seen) == 2 * len(METHODS)
    assert seen[: len(METHODS)] == seen[len(METHODS) :]
    assert all(before.methods[name]["f1@5"] > after.methods[name]["f1@5"] == 0 for name in METHODS)


def test_intervals_have_the_binomial_width_and_repeats_do_not_narrow_them():
    hit = np.arange(400) < 100
    measures, users = measure([["a"] if each else [] for each in hit], [["a"]] * 400), list(map(str, range(400)))
    once = intervals(Bootstrap(users, 0).resampled(measures))["mrr"]
    assert once == pytest.approx([0.25 - 0.0424, 0.25 + 0.0424], abs=0.006)
    assert intervals(Bootstrap(users * 3, 0).resampled(np.tile(measures, (3, 1))))["mrr"] == pytest.approx(once)


def test_differences_are_paired():
    methods = evaluate(DATA, {"twin": "folkrank", "popular": "popular"}).methods
    assert list(methods) == ["twin", "popular"]
    assert methods["twin"]["difference_from_folkrank"]["intervals"] == {metric: [0, 0] for metric in METRICS}
    difference = methods["popular"]["difference_from_folkrank"]
    assert difference["f1@5"] == pytest.approx(methods["popular"]["f1@5"] - methods["twin"]["f1@5"])
    assert difference["intervals"]["f1@5"][0] < difference["f1@5"] < difference["intervals"]["f1@5"][1] < 0


def test_repeats_pool_successive_seeds():
    def recall(**options):
        return evaluate(DATA, "mix", split="random", **options).methods["mix"]["recall@5"]

    assert recall(seed=3) == recall(seed=3) != recall(seed=4)
    assert recall(seed=3, repeats=2) == pytest.approx((recall(seed=3) + recall(seed=4)) / 2)


def test_a_saved_split_is_enough_for_another_program(tmp_path):
    mine = Fixed([])
    evaluate(DATA, [mine], split="random", core=2, save_split=tmp_path / "split.jsonl")
    assert read(tmp_path / "split.training.csv") == mine.data
    posts = [json.loads(line) for line in (tmp_path / "split.jsonl").read_text().splitlines()]
    assert posts == [{"user": u, "resource": r, "time": at.isoformat(), "title": None} for u, r, _, at, _ in mine.asked]


@pytest.mark.parametrize(
    "text",
    [
        '{"user": "ann", "resource": "song", "tags": ["x", "A"]}\n',
        '{"user": "ann", "resource": "song", "tags": [{"name": "x", "score": 2}, {"name": "a", "score": 1}]}\n',
        "user,resource,tag\nann,song,x\nann,song,a\n",
        "user,resource,position,tag\nann,song,10,a\nann,song,9,x\n",
        "user;resource;tag;score\r\nann;song;a;0.1\r\nann;song;x;0.2\r\n",
    ],
)
def test_predictions(tmp_path, text):
    (tmp_path / "mine.txt").write_text(text)
    report = evaluate(SMALL, [], predictions=tmp_path / "mine.txt")
    assert report.methods["mine"]["mrr"] == 0.25
    assert "no list for 1 of 2" in report.notes[0]


def test_predictions_for_another_split_are_refused(tmp_path):
    (tmp_path / "mine.csv").write_text("user,resource,tag\nann,song,x\nann,old,a\n")
    with pytest.raises(FolkGraphError, match=r"mine.csv:3: .*no test post"):
        evaluate(SMALL, [], predictions=[tmp_path / "mine.csv"])


def test_names_stay_text_in_the_page():
    report = evaluate(SMALL, {"<script>&": Fixed(["a"]), "mix": "mix"})
    assert "<script>" not in page(report) and "src=" not in page(report)
    labels = [text.text for text in ElementTree.fromstring(plot(report)).findall("{*}text")]
    assert labels[-2:] == ["<script>&", "mix"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": ["best"]}, "no method 'best'"),
        ({"methods": [Fixed]}, "no recommender"),
        ({"methods": [Fixed(None)]}, "Fixed recommended None"),
        ({"methods": [Fixed([1, 2])]}, "list of tags' names"),
        ({"methods": []}, "nothing to evaluate"),
        ({"split": "oldest"}, "no split 'oldest'"),
        ({"seed": -1}, "seed must be"),
        ({"repeats": 0}, "repeats must be"),
        ({"core": 9}, "is empty"),
        ({"held_out": []}, "names no post"),
        ({"held_out": [("ann", "song")], "repeats": 2}, "neither"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(FolkGraphError, match=message):
        evaluate(SMALL, **{"methods": "mix", **options})
