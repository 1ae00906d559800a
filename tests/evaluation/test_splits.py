from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from folkgraph import FolkGraphError
from folkgraph.data.splits import core, given_posts, hold_out
from tests.folksonomies import folksonomy, lopsided, triples
from tests.methods.habits import from_rows


def slow_core(rows, level):
    posts = {(user, resource) for user, _, resource in rows}
    users, resources = (Counter(post[side] for post in posts) for side in (0, 1))
    tags = Counter(tag for _, tag, _ in rows)
    kept = {row for row in rows if min(users[row[0]], tags[row[1]], resources[row[2]]) >= level}
    return kept if kept == rows else slow_core(kept, level)


@given(triples | st.builds(lopsided, st.integers(0, 9)), st.integers(1, 4))
def test_a_core_is_what_its_definition_says(rows, level):
    if expected := slow_core(set(rows), level):
        assert core(folksonomy(rows), level) == folksonomy(expected)
    else:
        with pytest.raises(FolkGraphError, match=f"level {level} is empty"):
            core(folksonomy(rows), level)


def test_a_post_is_dated_by_its_earliest_assignment_and_undated_ones_are_oldest():
    rows = [("ann", "x", "old", "2001-01-01"), ("ann", "y", "old", "2009-01-01"), ("ann", "z", "new", "2005-01-01")]
    rows += [("ann", "x", "undated", None), ("bob", "x", "only", "2001-01-01")]
    split = hold_out(from_rows(rows), "latest", seed=0)
    assert (split.users, split.resources, split.tags) == (["ann"], ["new"], [["z"]])
    assert split.training == from_rows(rows[:2] + rows[3:])


@pytest.mark.parametrize(("latest", "expected"), [(True, {"b", "c"}), (False, {"a", "b", "c"})])
def test_the_seed_breaks_ties_and_picks_random_posts(latest, expected):
    data = from_rows(
        [("ann", "x", "a", "2001-01-01"), ("ann", "x", "b", "2002-01-01"), ("ann", "x", "c", "2002-01-01")]
    )
    assert {hold_out(data, "latest" if latest else "random", seed=seed).resources[0] for seed in range(20)} == expected


def test_splits_that_cannot_be_made():
    data = folksonomy([("ann", "x", "a"), ("bob", "x", "b")])
    with pytest.raises(FolkGraphError, match="needs times"):
        hold_out(data, "latest", seed=0)
    with pytest.raises(FolkGraphError, match="No user has two posts"):
        hold_out(data, "random", seed=0)
    for pair in (("ann", "b"), ("bob", "nothing"), ("nobody", "a")):
        with pytest.raises(FolkGraphError, match=f"{pair[0]}.*{pair[1]}.*is not in the data"):
            given_posts(data, [pair], source="test")
    with pytest.raises(FolkGraphError, match="nothing to train on"):
        given_posts(data, [("ann", "a"), (" bob", "b")], source="test")
