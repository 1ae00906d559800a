"""Reading the assignments: integer ids for slices of posts, on two threads, and each name once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import pyarrow as pa
import pyarrow.compute as pc

from folkgraph.data import NO_TIME, Folksonomy
from folkgraph.data.folksonomy import for_each_kind
from folkgraph.progress import Progress, silent
from folkgraph.settings import KINDS, Kind
from folkgraph.store.database import Database, in_parallel
from folkgraph.store.failures import TooLargeError
from folkgraph.store.state import count
from folkgraph.store.statements import statement

_ROWS_PER_SLICE = 100_000
_NAMES_PER_SLICE = 25_000

_NAMES = pa.schema({"id": pa.int64(), "name": pa.large_string()})
_TITLES = pa.schema({"id": pa.int64(), "title": pa.large_string()})
_ASSIGNMENTS = pa.schema(dict.fromkeys(KINDS, pa.int64()))
_TIMED_ASSIGNMENTS = _ASSIGNMENTS.append(pa.field("time", pa.int64()))


@dataclass(frozen=True)
class Export:
    data: Folksonomy
    nodes: dict[Kind, pa.Table]  # the `id` and `name` of each node, also of those that no assignment uses


@dataclass(frozen=True)
class Slice:
    """The nodes with ids from `first` to `last`. A post is in exactly one slice, whatever is written meanwhile."""

    part: str
    query: str
    schema: pa.Schema
    first: int
    last: int


def export(
    database: Database, *, keep_case: bool, times: bool = False, titles: bool = False, progress: Progress = silent
) -> Export:
    """Every post that nobody touches meanwhile is read exactly once, and no assignment is made up."""
    with database.holding_ids():
        posts, names = plan_slices(database, times=times, titles=titles)
        parts = read_slices(database, posts + names, progress)
    nodes = {kind: parts[kind] for kind in KINDS}
    rows = as_positions(parts.pop("assignments"), {kind: nodes[kind]["id"] for kind in KINDS})
    data = Folksonomy.from_ids(
        nodes["user"]["name"].combine_chunks(),
        nodes["tag"]["name"].combine_chunks(),
        nodes["resource"]["name"].combine_chunks(),
        rows["user"].to_numpy(),
        rows["tag"].to_numpy(),
        rows["resource"].to_numpy(),
        times=rows["time"].to_numpy() if times and len(rows) else None,
        titles=titles_by_position(parts),
        keep_case=keep_case,
    )
    return Export(data, nodes)


def as_positions(rows: pa.Table, node_ids: Mapping[Kind, pa.Array]) -> pa.Table:
    positions = for_each_kind(lambda kind: pc.index_in(rows[kind], node_ids[kind]), len(rows))
    for column, kind in enumerate(KINDS):
        rows = rows.set_column(column, kind, positions[kind])
    return rows.drop_null()  # an end with no name was created or deleted meanwhile, or is not a node of ours


def titles_by_position(parts: Mapping[str, pa.Table]) -> pa.Array | None:
    titled = parts["titles"]
    return titled["title"].take(pc.index_in(parts["resource"]["id"], titled["id"])).combine_chunks() if titled else None


def plan_slices(database: Database, *, times: bool, titles: bool) -> tuple[list[Slice], list[Slice]]:
    """Those of the assignments, and those of the names and titles."""
    counts = count(database)
    posts_per_slice = max(1, _ROWS_PER_SLICE * (counts.posts + 1) // max(counts.assignments + 1, counts.posts + 1))
    query, schema = ("read_timed_assignments", _TIMED_ASSIGNMENTS) if times else ("read_assignments", _ASSIGNMENTS)
    scans = [(statement("read_post_slices"), posts_per_slice)]
    scans += [(statement("read_slices", kind), _NAMES_PER_SLICE) for kind in KINDS]
    post_ranges, *name_ranges = in_parallel(lambda scan: database.read(scan[0], width=scan[1]), scans)

    posts, names = [Slice("assignments", statement(query), schema, *ids) for ids in post_ranges], []
    for kind, ranges in zip(KINDS, name_ranges, strict=True):
        names += [Slice(kind, statement("read_names", kind), _NAMES, *ids) for ids in ranges]
        if titles and kind == "resource":
            names += [Slice("titles", statement("read_titles"), _TITLES, *ids) for ids in ranges]
    return posts, names


def read_slices(database: Database, slices: Sequence[Slice], progress: Progress = silent) -> dict[str, pa.Table]:
    """A table for every part, empty where no slice is of it."""
    schemas = {"assignments": _ASSIGNMENTS, "titles": _TITLES, **dict.fromkeys(KINDS, _NAMES)}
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
