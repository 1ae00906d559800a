"""The `Products` of a changed graph: those of its base, in the base's numbering, and those of Δ."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from folkgraph.ranking.solver.changes import ChangedGraph, SomeRows, summed_row
from folkgraph.ranking.solver.edges import starts_of
from folkgraph.ranking.solver.kernels import rows
from folkgraph.ranking.solver.kernels.lanes import Floats, by_lane, zeros
from folkgraph.ranking.solver.layout import INNER_KINDS
from folkgraph.ranking.solver.products import Products
from folkgraph.settings import Kind

Places = NDArray[np.intp]

_COLUMNS: dict[Kind, tuple[Kind, ...]] = {"user": ("tag",), "resource": INNER_KINDS}


class _Move(NamedTuple):
    """From one numbering of some nodes to another."""

    sources: Places
    missing: Places  # those that the source lacks

    def __call__(self, values: Floats) -> Floats:
        moved = values.take(self.sources, axis=0, out=zeros((len(self.sources), *values.shape[1:])), mode="clip")
        moved[self.missing] = 0
        return moved


class _Moves(NamedTuple):
    to_base: _Move
    from_base: _Move


class ChangedProducts:
    """A node that has gone gives nothing to the base's products, and what they give it is dropped."""

    def __init__(self, base: Products, graph: ChangedGraph) -> None:
        self._base, self._graph = base, graph
        self._known_moves: dict[tuple[Kind, ...], _Moves] = {}

    def gather(self, kind: Kind, scale: float, source: Floats, into: Floats) -> None:
        graph, (places, delta) = self._graph, self._deltas[kind]
        earlier = graph.base.degrees[graph.base.span(kind)]
        means = zeros((len(earlier), *source.shape[1:]))
        self._base.gather(kind, scale, self._moves(_COLUMNS[kind]).to_base(source), means)
        by_lane(means)[:] *= earlier[:, None]
        sums = self._moves((kind,)).from_base(means)
        sums[places[places >= 0]] += _sums(delta.rows, scale, source)[places >= 0]
        by_lane(into)[:] += by_lane(sums) / graph.layout.degrees[graph.layout.span(kind), None]

    def scatter(self, kind: Kind, scale: float, source: Floats, into: Floats) -> None:
        (places, delta), columns = self._deltas[kind], self._moves(_COLUMNS[kind])
        received = zeros((len(columns.to_base.sources), *source.shape[1:]))
        self._base.scatter(kind, scale, self._moves((kind,)).to_base(source), received)
        into += columns.from_base(received)
        rows.scatter(*delta.rows, scale, _Move(places, np.flatnonzero(places < 0))(source), into)

    def relay(self, scale: float, source: Floats, into: Floats) -> None:
        """The base relays every row. A changed one then passes on the difference to what it should have."""
        inner, delta = self._moves(INNER_KINDS), self._deltas["resource"][1].rows
        earlier, before, now = self._changed_rows
        moved = inner.to_base(source)
        self._base.relay(scale, moved, received := zeros(moved.shape))
        shares, surplus = _sums(delta, scale, source), _sums(earlier, scale, moved)
        shares += surplus
        by_lane(shares)[:] *= now
        by_lane(surplus)[:] *= before
        surplus -= shares
        rows.scatter(*earlier, -1.0, surplus, received)
        into += inner.from_base(received)
        rows.scatter(*delta, 1.0, shares, into)

    def resource_row(self, row: int) -> tuple[rows.Columns, rows.Weights]:
        graph = self._graph
        _, steady = graph.steady(graph.layout.inner + row)
        to_base, (columns, weights) = self._moves(INNER_KINDS).to_base, self._earlier_row(steady)
        return summed_row((to_base.sources[columns], weights), self._deltas["resource"][1].row(steady))[1:3]

    def _earlier_row(self, steady: int) -> tuple[rows.Columns, rows.Weights]:
        base = self._graph.base
        if steady >= base.count("resource"):
            return np.empty(0, np.uint32), np.empty(0, np.int32)
        return self._base.resource_row(base.node("resource", steady) - base.inner)

    @cached_property
    def _deltas(self) -> dict[Kind, tuple[Places, SomeRows]]:
        """Δ for the users and resources that changed, by steady id, and each one's row today or −1."""
        graph, deltas = self._graph, {}
        for kind, others in _COLUMNS.items():
            columns = np.concatenate([graph.nodes(other, graph.ends[other]) for other in others])
            delta = SomeRows.of(np.tile(graph.ends[kind], len(others)), columns, np.tile(graph.signs, len(others)))
            deltas[kind] = graph.numberings[kind].current(delta.ids).astype(np.intp), delta
        return deltas

    @cached_property
    def _changed_rows(self) -> tuple[rows.Rows, Floats, Floats]:
        """The base's rows of the changed resources. Then 1 / degree, before and now, or 0 where there is no node."""
        graph, (places, delta) = self._graph, self._deltas["resource"]
        columns, weights = zip(*map(self._earlier_row, delta.ids.tolist()), strict=True)
        starts = starts_of(np.array(list(map(len, columns))))
        earlier = rows.Rows(starts, np.concatenate(columns), np.concatenate(weights), delta.rows.degrees)
        before = graph.base.degrees_by_id["resource"].take(delta.ids, mode="clip")
        now = graph.layout.degrees[graph.layout.inner + places]
        return earlier, ((delta.ids < graph.base.count("resource")) / before)[:, None], ((places >= 0) / now)[:, None]

    def _moves(self, kinds: tuple[Kind, ...]) -> _Moves:
        """For the nodes of some kinds that follow each other, counted from the first."""
        if kinds not in self._known_moves:
            graph, base, layout = self._graph, self._graph.base, self._graph.layout
            forth, back = (np.full(sum(map(one.count, kinds)), -1, np.intp) for one in (base, layout))
            for kind in kinds:
                current = graph.numberings[kind].of_earlier
                olds = base.node_of[base.span(kind)][current >= 0] - np.intp(base.span(kinds[0]).start)
                news = layout.node_of[layout.span(kind)][current[current >= 0]] - np.intp(layout.span(kinds[0]).start)
                forth[olds], back[news] = news, olds
            self._known_moves[kinds] = _Moves(*(_Move(each, np.flatnonzero(each < 0)) for each in (forth, back)))
        return self._known_moves[kinds]


def _sums(some: rows.Rows, scale: float, source: Floats) -> Floats:
    rows.gather(*some, scale, source, sums := zeros((len(some.degrees), *source.shape[1:])))
    return sums
