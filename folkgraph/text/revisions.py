"""The resources whose posts or captions differ from those that an index was built from."""

from typing import NamedTuple

import numpy as np

from folkgraph.data.changes import Changed
from folkgraph.data.names import Ids
from folkgraph.data.posts import group_starts
from folkgraph.data.times import NO_TIME, Times
from folkgraph.text.index import TextIndex
from folkgraph.text.vectors import NO_ROWS, Sparse, gathered
from folkgraph.text.words import Description


class Revisions(NamedTuple):
    """Ids are steady ones: see `Renumbering`. All but `former` have an entry for each of the `resources`."""

    former: Ids  # those of the base that changed or went
    resources: Ids  # those that changed or came, in the order of their names
    current: Ids
    descriptions: list[Description]
    tags_of: Sparse
    times: Times  # when each was first tagged
    places: Ids  # how many of the base's names sort before each

    @classmethod
    def of(cls, index: TextIndex, changed: Changed) -> "Revisions":
        numbering, dropped = changed.numbering("resource"), changed.base.data.resource_ids[changed.dropped]
        touched = np.unique(np.concatenate([dropped, changed.added.resources, np.fromiter(changed.captions, np.int32)]))
        current = np.sort(numbering.current(touched))
        current = current[current >= 0]
        resources, names = numbering.steady(current), changed.names("resource").take(current)
        descriptions = [
            Description(*changed.caption(id_), name) for id_, name in zip(resources.tolist(), names, strict=True)
        ]
        places = resources.copy()
        places[resources >= numbering.before] = numbering.splice.places
        tags_of, times = _tagged(index, changed, resources, current)
        return cls(touched[touched < numbering.before], resources, current, descriptions, tags_of, times, places)


def _tagged(index: TextIndex, changed: Changed, resources: Ids, current: Ids) -> tuple[Sparse, Times]:
    """A resource that loses its first post, and keeps another of the base's, stays as old as it was."""
    numbering, tag_numbering, count = changed.numbering("resource"), changed.numbering("tag"), len(resources)

    def rows(steady: Ids) -> Ids:
        return current.searchsorted(numbering.current(steady)).astype(np.int32)

    def posts_among(users: Ids, rows: Ids) -> tuple[Ids, Ids]:
        """Each post's row, and each assignment's post."""
        keys, each = np.unique(users.astype(np.int64) << 32 | rows, return_inverse=True)
        return keys.astype(np.int32), each.astype(np.int32)

    dropped, added = changed.base.data.triples.select(changed.dropped), changed.added
    dropped = dropped.select(numbering.current(dropped.resources) >= 0)
    lost, gained = rows(dropped.resources), rows(added.resources)
    known = np.flatnonzero(resources < numbering.before)
    posts, times = np.zeros(count, np.int64), np.full(count, NO_TIME)
    posts[known], times[known] = index.tallies.posts[resources[known]], index.tallies.times[resources[known]]
    earlier = gathered(index.tags_of, NO_ROWS, resources[known])
    held = known.repeat(np.diff(earlier.starts))
    uses = np.concatenate([np.rint(earlier.weights * posts[held]), np.full(len(lost), -1), np.ones(len(gained))])

    posts -= np.bincount(posts_among(dropped.users, lost)[0], minlength=count)
    times[posts == 0] = NO_TIME
    new_posts, each = posts_among(added.users, gained)
    posts += np.bincount(new_posts, minlength=count)
    dates = np.full(len(new_posts), NO_TIME)
    np.minimum.at(dates, each, changed.times)
    np.minimum.at(times, new_posts, np.where(dates == NO_TIME, -NO_TIME, dates))

    tags = tag_numbering.current(np.concatenate([earlier.columns, dropped.tags, added.tags]))
    pairs, entries = np.unique(np.concatenate([held, lost, gained]) << 32 | tags + 1, return_inverse=True)
    uses = np.bincount(entries, uses, len(pairs))
    pairs, uses = pairs[uses > 0], uses[uses > 0]
    shares = (uses / posts[pairs >> 32]).astype(np.float32)
    return Sparse(group_starts(pairs >> 32, count), tag_numbering.steady(pairs.astype(np.int32) - 1), shares), times
