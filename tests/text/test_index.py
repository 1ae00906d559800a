from collections import Counter
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from folkgraph import FolkRank
from folkgraph.data import Names
from folkgraph.data.counts import Counts
from folkgraph.text import evidence, index
from folkgraph.text.index import TextIndex
from folkgraph.text.words import Description, Words, described
from tests.text.sites import posts, site, titled


def words_of(title):
    letters, starts, *_ = Words.of([Description(title)])
    return ["".join(map(chr, letters[start:end])) for start, end in pairwise(starts)]


def mentioned(tags, **description):
    names = Names.encode(pa.array(tags))[0]
    return set(names.take(TextIndex.of_tags(names).match(Description(**description)).tags))


@pytest.mark.parametrize(
    ("title", "words"),
    [
        ("Björk’s CAFÉ, ﬁne", ["bjorks", "cafe", "fine"]),
        ("C++ or C#? a+b #tag", ["c++", "or", "c#", "a", "b", "tag"]),
        ("ΟΔΟΣ Москва", ["οδοσ", "москва"]),
        ("東京のRust入門", ["東", "京", "の", "rust", "入", "門"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("\x00\ud800 \U0010ffff", []),
    ],
)
def test_words_of_any_script(title, words):
    assert words_of(title) == words


def test_a_mention_ignores_case_separators_and_a_plural():
    tags = ["time travel", "node.js", "Visas", "c", "c++", "air-travel", "機械学習", "york"]
    assert mentioned(tags, title="TIME-TRAVEL in NodeJS and C++") == {"time travel", "node.js", "c++"}
    assert mentioned(tags, text="My visa, for air travel") == {"Visas", "air-travel"}
    assert mentioned(tags, title="はじめての機械学習入門") == {"機械学習"}
    assert mentioned(tags, name="https://example.org/new-york") == {"york"}
    assert mentioned(tags, name="york-1") == set()  # a name that is no address is only an id


def test_a_mention_counts_as_often_as_it_was_right():
    rows = {f"Why I can {n}": ["life"] for n in range(20)} | {f"Lisbon trip {n}": ["lisbon"] for n in range(20)}
    data = titled(**rows, **{"Guangzhou airport": ["can"]})
    match = TextIndex.of(Counts(data)).match(Description("How can I reach Lisbon"))
    strength = dict(zip(data.tags.take(match.tags), match.evidence[:, evidence.TITLE_MENTION], strict=True))
    assert strength["can"] < 0.05 < 0.95 < strength["lisbon"]


def test_the_words_beside_a_mention_say_which_sense_it_has():
    rows = {f"Written in go {n}": ["go"] for n in range(20)} | {f"Time to go home {n}": ["life"] for n in range(20)}
    data = titled(**rows)
    built, go = TextIndex.of(Counts(data)), data.tags.find("go")
    verb, language = (built.match(Description(title)) for title in ("I had to go back", "A parser in go"))
    assert verb.evidence[verb.tags == go, evidence.TITLE_MENTION] < 0.1
    assert language.evidence[language.tags == go, evidence.TITLE_MENTION] > 0.9


def test_similar_resources_are_those_of_a_plain_cosine():
    data = site()
    built = TextIndex.of(Counts(data))
    vectors = [Counter(dict(zip(*built.vectors.row(row), strict=True))) for row in range(len(data.resources))]
    assert [sum(weight**2 for weight in vector.values()) for vector in vectors] == pytest.approx([1] * 600, abs=1e-5)
    for resource in (3, 77):
        cosines = [sum(weight * vectors[resource][term] for term, weight in other.items()) for other in vectors]
        cosines[resource] = 0
        (description,) = described(data, np.array([resource]))
        found = built.match(description, resource).similar
        assert found.cosines[:10] == pytest.approx(sorted(cosines, reverse=True)[:10], abs=1e-5)
        assert found.cosines == pytest.approx([cosines[other] for other in found.resources], abs=1e-5)


def test_a_term_lists_only_its_newest_resources(monkeypatch):
    monkeypatch.setattr(index, "LISTED", 5)
    data = site([("ann", f"page-{n:02}", ["a"], "same", None, 1_600_000_000 + n) for n in range(40)])
    similar = TextIndex.of(Counts(data)).match(Description("same")).similar
    assert sorted(data.resources.take(similar.resources)) == [f"page-{n}" for n in range(35, 40)]


def test_the_index_is_the_same_however_it_is_cut_up_or_stored(monkeypatch):
    data, asked = site(posts(200)), Description("Rye loaf", "crust", "https://kitchen.example/new")
    whole = TextIndex.of(Counts(data)).match(asked)
    monkeypatch.setattr(index, "_AT_ONCE", 7)
    parts = TextIndex.from_arrays(TextIndex.of(Counts(data)).arrays()).match(asked)
    assert np.array_equal(parts.tags, whole.tags)
    assert np.array_equal(parts.evidence, whole.evidence)


@given(
    st.lists(st.text(max_size=30), min_size=1, max_size=5), st.text(st.characters(exclude_categories=()), max_size=60)
)
def test_any_title_gets_a_list(titles, asked):
    ranker = FolkRank(site([("ann", f"p{n}", ["x", "y"], title, None, None) for n, title in enumerate(titles)]))
    scores = [score for _, score in ranker.recommend("ann", f"https://{asked}", title=asked, explain=True)]
    assert len(scores) == 2
    assert np.isfinite(scores).all()
