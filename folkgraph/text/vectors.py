"""Descriptions as sparse TF-IDF vectors, and the kernels that build and compare them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from folkgraph.compiler import inlined, kernel
from folkgraph.data.names import Ids
from folkgraph.text.numbering import Hashes, Numbering, empty_numbering, number_of, numbered
from folkgraph.text.words import TITLE, Offsets

Weights = NDArray[np.float32]

TITLE_COUNTS = 3  # a term of the title counts as often as this
KIND_WEIGHTS = np.array([1, 0.35, 0.4, 1], np.float32)  # of a word, four letters, two words, and a host


class Sparse(NamedTuple):
    """A matrix in CSR form."""

    starts: Offsets
    columns: Ids
    weights: Weights

    def row(self, row: int) -> tuple[Ids, Weights]:
        entries = slice(self.starts[row], self.starts[row + 1])
        return self.columns[entries], self.weights[entries]

    def rows(self) -> Ids:
        """The numbers of them all."""
        return np.arange(len(self.starts) - 1, dtype=np.int32)


NO_ROWS = Sparse(np.zeros(1, np.int64), np.empty(0, np.int32), np.empty(0, np.float32))


@inlined
def rarity_of(uses: int, known: Weights) -> float:
    """Of a term that is in so many of the descriptions.

    `known` keeps the results by uses. It begins as zeros, one more than there are descriptions.
    """
    if known[uses] == 0:
        known[uses] = np.log(len(known) / (uses + 0.5)) ** 0.9
    return known[uses]  # type: ignore[no-any-return]


@kernel
def rarities(uses: Ids, known: Weights) -> Weights:
    found = np.empty(len(uses), np.float32)
    for term in range(len(uses)):
        found[term] = rarity_of(uses[term], known)
    return found


@kernel
def gathered(rows: Sparse, later: Sparse, chosen: Ids) -> Sparse:
    """Some rows of two matrices, of which the `later` one's are numbered on from the other's."""
    starts, earlier = np.zeros(len(chosen) + 1, np.int64), len(rows.starts) - 1
    for place, row in enumerate(chosen):
        bounds, own = (rows.starts, row) if row < earlier else (later.starts, row - earlier)
        starts[place + 1] = starts[place] + bounds[own + 1] - bounds[own]
    found = Sparse(starts, np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32))
    for place, row in enumerate(chosen):
        if row < earlier:
            _copy_row(rows, row, found, starts[place])
        else:
            _copy_row(later, row - earlier, found, starts[place])
    return found


@inlined
def _copy_row(rows: Sparse, row: int, into: Sparse, first: int) -> None:
    for place, entry in enumerate(range(rows.starts[row], rows.starts[row + 1])):
        into.columns[first + place], into.weights[first + place] = rows.columns[entry], rows.weights[entry]


@kernel
def counted(terms: Hashes, fields: NDArray[np.uint8], bounds: Offsets, table: Numbering, known: int) -> Sparse:
    """Each description's distinct terms, with the square root of their counts times the weight of their kind.

    New terms get the numbers from `known` up, or are left out if that is negative.
    """
    starts, used = np.zeros(len(bounds), np.int64), 0
    columns, counts, kinds = np.empty(len(terms), np.int32), np.zeros(len(terms), np.float32), np.empty_like(fields)
    for row in range(len(bounds) - 1):
        seen = empty_numbering(bounds[row + 1] - bounds[row])
        for place in range(bounds[row], bounds[row + 1]):
            term = terms[place]
            entry = numbered(seen, term, used)
            if entry == used:
                columns[used] = number_of(table, term) if known < 0 else numbered(table, term, known)
                known += known >= 0 and columns[used] == known
                kinds[used] = term & np.uint64(3)
                used += 1
            counts[entry] += TITLE_COUNTS if fields[place] == TITLE else 1
        starts[row + 1] = used
    for entry in range(used):
        counts[entry] = np.sqrt(counts[entry]) * KIND_WEIGHTS[kinds[entry]]
    return Sparse(starts, columns[:used].copy(), counts[:used].copy())


@kernel
def weigh(rows: Sparse, rarity: Weights) -> None:
    """Multiply by each term's rarity, and scale each row to length 1.

    A term that the index lacks, numbered −1, takes the last rarity. It counts in the length, and then gets no weight.
    """
    starts, columns, weights = rows
    for row in range(len(starts) - 1):
        squares = 0.0
        for entry in range(starts[row], starts[row + 1]):
            weights[entry] *= rarity[columns[entry]]
            squares += weights[entry] ** 2
        for entry in range(starts[row], starts[row + 1]):
            weights[entry] *= (columns[entry] >= 0) / np.sqrt(squares)


@kernel
def transposed(rows: Sparse, order: NDArray[np.intp], starts: Offsets) -> Sparse:
    """For each column, as many of its rows as `starts` has room for: those that come first in `order`."""
    cursors, columns, weights = starts[:-1].copy(), np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
    for row in order:
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            column = rows.columns[entry]
            if cursors[column] < starts[column + 1]:
                columns[cursors[column]], weights[cursors[column]] = row, rows.weights[entry]
                cursors[column] += 1
    return Sparse(starts, columns, weights)


@kernel
def combined(rows: Sparse, chosen: Ids, factors: Weights, most_entries: int) -> tuple[Ids, Weights]:
    """The sum of some rows, each times its factor. It reads them in their order, and stops after `most_entries`."""
    entries = 0
    for row in chosen:
        entries += rows.starts[row + 1] - rows.starts[row]
    left = min(entries, most_entries)
    table, columns, sums, used = empty_numbering(left), np.empty(left, np.int32), np.zeros(left, np.float32), 0
    for place, row in enumerate(chosen):
        end = min(rows.starts[row + 1], rows.starts[row] + left)
        left -= end - rows.starts[row]
        for entry in range(rows.starts[row], end):
            number = numbered(table, np.uint64(rows.columns[entry] + 1), used)
            columns[number], used = rows.columns[entry], max(used, number + 1)
            sums[number] += factors[place] * rows.weights[entry]
    return columns[:used], sums[:used]


@kernel
def products(rows: Sparse, chosen: Ids, columns: Ids, weights: Weights) -> Weights:
    """Each chosen row times one sparse vector."""
    table, sums = empty_numbering(4 * len(columns)), np.zeros(len(chosen), np.float32)
    for place, column in enumerate(columns):
        numbered(table, np.uint64(column + 1), place)
    for place, row in enumerate(chosen):
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            shared = number_of(table, np.uint64(rows.columns[entry] + 1))
            if shared >= 0:
                sums[place] += weights[shared] * rows.weights[entry]
    return sums
