"""A graph as a built one plus a few signed edges: W = W₀ + Δ. Nothing of the size of W₀ is made for it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from folkgraph.data.changes import Changed
from folkgraph.data.names import Ids
from folkgraph.data.renumbering import Integers, Renumbering
from folkgraph.ranking.solver.adjacency import Adjacency
from folkgraph.ranking.solver.edges import starts_of
from folkgraph.ranking.solver.kernels.building import Counts
from folkgraph.ranking.solver.kernels.lanes import Floats
from folkgraph.ranking.solver.kernels.rows import Rows
from folkgraph.ranking.solver.layout import Layout, tag_order
from folkgraph.settings import KINDS, Kind

# The order of the nodes that a base's adjacency lacks. Tags lead, so that they are one range.
_LATER: tuple[Kind, ...] = ("tag", "user", "resource")


class SomeRows(NamedTuple):
    """A few rows of a matrix."""

    ids: NDArray[np.int64]  # rising
    rows: Rows

    @classmethod
    def of(cls, rows: Integers, columns: Integers, weights: Integers) -> "SomeRows":
        """Repeated entries add up. One whose column is −1 only makes its row exist."""
        keys, each = np.unique(rows.astype(np.int64) << 32 | (columns + 1), return_inverse=True)
        sums, (ids, places) = np.bincount(each, weights, len(keys)), np.unique(keys >> 32, return_inverse=True)
        kept = (sums != 0) & (keys.astype(np.uint32) > 0)
        starts = starts_of(np.bincount(places[kept], minlength=len(ids)))
        return cls(ids, Rows(starts, keys[kept].astype(np.uint32) - 1, sums[kept].astype(np.int32), np.ones(len(ids))))

    def row(self, id_: int) -> tuple[Integers, Integers]:
        place = int(self.ids.searchsorted(id_))
        return self.rows.row(place) if self.ids[place : place + 1].tolist() == [id_] else (self.ids[:0], self.ids[:0])


def summed_row(*parts: tuple[Integers, Integers]) -> Rows:
    """One row from parts, with its columns rising. Column −1 is left out."""
    columns, weights = (np.concatenate(some, dtype=np.int64) for some in zip(*parts, strict=True))
    return SomeRows.of(np.zeros(len(columns), np.int64), columns, weights).rows


@dataclass(frozen=True)
class ChangedGraph:
    """Ids are steady or current ones: see `Renumbering`. An *index* is a node of the base's adjacency, or past it."""

    base: Layout
    numberings: dict[Kind, Renumbering]
    ends: dict[Kind, Ids]  # of the assignments that came or went, by steady id
    signs: Ids

    @classmethod
    def of(cls, base: Layout, changed: Changed) -> "ChangedGraph":
        triples, signs = changed.difference
        numberings = {kind: changed.numbering(kind) for kind in KINDS}
        return cls(base, numberings, dict(zip(KINDS, triples, strict=True)), signs)

    @cached_property
    def layout(self) -> Layout:
        """Users and resources are in the order of their names."""
        by_id: dict[Kind, Floats] = {}
        for kind, numbering in self.numberings.items():
            degrees = numbering.splice.numbers(self.base.degrees_by_id[kind], np.zeros(len(numbering.born)))
            ids = numbering.current(self.ends[kind])
            np.add.at(degrees, ids[ids >= 0], 2.0 * self.signs[ids >= 0])
            by_id[kind] = degrees
        order = tag_order(by_id["tag"] / 2)
        degrees = np.concatenate([by_id["tag"][order], by_id["user"], by_id["resource"]])
        node_of = np.arange(len(degrees), dtype=np.uint32)
        node_of[order] = np.arange(len(order))
        return Layout(len(order), len(by_id["user"]), degrees, node_of, order.astype(np.int32))

    def nodes(self, kind: Kind, steady: Integers) -> NDArray[np.int64]:
        """−1 for those that have gone."""
        ids = self.numberings[kind].current(steady)
        return np.where(ids >= 0, self.layout.node_of[self.layout.span(kind)][ids].astype(np.int64), -1)

    def steady(self, node: int) -> tuple[Kind, int]:
        layout = self.layout
        kind: Kind = "tag" if node < layout.tags else "user" if node < layout.inner else "resource"
        id_ = layout.tag_ids[node] if kind == "tag" else node - layout.span(kind).start
        return kind, int(self.numberings[kind].steady(np.array([id_]))[0])

    @cached_property
    def _firsts(self) -> dict[Kind, tuple[int, int, int]]:
        """For each kind, the first index of its earlier nodes and of its later ones, and the end of those."""
        earlier = np.cumsum([0, *map(self.base.count, KINDS)]).tolist()
        counts = [
            int(self.ends[kind].max(initial=self.base.count(kind) - 1)) + 1 - self.base.count(kind) for kind in _LATER
        ]
        later = np.cumsum([earlier[-1], *counts]).tolist()
        return {kind: (earlier[KINDS.index(kind)], *later[at : at + 2]) for at, kind in enumerate(_LATER)}

    def later(self, kind: Kind) -> range:
        """The indexes of the nodes that the base lacks."""
        return range(*self._firsts[kind][1:])

    def indexes(self, kind: Kind, steady: Integers) -> NDArray[np.int64]:
        (earlier, later, _), count = self._firsts[kind], self.base.count(kind)
        return steady.astype(np.int64) + np.where(steady < count, earlier, later - count)

    @cached_property
    def extra(self) -> SomeRows:
        """Δ, by index."""
        ends = [self.indexes(kind, self.ends[kind]) for kind in KINDS]
        rows, columns = np.concatenate(ends * 2), np.concatenate([*ends[1:], *ends[:1], *ends[2:], *ends[:2]])
        return SomeRows.of(rows, columns, np.tile(self.signs, 6))

    def neighbours(self, base: Adjacency, node: int) -> tuple[Ids, Counts]:
        """As `Adjacency.row` gives them for the graph if it is built anew."""
        kind, steady = self.steady(node)
        parts = [self.extra.row(int(self.indexes(kind, np.array([steady]))[0]))]
        if steady < self.base.count(kind):
            parts.append(base.row(self.base.node(kind, steady)))
        _, indexes, weights, _ = summed_row(*parts)
        columns, first = np.empty(len(indexes), np.int32), 0
        for other in KINDS:
            (earlier, later, end), count = self._firsts[other], self.base.count(other)
            for start, stop, offset in ((earlier, earlier + count, earlier), (later, end, later - count)):
                own = (indexes >= start) & (indexes < stop)
                columns[own] = first + self.numberings[other].current(indexes[own].astype(np.int64) - offset)
            first += self.layout.count(other)
        order = np.argsort(columns)
        return columns[order], weights[order]
