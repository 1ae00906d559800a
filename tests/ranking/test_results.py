"""Rankings and lists: their settings, their digits, their filters, and how they show themselves."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import folkgraph
from folkgraph import FolkRank, InputError
from folkgraph.data.display import right_digits
from tests.folksonomies import folksonomy, lopsided
from tests.oracle import Oracle
from tests.text.sites import DAY, START, posts, site

RANKER = FolkRank(folksonomy(lopsided()))
ROWS = list(posts(200))
SITE = FolkRank(site(ROWS))


def test_an_explanation_follows_the_ranking_and_not_the_ranker():
    topic = RANKER.topic(tags=["t4"])
    others = RANKER.using("per-kind", damping=0.3).topic(tags=["t4"]), RANKER.degrees(), *RANKER.compare(topic).values()
    for ranking in (topic, *others):
        best = dict(ranking.top("tag"))
        assert {why.name: why.score for why in RANKER.explain(ranking, "tag", best)} == pytest.approx(best, abs=2e-6)
    with pytest.raises(InputError, match="other data"):
        SITE.explain(topic, "tag", "jazz")


def test_trends_compare_like_with_like():
    adapted = SITE.using("adapted-pagerank")
    topic, since = adapted.topic(tags=["jazz"]), START + 100 * DAY
    assert SITE.trends(since, topic).rising("resource") == adapted.trends(since, topic).rising("resource")
    assert all(trend.before != trend.after for trend in SITE.trends(since).rising("user", 100))


@pytest.mark.parametrize("weight", [1e-3, 1e-6, 1e-100])
def test_a_tiny_weight_gives_the_same_order(weight):
    tiny, usual = (RANKER.topic(tags={"t4": each}) for each in (weight, 1))
    assert list(dict(tiny.top("tag"))) == list(dict(usual.top("tag")))
    assert tiny.error_bound < 1e-4 * tiny.top("tag")[0].score


def test_a_user_among_very_many_nodes_gets_the_exact_list():
    rows = lopsided()
    ranker = FolkRank(folksonomy(rows), tolerance=1e-2)
    found, exact = ranker.recommend("u1", k=3, precise=True), Oracle(rows).topic({("user", "u1"): 1})
    assert all(abs(score - exact["tag", name]) <= found.error_bound <= 1e-3 for name, score in found)


@given(st.floats(-1, 1), st.floats(0, 0.01), st.floats(-1, 1))
def test_printed_digits_are_those_of_the_true_score(score, bound, place):
    if not (shown := right_digits(score, bound)).startswith("~"):
        digits, form = len(shown.partition("e")[0].partition(".")[2]), "e" if "e" in shown else "f"
        assert float(shown) == float(f"{score + place * bound:.{digits}{form}}")


def test_digits():
    assert [right_digits(0.087362, bound) for bound in (0, 2e-5, 0.1)] == ["0.087362", "0.087", "~0.087"]
    assert right_digits(1.23456e-7, 1e-13) == "1.235e-07"


def test_all_tags_paging_and_since():
    topic = SITE.topic(tags=["jazz", "bread"])
    both = {page for _, page, tags, *_ in ROWS if {"jazz", "bread"} <= {*tags}}
    assert set(dict(topic.top("resource", 100, all_tags=True))) == both != set()
    assert topic.top("resource", 5) + topic.top("resource", 5, offset=5) == topic.top("resource", 10)
    assert set(dict(topic.top("resource", 500, since=START + 190 * DAY))) == {row[1] for row in ROWS[190:]}
    with pytest.raises(InputError, match="at least one tag"):
        SITE.rank().top("resource", all_tags=True)
    with pytest.raises(InputError, match="offset"):
        topic.top("resource", offset=-1)
    with pytest.raises(InputError, match="no times"):
        RANKER.rank().top("resource", since="2024")


def test_results_are_frames_with_titles_and_show_themselves_briefly():
    ranker = FolkRank(site([("ann", "page", ["<b>"], "<script>", None, START), *ROWS]).to_pandas())
    topic, found, trends = ranker.topic(tags=["<b>"]), ranker.recommend("ann", k=8), ranker.trends(START + 100 * DAY)
    first = {"name": "page", "score": topic.top("resource")[0].score, "title": "<script>"}
    assert topic.to_pandas("resource").iloc[0].to_dict() == topic.top("resource").to_pandas().iloc[0].to_dict() == first
    assert list(found.to_pandas()["name"]) == list(dict(found))
    assert list(trends.to_pandas("resource")) == ["name", "score", "before", "after", "title"]
    for result in (topic, found, trends, topic.top("resource")):
        assert "<table>" in result._repr_html_()
        assert not any(markup in result._repr_html_() for markup in ("<script>", "<b>"))
    assert max(len(repr(result)) for result in (ranker, topic, found, trends)) < 200
    assert isinstance(topic, folkgraph.Ranking)
