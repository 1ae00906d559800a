"""How the assignments of a load differ from those that are stored."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from folkgraph.data import NO_TIME, Folksonomy
from folkgraph.settings import KINDS

Mask = NDArray[np.bool_]
Longs = NDArray[np.int64]


@dataclass(frozen=True)
class Difference:
    new: Mask  # for each assignment: its post is not stored
    changed: Mask  # for each assignment: its post is stored, but without it or with a later time for it
    described: Mask  # for each resource: it comes with a title or a text that is not the stored one


@dataclass(frozen=True)
class Comparison(Difference):
    missing: Mask  # for each assignment: it is not stored
    surplus: Mask  # for each stored assignment: the data lacks it
    posts: Longs  # for each stored assignment: the position of its post in the data, or -1


def described(data: Folksonomy, stored: Folksonomy | None = None) -> Mask:
    """For each resource, whether it comes with a title or a text that is not the stored one."""
    changed = np.zeros(len(data.resources), bool)
    for ours, theirs in (
        (data.titles, stored.titles if stored else None),
        (data.texts, stored.texts if stored else None),
    ):
        if ours is not None:
            differs = ours.is_valid()
            if stored and theirs is not None:
                before = theirs.take(pc.index_in(data.resources.array, stored.resources.array))
                differs = pc.and_(differs, pc.not_equal(ours, before).fill_null(True))
            changed |= np.array(differs)
    return changed


def compare(data: Folksonomy, stored: Folksonomy, *, retime: bool = False) -> Comparison:
    """With `retime`, a time that is later than the stored one is a change too."""
    # Both sides are sorted by name, so the stored rows stay sorted in the ids of `data`. An unknown name is -1.
    user, tag, resource = (
        pc.index_in(stored.names(kind).array, data.names(kind).array).fill_null(-1).to_numpy()[stored.ids(kind)]
        for kind in KINDS
    )
    first_rows = data.post_starts[:-1]
    post_of_row = np.repeat(np.arange(len(first_rows)), np.diff(data.post_starts))
    posts = _pair(data.user_ids[first_rows], data.resource_ids[first_rows], len(data.resources))
    post = _find(posts, _pair(user, resource, len(data.resources)))
    row = _find(_pair(post_of_row, data.tag_ids, len(data.tags)), _pair(post, tag, len(data.tags)))

    new_post = np.ones(len(posts), bool)
    new_post[post[post >= 0]] = False
    shared = row >= 0
    missing = np.ones(len(data), bool)
    missing[row[shared]] = False
    changed = missing & ~new_post[post_of_row]
    if data.times is not None:
        times, stored_times = data.times[row[shared]], NO_TIME if stored.times is None else stored.times[shared]
        changed[row[shared]] = (times != stored_times) & (times != NO_TIME) if retime else times < stored_times
    return Comparison(new_post[post_of_row], changed, described(data, stored), missing, ~shared, post)


def _pair(major: NDArray[np.integer], minor: NDArray[np.integer], size: int) -> Longs:
    return np.where((major < 0) | (minor < 0), -1, major.astype(np.int64) * size + minor)


def _find(ascending: Longs, wanted: Longs) -> Longs:
    """Each wanted value's position, or -1."""
    if not len(ascending):
        return np.full(len(wanted), -1)
    position = np.minimum(np.searchsorted(ascending, wanted), len(ascending) - 1)
    return np.where(ascending[position] == wanted, position, -1)
