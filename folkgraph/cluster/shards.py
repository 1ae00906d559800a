"""What a worker does for a graph that no process holds. A shard is a range of users' rows and one of resources'."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from folkgraph.data.names import Ids
from folkgraph.data.triples import Triples
from folkgraph.errors import ClusterError
from folkgraph.ranking.solver import edges
from folkgraph.ranking.solver.kernels import rows
from folkgraph.ranking.solver.kernels.building import Nodes
from folkgraph.ranking.solver.kernels.lanes import Floats, zeros
from folkgraph.ranking.solver.kernels.rows import Rows
from folkgraph.ranking.solver.layout import Layout, Tally
from folkgraph.settings import Kind

CHANGED = "A lost worker's slice had changed when it was read again. Run this again."


@dataclass(frozen=True)
class Partition:
    """Which shard gets which rows. It is as long as the nodes, and holds no edge."""

    new_ids: tuple[Ids, Ids, Ids]  # of users, tags and resources; -1 for a name with no assignment
    sizes: tuple[int, int, int]
    node_of: Nodes
    cuts: dict[Kind, NDArray[np.intp]]  # the first row of each shard, and the end

    @classmethod
    def of(cls, tally: Tally, shards: int) -> "Partition":
        used = tally.of_user > 0, tally.of_tag > 0, tally.of_resource[:, 0] > 0
        users, tags, resources = (np.where(mask, np.cumsum(mask) - 1, -1).astype(np.int32) for mask in used)
        tally = Tally(*(counts[mask] for counts, mask in zip(tally, used, strict=True)))
        layout = Layout.of(tally, tally.numbering(shards))

        def cuts(kind: Kind) -> NDArray[np.intp]:
            before = np.append(0, np.cumsum(layout.degrees[layout.span(kind)]))
            return np.searchsorted(before, np.linspace(0, before[-1], shards + 1))

        sizes = layout.users, layout.tags, layout.count("resource")
        return cls(
            (users, tags, resources), sizes, layout.node_of, {"user": cuts("user"), "resource": cuts("resource")}
        )

    def rows(self, kind: Kind, shard: int) -> slice:
        return slice(*self.cuts[kind][shard : shard + 2].tolist())


@dataclass(frozen=True)
class Piece:
    """What one slice sends to one shard."""

    of_users: Triples
    of_resources: Triples

    def __sizeof__(self) -> int:
        return sum(column.nbytes for column in (*self.of_users, *self.of_resources))


class Summary(NamedTuple):
    tally: Tally  # of the assignments in its users' rows; all shards' add up to the graph's
    digests: tuple[int, int]  # of the assignments in its users' rows, and in its resources'


@dataclass(frozen=True)
class Shard:
    rows: dict[Kind, Rows]
    summary: Summary

    def __sizeof__(self) -> int:
        """Dask moves a small task to a large shard, once it knows which is which."""
        return sum(array.nbytes for part in self.rows.values() for array in part)


def tally_of(triples: Triples, sizes: tuple[int, int, int]) -> Tally:
    return Tally.of(triples, *sizes)


def divide(triples: Triples, partition: Partition) -> list[Piece]:
    triples = Triples(*(new_ids[column] for new_ids, column in zip(partition.new_ids, triples, strict=True)))
    if min(column.min(initial=0) for column in triples) < 0:
        raise ClusterError(CHANGED)
    inner = sum(partition.sizes[:2])
    user_shards = np.searchsorted(partition.cuts["user"], triples.users, "right") - 1
    resource_shards = (
        np.searchsorted(partition.cuts["resource"] + inner, partition.node_of[inner:][triples.resources], "right") - 1
    )
    shards = range(len(partition.cuts["user"]) - 1)
    return [Piece(triples.select(user_shards == shard), triples.select(resource_shards == shard)) for shard in shards]


def assemble(pieces: Sequence[Piece], partition: Partition, shard: int) -> Shard:
    def build(kind: Kind, parts: list[Triples], rows_of: Callable[..., Rows]) -> tuple[Rows, Tally, int]:
        triples, _ = Triples(*map(np.concatenate, zip(*parts, strict=True))).distinct()
        tally = Tally.of(triples, *partition.sizes)
        built = rows_of(Layout.of(tally, partition.node_of), partition.rows(kind, shard), triples, tally)
        return built._replace(degrees=built.degrees.copy()), tally, triples.digest()

    users, tally, of_users = build("user", [piece.of_users for piece in pieces], edges.user_rows)
    resources, _, of_resources = build("resource", [piece.of_resources for piece in pieces], edges.resource_rows)
    return Shard({"user": users, "resource": resources}, Summary(tally, (of_users, of_resources)))


def summary_of(shard: Shard) -> Summary:
    return shard.summary


def product(
    shard: Shard, digests: tuple[int, int], name: str, kind: Kind, scale: float, source: Floats, length: int
) -> Floats:
    """One of the row kernels, into zeros."""
    if shard.summary.digests != digests:
        raise ClusterError(CHANGED)
    into = zeros((length, *source.shape[1:]))
    getattr(rows, name)(*shard.rows[kind], scale, np.require(source, requirements=["C", "A", "W"]), into)
    return into


def resource_row(shard: Shard, row: int) -> tuple[rows.Columns, rows.Weights]:
    return shard.rows["resource"].row(row)
