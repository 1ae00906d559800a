import numpy as np
from hypothesis import given, settings

from folkgraph.data.changes import Changed, NewPost
from folkgraph.settings import KINDS
from tests.changes import built, replayed, steps


@settings(max_examples=200)
@given(steps)
def test_changed_data_equals_the_same_built_anew(changes):
    for changed, expected in replayed(changes):
        for kind in KINDS:
            names, numbering = changed.names(kind), changed.numbering(kind)
            spelled, ids = expected.names(kind).array.to_pylist(), np.arange(len(names))
            assert names.take(ids) == spelled
            assert [names.find(name) for name in (*spelled, "absent")] == [*ids, None]
            assert names.find("1") == expected.names(kind).find("1")
            assert np.array_equal(numbering.current(numbering.steady(ids)), ids)
            assert np.array_equal(numbering.of_earlier, numbering.current(np.arange(numbering.before)))
        fresh = Changed.of(expected)
        assert (len(changed), changed.posts, changed.time_span) == (len(expected), fresh.posts, fresh.time_span)
        assert changed.data == expected
        assert changed.data.fingerprint() == expected.fingerprint()


def test_a_post_that_is_read_again_changes_nothing():
    base = Changed.of(built({("ann", "song"): {"jazz": 5}}, {"song": ("A title", None)}))
    posts = [NewPost("ann", "song", {"jazz": 5}), NewPost("bob", "gone", {})]
    assert base.with_posts(posts, {"song": ("A title", None), "gone": (None, None)}) is base
    later = base.with_posts(posts := [NewPost("bob", "song", {"rock": 9})], {})
    assert later.with_posts(posts, {}) is later
