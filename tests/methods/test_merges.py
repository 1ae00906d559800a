from datetime import UTC, datetime, timedelta
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import folkgraph
from folkgraph import FolkRank, Folksonomy
from folkgraph.errors import InputError, UnknownNameError
from folkgraph.methods.learned.places import ModelPlace
from folkgraph.methods.merges import kernels
from folkgraph.methods.merges.proposals import similar_tags
from folkgraph.methods.merges.usage import Usage
from folkgraph.ranking.tables import Tables
from scripts.benchmarks import merges as experiment
from tests.folksonomies import SHAPES, folksonomy

START = datetime(2020, 1, 1, tzinfo=UTC)


def bookmarks(*tags, titled=True):
    """One person's posts over 1,000 days, from (tag, topic, count) and optionally the first and the last day."""
    random, rows = Random(0), []
    for tag, topic, count, *days in [*tags, *((f"other{topic}", topic, 15) for topic in range(100, 120))]:
        source = Random(topic)
        words = ["".join(source.choices("abcdefghijklmnop", k=7)) for _ in range(8)]
        for day in np.linspace(*(days or (random.random() * 30, 1000)), count):
            rows.append((tag, f"r{len(rows)}", " ".join(random.sample(words, 4)), START + timedelta(day)))
    tags, resources, titles, times = zip(*rows, strict=True)
    return Folksonomy.from_columns(
        users=["me"] * len(rows), tags=tags, resources=resources, titles=titles if titled else None, times=times
    )


def proposed(data, **options):
    return {(pair.tag, pair.into): pair.reason for pair in similar_tags(FolkRank(data), k=1000, **options)}


VARIANTS = [
    ("sci fi", "sci-fi", "spelling"),
    ("cafe", "café", "spelling"),
    ("drum & bass", "drum and bass", "spelling"),
    ("colour", "color", "british"),
    ("organisations", "organizations", "british"),
    ("data-centre", "data center", "british"),
    ("travelling", "traveling", "british"),
    ("paediatrics", "pediatrics", "british"),
    ("comedies", "comedy", "plural"),
    ("shelves", "shelf", "plural"),
    ("thirller", "thriller", "typo"),
    ("distopia", "dystopia", "typo"),
    ("nyc", "new-york-city", "abbreviation"),
    ("ml", "machine learning", "abbreviation"),
    ("wwii", "world war ii", "abbreviation"),
    ("js", "javascript", "abbreviation"),
    ("k8s", "kubernetes", "abbreviation"),
    ("config", "configuration", "abbreviation"),
    ("prog rock", "progressive rock", "abbreviation"),
]
LOOKALIKES = [
    ("diving", "driving"),
    ("uk-citizens", "us-citizens"),
    ("trail", "trial"),
    ("new", "news"),
    ("windows", "window"),
    ("résumé", "resume"),
    ("java", "javascript"),
    ("cs", "counter strike"),
]


@pytest.mark.parametrize(("rare", "common"), [(6, 9), (8, 60)])
def test_one_persons_variants_are_found_and_lookalikes_on_other_things_are_not(rare, common):
    tags = [row for topic, (a, b, _) in enumerate(VARIANTS) for row in [(a, topic, rare), (b, topic, common)]]
    assert proposed(bookmarks(*tags)) == {(a, b): reason for a, b, reason in VARIANTS}
    pairs = [*LOOKALIKES, *((a, b) for a, b, _ in VARIANTS if b != "javascript")]
    tags = [row for topic, (a, b) in enumerate(pairs) for row in [(a, topic, rare), (b, 50 + topic, common)]]
    assert proposed(bookmarks(*tags)) == {}


def test_established_tags_are_no_typos_where_nothing_is_known_of_their_resources():
    tags = [("diving", 0, 15), ("driving", 1, 51), ("trail", 2, 5), ("trial", 3, 90), ("js", 4, 9), ("jazzes", 5, 20)]
    assert proposed(bookmarks(*tags, titled=False)) == {}


