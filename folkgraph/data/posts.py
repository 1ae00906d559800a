"""A folksonomy seen as posts."""

from datetime import UTC, datetime, timedelta
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from folkgraph.data import limits
from folkgraph.data.columns import quote
from folkgraph.data.folksonomy import Folksonomy
from folkgraph.data.names import Mask
from folkgraph.data.times import NO_TIME, Times, since_1970
from folkgraph.errors import InputError

Positions = NDArray[np.int64]

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


class Posts:
    """Parallel arrays with an entry for each post, sorted by user and resource."""

    def __init__(self, data: Folksonomy) -> None:
        self.data, self.starts = data, data.post_starts
        self.users, self.resources = data.user_ids[self.starts[:-1]], data.resource_ids[self.starts[:-1]]
        self.sizes = np.diff(self.starts)

    def __len__(self) -> int:
        return len(self.users)

    @cached_property
    def times(self) -> Times:
        """A post is dated by its earliest assignment."""
        if self.data.times is None:
            return np.full(len(self), NO_TIME)
        return np.minimum.reduceat(self.data.times, self.starts[:-1])

    @cached_property
    def sortable_times(self) -> Times:
        """Posts with no date count as the oldest."""
        return np.where(self.times == NO_TIME, -NO_TIME, self.times)

    def rows(self, posts: Positions | Mask) -> Mask:
        """Which assignments belong to some posts."""
        chosen = np.zeros(len(self), bool)
        chosen[posts] = True
        return np.repeat(chosen, self.sizes)

    def find(self, users: NDArray[np.integer], resources: NDArray[np.integer]) -> Positions:
        """The post of each pair of ids, or -1."""
        width = np.int64(len(self.data.resources))
        keys, wanted = self.users * width + self.resources, users * width + resources
        found = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
        return np.where((keys[found] == wanted) & (users >= 0) & (resources >= 0), found, -1)


def group_starts(ids: NDArray[np.integer], groups: int) -> Positions:
    """Where each id begins once they are sorted, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(np.bincount(ids, minlength=groups))])


def to_datetime(microseconds: int) -> datetime | None:
    return None if microseconds == NO_TIME else _EPOCH + microseconds * _MICROSECOND


def to_microseconds(time: datetime | None) -> int:
    """A time with no zone is in UTC, as in files."""
    if time is None:
        return NO_TIME
    if not isinstance(time, datetime):
        raise InputError(f"A post's time is a datetime or None, not {time!r}.")
    return since_1970(time)


def refuse_crowded_posts(data: Folksonomy) -> None:
    step = limits.TAGS_IN_POST
    crowded = (data.user_ids[step:] == data.user_ids[:-step]) & (data.resource_ids[step:] == data.resource_ids[:-step])
    if crowded.any():
        row = crowded.argmax()
        post = f"{quote(data.users[data.user_ids[row]])} on {quote(data.resources[data.resource_ids[row]])}"
        raise InputError(f"The post of {post} has more than {step:,} tags. Check --columns, or remove some.")
