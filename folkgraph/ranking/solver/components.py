"""The parts of a graph that no walk leaves."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from folkgraph.ranking.solver.edges import Edges, starts_of
from folkgraph.ranking.solver.kernels import survey
from folkgraph.ranking.solver.kernels.building import Nodes
from folkgraph.ranking.solver.kernels.lanes import Floats
from folkgraph.ranking.solver.kernels.rows import Rows
from folkgraph.ranking.solver.layout import Layout

# Of all degree. Cutting out more, and solving it in full, takes longer than a few sweeps over everything.
LARGEST_SHARE = 1 / 8
_FEW = 8


class Island(NamedTuple):
    """Some whole components, as a graph of their own."""

    nodes: NDArray[np.intp]  # their numbers in the whole graph, in rising order
    edges: Edges


class Components(NamedTuple):
    """A component is known by its lowest node, which is a tag."""

    edges: Edges
    root_of: Nodes
    shares: Floats  # of all degree, by root
    members: NDArray[np.int64]  # of one component after another
    starts: NDArray[np.int64]  # among the members, by root

    @classmethod
    def of(cls, edges: Edges) -> "Components | None":
        """None where one component has most of the degree. A few tags of each user usually show that."""
        layout = edges.layout
        users, root_of = layout.span("user"), np.arange(len(layout.degrees), dtype=np.uint32)
        # Resources' rows join all that users' rows do, since every assignment is in one.
        for rows, first, most in (
            (edges.user_rows, layout.tags, _FEW),
            (edges.resource_rows, layout.inner, layout.inner),
        ):
            survey.join(rows.starts, rows.columns, first, most, root_of[: first + len(rows.degrees)])
            shares = np.bincount(root_of[users], layout.degrees[users]) / layout.degrees[users].sum()
            if shares.max() > 1 / 2:
                return None
        members = np.sort(root_of.astype(np.int64) << 32 | np.arange(len(root_of))) & 0xFFFFFFFF  # beats an argsort
        return cls(edges, root_of, shares, members, starts_of(np.bincount(root_of)).view(np.int64))

    def around(self, seeds: Collection[int]) -> Island | None:
        """The components of some nodes, if they are small enough to be worth cutting out."""
        roots = {int(self.root_of[seed]) for seed in seeds}
        if not roots or sum(self.shares[root] for root in roots) > LARGEST_SHARE:
            return None
        nodes = np.sort(np.concatenate([self.members[self.starts[root] : self.starts[root + 1]] for root in roots]))
        whole = self.edges.layout
        tags, inner = nodes.searchsorted([whole.tags, whole.inner]).tolist()
        own = np.arange(len(nodes), dtype=np.uint32)
        renumbered = np.empty(whole.inner, np.uint32)
        renumbered[nodes[:inner]] = own[:inner]
        layout = Layout(tags, inner - tags, whole.degrees[nodes], own, own[:tags].view(np.int32))
        of_users = _some_rows(self.edges.user_rows, nodes[tags:inner] - whole.tags, renumbered)
        of_resources = _some_rows(self.edges.resource_rows, nodes[inner:] - whole.inner, renumbered)
        return Island(nodes, Edges(layout, of_users, of_resources))


def _some_rows(rows: Rows, chosen: NDArray[np.intp], renumbered: Nodes) -> Rows:
    bounds = rows.starts.view(np.int64)
    lengths = bounds[chosen + 1] - bounds[chosen]
    starts = starts_of(lengths)
    entries = (bounds[chosen] - starts.view(np.int64)[:-1]).repeat(lengths) + np.arange(int(starts[-1]))
    return Rows(starts, renumbered.take(rows.columns[entries]), rows.weights[entries], rows.degrees[chosen])