def test_a_difference_that_does_not_show_is_proposed_whatever_the_tags_are_on():
    data = bookmarks(("İstanbul", 0, 20), ("istanbul", 1, 30), ("❤\ufe0f", 2, 20), ("❤", 3, 30), ("💔", 3, 1))
    assert proposed(data) == {("i\u0307stanbul", "istanbul"): "spelling", ("❤\ufe0f", "❤"): "spelling"}


def test_signs_numbers_and_the_letters_of_other_scripts_keep_names_apart():
    names = ["c", "c++", "c#", "1.0", "10", "!", "?", ".net", "net", "b", "b-", "-1", "1", "1990", "1990s"]
    names += ["python2", "python3", "мой", "мои", "かき", "かぎ", "four", "for", "zambia", "gambia", "indian", "india"]
    tags = [(name, 0, 1 + 8 * (place % 2)) for place, name in enumerate(names)]
    assert proposed(bookmarks(*tags, titled=False)) == {}


def test_a_word_that_descriptions_use_is_no_typo():
    def data(title):
        titles = [title, *(f"the trial of {name}" for name in "abcdef"), *(f"soup {n}" for n in range(20))]
        tags = ["trail", *["trial"] * 6, *["food"] * 20]
        return Folksonomy.from_columns(users=["me"] * 27, tags=tags, resources=list(map(str, range(27))), titles=titles)

    assert proposed(data("the trial of z")) == {("trail", "trial"): "typo"}
    assert proposed(data("the trial of z on a trail")) == {}


def test_a_tag_that_took_over_from_another_is_found_by_use_alone():
    siblings = [("cinema", 0, 20, 0, 490), ("flicks", 0, 25, 510, 1000), ("actors", 0, 40), ("awards", 0, 40)]
    unrelated = [("soup", 1, 20, 0, 490), ("bicycles", 2, 25, 510, 1000)]
    assert proposed(bookmarks(*siblings, *unrelated)) == {("cinema", "flicks"): "usage"}


def test_two_names_in_use_at_once_are_proposed_unless_a_third_tag_is_as_close():
    pair = [("cinema", 0, 30), ("flicks", 0, 40)]
    assert proposed(bookmarks(*pair)) == {("cinema", "flicks"): "usage"}
    assert proposed(bookmarks(*pair, ("actors", 0, 40))) == {}


def test_a_crowd_without_texts_or_times():
    def uses(tag, count, resources=None):
        return [(f"{tag}-{i}", tag, f"{resources or tag}-{i}") for i in range(count)]

    counts = {
        "sci-fi": 5,
        "sci fi": 2,
        "comedy": 4,
        "comedies": 1,
        "thriller": 9,
        "thirller": 1,
        "money": 3,
        "honey": 3,
    }
    triples = [row for tag, count in counts.items() for row in uses(tag, count)]
    triples += uses("film", 4, "cinema") + uses("movie", 5, "cinema")
    triples += [(user, "pepper", resource) for user, _, resource in uses("salt", 5)] + uses("salt", 5)
    triples += [(f"u{i}", tag, f"{tag}{i % 3}") for tag in ("blue", "blues") for i in range(12)]
    data = folksonomy(triples)
    assert proposed(data) == {
        ("sci fi", "sci-fi"): "spelling",
        ("comedies", "comedy"): "plural",
        ("thirller", "thriller"): "typo",
        ("film", "movie"): "usage",
    }
    assert proposed(data, tag=" Movie") == {("film", "movie"): "usage"}
    best = similar_tags(Tables(data), k=1).to_pandas()
    assert best.drop(columns="score").to_dict("records") == [
        {"tag": "sci fi", "into": "sci-fi", "reason": "spelling", "assignments": 2, "into_assignments": 5}
    ]
    with pytest.raises(UnknownNameError, match="movie"):
        proposed(data, tag="movy")
    with pytest.raises(InputError, match="from 1 up"):
        similar_tags(Tables(data), k=0)


