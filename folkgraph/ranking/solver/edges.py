"""The folksonomy's graph, laid out for the solver."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from folkgraph.data import Folksonomy
from folkgraph.data.names import Arrays
from folkgraph.data.triples import Triples
from folkgraph.ranking.solver.kernels import building
from folkgraph.ranking.solver.kernels.building import Nodes, Offsets
from folkgraph.ranking.solver.kernels.lanes import Floats
from folkgraph.ranking.solver.kernels.rows import Rows
from folkgraph.ranking.solver.layout import Layout, Tally
from folkgraph.threads import run_together

# Given a name and a way to compute some arrays, it returns those arrays. A snapshot's cache has them from last time.
Cache = Callable[[str, Callable[[], Arrays]], Arrays]


def no_cache(name: str, compute: Callable[[], Arrays]) -> Arrays:
    return compute()


@dataclass(frozen=True)
class Edges:
    """The lower triangle of the symmetric adjacency W: users' rows hold tags, and resources' rows hold both."""

    layout: Layout
    user_rows: Rows
    resource_rows: Rows

    @classmethod
    def of(cls, data: Folksonomy) -> "Edges":
        tally = Tally.of(data.triples, len(data.users), len(data.tags), len(data.resources))
        layout = Layout.of(tally, tally.numbering())
        of_resources, of_users = run_together(
            lambda: resource_rows(layout, slice(0, len(data.resources)), data.triples, tally),
            lambda: user_rows(layout, slice(0, len(data.users)), data.triples, tally),
        )
        return cls(layout, of_users, of_resources)

    def arrays(self) -> Arrays:
        layout = self.layout
        return layout.degrees, layout.node_of, layout.tag_ids, *self.user_rows[:3], *self.resource_rows[:3]

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Edges":
        degrees, node_of, tag_ids, user_starts, user_columns, user_weights, starts, columns, weights = arrays
        layout = Layout(len(tag_ids), len(user_starts) - 1, degrees, node_of, tag_ids)
        of_users = Rows(user_starts, user_columns, user_weights, degrees[layout.span("user")])
        return cls(layout, of_users, Rows(starts, columns, weights, degrees[layout.span("resource")]))


def starts_of(lengths: NDArray[np.integer]) -> Offsets:
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts.view(np.uint64)


def user_rows(layout: Layout, rows: slice, triples: Triples, tally: Tally) -> Rows:
    """A range of users' rows, from exactly their assignments, sorted by user."""
    columns = layout.node_of.take(triples.tags)
    return _merged(layout, starts_of(tally.of_user[rows]), columns, layout.degrees[layout.span("user")][rows])


def resource_rows(layout: Layout, rows: slice, triples: Triples, tally: Tally) -> Rows:
    """A range of resources' rows, from exactly their assignments, with each post's together."""
    row_of = layout.node_of[layout.inner :] - np.intp(layout.inner)
    lengths = np.empty(len(row_of), np.int32)
    lengths[row_of] = tally.of_resource[:, 0] + tally.of_resource[:, 1]
    starts = starts_of(lengths[rows])
    cursors = starts.take(row_of - rows.start, mode="clip")
    columns = np.empty(starts[-1], np.uint32)
    building.list_by_resource(
        triples.users, layout.node_of.take(triples.tags), triples.resources, layout.tags, cursors, columns
    )
    return _merged(layout, starts, columns, layout.degrees[layout.span("resource")][rows])


def _merged(layout: Layout, starts: Offsets, columns: Nodes, degrees: Floats) -> Rows:
    weights = np.empty(len(columns), np.int32)
    building.merge_repeats(starts, columns, weights, layout.tags, np.full(layout.tags, -1))
    return Rows(starts, columns[: starts[-1]], weights[: starts[-1]], degrees)
