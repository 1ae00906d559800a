"""Suggestions for a new resource, by the default method and by `learned`."""

from datetime import UTC, datetime

import numpy as np
import pytest

from folkgraph import FolkRank, InputError, Query, evaluate
from folkgraph.data import limits
from folkgraph.ranking.seeds import post_seeds, text_seeds
from tests.text.sites import DAY, START, posts, site, titled

ROWS = list(posts())
RANKER = FolkRank(site(ROWS))


@pytest.fixture(scope="module")
def learned():
    return FolkRank(method="learned").fit(RANKER.data)


@pytest.mark.parametrize("fast", [False, True])
@pytest.mark.parametrize(
    ("post", "tag"),
    [
        ({"title": "Postgres vacuum explained"}, "databases"),
        ({"title": "Postgr"}, "databases"),
        ({"text": "A breach of the sandbox."}, "security"),
        ({"title": "Is time-travel possible?"}, "time travel"),
        ({"resource": "https://www.kitchen.example/new"}, "bread"),
        ({"title": "Learning Go"}, "go"),
        ({"title": "Why I go back to rye"}, "bread"),
    ],
)
def test_the_default_reads_words_mentions_and_the_host(post, tag, fast):
    found = RANKER.recommend("user-1", **post, fast=fast)
    assert (found[0].name, found.is_global) == (tag, False)


def test_text_with_no_spaces():
    ranker = FolkRank(
        titled(東京の天気予報=["weather"], 大阪の天気は雨=["weather"], 寿司の作り方=["food"], การทำอาหารไทย=["food"])
    )
    found = ranker.recommend_many([Query(title="明日の天気"), Query(title="餃子の作り方"), Query(title="อาหารเช้า")], 1)
    assert [each[0].name for each in found] == ["weather", "food", "food"]


@pytest.mark.parametrize("variant", ["paper", "per-kind", "degree", "adapted-pagerank"])
@pytest.mark.parametrize("resource", ["https://kitchen.example/new", ROWS[0][1]])
def test_text_is_one_more_part_of_the_same_solve(variant, resource):
    ranker = RANKER.using(variant)
    found = ranker.recommend("user-1", resource, 7, tags=["jazz"], title="Rye and a cipher", precise=True)
    explained = ranker.recommend("user-1", resource, 7, tags=["jazz"], title="Rye and a cipher", explain=True)
    assert dict(found) == pytest.approx(dict(explained), abs=2e-6)
    assert all({"user", "tag", "text"} <= why.shares.keys() for why in explained.explanations)


def test_the_scores_solve_the_equation_for_the_seeds_of_the_text():
    from folkgraph.ranking.queries import Post

    post = Post.of(Query(title="Rye and a cipher"), RANKER.vocabulary)
    adjacency, users = RANKER.adjacency().toarray(), len(RANKER.data.users)
    preference = np.full(len(adjacency), -0.5 / len(adjacency))
    for seed in (*post_seeds(post), *text_seeds(RANKER.tables.text.match(post.description))):
        preference[users + seed.id] += seed.weight / 2
    exact = np.linalg.solve(np.eye(len(adjacency)) - 0.7 * adjacency / adjacency.sum(axis=0), 0.3 * preference)
    found = RANKER.recommend(k=7, title="Rye and a cipher", precise=True)
    assert dict(found) == pytest.approx({tag: exact[users + RANKER.data.tags.find(tag)] for tag, _ in found}, abs=1e-6)


def test_an_explanation_names_the_words_the_host_and_similar_posts():
    found = RANKER.recommend(None, "https://kitchen.example/new", 1, title="Notes on Sourdough bread", explain=True)
    reason = found.explanations[0].text
    assert (reason.mentioned_in, set(reason.words), reason.host) == (
        ("title",),
        {"Sourdough", "bread"},
        "kitchen.example",
    )
    tags_of = {page: tags for _, page, tags, *_ in ROWS}
    assert ["bread" in tags_of[page] for page, _ in reason.similar] == [True] * 3


def test_a_topic_from_words_finds_resources_that_have_them():
    topic = RANKER.topic(title="wormhole")
    assert topic.top("tag", 1)[0].name == "time travel"
    words_of = {page: f"{title} {text}" for _, page, _, title, text, _ in ROWS}
    assert all("wormhole" in words_of[page] for page, _ in topic.top("resource"))
    with pytest.raises(InputError, match="No word of the title"):
        RANKER.topic(title="zzzz")


