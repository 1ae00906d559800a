"""Sorted names after a few have left and a few have joined, at a cost that grows only with those few."""

from bisect import bisect_left, insort
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from folkgraph.data.names import Ids, Names

Positions = NDArray[np.int64]
Integers = NDArray[np.integer]


class Splice(NamedTuple):
    """An edit of a sequence. The items at `gone` leave, and one comes in before each of the `places`. Both rise."""

    gone: Positions
    places: Positions

    def arrivals(self) -> Positions:
        """Where the new items end up."""
        return self.places + np.arange(len(self.places)) - self.gone.searchsorted(self.places)

    def pieces(self, old: Any, new: Any) -> Iterator[Any]:
        """Slices of the two that make up the result."""
        start = taken = 0
        places, arriving = np.unique(self.places, return_counts=True)
        steps = [*zip(places.tolist(), arriving.tolist(), strict=True), *((place, 0) for place in self.gone.tolist())]
        for place, count in sorted(steps, key=lambda step: step[0]):
            if start < place:
                yield old[start:place]
            if count:
                yield new[taken : taken + count]
            start, taken = place + (not count), taken + count
        yield old[start:]

    def numbers(self, old: NDArray[Any], new: NDArray[Any]) -> NDArray[Any]:
        return np.concatenate(list(self.pieces(old, new.astype(old.dtype))))

    def strings(self, old: pa.LargeStringArray, new: Sequence[str | None]) -> pa.LargeStringArray:
        return pa.concat_arrays(list(self.pieces(old, pa.array(new, pa.large_string()))))


@dataclass(frozen=True)
class Renumbering:
    """Between the two ids of a name. Its *current* id is its place among today's names.

    Its *steady* id never changes: it is that among the `before` earlier names, or else counts on from there.
    """

    before: int
    splice: Splice
    born: Ids  # the steady ids of the names that joined, in the order of those names

    def __len__(self) -> int:
        return self.before - len(self.splice.gone) + len(self.born)

    def current(self, steady: Integers) -> Ids:
        """−1 for a name that is not in use."""
        gone, places = self.splice
        left = gone.searchsorted(steady)
        ids = (steady - left + places.searchsorted(steady, side="right")).astype(np.int32)
        ids[gone.searchsorted(steady, side="right") > left] = -1
        later = steady >= self.before
        ids[later] = self._of_later.take(steady[later] - self.before, mode="clip")
        return ids

    def steady(self, current: Integers) -> Ids:
        arrivals, gone = self._arrivals, self.splice.gone
        earlier = arrivals.searchsorted(current)
        kept = current - earlier
        ids = (kept + (gone - np.arange(len(gone))).searchsorted(kept, side="right")).astype(np.int32)
        is_born = arrivals.searchsorted(current, side="right") > earlier
        ids[is_born] = self.born[earlier[is_born]]
        return ids

    @cached_property
    def of_earlier(self) -> Ids:
        """`current` for every earlier name."""
        gone, places = self.splice
        steps = np.ones(self.before + 1, np.int32)
        np.add.at(steps, places, 1)
        steps[gone + 1] -= 1
        ids: Ids = np.cumsum(steps[:-1], dtype=np.int32) - 1
        ids[gone] = -1
        return ids

    @cached_property
    def _arrivals(self) -> Positions:
        return self.splice.arrivals()

    @cached_property
    def _of_later(self) -> Ids:
        ids = np.full(int(self.born.max(initial=self.before)) - self.before + 2, -1, np.int32)
        ids[self.born - self.before] = self._arrivals
        return ids


class Place(NamedTuple):
    id: int  # steady, or −1 for a name that has none
    before: int  # how many of the earlier names sort before it


@dataclass(frozen=True)
class LaterNames:
    """Those that were given a steady id after the `earlier` ones, whether or not they are still in use."""

    earlier: Names
    places: Mapping[str, Place] = field(default_factory=dict)
    by_id: Sequence[str] = ()
    in_order: Sequence[str] = ()
    table: Positions = field(default_factory=lambda: np.empty((0, 2), np.int64))  # the places, in that order

    def place(self, name: str) -> Place:
        if name in self.places:
            return self.places[name]
        before, found = self.earlier.place(name)
        return Place(before if found else -1, before)

    def joined_by(self, places: Mapping[str, Place]) -> "LaterNames":
        """Those of the names that have no id get one."""
        if not (names := sorted(name for name, place in places.items() if place.id < 0)):
            return self
        first = len(self.earlier) + len(self.by_id)
        new = {name: Place(id_, places[name].before) for id_, name in enumerate(names, first)}
        table = np.insert(self.table, [bisect_left(self.in_order, name) for name in names], list(new.values()), axis=0)
        in_order = list(self.in_order)
        for name in names:
            insort(in_order, name)
        return LaterNames(self.earlier, {**self.places, **new}, [*self.by_id, *names], in_order, table)


class SplicedNames(Names):
    """Single names are found and taken without ever making the array."""

    def __init__(self, later: LaterNames, numbering: Renumbering) -> None:
        self._later, self._numbering = later, numbering

    @cached_property
    def array(self) -> pa.LargeStringArray:
        return self._numbering.splice.strings(self._later.earlier.array, self._spelled(self._numbering.born))

    def __len__(self) -> int:
        return len(self._numbering)

    def __getitem__(self, position: int) -> str:
        return self.take([range(len(self))[position]])[0]

    def find(self, name: str) -> int | None:
        steady = self._later.place(name).id
        return None if steady < 0 or (id_ := int(self._numbering.current(np.array([steady]))[0])) < 0 else id_

    def take(self, ids: Sequence[int] | Integers) -> list[str]:
        return self._spelled(self._numbering.steady(np.asarray(ids, np.int64)))

    def _spelled(self, steady: Ids) -> list[str]:
        first, later = self._numbering.before, self._later.by_id
        earlier = iter(self._later.earlier.take(steady[steady < first]))
        return [later[id_ - first] if id_ >= first else next(earlier) for id_ in steady.tolist()]
