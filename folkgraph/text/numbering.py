"""A hash table that numbers 64-bit keys in the order of their arrival. It is two arrays, so a snapshot can hold it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from folkgraph.compiler import inlined, kernel
from folkgraph.data.names import Ids

Hashes = NDArray[np.uint64]

_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Numbering(NamedTuple):
    keys: Hashes  # by slot; 0 where it is free
    numbers: Ids

    def with_room(self, keys: int) -> "Numbering":
        """This table, or a larger one with the same numbers, that `keys` keys leave at least half empty."""
        if 2 * keys < len(self.keys):
            return self
        return self.resized(keys)

    def resized(self, keys: int) -> "Numbering":
        other = empty_numbering(keys)
        _copy(self, other)
        return other

    def in_order(self) -> Hashes:
        """The keys, by number."""
        slots = np.flatnonzero(self.numbers >= 0)
        keys = np.empty(len(slots), np.uint64)
        keys[self.numbers[slots]] = self.keys[slots]
        return keys


@kernel
def empty_numbering(keys: int) -> Numbering:
    slots = 16
    while slots <= 2 * keys:
        slots *= 2
    return Numbering(np.zeros(slots, np.uint64), np.full(slots, -1, np.int32))


@inlined
def _slot(table: Numbering, key: np.uint64) -> np.uint64:
    last = np.uint64(len(table.keys) - 1)
    slot = (key * _MIXER >> np.uint64(32)) & last
    while table.keys[slot] != key and table.keys[slot] != 0:
        slot = (slot + np.uint64(1)) & last
    return slot


@inlined
def number_of(table: Numbering, key: np.uint64) -> int:
    """−1 for a key that it lacks."""
    return int(table.numbers[_slot(table, key)])


@inlined
def numbered(table: Numbering, key: np.uint64, next_number: int) -> int:
    """The key's number, which is `next_number` if the key is new."""
    slot = _slot(table, key)
    if table.keys[slot] == 0:
        table.keys[slot], table.numbers[slot] = key, next_number
    return int(table.numbers[slot])


@kernel
def numbers_of(table: Numbering, keys: Hashes) -> Ids:
    numbers = np.empty(len(keys), np.int32)
    for place, key in enumerate(keys):
        numbers[place] = number_of(table, key)
    return numbers


@kernel
def _copy(table: Numbering, into: Numbering) -> None:
    for slot, key in enumerate(table.keys):
        if key != 0:
            numbered(into, key, table.numbers[slot])
