"""The counts that the methods and the text index read."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from folkgraph.data.folksonomy import Folksonomy
from folkgraph.data.names import Ids
from folkgraph.data.posts import Positions, Posts, group_starts
from folkgraph.data.times import NO_TIME, Times

Floats = NDArray[np.float64]


class TagCounts(NamedTuple):
    """How often each user, or each resource, has each tag, in CSR form."""

    starts: Positions
    tags: Ids
    counts: NDArray[np.int32]

    @classmethod
    def of(cls, data: Folksonomy, owners: Ids, size: int) -> "TagCounts":
        pairs, counts = np.unique(owners.astype(np.int64) << 32 | data.tag_ids, return_counts=True)
        return cls(group_starts(pairs >> 32, size), pairs.astype(np.int32), counts.astype(np.int32))

    def row(self, owner: int) -> tuple[Ids, Floats]:
        """Empty for an absent owner."""
        span = slice(*self.starts[owner : owner + 2]) if owner >= 0 else slice(0)
        return self.tags[span], self.counts[span].astype(np.float64)


class Counts:
    """Each table is made when first needed."""

    def __init__(self, data: Folksonomy) -> None:
        self.data = data

    @cached_property
    def posts(self) -> Posts:
        return Posts(self.data)

    @cached_property
    def of_tags(self) -> Floats:
        return np.bincount(self.data.tag_ids).astype(np.float64)

    @cached_property
    def popular(self) -> Positions:
        return np.argsort(-self.of_tags, kind="stable")

    @cached_property
    def of_users(self) -> TagCounts:
        return TagCounts.of(self.data, self.data.user_ids, len(self.data.users))

    @cached_property
    def of_resources(self) -> TagCounts:
        return TagCounts.of(self.data, self.data.resource_ids, len(self.data.resources))

    @cached_property
    def user_starts(self) -> Positions:
        """Where each user's posts begin."""
        return group_starts(self.posts.users, len(self.data.users))

    @cached_property
    def resource_starts(self) -> Positions:
        """Where each resource begins in `by_resource`."""
        return group_starts(self.posts.resources, len(self.data.resources))

    @cached_property
    def by_resource(self) -> Positions:
        """All posts, by resource and then by time."""
        return np.lexsort((self.posts.sortable_times, self.posts.resources))

    @cached_property
    def resource_times(self) -> Times:
        """When each resource was first tagged. One with an undated post counts as the oldest."""
        times = np.full(len(self.data.resources), NO_TIME)
        np.minimum.at(times, self.posts.resources, self.posts.sortable_times)
        return times
