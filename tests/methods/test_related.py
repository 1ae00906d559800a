import csv
import pickle
from collections import Counter
from math import log, sqrt
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given

from folkgraph import FolkGraphError, FolkRank, Folksonomy, read
from folkgraph.errors import UnknownNameError
from folkgraph.methods.related import Reason, groups, interests, likeness, related
from folkgraph.ranking.tables import Tables
from folkgraph.text.embeddings.embedder import Embedder
from tests.folksonomies import SHAPES, folksonomy, lopsided, triples
from tests.methods.scenes import scenes

STORIES = [
    ("ann", "security", "oauth-malware", "Malware abuses OAuth tokens"),
    ("ann", "editors", "emacs", "Getting started with Emacs"),
    ("bob", "security", "oauth-phishing", "Phishing for OAuth consent"),
    ("cy", "security", "locks", "Picking locks"),
    ("cy", "web", "tokens", "Where to keep tokens"),
    ("dee", "travel", "cars", "Renting an automobile"),
]


def stories(rows=STORIES, **columns):
    users, tags, resources, titles = zip(*rows, strict=True)
    return Tables(Folksonomy.from_columns(users=users, tags=tags, resources=resources, titles=titles, **columns))


def names(found):
    return [name for name, _ in found]


def slow_likeness(rows, resource):
    """With no text and no times."""
    resources, spread = {r for _, _, r in rows}, Counter(t for t, _ in {(t, r) for _, t, r in rows})

    def tags(of):
        uses = Counter(t for _, t, r in rows if r == of)
        weights = {tag: sqrt(count * log((len(resources) + 1) / spread[tag])) for tag, count in uses.items()}
        return {tag: weight / sqrt(sum(w * w for w in weights.values())) for tag, weight in weights.items()}

    def score(other):
        here, there = ({u for u, _, r in rows if r == of} for of in (resource, other))
        theirs = tags(other)
        by_tags = sum(weight * theirs.get(tag, 0) for tag, weight in tags(resource).items())
        return 0.25 * by_tags + 0.25 * max(len(here & there) - 1, 0) / sqrt(len(here) * len(there))

    return {other: found for other in resources - {resource} if (found := score(other))}


@given(triples)
def test_scores_are_those_of_the_formula(rows):
    found = related(Tables(folksonomy(rows)), rows[0][2], 100)
    assert dict(found) == pytest.approx(slow_likeness(set(rows), rows[0][2]), rel=1e-5)
    assert [score for _, score in found] == sorted(dict(found).values(), reverse=True)


def test_reasons_are_true():
    rows = set(lopsided())
    found = related(Tables(folksonomy(rows)), "r3", 100)
    assert len(found) > 20
    for (name, _), reason in zip(found, found.reasons, strict=True):
        users, tags = (
            set.intersection(*({row[part] for row in rows if row[2] == of} for of in (name, "r3"))) for part in (0, 1)
        )
        assert reason.co_taggers == (len(users) if len(users) > 1 else 0)
        assert set(reason.tags) <= tags and len(reason.tags) == min(3, len(tags))


def test_a_submitter_alone_relates_nothing():
    found = related(stories(), "oauth-malware")
    assert names(found)[0] == "oauth-phishing" and set(names(found)) == {"oauth-phishing", "locks", "tokens"}
    assert dict(zip(names(found), found.reasons, strict=True)) == {
        "oauth-phishing": Reason(tags=("security",), words=("OAuth",)),
        "locks": Reason(tags=("security",)),
        "tokens": Reason(words=("tokens",)),
    }


def test_a_list_has_titles_a_frame_and_reasons_that_follow_it():
    found = related(stories(), "oauth-malware", 2)
    assert found.to_pandas().iloc[0].tolist() == [*found[0], STORIES[2][3], "tags: security; words: OAuth"]
    copy = pickle.loads(pickle.dumps(found))
    assert (copy, copy.titles, copy.reasons) == (found, found.titles, found.reasons)
    found.reverse()
    assert found.reasons == copy.reasons[::-1]


