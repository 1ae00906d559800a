import itertools
import json
import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import folkgraph
from folkgraph import FolkGraphError, FolkRank, Query
from folkgraph.ranking.solver import products
from tests.folksonomies import SHAPES, dampings, folksonomy, lopsided, triples
from tests.oracle import Oracle
from tests.store.stores import many_triples

VARIANTS = ["paper", "per-kind", "degree", "adapted-pagerank"]
PAIRS = [(user, resource) for user, _, resource in lopsided()[:45]]


@pytest.fixture(scope="module")
def ranker():
    return FolkRank(folksonomy(lopsided()))


def names(recommendation):
    return [name for name, _ in recommendation]


def assert_converged_list(recommendation, scores, k, left_out=()):
    expected = {name: score for (kind, name), score in scores.items() if kind == "tag" and name not in left_out}
    assert [expected[name] for name in names(recommendation)] == pytest.approx(
        sorted(expected.values(), reverse=True)[:k], abs=1e-6
    )
    assert len(set(names(recommendation))) == len(recommendation)
    assert all(abs(score - expected[name]) <= recommendation.error_bound for name, score in recommendation)


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("damping", [0, 0.7, 0.99])
def test_every_variant_gives_the_oracles_list(shape, variant, damping):
    rows = SHAPES[shape]
    ranker, oracle = FolkRank(folksonomy(rows), damping, variant), Oracle(rows, damping)
    for (user, _, _), (_, _, resource) in zip(rows[:4], rows[::-1], strict=False):
        scores = oracle.topic({("user", user): 1, ("resource", resource): 1}, variant)
        assert_converged_list(ranker.recommend(user, resource), scores, 5)


@given(triples, dampings, st.sampled_from(VARIANTS), st.integers(1, 9))
def test_typed_tags_are_seeds_and_are_left_out(triples, damping, variant, k):
    user, tag, resource = triples[0]
    seeds = {("user", user): 1, ("resource", resource): 1, ("tag", tag): 1}
    recommendation = FolkRank(folksonomy(triples), damping, variant).recommend(user, resource, k, tags=[tag, tag])
    assert_converged_list(recommendation, Oracle(triples, damping).topic(seeds, variant), k, left_out=[tag])


@pytest.mark.parametrize("variant", VARIANTS)
def test_an_unknown_name_is_left_out_and_reported(ranker, variant):
    recommendation = ranker.using(variant).recommend("u3", "new", tags=["brand new"])
    assert_converged_list(recommendation, Oracle(lopsided()).topic({("user", "u3"): 1}, variant), 5)
    assert recommendation.unknown == (("resource", "new"), ("tag", "brand new"))
    assert not recommendation.is_global


@pytest.mark.parametrize("fast", [False, True])
def test_with_nothing_known_the_list_is_the_global_one(ranker, fast):
    recommendation = ranker.recommend("who", "what", fast=fast)
    assert_converged_list(recommendation, Oracle(lopsided()).rank(), 5)
    assert recommendation.is_global


def test_known_words_of_a_title_are_seeds_and_may_be_suggested():
    rows = [("ann", tag, tag) for tag in ("c++", "c", "node.js", "jazz", "funk", "other")]
    recommendation = FolkRank(folksonomy(rows)).recommend("new", "new", 4, title="Why C++, (Node.js) and Jazz/Funk?")
    assert names(recommendation) == ["c++", "funk", "jazz", "node.js"]


def test_names_are_normalised_and_may_be_numbers():
    ranker = FolkRank(folksonomy([("7", "free jazz", "12"), ("7", "sax", "12")]), aliases={"free": "free jazz"})
    assert names(ranker.recommend(7, np.int64(12), tags=" Free  JAZZ")) == ["sax"]
    assert names(ranker.recommend(" 7", "12", tags=["Free"])) == ["sax"]


@pytest.mark.parametrize("fast", [False, True])
def test_a_large_k_gives_what_there_is(ranker, fast):
    assert len(ranker.recommend("u1", "r1", 10**12, tags=["t1"], fast=fast)) == len(ranker.data.tags) - 1


@pytest.mark.parametrize("k", [0, -1, 2.5, None])
def test_a_bad_k_is_refused(ranker, k):
    with pytest.raises(FolkGraphError, match="whole number from 1"):
        ranker.recommend("u1", "r1", k)


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("fast", [False, True])
def test_bulk_equals_single(ranker, variant, fast):
    queries = [*PAIRS, ("new", "r1"), (None, None), Query("u1", "new", ["t2"], "t3"), ("u2", "r2")]
    ranker = ranker.using(variant)
    for query, bulk in zip(queries, ranker.recommend_many(queries, 7, fast=fast), strict=True):
        user, resource, tags, title, *_ = Query(*query)
        single = ranker.recommend(user, resource, 7, tags=tags, title=title, fast=fast)
        assert (names(bulk), bulk.unknown) == (names(single), single.unknown)
        assert dict(bulk) == pytest.approx(dict(single), abs=1e-10)


def test_bulk_streams_an_endless_input(ranker):
    streamed = itertools.islice(ranker.recommend_many(itertools.cycle(PAIRS)), len(PAIRS))
    assert list(map(names, streamed)) == list(map(names, ranker.recommend_many(PAIRS)))


