"""What can be wrong with a store that other clients write to, and its repair where only one result makes sense.

No repair drops an assignment that counts.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from folkgraph.data import limits, normalise_all
from folkgraph.errors import DatabaseError, InputError
from folkgraph.progress import silent
from folkgraph.settings import KINDS, Kind
from folkgraph.store.database import Database, Transaction, in_parallel
from folkgraph.store.native.editing import removal
from folkgraph.store.native.editing.deletion import OUR_KEYS, delete_orphans, lock_nodes, read_deleted, trim_posts
from folkgraph.store.native.editing.merges import merge_tags
from folkgraph.store.native.editing.removal import remove_orphans
from folkgraph.store.state import stored_state
from folkgraph.store.statements import native_indexes, statement

Row = dict[str, Any]  # an `example` to show, and whatever its repair needs

Repair = Callable[[Database, list[Row]], object]

_NAMES_AT_ONCE = 25_000
_NAMES = pa.schema({"id": pa.large_string(), "name": pa.large_string()})

_POSTS_AT_ONCE = 500
_KEY_BYTES = 8_164  # what an index holds


@dataclass(frozen=True)
class Fault:
    name: str
    description: str
    find: Callable[[Database], list[Row]]

    repair: Repair


def _query(name: str) -> Callable[[Database], list[Row]]:
    return lambda database: [
        dict(record) for record in database.read(statement(f"native/check/{name}"), ourKeys=OUR_KEYS)
    ]


def _odd_names(database: Database) -> list[Row]:
    state = stored_state(database)
    return [row for kind in KINDS for row in _odd_names_of(database, kind, bool(state and state.keep_case))]


def _odd_names_of(database: Database, kind: Kind, keep_case: bool) -> list[Row]:
    """Each with its `normal` name, or None if it has none, and the node that is `kept` for that name."""
    slices = database.read(statement("native/export/read_slices", kind), width=_NAMES_AT_ONCE)
    parts = in_parallel(lambda ids: database.read(statement("native/check/read_names", kind), **ids)[0], slices)
    nodes = pa.concat_tables([_NAMES.empty_table(), *(pa.table(dict(part), _NAMES) for part in parts)])
    normal = normalise_all(nodes["name"], kind, keep_case=keep_case)
    changed = np.asarray(pc.not_equal(nodes["name"], normal), bool)
    order = np.argsort(changed, kind="stable")  # so that a node which has the normal name is the one kept
    kept = order[pc.index_in(normal, normal.take(order)).to_numpy()]
    sizes = pc.binary_length(normal).to_numpy()
    unusable = (sizes == 0) | (sizes > limits.NAME_BYTES)
    return [
        {
            "example": f"{kind} {nodes['name'][row].as_py()}",
            "id": nodes["id"][row].as_py(),
            "normal": None if unusable[row] else normal[row].as_py(),
            "kept": nodes["id"][int(kept[row])].as_py(),
        }
        for row in np.flatnonzero(changed | unusable | (kept != np.arange(len(kept)))).tolist()
    ]


def _missing_indexes(database: Database) -> list[Row]:
    present = {tuple(record) for record in database.read(statement("indexes/read_ranges"))}
    return [
        {"example": index.name, "command": index.command}
        for index in native_indexes()
        if not present & {(index.label, index.key, True), (index.label, index.key, index.type == "CONSTRAINT")}
        and index.label != "FolkGraphChange"  # an older store gets it with its next write
    ]


def _unpurged(database: Database) -> list[Row]:
    return [{"example": None} for _ in read_deleted(database).notes]


def _in_batches(mend: Callable[[Transaction, list[Row]], object]) -> Repair:
    def repair(database: Database, rows: list[Row]) -> None:
        for batch in _batches(rows, _POSTS_AT_ONCE):
            database.transact(partial(mend, rows=batch), write=True)  # type: ignore[call-arg]

    return repair


def _attach_or_drop(transaction: Transaction, rows: list[Row]) -> None:
    """The key says whose post it is. If that user or resource has been deleted, the post follows it."""
    for row in rows:
        user, resource = _names_in(row["example"]) or (None, None)
        agrees = (row["user"] == user or not row["hasUser"]) and (row["resource"] == resource or not row["hasResource"])
        if user and agrees and not row["tangled"]:
            (result,) = transaction.run(
                statement("native/check/attach_post"), id=row["id"], user=user, resource=resource
            )
            if not result["attached"]:
                trim_posts(transaction, [row["id"]])


def _names_in(key: str) -> tuple[str, str] | None:
    if not (match := re.fullmatch(r"([0-9]{1,4}):(.*)", key, re.DOTALL)):
        return None
    length, names = int(match[1]), match[2]
    return (names[:length], names[length + 1 :]) if names[length : length + 1] == ":" else None


def _drop_empty(transaction: Transaction, rows: list[Row]) -> None:
    trim_posts(transaction, _column(rows, "id"), [[]] * len(rows))  # a tag that has come since stays


def _normalise(database: Database, rows: list[Row]) -> None:
    """The keys that this outdates, and the duplicates that it makes, are for the later repairs."""
    usable = [row for row in rows if row["normal"] is not None]
    for batch in _batches([row for row in usable if row["id"] == row["kept"]], _POSTS_AT_ONCE):
        database.write(statement("native/check/rename"), ids=_column(batch, "id"), names=_column(batch, "normal"))
    for row in usable:
        while row["id"] != row["kept"] and database.transact(partial(_move_posts, row), write=True):
            pass


def _move_posts(row: Row, transaction: Transaction) -> bool:
    """Whether there may be more."""
    limit = removal.BATCH_SIZE
    (result,) = transaction.run(statement("native/check/move_edges"), id=row["id"], kept=row["kept"], limit=limit)
    transaction.run(statement("native/check/drop_copied"), id=row["id"], kept=row["kept"], ourKeys=OUR_KEYS).consume()
    delete_orphans(transaction, [row["id"]])
    return bool(result["moved"] == limit)


def _join_posts(transaction: Transaction, rows: list[Row]) -> None:
    ids, kept = _column(rows, "id"), _column(rows, "kept")
    lock_nodes(transaction, ids + kept)
    transaction.run(statement("native/check/copy_assignments"), ids=ids, kept=kept).consume()
    _drop_doubled(transaction, [{"id": id_} for id_ in kept])
    trim_posts(transaction, ids)


def _drop_doubled(transaction: Transaction, rows: list[Row]) -> None:
    ids = lock_nodes(transaction, _column(rows, "id"))
    transaction.run(statement("native/check/delete_doubled_edges"), ids=ids).consume()


def _write_keys(transaction: Transaction, rows: list[Row]) -> None:
    rows = [row for row in rows if len(row["example"].encode()) <= _KEY_BYTES]
    transaction.run(
        statement("native/check/write_keys"), ids=_column(rows, "id"), keys=_column(rows, "example")
    ).consume()


def _create_missing(database: Database, rows: list[Row]) -> None:
    for row in rows:
        with suppress(DatabaseError):  # what stands in its way is among the problems that remain
            database.alter(row["command"])


def _finish_merges(database: Database, rows: list[Row]) -> None:
    for row in rows:
        with suppress(InputError):  # an alias that plain Cypher made, and that leads nowhere
            merge_tags(database, [row["example"]], row["tag"], silent)


def _batches(rows: list[Row], size: int) -> Iterator[list[Row]]:
    return (rows[start : start + size] for start in range(0, len(rows), size))


def _column(rows: list[Row], key: str) -> list[str]:
    return [row[key] for row in rows]


# In the order of repair: each may leave work for those after it.
FAULTS = (
    Fault(
        "broken_posts",
        "posts without exactly one user and one resource",
        _query("loose_posts"),
        _in_batches(_attach_or_drop),
    ),
    Fault("empty_posts", "posts with no tag", _query("empty_posts"), _in_batches(_drop_empty)),
    Fault("names", "names that are not normalised, repeated, blank or too long", _odd_names, _normalise),
    Fault(
        "duplicate_relationships",
        "posts with a repeated relationship",
        _query("doubled_edges"),
        _in_batches(_drop_doubled),
    ),
    Fault("duplicate_posts", "duplicate posts", _query("duplicate_posts"), _in_batches(_join_posts)),
    Fault("keys", "posts with a wrong or missing key", _query("wrong_keys"), _in_batches(_write_keys)),
    Fault("constraints", "missing constraints and indexes", _missing_indexes, _create_missing),
    Fault("unfinished_merges", "merged tags that still have assignments", _query("merged_tags"), _finish_merges),
    Fault(
        "orphans",
        "users, tags and resources with no assignment",
        _query("orphans"),
        lambda database, _: remove_orphans(database),
    ),
    # The purge that ends every edit, and so every repair, mends these.
    Fault("unfinished_removals", "removals whose names may linger in lists and snapshots", _unpurged, lambda *_: None),
)
