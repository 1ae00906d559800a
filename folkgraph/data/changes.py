"""A folksonomy as an earlier one, its *base*, in which some posts are replaced.

Taking a post in costs what that post is worth. Whatever has the size of the whole is made only when it is asked for.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from folkgraph.data.folksonomy import Folksonomy
from folkgraph.data.names import Ids, Names
from folkgraph.data.renumbering import LaterNames, Place, Positions, Renumbering, Splice, SplicedNames
from folkgraph.data.times import NO_TIME, Times
from folkgraph.data.triples import Triples
from folkgraph.settings import KINDS, Kind

Caption = tuple[str | None, str | None]  # a resource's title and text
Span = tuple[int, int]  # the earliest and the latest time

_SLIGHT = 500  # rows of the base for each changed one
_NO_ROWS, _NO_IDS = np.empty(0, np.int64), np.empty(0, np.int32)


class NewPost(NamedTuple):
    """All that a post now has, which may be nothing. The names are normalised."""

    user: str
    resource: str
    times: Mapping[str, int]  # by tag


class Base:
    """A folksonomy with the sums that all its changed states share."""

    def __init__(self, data: Folksonomy) -> None:
        self.data = data
        self._uses: dict[Kind, Positions] = {}

    def uses(self, kind: Kind) -> Positions:
        if kind not in self._uses:
            self._uses[kind] = np.bincount(self.data.ids(kind))
        return self._uses[kind]

    @cached_property
    def posts(self) -> int:
        return len(self.data.post_starts) - 1

    @cached_property
    def time_span(self) -> Span | None:
        return _span(self.data.times)

    def rows(self, user: Place, resource: Place) -> range:
        """Those of a post. For one that the base lacks, an empty range where they would be."""
        data = self.data
        ends = [user.before, user.before + (0 <= user.id < len(data.users))]
        first, end = data.user_ids.searchsorted(np.array(ends, np.int32))
        ends = [resource.before, resource.before + (0 <= resource.id < len(data.resources))]
        return range(*(first + data.resource_ids[first:end].searchsorted(np.array(ends, np.int32))))


@dataclass(frozen=True, eq=False)
class Changed:
    """Ids in its fields are steady ones: see `Renumbering`. Its names and `data` are those of a fresh read."""

    base: Base
    later_names: Mapping[Kind, LaterNames]
    dropped: Positions = field(default_factory=_NO_ROWS.copy)  # the base's rows of replaced posts, rising
    added: Triples = field(default_factory=lambda: Triples(_NO_IDS, _NO_IDS, _NO_IDS))  # what those posts have now
    times: Times = field(default_factory=_NO_ROWS.copy)  # of the added
    places: Positions = field(default_factory=_NO_ROWS.copy)  # of the added, among the base's rows
    captions: Mapping[int, Caption] = field(default_factory=dict)  # by resource, in place of the base's
    more_posts: int = 0

    @classmethod
    def of(cls, data: Folksonomy) -> "Changed":
        """With no change yet."""
        return cls(Base(data), {kind: LaterNames(data.names(kind)) for kind in KINDS})

    def __len__(self) -> int:
        return len(self.base.data) - len(self.dropped) + len(self.times)

    @property
    def keep_case(self) -> bool:
        return self.base.data.keep_case

    @property
    def posts(self) -> int:
        return self.base.posts + self.more_posts

    @property
    def size(self) -> int:
        """How far it is from its base, in rows."""
        return len(self.dropped) + len(self.times) + len(self.captions)

    @property
    def is_slight(self) -> bool:
        """Whether it is cheaper to keep the changes apart than to make a new base of them."""
        return self.size * _SLIGHT <= len(self.base.data)

    def with_posts(self, posts: Iterable[NewPost], captions: Mapping[str, Caption]) -> "Changed":
        """Each post at most once. Returns this very object if it has them all as they are."""
        posts, later, known = list(posts), dict(self.later_names), {}
        for kind, names in _names_in([post for post in posts if post.times]).items():
            known[kind] = {name: later[kind].place(name) for name in names}
            later[kind] = later[kind].joined_by(known[kind])

        def place(kind: Kind, name: str) -> Place:
            return found if (found := known[kind].get(name)) and found.id >= 0 else later[kind].place(name)

        kept, keys = np.ones(len(self.times), bool), _keys(self.added.users, self.added.resources)
        dropped, rows, more_posts = [self.dropped], [], self.more_posts
        for post in posts:
            user, resource = place("user", post.user), place("resource", post.resource)
            wanted = {place("tag", tag).id: time for tag, time in post.times.items()}
            span, own = self.base.rows(user, resource), np.flatnonzero(keys == (user.id << 32 | resource.id))
            replaced = not span or span.start in self.dropped
            held = _times(self.added.tags, self.times, own) if replaced else self._in_base(span)
            if held != wanted:
                kept[own], more_posts = False, more_posts + bool(wanted) - bool(held)
                dropped.append(_NO_ROWS if replaced else np.arange(span.start, span.stop))
                rows += [(user.id, tag, resource.id, time, span.start) for tag, time in wanted.items()]
        described = {place("resource", name).id: caption for name, caption in captions.items()}
        described = {id_: caption for id_, caption in described.items() if id_ >= 0 and caption != self.caption(id_)}
        if not (rows or described or more_posts != self.more_posts):
            return self
        earlier: list[NDArray[Any]] = [*self.added, self.times, self.places]
        columns = zip(earlier, np.array(rows, np.int64).reshape(-1, 5).T, strict=True)
        *ids, times, places = (np.concatenate([old[kept], new.astype(old.dtype)]) for old, new in columns)
        captioned = {**self.captions, **described}
        return Changed(
            self.base, later, np.sort(np.concatenate(dropped)), Triples(*ids), times, places, captioned, more_posts
        )

    def caption(self, resource: int) -> Caption:
        """By steady id."""
        data = self.base.data
        if resource in self.captions or resource >= len(data.resources):
            return self.captions.get(resource, (None, None))
        title, text = (None if column is None else column[resource].as_py() for column in (data.titles, data.texts))
        return title, text

    def captions_of(self, resources: Ids) -> list[Caption]:
        """By current id."""
        return list(map(self.caption, self.numbering("resource").steady(resources).tolist()))

    def assignments(self, user: int | None, resource: int | None) -> tuple[Triples, Times]:
        """Those of a user, of a resource or of both, in current ids and in the order of `data`."""
        data, own = self.base.data, np.ones(len(self.times), bool)
        first, end = 0, len(data)
        if user is not None:
            (steady,) = self.numbering("user").steady(np.array([user]))
            first, end = data.user_ids.searchsorted(np.array([steady, steady + 1], np.int32))
            own &= self.added.users == steady
        if resource is not None:
            (steady,) = self.numbering("resource").steady(np.array([resource]))
            own &= self.added.resources == steady
        rows = (
            np.arange(first, end)
            if resource is None
            else first + np.flatnonzero(data.resource_ids[first:end] == steady)
        )
        rows = rows[~np.isin(rows, self.dropped)]
        times = np.append(np.full(len(rows), NO_TIME) if data.times is None else data.times[rows], self.times[own])
        both = zip(KINDS, data.triples.select(rows), self.added.select(own), strict=True)
        found = Triples(*(self.numbering(kind).current(np.append(old, new)) for kind, old, new in both))
        order = np.lexsort((found.tags, found.resources, found.users))
        return found.select(order), times[order]

    def _in_base(self, rows: range) -> dict[int, int]:
        return _times(self.base.data.tag_ids, self.base.data.times, np.arange(rows.start, rows.stop))

    @cached_property
    def difference(self) -> tuple[Triples, Ids]:
        """The assignments that came or went, in steady ids, each with 1 or −1."""
        both = np.concatenate([np.stack(self.added), np.stack(self.base.data.triples.select(self.dropped))], axis=1)
        signs = np.repeat(np.array([1, -1], np.int32), [len(self.times), len(self.dropped)])
        order = np.lexsort(both)
        same = (both[:, order[1:]] == both[:, order[:-1]]).all(axis=0)
        alone = order[~(np.append(same, False) | np.append(False, same))[: len(order)]]
        return Triples(*np.ascontiguousarray(both[:, alone])), signs[alone]

    def gains(self, kind: Kind) -> tuple[Ids, Positions]:
        """Steady ids, rising, and how many more assignments each has than in the base."""
        triples, signs = self.difference
        ids, each = np.unique(triples[KINDS.index(kind)], return_inverse=True)
        return ids, np.bincount(each, signs, len(ids)).astype(np.int64)

    def numbering(self, kind: Kind) -> Renumbering:
        return self._kinds[kind][0]

    def names(self, kind: Kind) -> Names:
        return self._kinds[kind][1]

    @cached_property
    def _kinds(self) -> dict[Kind, tuple[Renumbering, Names]]:
        return {kind: self._renumbered(kind) for kind in KINDS}

    def _renumbered(self, kind: Kind) -> tuple[Renumbering, Names]:
        earlier, (ids, gains) = self.base.data.names(kind), self.gains(kind)
        losing = gains < 0
        gone = ids[losing][self.base.uses(kind)[ids[losing]] == -gains[losing]] if losing.any() else _NO_IDS
        later = self.later_names[kind]
        used = np.zeros(len(later.by_id), bool)
        used[ids[ids >= len(earlier)] - len(earlier)] = True
        born, places = later.table[used[later.table[:, 0] - len(earlier)]].T
        numbering = Renumbering(len(earlier), Splice(gone.astype(np.int64), places.copy()), born.astype(np.int32))
        return numbering, SplicedNames(later, numbering) if len(gone) or len(born) else earlier

    @cached_property
    def titles(self) -> pa.LargeStringArray | None:
        return self._captions(self.base.data.titles, 0)

    def _captions(self, earlier: pa.LargeStringArray | None, part: int) -> pa.LargeStringArray | None:
        numbering = self.numbering("resource")
        if not self.size or (earlier is None and not any(caption[part] for caption in self.captions.values())):
            return earlier
        column = pa.nulls(numbering.before, pa.large_string()) if earlier is None else earlier
        # A caption that changed leaves and comes back, after the new names that sort before it.
        again = np.setdiff1d([id_ for id_ in self.captions if id_ < numbering.before], numbering.splice.gone)
        ids = np.concatenate([numbering.born, again]).astype(np.int64)
        places = np.concatenate([numbering.splice.places, again]).astype(np.int64)
        order = places.argsort(kind="stable")
        splice = Splice(np.union1d(numbering.splice.gone, again).astype(np.int64), places[order])
        column = splice.strings(column, [self.caption(id_)[part] for id_ in ids[order].tolist()])
        return column if column.null_count < len(column) else None

    @cached_property
    def data(self) -> Folksonomy:
        """It copies the base once, and sorts only what is new."""
        base = self.base.data
        if not self.size:
            return base
        added = [self.numbering(kind).current(ids) for kind, ids in zip(KINDS, self.added, strict=True)]
        order = np.lexsort((added[1], added[2], added[0]))
        rows = Splice(self.dropped, self.places[order])

        def renumbered(kind: Kind) -> Ids:
            same = self.names(kind) is base.names(kind)
            return base.ids(kind) if same else self.numbering(kind).of_earlier.take(base.ids(kind))

        user_ids, tag_ids, resource_ids = (
            rows.numbers(renumbered(kind), ids[order]) for kind, ids in zip(KINDS, added, strict=True)
        )
        times = None
        if base.times is not None or _span(self.times):
            times = rows.numbers(np.full(len(base), NO_TIME) if base.times is None else base.times, self.times[order])
        users, tags, resources = (Names(self.names(kind).array) for kind in KINDS)
        times = times if times is not None and times.min(initial=NO_TIME) != NO_TIME else None
        ids, texts = (user_ids, tag_ids, resource_ids), self._captions(base.texts, 1)
        return Folksonomy(users, tags, resources, *ids, times, self.titles, base.keep_case, texts=texts)

    @cached_property
    def time_span(self) -> Span | None:
        earlier, times = self.base.time_span, self.base.data.times
        if earlier and times is not None and np.isin(earlier, np.setdiff1d(times[self.dropped], self.times)).any():
            return _span(self.data.times)
        return _span(np.append(self.times, np.array(earlier or (), np.int64)))


def _names_in(posts: list[NewPost]) -> dict[Kind, set[str]]:
    tags = {tag for post in posts for tag in post.times}
    return {"user": {post.user for post in posts}, "tag": tags, "resource": {post.resource for post in posts}}


def _keys(users: Ids, resources: Ids) -> Positions:
    return users.astype(np.int64) << 32 | resources


def _times(tags: Ids, times: Times | None, rows: Positions) -> dict[int, int]:
    return dict(zip(tags[rows].tolist(), [NO_TIME] * len(rows) if times is None else times[rows].tolist(), strict=True))


def _span(times: Times | None) -> Span | None:
    if times is None or (first := int(times.min(initial=NO_TIME))) == NO_TIME:
        return None
    return first, int(times.max(initial=first, where=times != NO_TIME))
