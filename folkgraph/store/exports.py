"""What an export gives, whichever schema it reads."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from folkgraph.data import Folksonomy, Names
from folkgraph.data.folksonomy import canonical, for_each_kind
from folkgraph.data.names import Ids
from folkgraph.data.texts import fitted
from folkgraph.settings import KINDS, Kind

NodeIds = NDArray[np.int64]


class Details(NamedTuple):
    """What is read beside the assignments."""

    times: bool
    descriptions: bool  # titles and texts

    @classmethod
    def of(cls, data: Folksonomy) -> "Details":
        return cls(data.times is not None, data.titles is not None or data.texts is not None)

    def covers(self, other: "Details") -> bool:
        return self.times >= other.times and self.descriptions >= other.descriptions


NO_DETAILS, ALL_DETAILS = Details(False, False), Details(True, True)
DESCRIPTIONS = Details(times=False, descriptions=True)


@dataclass(frozen=True)
class Nodes:
    """The nodes of one kind, for writing scores back. A kind that is text has names, but no nodes."""

    names: Names  # those that have an assignment
    ids: NodeIds
    positions: Ids  # of each node's name among `names`, or -1 if it has no assignment
    labels: list[str]  # each node has one of them; "" stands for no label

    @classmethod
    def of(cls, table: pa.Table, names: Names, positions: Ids, labels: list[str]) -> "Nodes":
        """From the column `id`, which is text where there are no nodes."""
        if pa.types.is_large_string(table["id"].type):
            return cls(names, np.empty(0, np.int64), np.empty(0, np.int32), [])
        return cls(names, table["id"].to_numpy(), positions, labels)


NodesByKind = Mapping[Kind, Nodes]


class Export(NamedTuple):
    data: Folksonomy
    nodes: NodesByKind


def assemble(
    rows: pa.Table,
    tables: Mapping[Kind, pa.Table],
    labels: Mapping[Kind, list[str]],
    descriptions: Mapping[str, pa.ChunkedArray],
    *,
    keep_case: bool,
) -> Export:
    """`rows` has node ids, and `tables` each node's `id` and `name`. Descriptions run parallel to the resources."""
    rows = as_positions(rows, {kind: tables[kind]["id"] for kind in KINDS})
    given = {kind: (tables[kind]["name"].combine_chunks(), rows[kind].to_numpy()) for kind in KINDS}
    times = rows["time"].to_numpy() if "time" in rows.column_names and len(rows) else None
    # Plain Cypher keeps to no limit.
    texts = fitted(descriptions["text"].combine_chunks())[0] if "text" in descriptions else None
    data, positions = canonical(given, times, descriptions.get("title"), texts, keep_case=keep_case)
    return Export(
        data, {kind: Nodes.of(tables[kind], data.names(kind), positions[kind], labels[kind]) for kind in KINDS}
    )


def as_positions(rows: pa.Table, node_ids: Mapping[Kind, pa.Array]) -> pa.Table:
    positions = for_each_kind(lambda kind: pc.index_in(rows[kind], node_ids[kind]), len(rows))
    for column, kind in enumerate(KINDS):
        rows = rows.set_column(column, kind, positions[kind])
    return rows.drop_null()  # an end with no name was created or deleted meanwhile, or is not a node of ours
