"""An index with changes on top, against one that is built anew from the changed data."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from folkgraph import FolkRank
from folkgraph.data import NO_TIME
from folkgraph.data.changes import Changed, NewPost
from folkgraph.methods.learned import wording
from folkgraph.ranking.tables import Tables
from folkgraph.text import changed_index, evidence, index
from folkgraph.text.shares import LEAST_SHARE
from folkgraph.text.words import Description
from tests.changes import replayed
from tests.text.sites import DAY, START, posts, site, titled

_tags = st.sampled_from(["go", "jazz", "rye", "rye loaf", "rye-loaf", "zebra"])
_pages = st.sampled_from(["a", "b", "z", *(f"https://{host}.example/{path}" for host in "xy" for path in ("go", "1"))])
_phrases = st.lists(
    st.sampled_from(["Go", "go", "back", "rye", "loaf", "jazz", "zebras", "東京"]), min_size=1, max_size=4
)
_captions = st.tuples(*[st.none() | _phrases.map(" ".join)] * 2)
_times = st.dictionaries(_tags, st.sampled_from([NO_TIME, 5, 9]), max_size=3)
_posts = st.dictionaries(st.tuples(st.sampled_from(["ann", "bob", "eve"]), _pages), _times, max_size=10)
steps = st.lists(st.tuples(_posts, st.dictionaries(_pages, _captions, max_size=5)), min_size=2, max_size=4)
descriptions = st.builds(lambda caption, page: Description(*caption, page), _captions, _pages)

ROWS = list(posts())
NOW = (START + 1000 * DAY) * 10**6


def both(changed):
    return Tables(changed.base.data).after(changed, None), Tables(changed.data)


def by_tag(match):
    return match.evidence[match.tags.argsort()]


def shares(matcher, match):
    """By term, in the order of the terms' weights, and by tag."""
    of_terms, table = matcher.grounds(match)[0], np.zeros((len(match.vector.terms), len(matcher.overall)))
    for place, row in enumerate(table):
        np.put(row, *of_terms.row(place))
    return table


@given(steps, descriptions, st.sampled_from([0, changed_index.RECOUNTED]), st.integers(-1, 6))
def test_all_but_the_priors_is_as_in_a_fresh_index(changes, asked, recounted, resource):
    for changed, expected in replayed(changes):
        if not (len(changed) and len(changed.base.data) and changed.size):
            continue
        base, fresh, own = (
            Tables(changed.base.data).text,
            Tables(expected).text,
            min(resource, len(expected.resources) - 1),
        )
        lagless = base._replace(tallies=base.tallies._replace(priors=fresh.tallies.priors))
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(changed_index, "RECOUNTED", recounted)
            matcher = changed_index.ChangedIndex(lagless, changed)
            ours, theirs = matcher.match(asked, own), fresh.match(asked, own)
            assert shares(matcher, ours) == pytest.approx(shares(fresh, theirs), abs=1e-5)
        assert ours.trust == theirs.trust
        assert matcher.overall == pytest.approx(fresh.overall, abs=1e-6)
        assert np.array_equal(*(each.counted(ours.words).columns < 0 for each in (matcher, fresh)))
        assert np.array_equal(matcher.spread(ours.vector.terms), fresh.spread(theirs.vector.terms))
        assert dict(zip(*matcher.similar(ours.vector, 9, own), strict=True)) == dict(zip(*ours.similar, strict=True))
        assert ours.vector.weights == pytest.approx(theirs.vector.weights, abs=1e-6)
        assert dict(zip(*ours.similar, strict=True)) == pytest.approx(dict(zip(*theirs.similar, strict=True)), abs=1e-5)
        assert sorted(ours.tags) == sorted(theirs.tags)
        assert by_tag(ours) == pytest.approx(by_tag(theirs), abs=1e-4)