@pytest.mark.parametrize(
    ("draft", "first"),
    [
        ({"title": "Emacs tips"}, "emacs"),
        ({"text": "I have been picking locks for years."}, "locks"),
        ({"tags": ["Travel"]}, "cars"),
        ({"resource": "https://example.org/new", "title": "OAuth phishing"}, "oauth-phishing"),
        ({"resource": "cars", "title": "Emacs"}, "emacs"),
        ({"title": "automobil"}, "cars"),
    ],
)
def test_drafts(draft, first):
    found = related(stories(), **draft)
    assert found[0].name == first and all(map(str, found.reasons))


def test_a_draft_also_finds_what_has_the_tags_that_its_text_points_to():
    found = related(stories(), title="OAuth")
    assert dict(zip(names(found), found.reasons, strict=True))["locks"] == Reason(tags=("security",))


def test_a_draft_with_nothing_known_has_nothing_related():
    assert related(stories(), title="zzzz") == related(stories(), title="") == []
    assert related(stories(), tags=["nothing"]).unknown == (("tag", "nothing"),)


def test_of_equally_similar_resources_the_earlier_and_the_nearer_come_first():
    rows = [(f"u{day}", "same", f"r{day}", None) for day in range(9)]
    order = names(related(stories(rows, times=[f"2020-01-0{day + 1}" for day in range(9)]), "r4"))
    assert [name for name in order if name < "r4"] == ["r3", "r2", "r1", "r0"]
    assert order.index("r3") < order.index("r5") < order.index("r8")
    assert len(set(dict(related(stories(rows, times=["2020-01-01"] * 9), "r4")).values())) == 1


