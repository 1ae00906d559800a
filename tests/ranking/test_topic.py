import math
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from folkgraph import FolkGraphError, FolkRank
from tests.folksonomies import dampings, folksonomy, lopsided, triples
from tests.oracle import KINDS, Oracle, distance

variants = st.sampled_from(["paper", "per-kind", "degree", "adapted-pagerank"])


@pytest.fixture(scope="module")
def ranker():
    return FolkRank(folksonomy(lopsided()))


@st.composite
def topics(draw):
    rows = draw(triples)
    nodes = sorted({node for row in rows for node in zip(KINDS, row, strict=True)})
    return rows, draw(st.dictionaries(st.sampled_from(nodes), st.floats(0.01, 100), min_size=1, max_size=5))


def topic_of(ranker, seeds):
    return ranker.topic(**{f"{kind}s": {n: w for (of, n), w in seeds.items() if of == kind} for kind in KINDS})


@given(topics(), dampings, variants)
def test_any_mix_of_seeds_agrees_with_the_oracle(topic, damping, variant):
    rows, seeds = topic
    ranking = topic_of(FolkRank(folksonomy(rows), damping, variant), seeds)
    assert distance(ranking, Oracle(rows, damping).topic(seeds, variant)) <= ranking.error_bound <= 1e-6
    total = sum(ranking.scores(kind).sum() for kind in KINDS)
    assert total == pytest.approx(float(variant == "adapted-pagerank"), abs=1e-10)


@given(topics(), dampings, variants, st.sampled_from(KINDS))
def test_an_explanation_has_the_oracles_parts(topic, damping, variant, kind):
    rows, seeds = topic
    ranker, oracle = FolkRank(folksonomy(rows), damping, variant), Oracle(rows, damping)
    scores, name = oracle.topic(seeds, variant), rows[0][KINDS.index(kind)]
    (explanation,) = ranker.explain(topic_of(ranker, seeds), kind, name, neighbours=2)
    edges = oracle.adjacency[oracle.nodes.index((kind, name))] / oracle.degrees
    given = {node: damping * edge * scores[node] for node, edge in zip(oracle.nodes, edges, strict=True) if edge}
    listed = [part.score for part in explanation.neighbours]

    assert explanation.score == pytest.approx(scores[kind, name], abs=1e-6)
    assert sum(explanation.shares.values()) == pytest.approx(explanation.score, abs=1e-12)
    assert listed == pytest.approx([given[part[:2]] for part in explanation.neighbours], abs=1e-6)
    assert listed == pytest.approx(sorted(given.values(), reverse=True)[:2], abs=1e-6)
    assert sum(listed) + explanation.other_neighbours == pytest.approx(sum(given.values()), abs=2e-6)
    assert explanation.preference == pytest.approx(scores[kind, name] - sum(given.values()), abs=1e-9)


def test_a_recommendation_splits_into_the_users_and_the_resources_share(ranker):
    recommendation = ranker.using("per-kind").recommend("u2", "r3", explain=True)
    oracle = Oracle(lopsided())
    of_user, of_resource = (oracle.topic({seed: 1}, "per-kind") for seed in [("user", "u2"), ("resource", "r3")])
    assert [scored[:] for scored in recommendation] == [(why.name, why.score) for why in recommendation.explanations]
    for why in recommendation.explanations:
        halves = {"user": of_user["tag", why.name] / 2, "resource": of_resource["tag", why.name] / 2}
        assert why.shares == pytest.approx(halves, abs=1e-6)


def test_lists_can_leave_out_seeds_and_a_users_own_and_keep_to_candidates(ranker):
    ranking = ranker.topic(tags=["t4"], users="u7")
    own = {resource for user, _, resource in lopsided() if user == "u7"}
    tags, resources = ranking.top("tag", 999), ranking.top("resource", 999)
    assert ranking.top("tag", 3, exclude_seeds=True) == [tag for tag in tags if tag.name != "t4"][:3]
    assert ranking.top("resource", 999, new_to="u7") == [item for item in resources if item.name not in own]
    assert ranking.top("tag", among=["T9", "t2", "absent"]) == [tag for tag in tags if tag.name in ("t9", "t2")]
    assert ranking.top("tag", among=[]) == []


def test_a_title_gives_tag_seeds(ranker):
    by_title, by_tags = ranker.topic(title="About T4, and t5."), ranker.topic(tags=["t4", "t5"])
    assert list(dict(by_title.top("user"))) == list(dict(by_tags.top("user")))
    assert by_title.named == by_tags.seeds


@pytest.mark.parametrize(
    ("seeds", "message"),
    [({"tags": {"t1": weight}}, "finite number above 0") for weight in (0, -1, math.nan, math.inf, "2", 1e308)]
    + [({}, "no seeds"), ({"tags": []}, "no seeds"), ({"title": "plain words"}, "No word of the title")]
    + [({"tags": ["t12x"]}, "no tag 't12x'. The nearest are 't12'"), ({"users": ["\ud800"]}, "no user")],
)
def test_bad_seeds_are_named(ranker, seeds, message):
    with pytest.raises(FolkGraphError, match=message):
        ranker.topic(**seeds)


@pytest.mark.parametrize("seeds", [{}, {("tag", "t2"): 1}])
def test_trends_follow_their_definition(seeds):
    old = lopsided()
    new = [(user, "hot" if tag == "t1" else f"t{int(tag[1:]) + 20}", item) for user, tag, item in lopsided(5, 300)]
    ranker = FolkRank(folksonomy(old + new, times=["2020-01-01"] * len(old) + ["2021-01-01"] * len(new)))
    trends = ranker.trends(date(2021, 1, 1), topic_of(ranker, seeds) if seeds else None)

    def positions(rows):
        scores = Oracle(rows).topic(seeds) if seeds else Oracle(rows).rank()
        order = sorted((-round(score, 12), name) for (kind, name), score in scores.items() if kind == "tag")
        return {name: position for position, (_, name) in enumerate(order, 1)}

    def rise(name, first, second):
        gain = first.get(name, len(first) + 1) / len(first) - second[name] / len(second)
        return gain * math.log10(len(second) / second[name])

    before, after = positions(old), positions(old + new)
    rises = sorted((-rise(name, before, after), name, before.get(name), after[name]) for name in after)
    falls = sorted((-rise(name, after, before), name, before[name], after[name]) for name in before)
    assert trends.rising("tag", 3) == [(name, pytest.approx(-score), *moved) for score, name, *moved in rises[:3]]
    assert trends.falling("tag", 3) == [(name, pytest.approx(score), *moved) for score, name, *moved in falls[:3]]


@pytest.mark.parametrize(
    ("times", "since", "message"),
    [
        (None, "2020-01-01", "no times"),
        (["2020-01-01", "2022-01-01"], "2019", "the first is from 2020-01-01"),
        (["2020-01-01", "2022-01-01"], "01/02/2021", "not a clear date"),
        (["2020-01-01", "2022-01-01"], "", "not a clear date"),
        (["2020-01-01", "2022-01-01"], "2021", "None of the topic's seeds"),
    ],
)
def test_trends_that_cannot_be_made_say_why(times, since, message):
    ranker = FolkRank(folksonomy([("ann", "old", "one"), ("ann", "new", "two")], times=times))
    with pytest.raises(FolkGraphError, match=message):
        ranker.trends(since, ranker.topic(tags=["new"]))
