"""Resources in groups: those of one user, and those with one tag. A look-up reads a bounded part of them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from folkgraph.compiler import kernel
from folkgraph.data import Folksonomy
from folkgraph.data.counts import Counts
from folkgraph.data.names import Arrays, Ids, Mask
from folkgraph.data.posts import Positions
from folkgraph.data.times import Times
from folkgraph.ranking.tables import Tables
from folkgraph.text import vectors
from folkgraph.text.index import Vector, digest
from folkgraph.text.numbering import empty_numbering, numbered
from folkgraph.text.vectors import Sparse, Weights

MEMBERS_READ = 2000  # of one group
GROUPS_READ = 250  # tags of one resource, and as many of its taggers


class Groups(NamedTuple):
    """Users' groups are numbered as the users are, and tags' follow."""

    members: Sparse  # by group. A user's are newest first; a tag's are its most posted resources, then its newest
    lengths: Weights  # by group: the norm of its row
    tags: Sparse  # by resource: a vector of length 1 over its tags
    rarity: Weights  # by tag
    tagger_starts: Positions  # by resource
    taggers: Ids  # rising within each resource
    places: Positions  # beside `taggers`: where that post is in `members`
    times: Times  # by resource: when it was first tagged
    sorted_times: Times

    @classmethod
    def of(cls, tables: Tables) -> "Groups":
        def cached() -> Groups:
            arrays = tables.cache(f"groups-{digest(tables.data)}", lambda: _arrays(tables.counts))
            return cls(Sparse(*arrays[:3]), arrays[3], Sparse(*arrays[4:7]), *arrays[7:])

        return tables.kept(Groups, cached)

    @property
    def users(self) -> int:
        return len(self.lengths) - len(self.rarity)

    def posts_on(self, resources: NDArray[np.integer]) -> Positions:
        posts: Positions = self.tagger_starts[resources + 1] - self.tagger_starts[resources]
        return posts

    def taggers_of(self, resource: int) -> Ids:
        return self.taggers[self.tagger_starts[resource] : self.tagger_starts[resource + 1]]

    def read(self, groups: Ids, most_entries: int) -> tuple[Sparse, Ids]:
        """The rows of as many of some groups as fit, over the resources that they hold, and those resources."""
        starts, entries = first_entries(self.members.starts, groups, MEMBERS_READ, most_entries)
        resources, columns = distinct(self.members.columns[entries])
        return Sparse(starts, columns, self.members.weights[entries]), resources


def _arrays(counts: Counts) -> Arrays:
    data, posts, (starts, tags, uses) = counts.data, counts.posts, counts.of_resources
    posted, times = np.diff(counts.resource_starts), counts.resource_times
    timeline = posts.resources[np.lexsort((-posts.sortable_times, posts.users))]
    spread, tagged = np.bincount(tags), Sparse(starts, tags, np.sqrt(uses, dtype=np.float32))
    of_tags = vectors.transposed(
        tagged, np.lexsort((-times, -posted)), np.append(0, spread.clip(0, MEMBERS_READ).cumsum())
    )
    members = Sparse(
        np.append(counts.user_starts[:-1], of_tags.starts + len(timeline)),
        np.append(timeline, of_tags.columns),
        np.append((posted**-0.25).astype(np.float32)[timeline], of_tags.weights),
    )
    squares = np.append(np.bincount(posts.users, members.weights[: len(timeline)] ** 2), np.bincount(tags, uses))
    rarity = np.sqrt(np.log((len(data.resources) + 1) / spread)).astype(np.float32)
    vectors.weigh(tagged, rarity)
    places = np.argsort(timeline, kind="stable")
    by_resource = counts.resource_starts, posts.users[places], places, times, np.sort(times)
    return [*members, np.sqrt(squares).astype(np.float32), *_heaviest(tagged, spread > 1), rarity, *by_resource]


def _heaviest(rows: Sparse, is_shared: Mask) -> Sparse:
    """A tag that no other resource has is the first to go."""
    sizes, kept = np.diff(rows.starts), np.ones(len(rows.columns), bool)
    for row in np.flatnonzero(sizes > GROUPS_READ).tolist():
        tags, weights = rows.row(row)
        kept[rows.starts[row] + np.argsort(-weights * is_shared[tags], kind="stable")[GROUPS_READ:]] = False
    return Sparse(np.append(0, sizes.clip(0, GROUPS_READ).cumsum()), rows.columns[kept], rows.weights[kept])


def rows_of(data: Folksonomy, user: int) -> slice:
    return slice(*data.user_ids.searchsorted(np.array([user, user + 1], np.int32)))


def unit(terms: Ids, weights: NDArray[np.floating], most: int | None = None) -> Vector:
    """A vector of length 1, or its `most` heaviest terms."""
    order = np.argsort(-weights, kind="stable")[:most]
    return Vector(terms[order], (weights[order] / (np.linalg.norm(weights) or 1)).astype(np.float32))


def first_entries(starts: Positions, rows: Ids, each: int, in_all: int) -> tuple[Positions, Positions]:
    """Where the first entries of some rows are, for as many of the rows as fit; and before that, where each begins."""
    sizes = np.minimum(starts[rows + 1] - starts[rows], each)
    bounds = np.append(0, sizes.cumsum())
    bounds = bounds[: bounds.searchsorted(in_all, "right")]
    fitting = len(bounds) - 1
    return bounds, np.arange(bounds[-1]) + (starts[rows[:fitting]] - bounds[:-1]).repeat(sizes[:fitting])


@kernel
def distinct(ids: Ids) -> tuple[Ids, Ids]:
    """The ids in the order of their arrival, and each one's place among those. `np.unique` would sort them."""
    table, found, places, used = empty_numbering(len(ids)), np.empty_like(ids), np.empty_like(ids), 0
    for entry, id_ in enumerate(ids):
        places[entry] = numbered(table, np.uint64(id_ + 1), used)
        if places[entry] == used:
            found[used] = id_
            used += 1
    return found[:used], places


def summed(ids: Ids, weights: NDArray[np.floating]) -> tuple[Ids, NDArray[np.floating]]:
    found, places = distinct(ids)
    return found, np.bincount(places, weights, len(found)).astype(np.float64, copy=False)


@kernel
def _common(few: Ids, many: Ids) -> int:
    count = 0
    for user in few:
        count += many[min(np.searchsorted(many, user), len(many) - 1)] == user
    return count


@kernel
def shared_taggers(starts: Positions, taggers: Ids, resources: Ids, users: Ids) -> Positions:
    """How many of some users, in rising order, tagged each resource."""
    counts = np.zeros(len(resources), np.int64)
    for place, resource in enumerate(resources):
        theirs = taggers[starts[resource] : starts[resource + 1]]
        counts[place] = _common(theirs, users) if len(theirs) < len(users) else _common(users, theirs)
    return counts
