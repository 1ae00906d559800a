"""A view of a base with changes, against one of the same data read anew."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from folkgraph.data import NO_TIME
from folkgraph.data.changes import Changed, NewPost
from folkgraph.data.posts import Posts
from folkgraph.methods.related.likeness import trust
from folkgraph.questions import lookups
from folkgraph.questions.view import Solving, View
from folkgraph.settings import KINDS
from folkgraph.text.index import TextIndex
from tests.changes import replayed, steps
from tests.folksonomies import folksonomy
from tests.store.stores import many_triples

names = st.sampled_from(["0", "1", "15", "é", "none"])


def view(changed, earlier=None):
    return View(changed, {}, Solving(), None, earlier)


def both(changed):
    return view(changed), view(Changed.of(changed.data))


def assert_same_names(ours, theirs, kind, text, k):
    found, expected = (each.complete(kind, text, k) for each in (ours, theirs))
    assert [score for _, score in found] == pytest.approx([score for _, score in expected], abs=2e-6)
    assert dict(found).items() <= dict(ours.ranking.top(kind, 10_000) if found else ()).items()
    assert dict(found).keys() <= dict(theirs.complete(kind, text, 10_000)).keys()


@given(steps, names | st.none(), names, st.sampled_from(["", "1", "on", "two", "e", "!"]))
def test_look_ups_are_those_of_a_fresh_view(changes, user, resource, text):
    for changed, expected in replayed(changes):
        if not len(changed.base.data):
            continue
        ours, theirs, stored = view(changed), view(Changed.of(expected)), Posts(expected)
        for asked in (lookups.PostsOf(user=user, resource=resource), lookups.PostsOf(user=resource, k=2, offset=1)):
            assert lookups.posts(ours, asked) == lookups.posts(theirs, asked)
        own = expected.users.take(stored.users).count(resource)
        assert lookups.posts(ours, lookups.PostsOf(user=resource))["total"] == own
        among = lookups.Among(tag=[resource], resource=[resource])
        assert lookups.names(ours, among) == lookups.names(theirs, among)
        for kind in KINDS:
            assert_same_names(ours, theirs, kind, text, 3)
        assert not (changed.size and {"data", "titles"} & vars(changed).keys())


def test_completion_finds_what_rose_from_far_down_and_drops_what_went():
    data = folksonomy([*many_triples(5000), ("u1", "t-low", "r1"), ("u1", "t", "gone")])
    risen = [NewPost(f"fan{n}", "r1", {"t-low": NO_TIME, "t-new": NO_TIME}) for n in range(500)]
    ours, theirs = both(Changed.of(data).with_posts([*risen, NewPost("u1", "gone", {})], {}))
    assert_same_names(ours, theirs, "tag", "t", 5)
    assert dict(ours.complete("tag", "t", 5)).keys() >= {"t-low", "t-new"}


def test_a_new_base_is_prepared_for_what_the_last_one_was_asked():
    data = folksonomy([(f"u{n}", f"t{n % 3}", f"https://example.org/page-{n}") for n in range(20)])
    first = view(Changed.of(data))
    first.prepare()
    assert not first.ranker.tables.holds(TextIndex)
    first.ranker.related("https://example.org/page-1")
    second = view(Changed.of(data), first)
    second.prepare()
    assert second.ranker.tables.holds(TextIndex) and second.ranker.tables.holds(trust)


_ASKING = """
from numba.core.dispatcher import Dispatcher
import gc
from folkgraph.data.changes import Changed, NewPost
from folkgraph.questions.view import Solving, View, compile_kernels
from tests.text.sites import posts, site

def compiled():
    kernels = [each for each in gc.get_objects() if issubclass(type(each), Dispatcher)]
    return {(each.__name__, str(types)) for each in kernels for types in each.signatures}

compile_kernels(Solving())
before, rows = compiled(), list(posts())
base, (user, page) = Changed.of(site(rows)), rows[1][:2]
for edits in ([], [NewPost("zoe", "new", {"bees": 5})], [NewPost(*rows[0][:2], {})], [NewPost(user, page, {"go": 5})]):
    ranker = View(base.with_posts(edits, {page: ("Bees", None)}), {}, Solving()).ranker
    for options in ({}, {"fast": True}, {"explain": True}, {"precise": True}):
        ranker.recommend(user, page, title="Bees and rye", **options)
    ranker.recommend_many([(user, page)] * 20)
    ranker.topic(title="bees"), ranker.related(page).reasons, ranker.related(user=user).reasons
assert before
print(*sorted(map(str, compiled() - before)), sep="\\n", end="")
"""


def test_no_question_waits_for_the_compiler():
    """In a process of its own, where no other test has called a kernel."""
    done = subprocess.run([sys.executable, "-c", _ASKING], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr, done.stdout) == (0, "", "")
