"""The whole symmetric adjacency, for work that reads a tag's row."""

from functools import partial
from typing import NamedTuple

import numpy as np

from folkgraph.data.names import Ids
from folkgraph.ranking.solver.edges import Edges, starts_of
from folkgraph.ranking.solver.kernels import building
from folkgraph.ranking.solver.kernels.building import Counts, Offsets
from folkgraph.ranking.solver.kernels.lanes import Floats
from folkgraph.ranking.solver.kernels.rows import Rows
from folkgraph.settings import KINDS
from folkgraph.threads import run_together


class Adjacency(NamedTuple):
    """W in CSR form, numbered as callers see it: users, then tags, then resources, each in the order of its names."""

    starts: Offsets
    columns: Ids
    weights: Counts
    index_of: Ids  # by the solver's node

    @classmethod
    def of(cls, edges: Edges) -> "Adjacency":
        layout, users, resources = edges.layout, edges.user_rows, edges.resource_rows
        node_at = np.concatenate([layout.node_of[layout.span(kind)] for kind in KINDS])
        index_of = np.empty(len(node_at), np.int32)
        index_of[node_at] = np.arange(len(node_at), dtype=np.int32)

        # Each row holds its part of the lower triangle, then the users' mirror image, then the resources'.
        own = np.concatenate([np.zeros(layout.tags, np.uint64), np.diff(users.starts), np.diff(resources.starts)])
        from_users, from_resources = np.zeros((2, len(node_at)), np.uint64)
        building.count_columns(users, from_users)
        building.count_columns(resources, from_resources)
        starts = starts_of((own + from_users + from_resources)[node_at].view(np.int64))
        columns, weights = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.int32)

        inner = slice(layout.inner)
        user_cursors = starts[index_of[inner]] + own[inner]
        resource_cursors = user_cursors + from_users[inner]
        user_ids, resource_ids = index_of[layout.span("user")], index_of[layout.span("resource")]

        def all_but_the_largest_part() -> None:
            building.copy_rows(users, user_ids, index_of, starts, columns, weights)
            building.copy_rows(resources, resource_ids, index_of, starts, columns, weights)
            building.copy_columns(users, user_ids, user_cursors, columns, weights)

        mirror = partial(building.copy_columns, resources, resource_ids, resource_cursors, columns, weights)
        run_together(mirror, all_but_the_largest_part)
        return cls(starts, columns, weights, index_of)

    def as_rows(self, degrees: Floats) -> Rows:
        return Rows(self.starts, self.columns.view(np.uint32), self.weights, degrees)

    def row(self, node: int) -> tuple[Ids, Counts]:
        """The neighbours of one of the solver's nodes in rising order, with their weights."""
        entries = slice(*self.starts[self.index_of[node] :][:2])
        order = np.argsort(self.columns[entries])
        return self.columns[entries][order], self.weights[entries][order]
