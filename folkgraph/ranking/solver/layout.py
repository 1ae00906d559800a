"""How the solver numbers the nodes, and their degrees: all of a graph but its edges."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from folkgraph.data.names import Ids
from folkgraph.data.triples import Triples
from folkgraph.ranking.solver.kernels import building
from folkgraph.ranking.solver.kernels.building import Counts, Nodes
from folkgraph.ranking.solver.kernels.lanes import Floats
from folkgraph.ranking.solver.kernels.leaders import SORTED_BELOW
from folkgraph.settings import KINDS, Kind

INNER_KINDS: tuple[Kind, ...] = ("tag", "user")


class Tally(NamedTuple):
    """Each node's assignments, by id."""

    of_user: Counts
    of_tag: Counts
    of_resource: Counts  # with its posts in a second column

    @classmethod
    def of(cls, triples: Triples, users: int, tags: int, resources: int) -> "Tally":
        tally = cls(np.zeros(users, np.int32), np.zeros(tags, np.int32), np.zeros((resources, 2), np.int32))
        building.count(*triples, *tally)
        return tally

    def numbering(self, shards: int = 1) -> Nodes:
        """Much-used tags share cache lines, and resources with rows of one length make loop exits predictable.

        Resources are dealt out to the shards in turn, so that each range of them has a like mix of rows.
        """
        tags, inner = len(self.of_tag), len(self.of_tag) + len(self.of_user)
        shapes = np.minimum(self.of_resource, 0xFF)
        resource_order = _descending(shapes[:, 0] << 8 | shapes[:, 1])
        dealt = [inner + resource_order[shard::shards] for shard in range(shards)]
        node_of = np.empty(inner + len(shapes), np.uint32)
        node_of[np.concatenate([tag_order(self.of_tag), np.arange(tags, inner), *dealt])] = np.arange(len(node_of))
        return node_of


def tag_order(assignments: NDArray[np.number]) -> NDArray[np.intp]:
    return _descending(np.minimum(assignments, SORTED_BELOW))


def _descending(keys: NDArray[np.number]) -> NDArray[np.intp]:
    return np.argsort(~keys.astype(np.uint16), kind="stable")  # 16-bit keys get a radix sort


@dataclass(frozen=True)
class Layout:
    """Nodes are numbered tags first, then users, then resources. Tags and users together are the *inner* nodes."""

    tags: int
    users: int
    degrees: Floats  # by node
    node_of: Nodes  # by position: the ids of tags, then of users, then of resources, each in the order of their names
    tag_ids: Ids  # by node

    @classmethod
    def of(cls, tally: Tally, node_of: Nodes) -> "Layout":
        tags = len(tally.of_tag)
        degrees, tag_ids = np.empty(len(node_of)), np.empty(tags, np.int32)
        degrees[node_of] = 2.0 * np.concatenate([tally.of_tag, tally.of_user, tally.of_resource[:, 0]])
        tag_ids[node_of[:tags]] = np.arange(tags)
        return cls(tags, len(tally.of_user), degrees, node_of, tag_ids)

    @property
    def inner(self) -> int:
        return self.tags + self.users

    @cached_property
    def degrees_by_id(self) -> dict[Kind, Floats]:
        return {kind: self.by_id(kind, self.degrees) for kind in KINDS}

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
