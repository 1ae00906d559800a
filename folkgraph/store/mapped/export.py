"""Reading the assignments through a user's query: ids or text for shares of the posts, then the names of nodes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from folkgraph.data import NO_TIME, normalise_all
from folkgraph.data.columns import RowError
from folkgraph.data.names import as_mask
from folkgraph.data.times import Times, parse_times
from folkgraph.errors import InputError
from folkgraph.progress import Progress, silent
from folkgraph.settings import KINDS, Kind
from folkgraph.store.database import Database, in_parallel
from folkgraph.store.exports import NO_DETAILS, Details, Export, NodeIds, Nodes, assemble
from folkgraph.store.failures import TooLargeError
from folkgraph.store.mapped.columns import key_of, row_parts, spread_of, wrong_type
from folkgraph.store.mapped.query import for_one_share, resource_property
from folkgraph.store.scores import id_batches
from folkgraph.store.state import SavedMapping
from folkgraph.store.statements import statement

_MOST_SHARES = 1024
_WRITTEN = NO_TIME - 1


def export_mapped(
    database: Database, mapping: SavedMapping, details: Details = NO_DETAILS, progress: Progress = silent
) -> Export:
    """Each node is one user, tag or resource, whatever its name, and so is each distinct text. Tags keep their case."""
    wanted: list[str] = [column for column in ("title", "text") if details.descriptions and column in mapping.columns]
    plain: dict[str, str] = {column: key for column in wanted if (key := resource_property(mapping.query, column))}
    progress("Running the query", 0, None)
    tables, labels = {}, {}
    with database.holding_ids():
        rows = _read_shares(database, mapping, rows_query(mapping, times=details.times))
        for done, kind in enumerate(KINDS):
            progress("Reading the graph", done, len(KINDS))
            keys, of_kind = pc.unique(rows[kind]), plain if kind == "resource" else {}
            if kind in mapping.text_kinds:
                tables[kind], labels[kind] = _named_by_text(keys, kind), list[str]()
            else:
                tables[kind], labels[kind] = _read_nodes(database, mapping, kind, np.sort(keys.to_numpy()), of_kind)
        descriptions: dict[str, pa.ChunkedArray] = {column: tables["resource"][column] for column in plain}
        for column in set(wanted) - set(plain):
            parts = {"resource": key_of(mapping, "resource"), "spread": spread_of(mapping, "resource")}
            query = statement("mapped/read_column", query=mapping.query, key=column, **parts)
            found = _read_shares(database, mapping, query)
            descriptions[column] = found["value"].take(pc.index_in(tables["resource"]["id"], found["resource"]))
    data, nodes = assemble(rows, tables, labels, descriptions, keep_case=True)
    return Export(data, {kind: _in_order_of_names(some) for kind, some in nodes.items()})


def rows_query(mapping: SavedMapping, *, times: bool = False) -> str:
    """It reads one share. Nodes spread the work best, so the resources decide where the users are text."""
    spread_by: Kind = "resource" if "user" in mapping.text_kinds else "user"
    wanted = [column for column in (*KINDS, *["at"] * times) if column in mapping.columns]
    query = mapping.query if spread_by in mapping.text_kinds else for_one_share(mapping.query, wanted, spread_by)
    name = "mapped/read_timed_assignments" if "at" in wanted else "mapped/read_assignments"
    return statement(name, query=query, **row_parts(mapping, spread_by))


def _named_by_text(texts: pa.LargeStringArray, kind: Kind) -> pa.Table:
    """The text is its own id. A blank one is left out, and so its rows are."""
    texts = texts.sort()  # so that it is always the same spelling whose title counts
    names = normalise_all(texts, kind, keep_case=True)
    return pa.table({"id": texts, "name": names}).filter(pc.not_equal(names, ""))


def _in_order_of_names(nodes: Nodes) -> Nodes:
    """Names are distinct here, so a name's position is also that of its node."""
    order = nodes.positions.argsort()[len(nodes.ids) - len(nodes.names) :]
    return replace(nodes, ids=nodes.ids[order], positions=nodes.positions[order])


def _read_shares(database: Database, mapping: SavedMapping, query: str) -> pa.Table:
    return pa.concat_tables(in_parallel(partial(_read_share, database, mapping, query, 2), range(2)))


def _read_share(database: Database, mapping: SavedMapping, query: str, shares: int, share: int) -> pa.Table:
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
            tables.append(_table(dict(record), (*mapping.text_kinds, "value")))
    return pa.concat_tables(tables)


def _table(lists: dict[str, list[Any]], of_text: Sequence[str]) -> pa.Table:
    written, columns = lists.pop("written", None), {}
    for name, some in lists.items():
        try:
            columns[name] = pa.array(some, pa.large_string() if name in of_text else pa.int64())
        except (pa.ArrowInvalid, pa.ArrowTypeError):
            raise wrong_type(name, next(key[0] for key in some if isinstance(key, list))) from None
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
    database: Database, mapping: SavedMapping, kind: Kind, ids: NodeIds, keys: Mapping[str, str]
) -> tuple[pa.Table, list[str]]:
    """With their labels. `keys` gives the properties for the columns `title` and `text`, where they are wanted."""
    name = mapping.names[kind] if mapping.names else None
    columns = pa.schema({"id": pa.int64(), **dict.fromkeys(["name", *keys], pa.large_string())})

    def read(some: list[int]) -> tuple[pa.Table, list[str]]:
        query = statement("mapped/read_nodes")
        (record,) = database.read(query, ids=some, name=name, title=keys.get("title"), text=keys.get("text"))
        return pa.table([record[column] for column in columns.names], schema=columns), record["labels"]

    parts = list(in_parallel(read, id_batches(ids)))
    table = pa.concat_tables([columns.empty_table(), *(table for table, _ in parts)])
    names = normalise_all(table["name"], kind, keep_case=True)
    if name and len(names) and not pc.max(pc.binary_length(names)).as_py():
        raise InputError(
            f"No {kind} of the query has the property {name!r}. Say which one names it: --names {kind}=PROPERTY."
        )
    table = table.set_column(1, "name", _distinct(names, table["id"].combine_chunks()))
    return table, sorted({label for _, labels in parts for label in labels})


def _distinct(names: pa.LargeStringArray, ids: pa.Int64Array) -> pa.LargeStringArray:
    """A node with no name is `#` and its id, and nodes that share a name have that added to it."""
    while True:
        codes = pc.dictionary_encode(names).indices.to_numpy()
        unclear = (np.bincount(codes)[codes] > 1) | as_mask(pc.equal(names, ""))
        if not unclear.any():
            return names
        joined = pc.binary_join_element_wise(names, ids.cast(pa.large_string()), pa.scalar(" #", pa.large_string()))
        names = pc.if_else(unclear, pc.ascii_ltrim(joined, " "), names)
