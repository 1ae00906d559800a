"""An export that no process holds whole: each Dask worker reads its own slices of the posts."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from folkgraph.cluster.graph import DistributedGraph, distribute
from folkgraph.data import Names
from folkgraph.data.names import Ids
from folkgraph.data.triples import Triples
from folkgraph.errors import InputError
from folkgraph.progress import Progress
from folkgraph.settings import KINDS, Kind
from folkgraph.store.database import Database
from folkgraph.store.exports import Details, Nodes, NodesByKind, as_positions
from folkgraph.store.native.editing.merges import read_aliases
from folkgraph.store.native.export import Slice, descriptions_of, read_slices
from folkgraph.store.schemas import Schema
from folkgraph.store.statements import label

if TYPE_CHECKING:
    from distributed import Client

_ROUNDS = 4  # Neo4j's ids are twice as wide as ours, so a share is narrowed a part at a time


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


@dataclass(frozen=True)
class _Titles:
    titles: pa.LargeStringArray


def export_to_workers(
    schema: Schema, client: "Client", details: Details, progress: Progress
) -> tuple[DistributedGraph, NodesByKind]:
    """This process gets the names, and with `details` their titles."""
    database = schema.database
    with database.holding_ids():
        posts, of_names = schema.slices(details._replace(times=False))
        if database.reconnect is None:
            raise InputError(
                "Workers cannot share your driver. Connect with a URI and auth=, which they are then sent."
            )
        parts = read_slices(database, of_names, progress)
        encoded = {kind: Names.encode(parts[kind]["name"].combine_chunks()) for kind in KINDS}
        node_ids = {kind: parts[kind]["id"].combine_chunks() for kind in KINDS}
        reader = _SliceReader(database.reconnect, posts, node_ids, {kind: ids for kind, (_, ids) in encoded.items()})
        progress("Sending the graph to the workers", 0, None)
        names = {kind: names for kind, (names, _) in encoded.items()}
        graph = distribute(client, names, reader, keep_case=schema.state.keep_case)
    vocabulary = replace(graph.vocabulary, aliases=read_aliases(database))
    if (titles := descriptions_of(parts).get("title")) is not None:
        titles = titles.take(pc.index_in(vocabulary.resources.array, parts["resource"]["name"]))
        vocabulary = replace(vocabulary, titled=_Titles(titles.combine_chunks()))
    nodes = {}
    for kind in KINDS:
        positions = pc.index_in(parts[kind]["name"], vocabulary.names(kind).array).fill_null(-1).to_numpy()
        nodes[kind] = Nodes.of(parts[kind], vocabulary.names(kind), positions, [label(kind)])
    return replace(graph, vocabulary=vocabulary), nodes
