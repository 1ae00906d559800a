"""A range of rows of the adjacency in CSR form, and the three products that the solver takes of it."""

from bisect import bisect
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from folkgraph.compiler import inlined, kernel
from folkgraph.ranking.solver.kernels.lanes import Floats, is_zero, load, prefetch, store, zero

Offsets = NDArray[np.uint64]
Columns = NDArray[np.uint32]
Weights = NDArray[np.int32]

# A row's loop overhead, in entries.
ROW_COST = 1
_ONE, _TWO, _THREE, _AHEAD = map(np.uint64, (1, 2, 3, 64))
_CACHED_FLOATS = 400_000


class Rows(NamedTuple):
    """Indices are unsigned, which spares Numba a test for a negative index at every entry."""

    starts: Offsets
    columns: Columns
    weights: Weights
    degrees: Floats

    @property
    def entries(self) -> int:
        return int(self.starts[-1] - self.starts[0])

    def row(self, row: int) -> tuple[Columns, Weights]:
        entries = slice(self.starts[row], self.starts[row + 1])
        return self.columns[entries], self.weights[entries]

    def take(self, chosen: NDArray[np.intp]) -> "Rows":
        """A copy of some rows, in that order."""
        bounds, starts = self.starts.view(np.int64), np.zeros(len(chosen) + 1, np.int64)
        firsts = bounds[chosen]
        lengths = bounds[chosen + 1] - firsts
        lengths.cumsum(out=starts[1:])
        entries = (firsts - starts[:-1]).repeat(lengths)
        entries += np.arange(len(entries))
        return Rows(
            starts.view(np.uint64), self.columns.take(entries), self.weights.take(entries), self.degrees[chosen]
        )

    def split(self, parts: int) -> list[tuple[slice, "Rows"]]:
        """Ranges of about equal work, as views."""
        rows = range(len(self.degrees))
        whole = self.entries + ROW_COST * len(rows)

        def work_before(row: int) -> int:
            return int(self.starts[row] - self.starts[0]) + ROW_COST * row

        cuts = [0, *(bisect(rows, whole * part / parts, key=work_before) for part in range(1, parts)), len(rows)]
        return [
            (slice(first, end), self._replace(starts=self.starts[first : end + 1], degrees=self.degrees[first:end]))
            for first, end in pairwise(cuts)
        ]


@inlined
def _row_sum(columns: Columns, weights: Weights, entry: np.uint64, end: np.uint64, source: Floats) -> Any:
    """Two running sums, so that one addition does not wait for the last."""
    even, odd = zero(source), zero(source)
    while entry + _ONE < end:
        even += float(weights[entry]) * load(source, columns[entry])
        odd += float(weights[entry + _ONE]) * load(source, columns[entry + _ONE])
        entry += _TWO
    if entry < end:
        even += float(weights[entry]) * load(source, columns[entry])
    return even + odd


@inlined
def _add(into: Floats, column: np.uint32, value: Any) -> None:
    store(into, column, load(into, column) + value)


@inlined
def _add_row(
    columns: Columns, weights: Weights, entry: np.uint64, end: np.uint64, share: Any, into: Floats, read: Floats
) -> None:
    """Where the vectors outgrow the cache, it also fetches ahead in `into`, and in `read` for the next row's sum."""
    fetch_ahead = into.size > _CACHED_FLOATS and end + _AHEAD <= np.uint64(len(columns))
    while entry < end:
        if fetch_ahead:
            prefetch(read, columns[entry + _AHEAD])
            prefetch(into, columns[entry + _AHEAD])
        _add(into, columns[entry], float(weights[entry]) * share)
        entry += _ONE


@kernel
def gather(
    starts: Offsets, columns: Columns, weights: Weights, degrees: Floats, scale: float, source: Floats, into: Floats
) -> None:
    """into += scale · D⁻¹ W source"""
    for row in range(len(degrees)):
        total = _row_sum(columns, weights, starts[row], starts[row + 1], source)
        store(into, row, load(into, row) + scale / degrees[row] * total)


@kernel
def scatter(
    starts: Offsets, columns: Columns, weights: Weights, degrees: Floats, scale: float, source: Floats, into: Floats
) -> None:
    """into += scale · Wᵀ source. A source that is mostly zeros, as seeds are, costs little."""
    for row in range(len(degrees)):
        if not is_zero(load(source, row)):
            _add_row(columns, weights, starts[row], starts[row + 1], scale * load(source, row), into, into)


@kernel
def relay(
    starts: Offsets, columns: Columns, weights: Weights, degrees: Floats, scale: float, source: Floats, into: Floats
) -> None:
    """into += scale · Wᵀ D⁻¹ W source, reading each row from memory once and storing no value for it."""
    # Many resources have one post with one or two tags. Rows so short are quicker with no loop, but for fetching ahead.
    is_cached = into.size <= _CACHED_FLOATS
    for row in range(len(degrees)):
        start, end, factor = starts[row], starts[row + 1], scale / degrees[row]
        if is_cached and _TWO <= end - start <= _THREE:
            first, second = columns[start], columns[start + _ONE]
            of_first, of_second = float(weights[start]), float(weights[start + _ONE])
            total = of_first * load(source, first) + of_second * load(source, second)
            if end - start == _THREE:
                third, of_third = columns[start + _TWO], float(weights[start + _TWO])
                share = factor * (total + of_third * load(source, third))
                _add(into, third, of_third * share)
            else:
                share = factor * total
            _add(into, first, of_first * share)
            _add(into, second, of_second * share)
        else:
            _add_row(
                columns, weights, start, end, factor * _row_sum(columns, weights, start, end, source), into, source
            )
