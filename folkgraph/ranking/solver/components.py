"""The parts of a graph that no walk leaves."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from folkgraph.data.names import Arrays
from folkgraph.ranking.solver.edges import Cache, Edges, no_cache, starts_of
from folkgraph.ranking.solver.kernels import survey
from folkgraph.ranking.solver.kernels.building import Nodes
from folkgraph.ranking.solver.kernels.lanes import Floats
from folkgraph.ranking.solver.kernels.rows import Rows
from folkgraph.ranking.solver.layout import Layout

# Of all degree. Cutting out more, and solving it in full, takes longer than a few sweeps over everything.
LARGEST_SHARE = 1 / 8
_FEW, _MOST = 8, 1 / 2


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
    def of(cls, edges: Edges, cache: Cache = no_cache) -> "Components | None":
        """None where one component has most of the degree. A few tags of each user usually show that."""
        if _joined(edges.layout, edges.user_rows, edges.layout.tags, _FEW)[1].max() > _MOST:
            return None
        components = cls(edges, *cache("components", lambda: _all_components(edges)))
        return None if components.shares.max() > _MOST else components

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
        of_users = self.edges.user_rows.take(nodes[tags:inner] - whole.tags)
        of_resources = self.edges.resource_rows.take(nodes[inner:] - whole.inner)
        for rows in of_users, of_resources:
            rows.columns[:] = renumbered.take(rows.columns)
        return Island(nodes, Edges(layout, of_users, of_resources))


def _joined(layout: Layout, rows: Rows, first: int, most: int) -> tuple[Nodes, Floats]:
    """The roots and shares, going by at most `most` entries in each of the rows of the nodes from `first` on."""
    users, root_of = layout.span("user"), np.arange(first + len(rows.degrees), dtype=np.uint32)
    survey.join(rows.starts, rows.columns, first, most, root_of)
    return root_of, np.bincount(root_of[users], layout.degrees[users]) / float(layout.degrees[users].sum())


def _all_components(edges: Edges) -> Arrays:
    """Resources' rows join all that there is to join, since every assignment is in one."""
    root_of, shares = _joined(edges.layout, edges.resource_rows, edges.layout.inner, edges.layout.inner)
    members = np.sort(root_of.astype(np.int64) << 32 | np.arange(len(root_of))) & 0xFFFFFFFF  # beats an argsort
    return root_of, shares, members, starts_of(np.bincount(root_of)).view(np.int64)
