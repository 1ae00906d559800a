"""An export that no process holds whole: each Dask worker reads its own slices of the posts."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from folkgraph.data import Names
from folkgraph.data.names import Ids
from folkgraph.data.triples import Triples
from folkgraph.errors import InputError
from folkgraph.progress import Progress
from folkgraph.settings import KINDS, Kind, Variant
from folkgraph.store.aliases import read_aliases
from folkgraph.store.database import Database
from folkgraph.store.export import Export, Slice, as_positions, plan_slices, read_slices, titles_by_position
from folkgraph.store.state import require_state

if TYPE_CHECKING:
    from folkgraph.cluster.graph import DistributedGraph
    from folkgraph.ranking.ranker import Ranker

NOT_IN_SLICES = "A query of your own cannot be read in slices, so it runs on one machine. Leave out --cluster."
_ROUNDS = 4  # Neo4j's ids are twice as wide as ours, so a share is narrowed a part at a time


@dataclass(frozen=True)
class SpreadExport(Export):
    """Its `data` has the names alone."""

    graph: "DistributedGraph"

    def ranker(self, damping: float, variant: Variant, tolerance: float) -> "Ranker":
        from folkgraph.ranking.ranker import Ranker

        return Ranker(replace(self.graph, vocabulary=self.data), damping, variant, tolerance)


@dataclass(frozen=True, repr=False)  # Dask logs the arguments of a task that fails, and this holds the login
class _SliceReader:
    reconnect: Callable[[], Database]
    slices: list[Slice]
    node_ids: dict[Kind, pa.Array]
    name_ids: dict[Kind, Ids]  # parallel to them

    def __call__(self, index: int, count: int) -> Triples:
        parts = []
        with closing(self.reconnect()) as database:
            for some in np.array_split(np.arange(index, len(self.slices), count), _ROUNDS):
                rows = read_slices(database, [self.slices[position] for position in some])["assignments"]
                rows = as_positions(rows, self.node_ids)
                parts.append([self.name_ids[kind][rows[kind].to_numpy()] for kind in KINDS])
        return Triples(*map(np.concatenate, zip(*parts, strict=True)))


def export_spread(database: Database, client: Any, *, titles: bool = False, progress: Progress) -> SpreadExport:
    from folkgraph.cluster.graph import distribute

    state = require_state(database)
    if state.mapping:
        raise InputError(NOT_IN_SLICES)
    if database.reconnect is None:
        raise InputError("Workers cannot share your driver. Connect with a URI and auth=, which they are then sent.")
    with database.holding_ids():
        posts, of_names = plan_slices(database, times=False, titles=titles)
        parts = read_slices(database, of_names, progress)
        encoded = {kind: Names.encode(parts[kind]["name"].combine_chunks()) for kind in KINDS}
        node_ids = {kind: parts[kind]["id"].combine_chunks() for kind in KINDS}
        reader = _SliceReader(database.reconnect, posts, node_ids, {kind: ids for kind, (_, ids) in encoded.items()})
        progress("Spreading the graph over the workers", 0, None)
        names = {kind: names for kind, (names, _) in encoded.items()}
        graph = distribute(client, names, reader, keep_case=state.keep_case)
    data = replace(graph.vocabulary, aliases=read_aliases(database))
    if (found := titles_by_position(parts)) is not None:
        data = replace(data, titles=found.take(pc.index_in(data.resources.array, parts["resource"]["name"])))
    return SpreadExport(data, {kind: parts[kind] for kind in KINDS}, graph)
