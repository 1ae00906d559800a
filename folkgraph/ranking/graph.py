"""The folksonomy's graph, laid out for the solver."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from folkgraph.data import Folksonomy
from folkgraph.data.names import Ids
from folkgraph.ranking.kernels import building
from folkgraph.ranking.kernels.building import Counts, Nodes, Offsets
from folkgraph.ranking.kernels.lanes import Floats
from folkgraph.ranking.kernels.rows import Rows
from folkgraph.ranking.shelf import Arrays
from folkgraph.ranking.threads import run_together
from folkgraph.settings import Kind

INNER_KINDS: tuple[Kind, ...] = ("tag", "user")


@dataclass(frozen=True)
class Layout:
    """Nodes are numbered tags first, then users, then resources. Tags and users together are the *inner* nodes."""

    tags: int
    users: int
    degrees: Floats  # by node
    node_of: Nodes  # by position: the ids of tags, then of users, then of resources, each in the order of their names
    tag_ids: Ids  # by node

    @property
    def inner(self) -> int:
        return self.tags + self.users

    def span(self, kind: Kind) -> slice:
        """Where a kind lies, among nodes and among positions alike."""
        if kind == "tag":
            return slice(0, self.tags)
        return slice(self.tags, self.inner) if kind == "user" else slice(self.inner, len(self.degrees))

    def count(self, kind: Kind) -> int:
        span = self.span(kind)
        return int(span.stop - span.start)

    def node(self, kind: Kind, id_: int) -> int:
        return int(self.node_of[self.span(kind).start + id_])

    def by_id(self, kind: Kind, by_node: Floats) -> Floats:
        """One kind's values in the order of its names."""
        return by_node.take(self.node_of[self.span(kind)], axis=0)


@dataclass(frozen=True)
class Graph:
    """The lower triangle of the symmetric adjacency W: users' rows hold tags, and resources' rows hold both."""

    layout: Layout
    user_rows: Rows
    resource_rows: Rows

    @classmethod
    def of(cls, data: Folksonomy) -> "Graph":
        tags, users, resources = len(data.tags), len(data.users), len(data.resources)
        of_user, of_tag = np.zeros(users, np.int32), np.zeros(tags, np.int32)
        of_resource = np.zeros((resources, 2), np.int32)
        building.count(data.user_ids, data.tag_ids, data.resource_ids, of_user, of_tag, of_resource)
        # Much-used tags share cache lines, and resources with rows of one length make loop exits predictable.
        tag_order = _descending(np.minimum(of_tag, 0xFFFF))
        shapes = np.minimum(of_resource, 0xFF)
        resource_order = _descending(shapes[:, 0] << 8 | shapes[:, 1])
        of_resource = of_resource.take(resource_order, axis=0)

        positions = np.concatenate([tag_order, tags + np.arange(users), tags + users + resource_order])
        node_of = np.empty(len(positions), np.uint32)
        node_of[positions] = np.arange(len(positions), dtype=np.uint32)
        degrees = 2.0 * np.concatenate([of_tag[tag_order], of_user, of_resource[:, 0]])
        layout = Layout(tags, users, degrees, node_of, tag_order.astype(np.int32))

        resource_rows, user_rows = run_together(
            lambda: _resource_rows(data, layout, of_resource[:, 0] + of_resource[:, 1]),
            lambda: _merged(layout, "user", starts_of(of_user), node_of.take(data.tag_ids)),
        )
        return cls(layout, user_rows, resource_rows)

    def arrays(self) -> Arrays:
        layout = self.layout
        return layout.degrees, layout.node_of, layout.tag_ids, *self.user_rows[:3], *self.resource_rows[:3]

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Graph":
        degrees, node_of, tag_ids, user_starts, user_columns, user_weights, starts, columns, weights = arrays
        layout = Layout(len(tag_ids), len(user_starts) - 1, degrees, node_of, tag_ids)
        user_rows = Rows(user_starts, user_columns, user_weights, degrees[layout.span("user")])
        return cls(layout, user_rows, Rows(starts, columns, weights, degrees[layout.span("resource")]))


def starts_of(lengths: NDArray[np.integer]) -> Offsets:
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts.view(np.uint64)


def _descending(keys: Counts) -> NDArray[np.intp]:
    return np.argsort(~keys.astype(np.uint16), kind="stable")  # 16-bit keys get a radix sort


def _resource_rows(data: Folksonomy, layout: Layout, lengths: Counts) -> Rows:
    starts = starts_of(lengths)
    cursors = starts.take(layout.node_of[layout.inner :] - np.uint32(layout.inner))
    columns = np.empty(starts[-1], np.uint32)
    tag_nodes = layout.node_of.take(data.tag_ids)
    building.list_by_resource(data.user_ids, tag_nodes, data.resource_ids, layout.tags, cursors, columns)
    return _merged(layout, "resource", starts, columns)


def _merged(layout: Layout, kind: Kind, starts: Offsets, columns: Nodes) -> Rows:
    weights = np.empty(len(columns), np.int32)
    building.merge_repeats(starts, columns, weights, layout.tags, np.full(layout.tags, -1))
    return Rows(starts, columns[: starts[-1]], weights[: starts[-1]], layout.degrees[layout.span(kind)])