def test_titles_that_say_nothing_of_the_subject_count_little():
    def bands(word_of):
        return stories(
            [(f"u{n}", f"genre{n % 40}", f"r{n}", f"{word_of(n)}{word_of(n)}{word_of(n)}") for n in range(200)]
        )

    unrelated, telling = bands(lambda n: chr(0x4E00 + n // 5)), bands(lambda n: chr(0x4E00 + n % 40))
    assert likeness.trust(telling) == 1 and likeness.trust(unrelated) < 0.1
    assert set(names(related(unrelated, "r0", 4))) == {"r40", "r80", "r120", "r160"}


def test_meaning_finds_what_shares_no_word():
    class Encoder(SimpleNamespace):
        __hash__ = object.__hash__

        def encode(self, texts, *_):
            return np.eye(2, dtype=np.float32)[[int("automobile" in text or "car" in text) for text in texts]]

    cache = SimpleNamespace(vectors=lambda encoder, kind, names, texts, progress: encoder.encode(texts))
    embedder = Embedder(Encoder(), cache)
    assert related(stories(), title="car hire") == []
    found = related(stories(), title="car hire", embedder=lambda: embedder)
    assert (names(found), found.reasons) == (["cars"], (Reason(meaning=1.0),))


@pytest.mark.parametrize("rows", SHAPES.values(), ids=SHAPES)
def test_a_user_gets_all_that_is_new_to_them_and_nothing_else(rows):
    tables, user = Tables(folksonomy(rows)), rows[0][0]
    found = related(tables, user=user, k=1000)
    assert sorted(names(found)) == sorted({r for _, _, r in rows} - {r for u, _, r in rows if u == user})
    assert [score for _, score in found] == sorted(dict(found).values(), reverse=True)
    assert all(map(str, found.reasons)) and not found.is_global


def test_a_user_gets_their_own_scene():
    tables = Tables(scenes())
    for user in range(6):
        found = related(tables, user=f"user{user}", k=5)
        assert all(name.startswith(f"item{user}-") for name in names(found))
        assert all(f"scene{user}" in reason.tags and reason.co_taggers for reason in found.reasons)


def test_a_user_whose_resources_nobody_shares_gets_those_with_their_tags_and_words():
    found = related(stories(), user="bob", k=2)
    assert names(found) == ["oauth-malware", "locks"]
    assert found.reasons[0] == Reason(tags=("security",), words=("OAuth",))


def test_the_regression_is_that_of_a_dense_solve(monkeypatch):
    for weight in ("PEOPLE", "OWN_TAGS"):
        monkeypatch.setattr(interests, weight, 0)
    rows, user = set(lopsided()), "u9"
    resources = sorted({r for _, _, r in rows})
    sets = {name: {row[2] for row in rows if name in row[:2]} for row in rows for name in row[:2]}
    own = sets.pop(user)
    a = np.array([[r in each for r in resources] for each in sets.values() if each & own and len(each) > 1], float)
    x = np.isin(resources, list(own)) / sqrt(len(own))
    expected = interests.REGRESSION * np.linalg.solve(a.T @ a + interests.RIDGE * np.eye(len(x)), a.T @ a @ x)
    expected = dict(zip(resources, expected, strict=True))
    found = related(Tables(folksonomy(rows)), user=user)
    assert dict(found) == pytest.approx({name: expected[name] for name in names(found)}, rel=0.05)
    assert found[0].name == max(expected.keys() - own, key=expected.get)


def test_an_unknown_user_gets_the_best_overall():
    ranker = FolkRank(folksonomy(lopsided()))
    found = related(ranker.tables, user="nobody")
    assert found == ranker.rank().top("resource") and found.is_global and found.unknown == (("user", "nobody"),)
    assert found.reasons[0].taggers == len({u for u, _, r in lopsided() if r == found[0].name})


def test_what_is_read_does_not_grow_with_the_graph(monkeypatch):
    def entries_read(size):
        hub = [(f"u{n}", f"t{n}", "hub") for n in range(size)] + [("u0", "t0", f"r{n}") for n in range(size)]
        tables, sizes, distinct = Tables(folksonomy(hub)), [], groups.distinct
        with monkeypatch.context() as patch:
            patch.setattr(groups, "distinct", lambda ids: sizes.append(len(ids)) or distinct(ids))
            assert len(related(tables, "hub")) == len(related(tables, "r0")) == len(related(tables, user="u1")) == 10
        return sum(sizes)

    assert 0 < entries_read(30_000) < 1.1 * entries_read(3000)


def test_tables_from_a_cache_give_the_same_lists():
    kept = {}

    def cache(name, compute):
        if name not in kept:
            kept[name] = [part.copy() for part in compute()]
        return kept[name]

    for question in ({"resource": "item0-1"}, {"user": "user0"}):
        assert related(Tables(scenes(), cache=cache), **question) == related(Tables(scenes()), **question)
    assert {name.split("-")[0] for name in kept} >= {"groups", "text"}


@pytest.mark.parametrize(
    ("question", "error", "message"),
    [
        ({}, FolkGraphError, "either for a user"),
        ({"user": "ann", "resource": "emacs"}, FolkGraphError, "either for a user"),
        ({"user": "ann", "title": "Emacs"}, FolkGraphError, "either for a user"),
        ({"resource": "emac"}, UnknownNameError, "nearest are 'emacs'"),
        ({"resource": "emacs", "k": 0}, FolkGraphError, "k is the length"),
        ({"title": 3}, FolkGraphError, "title is text"),
    ],
)
def test_bad_questions(question, error, message):
    with pytest.raises(error, match=message):
        related(stories(), **question)


def test_the_ranker_answers_the_same():
    ranker = FolkRank(stories().data)
    for question in ({"resource": "tokens"}, {"title": "OAuth", "k": 2}, {"tags": ["web"]}, {"user": "bob"}):
        assert ranker.related(**question) == related(ranker.tables, **question) != []


def test_the_links_between_travel_questions(real_data):
    tables = Tables(read(real_data / "travel" / "posts.jsonl.gz"))
    with (real_data / "travel" / "links.csv").open() as file:
        hits = [link["related"] in dict(related(tables, link["resource"])) for link in csv.DictReader(file)]
    assert np.mean(hits) >= 0.66


def test_artists_are_related_by_their_music_and_not_by_their_names(real_data):
    tables = Tables(read(real_data / "lastfm"))
    found = related(tables, tables.vocabulary.resource_called("Miles Davis"))
    assert "John Coltrane" in found.titles.values()
    assert all("jazz" in reason.tags for reason in found.reasons)