def test_titles_that_say_nothing_about_tags_do_not_outweigh_the_user():
    rows = [(f"user-{n % 40}", page, [f"habit-{n % 40}"], *rest) for n, (_, page, _, *rest) in enumerate(ROWS)]
    ranker = FolkRank(site(rows))
    assert {ranker.recommend("user-7", title=row[3])[0].name for row in ROWS[:30]} == {"habit-7"}
    assert ranker.recommend("user-7", title="About habit 9")[0].name == "habit-9"


def test_one_person_gets_the_same_tags_as_a_site():
    ranker = FolkRank(site([("me", *row[1:]) for row in ROWS]))
    assert ranker.recommend("me", title="Bebop trumpet")[0].name == "jazz"


@pytest.mark.parametrize("method", ["folkrank", "learned"])
def test_empty_text_is_no_text_and_bad_text_is_refused(learned, method):
    assert learned.recommend("user-1", title=" ", text="\n", method=method) == learned.recommend(
        "user-1", method=method
    )
    assert learned.recommend(title="rye " * 100_000, method=method)[0].name in ("bread", "fad")
    for text, cause in (("x" * (limits.TEXT_CHARACTERS + 1), "at most"), ("\x00PNG", "binary"), (b"x", "string")):
        with pytest.raises(InputError, match=cause):
            learned.recommend(text=text, method=method)


def test_with_kept_case_a_title_still_names_its_tags():
    rows = [*ROWS, ("ann", "osaka", ["japan"], "Osaka", None, START)]
    ranker = FolkRank(site(rows, keep_case=True))
    ranker.train()
    for method in ("folkrank", "learned"):
        assert "japan" in dict(ranker.recommend(k=3, title="trains in Japan", method=method))


def test_a_new_word_and_tag_count_with_no_retraining(learned):
    later = [(f"user-{n}", f"new-{n}", ["zig"], f"Comptime allocators {n}", None, START + 601 * DAY) for n in range(8)]
    ranker = FolkRank(site(ROWS + later), method="learned", model=learned.model)
    assert "zig" in dict(ranker.recommend("user-30", k=2, title="All about comptime"))


def test_a_stored_resource_keeps_its_tags_although_training_saw_only_new_ones(learned):
    odd = ("user-1", "odd", ["jazz"], "Qwerty zxcv", None, START + 100 * DAY)
    ranker = FolkRank(site([*ROWS, odd]), method="learned", model=learned.model)
    assert ranker.recommend(None, "odd")[0].name == "jazz"


def test_an_old_resource_brings_its_own_time(learned):
    def fad(*post, **more):
        return dict(learned.recommend(*post, k=7, **more))["fad"]

    _, page, _, title, *_ = ROWS[50]
    then = datetime.fromtimestamp(START + 50 * DAY, UTC)
    assert fad(None, page) == fad(None, page, time=then) < fad(None, page, time=datetime.now(UTC))
    assert 3 * fad(title=title, time=then) < fad(title=title)


def test_scores_are_probabilities_and_a_threshold_shortens_the_list(learned):
    rows = evaluate(site(posts(1500, seed=1)), "learned", split="time").methods["learned"]["thresholds"]
    assert next(row for row in rows if row["min_score"] == 0.8)["precision"] >= 0.75
    assert set(dict(learned.recommend(title="Rye sourdough loaf", min_score=0.5))) - {"fad"} == {"bread"}
    assert [tag for tag, _ in learned.recommend(title="Rye and a cipher", among=["jazz", "security"])] == [
        "security",
        "jazz",
    ]
    assert not learned.recommend(title="Rye", among=[])
    precision, recall, tags = learned.model.load().precision_at(0.5)
    assert min(precision, recall) > 0.7
    assert tags > 20


def test_the_model_holds_no_word(learned, tmp_path):
    FolkRank(learned.data).train(model=tmp_path / "model.json")
    assert not [
        word for word in ("sourdough", "kitchen", "bread", "user-") if word in (tmp_path / "model.json").read_text()
    ]


@pytest.mark.parametrize(("name", "default", "trained"), [("travel", 0.48, 0.525), ("open-data", 0.405, 0.425)])
def test_accuracy_on_real_questions(real_data, name, default, trained):
    figures = evaluate(real_data / name / "posts.jsonl.gz", ["folkrank", "learned"], split="time").methods
    assert figures["folkrank"]["f1@5"] >= default
    assert figures["learned"]["f1@5"] >= trained
