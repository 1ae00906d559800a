"""Reading the assignments: integer ids for slices of posts, on two threads, and each name once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from folkgraph.data import NO_TIME, Folksonomy
from folkgraph.progress import Progress, silent
from folkgraph.settings import KINDS
from folkgraph.store.database import Database, in_parallel
from folkgraph.store.exports import NO_DETAILS, Details, Export, assemble
from folkgraph.store.failures import TooLargeError
from folkgraph.store.state import count
from folkgraph.store.statements import label, statement

_ROWS_PER_SLICE = 50_000
_NAMES_PER_SLICE = 25_000

_NAMES = pa.schema({"id": pa.int64(), "name": pa.large_string()})
_DESCRIPTIONS = pa.schema({"id": pa.int64(), "title": pa.large_string(), "text": pa.large_string()})
_ASSIGNMENTS = pa.schema(dict.fromkeys(KINDS, pa.int64()))
_TIMED_ASSIGNMENTS = _ASSIGNMENTS.append(pa.field("time", pa.int64()))

_ROW = pa.schema({**dict.fromkeys([*KINDS, "title", "text"], pa.large_string()), "time": pa.int64()})
_USERS_AT_ONCE = 1_000


@dataclass(frozen=True)
class Slice:
    """The nodes with ids from `first` to `last`. A post is in exactly one slice, whatever is written meanwhile."""

    part: str
    query: str
    schema: pa.Schema
    first: int
    last: int


def export(
    database: Database, details: Details = NO_DETAILS, progress: Progress = silent, *, keep_case: bool
) -> Export:
    """Every post that nobody touches meanwhile is read exactly once, and no assignment is made up."""
    with database.holding_ids():
        posts, names = plan_slices(database, details)
        parts = read_slices(database, posts + names, progress)
    tables, labels = {kind: parts[kind] for kind in KINDS}, {kind: [label(kind)] for kind in KINDS}
    return assemble(parts.pop("assignments"), tables, labels, descriptions_of(parts), keep_case=keep_case)


def descriptions_of(parts: Mapping[str, pa.Table]) -> dict[str, pa.ChunkedArray]:
    """The columns `title` and `text`, parallel to the resources, if any has one."""
    if not (found := parts["descriptions"]):
        return {}
    found = found.take(pc.index_in(parts["resource"]["id"], found["id"]))
    return {key: found[key] for key in ("title", "text")}


def plan_slices(database: Database, details: Details) -> tuple[list[Slice], list[Slice]]:
    """Those of the assignments, and those of the names and descriptions."""
    sizes = count(database)
    posts_per_slice = max(1, _ROWS_PER_SLICE * (sizes.posts + 1) // max(sizes.assignments + 1, sizes.posts + 1))
    query = (
        statement("native/export/read_timed_assignments")
        if details.times
        else statement("native/export/read_assignments")
    )
    scans = [(statement("native/export/read_slices", label="Post"), posts_per_slice)]
    scans += [(statement("native/export/read_slices", kind), _NAMES_PER_SLICE) for kind in KINDS]
    post_ranges, *name_ranges = in_parallel(lambda scan: database.read(scan[0], width=scan[1]), scans)

    columns, names = _TIMED_ASSIGNMENTS if details.times else _ASSIGNMENTS, []
    for kind, ranges in zip(KINDS, name_ranges, strict=True):
        names += [Slice(kind, statement("native/export/read_names", kind), _NAMES, *ids) for ids in ranges]
        if details.descriptions and kind == "resource":
            names += [
                Slice("descriptions", statement("native/export/read_descriptions"), _DESCRIPTIONS, *ids)
                for ids in ranges
            ]
    return [Slice("assignments", query, columns, *ids) for ids in post_ranges], names


def read_slices(database: Database, slices: Sequence[Slice], progress: Progress = silent) -> dict[str, pa.Table]:
    """A table for every part, empty where no slice is of it."""
    schemas = {"assignments": _ASSIGNMENTS, "descriptions": _DESCRIPTIONS, **dict.fromkeys(KINDS, _NAMES)}
    tables: dict[str, list[pa.Table]] = {part: [] for part in schemas}
    for done, table in enumerate(in_parallel(lambda piece: _read(database, piece), slices)):
        tables[slices[done].part].append(table)
        progress("Reading the graph", done + 1, len(slices))
    return {part: pa.concat_tables(pieces or [schemas[part].empty_table()]) for part, pieces in tables.items()}


def _read(database: Database, piece: Slice) -> pa.Table:
    try:
        (record,) = database.read(piece.query, first=piece.first, last=piece.last, noTime=int(NO_TIME))
    except TooLargeError:
        # Slices are sized for the average post, and these are larger.
        if piece.first == piece.last:
            raise
        middle = (piece.first + piece.last) // 2
        halves = replace(piece, last=middle), replace(piece, first=middle + 1)
        return pa.concat_tables(_read(database, half) for half in halves)
    return pa.table(dict(record), piece.schema)


def export_users(database: Database, users: pa.Array, *, keep_case: bool) -> Folksonomy:
    """Only their assignments, with every detail. For each one it is many times slower than a whole export."""
    parts = [_ROW.empty_table()]
    for start in range(0, len(users), _USERS_AT_ONCE):
        some = users[start : start + _USERS_AT_ONCE].to_pylist()
        rows = database.read(statement("native/export/read_assignments_of"), users=some, noTime=int(NO_TIME))
        parts.append(pa.Table.from_pylist(list(map(dict, rows)), _ROW))
    users, tags, resources, titles, texts, times = (part.combine_chunks() for part in pa.concat_tables(parts).columns)
    each = np.arange(len(times))
    return Folksonomy.from_ids(users, tags, resources, each, each, each, times.to_numpy(), titles, keep_case, texts)
