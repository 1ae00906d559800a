import pytest

import folkgraph
from folkgraph.settings import home
from tests.folksonomies import folksonomy, lopsided

ROWS = lopsided()
DATA = folksonomy(ROWS, times=range(10**9, 10**9 + len(ROWS)), titles=[f"É {r}" if "1" in r else "" for *_, r in ROWS])


@pytest.fixture
def ranker_and_exported(database):
    """A function that gives a new connection's ranker, and whether that took an export."""

    def get(**options):
        steps = set()
        with folkgraph.connect(progress=lambda label, *_: steps.add(label)) as graph:
            return graph.ranker(**options), "Reading the graph" in steps

    with folkgraph.connect() as graph:
        graph.load(DATA)
    return get


def answers(ranker):
    return ranker.data, ranker.recommend("u2", "r3"), ranker.recommend("u2", "r3", fast=True)


def test_an_unchanged_database_is_exported_once(ranker_and_exported):
    (first, exported), (second, again) = ranker_and_exported(), ranker_and_exported(times=False)
    assert (exported, again) == (True, False)
    assert answers(first) == answers(second) == answers(folkgraph.FolkRank(DATA))


def test_times_are_exported_when_they_are_first_wanted(ranker_and_exported):
    assert ranker_and_exported(times=False)[0].data.times is None
    assert ranker_and_exported()[0].data == DATA


def test_a_write_in_plain_cypher_shows_unless_an_age_is_allowed(ranker_and_exported, driver):
    ranker_and_exported()
    driver.execute_query("MATCH (tag:Tag {name: 't1'}) SET tag.name = 'renamed'")
    old, exported = ranker_and_exported(max_age=3600)
    assert (old.rank().top("tag", 1)[0].name, exported) == ("t1", False)
    assert ranker_and_exported(max_age=1e-9)[0].rank().top("tag", 1)[0].name == "renamed"
    driver.execute_query("MATCH (resource:Resource {name: 'r1'}) SET resource.title = 'Retitled'")
    assert "Retitled" in ranker_and_exported()[0].data.titles.to_pylist()
    assert len(list(home().glob("snapshots/*/*/data-*"))) == 1


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-9], lambda b: b[:-1] + bytes([b[-1] ^ 64])])
def test_damage_to_any_file_is_repaired(ranker_and_exported, damage):
    expected = answers(ranker_and_exported()[0])
    paths = [path for path in home().glob("snapshots/**/*") if path.name in ("1.npy", "checksums.json", "record.json")]
    assert len(paths) > 8
    for path in paths:
        path.write_bytes(damage(path.read_bytes()))
        assert answers(ranker_and_exported()[0]) == expected
    assert not ranker_and_exported()[1]


def test_a_home_that_cannot_be_written_only_costs_time(ranker_and_exported, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("FOLKGRAPH_HOME", str(tmp_path / "file" / "home"))
    assert answers(ranker_and_exported()[0]) == answers(folkgraph.FolkRank(DATA))


def test_an_export_that_a_removal_overtakes_is_not_saved(ranker_and_exported):
    def remove_at_the_end(label, done, total):
        if (label, done) == ("Reading the graph", total):
            other.remove(user="u2")

    with folkgraph.connect() as other, folkgraph.connect(progress=remove_at_the_end) as graph:
        assert graph.ranker().data == DATA
    assert list(home().glob("snapshots/*")) == []