def test_a_models_embeddings_count_as_evidence(monkeypatch):
    data = bookmarks(("js", 0, 12), ("javascript", 1, 20), titled=False)
    topics = np.zeros(len(data.resources), int)
    topics[data.resource_ids] = np.where(
        data.tag_ids == data.find("tag", "js"), data.find("tag", "javascript"), data.tag_ids
    )

    class Meanings:
        encoder = "by topic"

        def of_resources(self, names, descriptions):
            return np.eye(len(data.tags), dtype=np.float32)[topics]

    assert proposed(data) == {}
    monkeypatch.setattr(ModelPlace, "embedder", lambda *_: Meanings())
    assert proposed(data) == {("js", "javascript"): "abbreviation"}


@pytest.mark.parametrize("aspect", [0, 2], ids=["tags", "identity"])
def test_cosines_are_those_of_dense_vectors(aspect):
    data = folksonomy(SHAPES["lopsided"])
    usage = Usage(Tables(data), None)
    view, uses = usage._views[aspect], usage._uses
    dense = np.zeros((len(data.resources), len(view.mean)))
    for resource, row in enumerate(dense):
        row[view.rows.row(resource)[0]] = view.rows.row(resource)[1]

    def centred(tag, pair):
        kept = ~np.isin(np.arange(len(view.mean)), pair if view.of_tags else [])
        rows = dense[uses.resources[uses.starts[tag] : uses.starts[tag + 1]]][:, kept]
        rows = rows[rows.any(axis=1)]
        return rows / np.linalg.norm(rows, axis=1, keepdims=True) - view.mean[kept]

    # Runs of pairs with one common tag, whose resources have some of the rare tags and lack others.
    tags = np.flatnonzero(np.bincount(data.tag_ids) > 1)
    pairs = [(rare, common) for common in tags[:: len(tags) // 4] for rare in tags if rare != common]
    found = kernels.cosines(view, uses, *np.array(pairs, np.int32).T.copy())[[0, 1, 4]].T
    compared = 0
    for pair, cosines in zip(pairs, found, strict=True):
        one, other = (centred(tag, pair) for tag in pair)
        if min(len(one), len(other)) > 1:
            within = [(rows @ rows.T)[~np.eye(len(rows), dtype=bool)].mean() for rows in (one, other)]
            assert cosines == pytest.approx([(one @ other.T).mean(), *within], abs=1e-5)
            compared += 1
    assert compared > 20


@pytest.mark.parametrize("shape", SHAPES)
def test_numbered_tags_are_never_joined_by_name(shape):
    assert set(proposed(folksonomy(SHAPES[shape])).values()) <= {"usage"}


@given(st.lists(st.text("abs -.'&İi\u0307\ufe0f\u200b❤1", min_size=1, max_size=6).filter(str.strip), min_size=1))
def test_any_names_give_merges_with_one_target_and_no_circle(names):
    pairs = similar_tags(Tables(folksonomy([("me", name, f"r{i}") for i, name in enumerate(names)])), k=1000)
    merges = {pair.tag: pair.into for pair in pairs}
    assert len(merges) == len(pairs)
    assert all(pair.assignments <= pair.into_assignments and 0 < pair.score <= 1 for pair in pairs)
    for tag in merges:
        for _ in merges:
            tag = merges.get(tag, tag)
        assert tag not in merges


@pytest.mark.parametrize("name", ["travel", "open-data"])
def test_curated_tags_get_no_proposals_until_they_are_split(real_data, name):
    data = folkgraph.read(real_data / name / "posts.jsonl.gz")
    assert proposed(data) == {}
    for naming in (experiment.unrelated, experiment.varied):
        halved, pairs = experiment.split(experiment.one_user(data), naming, seed=1)
        found = set(map(frozenset, proposed(halved)))
        assert len(found & pairs) > max(len(pairs) / 2, 0.9 * len(found))
