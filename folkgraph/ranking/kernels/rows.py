"""A range of rows of the adjacency in CSR form, and the three products that the solver takes of it."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from folkgraph.ranking.kernels.compiling import kernel
from folkgraph.ranking.kernels.lanes import Floats, load, store, zero

Columns = NDArray[np.uint32]
Weights = NDArray[np.int32]

# A row's loop overhead, in entries.
ROW_COST = 3


class Rows(NamedTuple):
    """Indices are unsigned, which spares Numba a test for a negative index at every entry."""

    starts: NDArray[np.uint64]
    columns: Columns
    weights: Weights
    degrees: Floats

    @property
    def entries(self) -> int:
        return int(self.starts[-1] - self.starts[0])

    def row(self, row: int) -> tuple[Columns, Weights]:
        entries = slice(self.starts[row], self.starts[row + 1])
        return self.columns[entries], self.weights[entries]

    def split(self, parts: int) -> list[tuple[slice, "Rows"]]:
        """Ranges of about equal work, as views."""
        count = len(self.degrees)
        cuts = [0, count]
        if parts > 1:
            work = self.starts + ROW_COST * np.arange(count + 1, dtype=np.uint64)
            cuts[1:1] = np.searchsorted(work, np.linspace(work[0], work[-1], parts + 1)[1:-1].astype(np.uint64))
        return [
            (slice(first, end), self._replace(starts=self.starts[first : end + 1], degrees=self.degrees[first:end]))
            for first, end in pairwise(cuts)
        ]


@kernel
def gather(rows: Rows, scale: float, source: Floats, into: Floats) -> None:
    """into += scale · D⁻¹ W source"""
    starts, columns, weights, degrees = rows
    for row in range(len(degrees)):
        total = zero(source)
        for entry in range(starts[row], starts[row + 1]):
            total += float(weights[entry]) * load(source, columns[entry])
        store(into, row, load(into, row) + scale / degrees[row] * total)


@kernel
def scatter(rows: Rows, scale: float, source: Floats, into: Floats) -> None:
    """into += scale · Wᵀ source"""
    starts, columns, weights, degrees = rows
    for row in range(len(degrees)):
        share = scale * load(source, row)
        for entry in range(starts[row], starts[row + 1]):
            column = columns[entry]
            store(into, column, load(into, column) + float(weights[entry]) * share)


@kernel
def relay(rows: Rows, scale: float, source: Floats, into: Floats) -> None:
    """into += scale · Wᵀ D⁻¹ W source, reading each row from memory once and storing no value for it."""
    starts, columns, weights, degrees = rows
    for row in range(len(degrees)):
        total = zero(source)
        for entry in range(starts[row], starts[row + 1]):
            total += float(weights[entry]) * load(source, columns[entry])
        share = scale / degrees[row] * total
        for entry in range(starts[row], starts[row + 1]):
            column = columns[entry]
            store(into, column, load(into, column) + float(weights[entry]) * share)