@pytest.mark.parametrize("query", ["ab", ("ann",), 5, {"user": "u1", "resource": "r1"}, (1.5, "r1")])
def test_a_malformed_query_is_refused(ranker, query):
    with pytest.raises(FolkGraphError, match="not "):
        ranker.recommend_many([query])


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("shape", SHAPES)
def test_fast_scores_are_marked_and_within_their_bound(shape, variant):
    user, tag, resource = SHAPES[shape][-1]
    recommendation = FolkRank(folksonomy(SHAPES[shape]), variant=variant).recommend(
        user, resource, tags=[tag], fast=True
    )
    scores = Oracle(SHAPES[shape]).topic({("user", user): 1, ("resource", resource): 1, ("tag", tag): 1}, variant)
    assert recommendation.approximate
    assert tag not in names(recommendation)
    assert all(abs(score - scores["tag", name]) <= recommendation.error_bound for name, score in recommendation)


def answers(ranker):
    singles = [ranker.recommend(*pair, fast=fast) for pair in PAIRS for fast in (False, True)]
    return singles, ranker.recommend_many(PAIRS), ranker.topic(tags=["t2"]).top("user")


def test_threads_and_forks_get_the_same_answers(monkeypatch):
    monkeypatch.setattr(products, "ENTRIES_FOR_A_THREAD", 1)  # so that a small graph uses the pool too
    ranker = FolkRank(folksonomy(lopsided(rows=5000)))
    with ThreadPoolExecutor(8) as pool:
        first, *others = pool.map(answers, [ranker] * 8)
    assert others == [first] * 7
    assert_converged_list(
        first[0][0],
        Oracle(lopsided(rows=5000)).topic(dict.fromkeys(zip(("user", "resource"), PAIRS[0], strict=True), 1)),
        5,
    )
    if "fork" in multiprocessing.get_all_start_methods():
        context = multiprocessing.get_context("fork")
        queue = context.Queue()
        child = context.Process(target=lambda: queue.put(answers(ranker)), daemon=True)
        child.start()
        assert queue.get(timeout=60) == first
        child.join()


def held_out(real_data, name):
    """A ranker without the held-out posts, and those of them whose resource it knows."""
    data = folkgraph.read(real_data / name, tag_names=False)
    posts = [json.loads(line) for line in (real_data / name / "held-out.jsonl").read_text("utf-8").splitlines()]
    keys = [data.find("user", p["user"]) * len(data.resources) + data.find("resource", p["resource"]) for p in posts]
    rest = data.select(~np.isin(data.user_ids.astype(np.int64) * len(data.resources) + data.resource_ids, keys))
    return FolkRank(rest), [post for post in posts if rest.find("resource", post["resource"]) is not None]


@pytest.mark.parametrize("name", ["lastfm", "ml-10m"])
def test_per_kind_agrees_with_the_authors_program(real_data, name):
    ranker, posts = held_out(real_data, name)
    lists = ranker.using("per-kind").recommend_many([(post["user"], post["resource"]) for post in posts], 10)
    theirs = [{" ".join(tag.lower().split()) for tag in post["top10"]} for post in posts]
    shared = np.mean([len(top & set(names(ours))) / 10 for top, ours in zip(theirs, lists, strict=True)])
    print(f"{name}: {shared:.2%} of the top ten is shared")
    assert shared >= 0.995


@pytest.mark.parametrize("name", ["lastfm", "ml-10m"])
def test_fast_finds_nearly_all_of_the_exact_top_five(real_data, name):
    ranker, posts = held_out(real_data, name)
    pairs = [(post["user"], post["resource"]) for post in posts[:600]]
    both = zip(ranker.recommend_many(pairs), ranker.recommend_many(pairs, fast=True), strict=True)
    assert np.mean([len(set(names(exact)) & set(names(fast))) / 5 for exact, fast in both]) >= 0.99


@pytest.mark.parametrize("damping", [0.5, 0.9])
def test_lists_that_stop_early_are_the_converged_ones_on_real_data(real_data, damping):
    ranker, posts = held_out(real_data, "lastfm")
    pairs = [(post["user"], post["resource"]) for post in posts[:160]]
    early = ranker.using("paper", damping=damping).recommend_many(pairs, 10)
    assert np.median([recommendation.error_bound for recommendation in early]) > 1e-6, "they did stop early"
    converging = ranker.using("paper", damping=damping, tolerance=1e-10)
    for (user, resource), recommendation in zip(pairs, early, strict=True):
        scores = {
            ("tag", name): score for name, score in converging.topic(users=user, resources=resource).top("tag", 60)
        }
        assert_converged_list(recommendation, scores, 10)


def test_a_long_fast_list_is_nearly_the_exact_one_on_a_large_graph_and_exact_on_a_small_one(monkeypatch):
    ranker = FolkRank(folksonomy(many_triples(60_000)))
    pairs = [(f"u{number}", f"r{number}") for number in range(1, 30)]
    exact = ranker.recommend_many(pairs, 50)
    assert [list(ranker.recommend(*pair, 50, fast=True)) for pair in pairs[:3]] == [
        list(ranker.recommend(*pair, 50)) for pair in pairs[:3]
    ]
    monkeypatch.setattr("folkgraph.ranking.solver.solver.pays", lambda system, k: True)
    found = ranker.recommend_many(pairs, 50, fast=True)
    assert sum(len(dict(one).keys() & dict(other)) for one, other in zip(found, exact, strict=True)) >= 0.99 * 50 * 29
