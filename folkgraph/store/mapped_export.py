"""Reading the assignments through a user's query: node ids for shares of the users, on two threads, then the names."""

from collections.abc import Mapping as AnyMapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from folkgraph.data import NO_TIME, Folksonomy
from folkgraph.data.columns import RowError
from folkgraph.data.names import as_mask, normalise_all
from folkgraph.data.times import Times, parse_times
from folkgraph.errors import InputError
from folkgraph.progress import Progress, silent
from folkgraph.settings import KINDS, Kind
from folkgraph.store.claims import LIST_KEYS, Claim, Nodes, id_batches
from folkgraph.store.database import Database, in_parallel
from folkgraph.store.export import Export, as_positions, export
from folkgraph.store.failures import TooLargeError
from folkgraph.store.mapping import Mapping, bare, check_key, for_one_share, title_property
from folkgraph.store.queries import read_only_columns
from folkgraph.store.receipts import NodeIds
from folkgraph.store.state import State
from folkgraph.store.statements import filled

_MOST_SHARES = 1024
_WRITTEN = NO_TIME - 1
_EXAMPLE = "End it like: RETURN person AS user, keyword AS tag, article AS resource"
_NODES = pa.schema({"id": pa.int64(), "name": pa.large_string(), "title": pa.large_string()})


@dataclass(frozen=True)
class MappedExport:
    data: Folksonomy
    node_ids: dict[Kind, NodeIds]  # parallel to the names
    nodes: Claim


def mapping_for(database: Database, query: str, key: str, names: dict[Kind, str] | None) -> Mapping:
    """Check that the query only reads, and that it returns the three nodes."""
    check_key(key)
    if key in (names or {}).values() or key in LIST_KEYS or key.startswith("folkrank_"):
        raise InputError(f"The property {key!r} holds names, suggestions or a topic. Choose another for the ranks.")
    if not (isinstance(query, str) and (query := bare(query))):
        raise InputError(f"The query is empty. {_EXAMPLE}")
    columns = read_only_columns(database, query)
    if missing := [kind for kind in KINDS if kind not in columns]:
        raise InputError(f"The query returns {', '.join(columns) or 'nothing'}, but no {missing[0]}. {_EXAMPLE}")
    for record in database.read(filled("read_first_row", query=query)):
        for kind, found in record.data().items():
            if not found.startswith("NODE"):
                found = found.removesuffix(" NOT NULL")
                raise InputError(f"The query's {kind} is of type {found}, but ranks go on nodes. {_EXAMPLE}")
    return Mapping(query, key, names, columns)


def export_either(
    database: Database, state: State, *, times: bool = False, titles: bool = False, progress: Progress = silent
) -> Export | MappedExport:
    """Through the saved mapping, or else from our own schema."""
    if state.mapping:
        return export_mapped(database, state.mapping, times=times, titles=titles, progress=progress)
    return export(database, keep_case=state.keep_case, times=times, titles=titles, progress=progress)


def export_mapped(
    database: Database, mapping: Mapping, *, times: bool = False, titles: bool = False, progress: Progress = silent
) -> MappedExport:
    """Each node is one user, tag or resource, whatever its name. Tags keep their case."""
    times, titles = times and "at" in mapping.columns, titles and "title" in mapping.columns
    title_key = title_property(mapping.query) if titles else None
    statement, columns = ("read_timed_assignments", (*KINDS, "at")) if times else ("read_assignments", KINDS)
    query = filled(statement, query=for_one_share(mapping.query, columns))
    progress("Running the query", 0, None)
    with database.holding_ids():
        rows = _read_shares(database, query)
        nodes = {}
        for done, kind in enumerate(KINDS):
            progress("Reading the graph", done, len(KINDS))
            ids = np.sort(pc.unique(rows[kind]).to_numpy())
            nodes[kind] = _read_nodes(database, mapping, kind, ids, title_key if kind == "resource" else None)
        title_of = nodes["resource"][0]["title"] if title_key else None
        if titles and not title_key:
            found = _read_shares(database, filled("read_titles", query=mapping.query))
            title_of = found["title"].take(pc.index_in(nodes["resource"][0]["id"], found["id"]))
    return _assemble(rows, nodes, title_of)


