import json
from datetime import UTC, datetime
from math import log2
from xml.etree import ElementTree

import numpy as np
import pytest

from folkgraph import FolkGraphError, FolkRank, Folksonomy, Scored, read
from folkgraph.data.splits import hold_out
from folkgraph.evaluation import evaluate, recommenders
from folkgraph.evaluation.metrics import METRICS, Bootstrap, intervals, measure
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


class Reader(Fixed):
    def recommend(self, user, resource, k, *, time, title, text):
        self.asked.append((title, text))
        return self.answer


def page_of(report, folder):
    report.save_html(folder / "report.html")
    return (folder / "report.html").read_text("utf-8")


def stories(users=3, posts=200, secret=()):
    """Every post is on a new resource, whose title and text name its subject."""
    subjects = np.random.default_rng(0).choice(["python", "rust", "music", "cooking", "chess", "maps", "bees"], posts)
    return Folksonomy.from_columns(
        users=[f"user-{post % users}" for post in range(posts)],
        tags=[f"secret-{post % 3}" if post in secret else str(subject) for post, subject in enumerate(subjects)],
        resources=[f"story-{post:03}" for post in range(posts)],
        times=[1_600_000_000 + 3600 * post for post in range(posts)],
        titles=[f"Notes on {subject}" for subject in subjects],
        texts=[f"All about {subject}" for subject in subjects],
    )


def test_metrics_on_a_worked_example():
    mine = Fixed(["x", "A ", Scored("a", 1.0), "b"])  # ann has a and b, bob has c; the second a is a miss
    figures = evaluate(SMALL, [mine], split="latest").methods["Fixed"]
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


def with_other_latest_tags():
    split = hold_out(DATA, "latest", seed=0)
    hidden = set(zip(split.users, split.resources, strict=True))
    return from_rows([(u, f"secret-{t[0]}" if (u, r) in hidden else t, r, at) for u, t, r, at in ROWS])


@pytest.mark.parametrize("split", ["latest", "time"])
def test_changing_the_held_out_tags_changes_no_recommendation(monkeypatch, split):
    pair = (DATA, with_other_latest_tags()) if split == "latest" else (stories(), stories(secret=range(180, 200)))
    seen = []
    monkeypatch.setattr(recommenders, "measure", lambda lists, truths: seen.append(lists) or measure(lists, truths))
    before, after = (evaluate(data, METHODS, split=split) for data in pair)
    assert len(seen) == 2 * len(METHODS)
    assert seen[: len(METHODS)] == seen[len(METHODS) :]
    assert all(after.methods[name]["f1@5"] == 0 for name in METHODS)
    assert before.methods["folkrank"]["f1@5"] > 0 and before.methods["learned"]["f1@5"] > 0


def test_the_time_split_hides_the_latest_tenth_and_is_the_default_for_few_users():
    mine = Fixed([])
    assert evaluate(stories(), [mine]).settings["split"] == "time"
    assert sorted(resource for _, resource, *_ in mine.asked) == [f"story-{post}" for post in range(180, 200)]
    assert len(mine.data.resources) == 180
    assert [evaluate(stories(users), "popular").settings["split"] for users in (29, 30)] == ["time", "latest"]
    assert evaluate(from_rows(ROWS, timed=False), "popular").settings["split"] == "random"


def test_a_ranker_is_a_method_with_its_own_settings_and_keeps_its_data():
    ranker = FolkRank(SMALL, variant="per-kind")
    before = ranker.recommend("ann", "song")
    methods = evaluate(DATA, {"mine": ranker, "same": "folkrank-per-kind", "other": "folkrank"}).methods
    assert methods["mine"]["map"] == methods["same"]["map"] != methods["other"]["map"]
    assert ranker.data is SMALL and ranker.recommend("ann", "song") == before


def test_a_recommender_gets_the_text_only_if_it_takes_it_and_none_without_text():
    plain, reader, blind = Fixed([]), Reader([]), Reader([])
    read_ = evaluate(stories(), ["folkrank", plain, reader])
    assert [title for *_, title in plain.asked] == [title for title, _ in reader.asked]
    assert all(text == title.replace("Notes on", "All about") for title, text in reader.asked)
    unread = evaluate(stories(), ["folkrank", blind], text=False)
    assert blind.asked == [(None, None)] * 20
    assert read_.methods["folkrank"]["recall@1"] == 1 and unread.methods["folkrank"]["recall@1"] < 0.5


def test_without_text_a_ranker_does_not_read_an_address_either():
    topics = ["jazz", "rye", "chess", "maps"] * 50

    def first_is_right(name, **options):
        names, mine = [name.format(topic=topic, post=f"{post:03}") for post, topic in enumerate(topics)], Fixed([])
        data = Folksonomy.from_columns(users=["ann"] * 200, tags=topics, resources=names, times=10**9 + np.arange(200))
        found = evaluate(data, ["folkrank", mine], **options).methods["folkrank"]
        assert sorted(resource for _, resource, *_ in mine.asked) == names[180:]
        return found["recall@1"]

    address = "https://example.org/{post}/{topic}"
    assert first_is_right(address) == 1
    assert first_is_right(address, text=False) == first_is_right("{post}") == 0.25


def test_thresholds_are_reported_where_scores_are_probabilities(tmp_path):
    report = evaluate(DATA, ["learned", "mix"])
    rows, wanted = report.methods["learned"]["thresholds"], sum(map(len, hold_out(DATA, "latest", seed=0).tags))
    assert report.methods["mix"]["thresholds"] is None
    assert [row["min_score"] for row in rows] == [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
    assert rows[0]["tags"] > rows[4]["tags"] > 0 and rows[0]["precision"] < rows[4]["precision"]
    assert rows[4]["precision"] * rows[4]["tags"] == pytest.approx(rows[4]["recall"] * wanted)
    assert "learned: precision" in page_of(report, tmp_path)
    assert "threshold" not in page_of(evaluate(DATA, "mix"), tmp_path)


def test_a_frame_goes_in_and_a_frame_comes_out():
    report = evaluate(DATA.to_pandas(), ["popular", "mix"])
    frame = report.to_pandas()
    assert list(frame.columns) == ["method", *METRICS, "seconds"]
    assert frame["method"].tolist() == ["mix", "popular"]
    assert frame["f1@5"][0] == evaluate(DATA, "mix").methods["mix"]["f1@5"]
    assert repr(report) == "<Report on 30 test posts; F1@5: mix {:.3f}, popular {:.3f}>".format(*frame["f1@5"])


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
    assert posts == [
        {"user": user, "resource": resource, "time": at.isoformat(), "title": None, "text": None}
        for user, resource, _, at, _ in mine.asked
    ]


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
    report = evaluate(SMALL, [], split="latest", predictions=tmp_path / "mine.txt")
    assert report.methods["mine"]["mrr"] == 0.25
    assert "no list for 1 of 2" in report.notes[0]


def test_predictions_for_another_split_are_refused(tmp_path):
    (tmp_path / "mine.csv").write_text("user,resource,tag\nann,song,x\nann,old,a\n")
    with pytest.raises(FolkGraphError, match=r"mine.csv:3: .*no test post"):
        evaluate(SMALL, [], split="latest", predictions=[tmp_path / "mine.csv"])


def test_names_stay_text_in_the_page(tmp_path):
    report = evaluate(SMALL, {"<script>&": Fixed(["a"]), "mix": "mix"}, split="latest")
    page = page_of(report, tmp_path)
    assert "&lt;script&gt;" in page and "<script>" not in page and "src=" not in page
    labels = [text.text for text in ElementTree.fromstring(report.plot()).findall("{*}text")]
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
