"""Assignments as bare ids."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from folkgraph.data.names import Ids, Mask
from folkgraph.data.times import Times

_DIGESTED_AT_ONCE = 1 << 15  # rows whose passes stay in the cache
_SCRAMBLER = np.uint64(0x9E3779B97F4A7C15)


class Triples(NamedTuple):
    users: Ids
    tags: Ids
    resources: Ids

    def select(self, rows: Mask | NDArray[np.integer] | slice) -> "Triples":
        return Triples(*(column[rows] for column in self))

    def distinct(self, times: Times | None = None) -> tuple["Triples", Times | None]:
        """Sorted by user, resource and tag. A repeat keeps its earliest time."""
        (users, resources, tags), times = _distinct_rows([self.users, self.resources, self.tags], times)
        return Triples(users, tags, resources), times

    def digest(self) -> int:
        """A sum of one hash for each row, so the digests of parts add up to the whole's, modulo 2⁶⁴."""
        firsts = range(0, len(self.users), _DIGESTED_AT_ONCE)
        return sum(int(self.select(slice(first, first + _DIGESTED_AT_ONCE)).hashes().sum()) for first in firsts) % 2**64

    def hashes(self) -> NDArray[np.uint64]:
        """One for each row."""
        hashes = np.full(len(self.users), _SCRAMBLER)
        for column in (*self, self.users):
            hashes += column.view(np.uint32)
            hashes *= _SCRAMBLER
            hashes ^= hashes >> np.uint64(32)
        return hashes


def _distinct_rows(columns: list[Ids], times: Times | None) -> tuple[list[Ids], Times | None]:
    """Sort the rows of three columns and merge repeats. A row is packed into one integer, which sorts fastest."""
    first, second, third = columns
    if not len(first):
        return columns, times
    first_bits, second_bits, third_bits = (int(column.max()).bit_length() for column in columns)
    keys = first.astype(np.int64)
    keys <<= second_bits
    keys |= second
    pairs = None
    if first_bits + second_bits + third_bits > 63:  # too wide: number the distinct pairs instead
        pairs, keys = np.unique(keys, return_inverse=True)
    keys <<= third_bits
    keys |= third
    if (keys[:-1] < keys[1:]).all():
        return columns, times
    if times is None:
        keys.sort()
    else:
        order = _order_of(keys)
        keys, times = keys[order], times[order]
    if not (distinct := np.append(True, keys[:-1] != keys[1:])).all():
        keys = keys[distinct]
        times = None if times is None else np.minimum.reduceat(times, np.flatnonzero(distinct))
    third = (keys & ((1 << third_bits) - 1)).astype(np.int32)
    keys >>= third_bits
    keys = keys if pairs is None else pairs[keys]
    return [(keys >> second_bits).astype(np.int32), (keys & ((1 << second_bits) - 1)).astype(np.int32), third], times


def _order_of(keys: NDArray[np.int64]) -> NDArray[np.int64]:
    """An argsort in half the time: sort each key's high bits with its position below them, and then what they tie."""
    position_bits = len(keys).bit_length()
    dropped = max(0, int(keys.max()).bit_length() + position_bits - 63)
    order = keys >> dropped << position_bits
    order |= np.arange(len(keys))
    order.sort()
    order &= (1 << position_bits) - 1
    return order[keys[order].argsort(kind="stable")] if dropped else order