def _assemble(
    rows: pa.Table, nodes: dict[Kind, tuple[pa.Table, list[str]]], titles: pa.ChunkedArray | None
) -> MappedExport:
    tables = {kind: table for kind, (table, _) in nodes.items()}
    rows = as_positions(rows, {kind: table["id"] for kind, table in tables.items()})
    users, tags, resources = (tables[kind]["name"].combine_chunks() for kind in KINDS)
    user_ids, tag_ids, resource_ids = (rows[kind].to_numpy() for kind in KINDS)
    times = rows["time"].to_numpy() if "time" in rows.column_names else None
    data = Folksonomy.from_ids(users, tags, resources, user_ids, tag_ids, resource_ids, times, titles, keep_case=True)
    node_ids = {
        kind: table["id"].take(pc.index_in(data.names(kind).array, table["name"])).to_numpy()
        for kind, table in tables.items()
    }
    return MappedExport(data, node_ids, {kind: Nodes(np.sort(node_ids[kind]), nodes[kind][1]) for kind in KINDS})


def _read_shares(database: Database, query: str) -> pa.Table:
    return pa.concat_tables(in_parallel(partial(_read_share, database, query, 2), range(2)))


def _read_share(database: Database, query: str, shares: int, share: int) -> pa.Table:
    """A share that is too large for the server is halved, and the shares after it are read at that size at once."""
    tables, waiting = [], [share]
    while waiting:
        try:
            (record,) = database.read(query, shares=shares, share=waiting[-1], noTime=NO_TIME, written=_WRITTEN)
        except TooLargeError:
            if shares >= _MOST_SHARES:
                raise
            waiting += [share + shares for share in waiting]
            shares *= 2
        else:
            waiting.pop()
            tables.append(_table(dict(record)))
    return pa.concat_tables(tables)


def _table(lists: dict[str, list[Any]]) -> pa.Table:
    written = lists.pop("written", None)
    columns = {
        name: pa.array(some, pa.large_string() if name == "title" else pa.int64()) for name, some in lists.items()
    }
    if written:
        times = np.array(columns["time"])
        times[times == _WRITTEN] = _parsed(written)
        columns["time"] = pa.array(times)
    return pa.table(columns)


def _parsed(written: list[Any]) -> Times:
    plain = set(map(type, written)) <= {int, float}
    try:
        return parse_times(written if plain else list(map(str, written)))
    except RowError as error:
        raise InputError(
            f"The query's `at` has a value that is no clear time, such as {written[error.row]!r}. "
            "Return a datetime there, or leave `at` out, and save the mapping again."
        ) from error


def _read_nodes(
    database: Database, mapping: Mapping, kind: Kind, ids: NodeIds, title: str | None
) -> tuple[pa.Table, list[str]]:
    name = mapping.names[kind] if mapping.names else None

    def read(some: list[int]) -> tuple[pa.Table, list[str]]:
        (record,) = database.read(filled("read_nodes"), ids=some, name=name, title=title)
        return _node_table(record), record["labels"]

    parts = list(in_parallel(read, id_batches(ids)))
    table = pa.concat_tables([_NODES.empty_table(), *(table for table, _ in parts)])
    names = normalise_all(table["name"], kind, keep_case=True)
    if name and len(names) and not pc.max(pc.binary_length(names)).as_py():
        raise InputError(
            f"No {kind} of the query has the property {name!r}. Say which one names it: --names {kind}=PROPERTY."
        )
    table = table.set_column(1, "name", _distinct(names, table["id"].combine_chunks()))
    return table, sorted({label for _, labels in parts for label in labels})


def _node_table(record: AnyMapping[str, Any]) -> pa.Table:
    titles = record["title"] or pa.nulls(len(record["id"]), pa.large_string())
    return pa.table([record["id"], record["name"], titles], schema=_NODES)


def _distinct(names: pa.LargeStringArray, ids: pa.Int64Array) -> pa.LargeStringArray:
    """A node with no name is `#` and its id, and nodes that share a name have that added to it."""
    while True:
        codes = pc.dictionary_encode(names).indices.to_numpy()
        unclear = (np.bincount(codes)[codes] > 1) | as_mask(pc.equal(names, ""))
        if not unclear.any():
            return names
        joined = pc.binary_join_element_wise(names, ids.cast(pa.large_string()), pa.scalar(" #", pa.large_string()))
        names = pc.if_else(unclear, pc.ascii_ltrim(joined, " "), names)