@pytest.mark.parametrize("recounted", [0, 200])
@pytest.mark.parametrize("times", [range(40), [0] * 40, range(40, 0, -1)])
def test_a_term_goes_on_listing_only_its_newest_resources(monkeypatch, recounted, times):
    monkeypatch.setattr(index, "LISTED", 5)
    monkeypatch.setattr(changed_index, "RECOUNTED", recounted)
    rows = [("ann", f"https://x.example/{n:02}", [f"t{n % 3}"], "same", None, START + at) for n, at in enumerate(times)]
    later = [rows[n] for n in (0, 2, 20, 36, 39)]
    changed = Changed.of(site([row for row in rows if row not in later])).with_posts(
        [NewPost(user, page, {tag: time * 10**6}) for user, page, (tag,), _, _, time in later],
        {row[1]: ("same", None) for row in later},
    )
    ours, theirs = (each.matcher.match(Description("same", None, "https://x.example/")) for each in both(changed))
    assert sorted(ours.similar.resources) == sorted(theirs.similar.resources)
    assert by_tag(ours) == pytest.approx(by_tag(theirs), abs=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_a_common_term_is_off_by_less_than_the_least_share(monkeypatch, seed):
    monkeypatch.setattr(changed_index, "RECOUNTED", 20)
    random = np.random.default_rng(seed)
    edits = [
        NewPost(*ROWS[row][:2], dict.fromkeys(random.choice(["go", "jazz", "fad"], random.integers(3)).tolist(), NOW))
        for row in random.choice(len(ROWS), 60, replace=False)
    ]
    matchers = [each.matcher for each in both(Changed.of(site(ROWS)).with_posts(edits, {}))]
    for _, page, _, title, text, _ in ROWS[:20]:
        ours, theirs = (shares(each, each.match(Description(title, text, page))) for each in matchers)
        assert np.abs(ours - theirs).max() <= 2 * LEAST_SHARE


def test_a_new_tag_that_is_a_common_word_is_seldom_meant():
    base = titled(**{f"Why I can {n}": ["life"] for n in range(200)})
    changed = Changed.of(base).with_posts(
        [NewPost("ann", "new", {"can": NOW, "lisbon": NOW})], {"new": ("Lisbon", None)}
    )
    match = both(changed)[0].matcher.match(Description("How can I reach Lisbon"))
    strength = dict(zip(changed.names("tag").take(match.tags), match.evidence[:, evidence.TITLE_MENTION], strict=True))
    assert strength["can"] < 0.05 < 0.5 < strength["lisbon"]


def test_questions_see_each_change_without_a_copy_of_the_data():
    base = Changed.of(site([*ROWS, ("eve", "https://gone.example/", ["gone"], "Quokka sightings", None, START)]))
    edits = [NewPost("eve", "https://gone.example/", {}), NewPost("zoe", "https://aaa.example/", {"apiary": NOW})]
    captions = {"https://aaa.example/": ("Keeping honeybees", None), ROWS[0][1]: ("Kumquat lessons", None)}
    ours = FolkRank(Tables(base.base.data).after(base.with_posts(edits, captions), None))
    theirs = FolkRank(base.with_posts(edits, captions).data)
    for title, tags in (("Honeybees", ["apiary"]), ("My apiary", ["apiary"]), ("Kumquat", ROWS[0][2])):
        found, expected = (each.recommend(title=title, k=1, explain=True) for each in (ours, theirs))
        assert found[0].name in tags and found[0].score == pytest.approx(expected[0].score, rel=0.02)
        why, wanted = found.explanations[0].text, expected.explanations[0].text
        assert (why.mentioned_in, why.words) == (wanted.mentioned_in, wanted.words)
        assert dict(why.similar) == pytest.approx(dict(wanted.similar), abs=1e-5)
    best = ours.topic(title="honeybees").top("resource", 1)
    assert best.titles == {"https://aaa.example/": "Keeping honeybees"}
    assert ours.recommend(title="Quokka").is_global
    assert dict(ours.recommend(title="Gone", k=20)).keys() == set(theirs.data.tags)
    assert not {"data", "titles"} & vars(ours.tables.changed).keys()


@pytest.fixture(scope="module")
def after_some_posts():
    later = [*ROWS[590:], ("zoe", "https://aaa.example/", ["apiary"], "Keeping honeybees", None, START)]
    edits = [NewPost(user, page, dict.fromkeys(tags, time * 10**6)) for user, page, tags, _, _, time in later]
    captions = {row[1]: row[3:5] for row in later}
    return Changed.of(site(ROWS[:590])).with_posts([*edits, NewPost(*ROWS[0][:2], {})], captions)


def test_related_resources_need_no_new_index(after_some_posts):
    ours, theirs = map(FolkRank, both(after_some_posts))
    for asked in ({"resource": ROWS[595][1]}, {"resource": ROWS[1][1]}, {"title": "Honeybees"}, {"user": ROWS[595][0]}):
        found, expected = ours.related(**asked), theirs.related(**asked)
        assert dict(found) == pytest.approx(dict(expected), abs=1e-5)
        assert found.reasons == expected.reasons
    assert not ours.tables.holds(index.TextIndex)


def test_only_the_linear_model_of_the_learned_method_lags(after_some_posts):
    ours, theirs = both(after_some_posts)
    for asked in (Description("Honeybees in an apiary"), Description("Rye, a wormhole and bebop")):
        (tags, found), (wanted, expected) = (
            wording.WordFeatures(each).evidence(each.matcher.match(asked)) for each in (ours, theirs)
        )
        assert np.array_equal(tags, wanted)
        assert found[:, evidence.VOTE] == pytest.approx(expected[:, evidence.VOTE], abs=1e-5)
    assert found[:, wording.LINEAR] == pytest.approx(expected[:, wording.LINEAR], abs=0.05)
    assert not ours.holds(index.TextIndex)
