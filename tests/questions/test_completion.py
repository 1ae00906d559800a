import numpy as np
import pytest

import folkgraph
from folkgraph import FolkRank
from folkgraph.questions import completion
from folkgraph.questions.completion import Completion
from tests.folksonomies import folksonomy, lopsided

TITLES = [
    *("Chicago", "Chick Corea", "Chicane", "Chic", "Jay-Z", "Trentemøller", "Björk: Début", "Matrix, The (1999)"),
    *("AC/DC", "Guns N' Roses", "!!!", "Wham!!!", "Straße", "Łódź", "東京事変", "Ёлка", "C", "C#", "C++", None),
]


def completer(kind, names, titles=None):
    """The scores fall in the order given."""
    data = folksonomy([(name, name, name) for name in names], titles=titles)
    scores = -np.array([names.index(name) for name in data.names(kind).array.to_pylist()], float)
    return lambda text, k=3: [name for name, _ in Completion.of(data, kind, scores).complete(text, k)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("chic", ["Chic", "Chicago", "Chick Corea"]),
        ("hic", []),
        ("jay z", ["Jay-Z"]),
        ("JAYZ", ["Jay-Z"]),
        ("trentemoller", ["Trentemøller"]),
        ("debut  bjo", ["Björk: Début"]),
        ("The Matrix", ["Matrix, The (1999)"]),
        ("The Matrix Reloaded", []),
        ("acdc", ["AC/DC"]),
        ("guns n’ roses", ["Guns N' Roses"]),
        ("Chick Cor…", ["Chick Corea"]),
        ("!!!", ["!!!", "Wham!!!"]),
        (".*", []),
        ("strasse", ["Straße"]),
        ("lodz", ["Łódź"]),
        ("事変", ["東京事変"]),
        ("елка", ["Ёлка"]),
        ("c++", ["C++", "C", "C#"]),
        ("", ["Chicago", "Chick Corea", "Chicane"]),
        ("x" * 4000, []),
    ],
    ids=lambda value: str(value)[:20],
)
def test_titles(monkeypatch, text, expected):
    monkeypatch.setattr(completion, "_PAGE", 4)
    names = [str(number) for number in range(len(TITLES))]
    assert [TITLES[int(name)] for name in completer("resource", names, TITLES)(text)] == expected


def test_names():
    assert completer("user", ["12490", "user 12491", "1249"])("User 1249", 2) == ["1249", "12490"]
    assert completer("tag", ["hip hop soul", "hop", "hip-hop"])("hop hip", 1) == ["hip-hop"]
    addresses = ["https://example.org/kind-of-blue", "https://example.org/blue-kind"]
    assert completer("resource", addresses)("example.org/k") == addresses[:1]


def test_the_rest_follow_rank_across_pages(monkeypatch):
    monkeypatch.setattr(completion, "_PAGE", 4)
    data = folksonomy([*lopsided(), ("alone", "t", "r1")])
    ranking = FolkRank(data).rank()
    found = Completion.of(data, "tag", ranking.scores("tag")).complete("t", 12)
    assert found == [("t", dict(ranking.top("tag", 99))["t"]), *ranking.top("tag", 11)]


def test_every_artist_of_lastfm_is_found_by_its_title(real_data):
    data = folkgraph.read(real_data / "lastfm")
    complete = Completion.of(data, "resource", np.bincount(data.resource_ids).astype(float)).complete
    titled = [pair for pair in zip(data.resources.array.to_pylist(), data.titles.to_pylist(), strict=True) if pair[1]]
    assert len(titled) > 12_000
    # A title such as "311" is also the name of another artist, which comes first.
    missed = [(name, title) for name, title in titled if name not in dict(complete(title, 1))]
    assert [title for name, title in missed if name not in dict(complete(title, 2))] == []
