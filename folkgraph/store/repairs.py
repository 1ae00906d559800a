"""Mending what `findings` finds, where only one result makes sense. No repair drops an assignment that counts."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from folkgraph.errors import DatabaseError, InputError
from folkgraph.progress import silent
from folkgraph.store import findings, selections
from folkgraph.store.database import Database, Transaction
from folkgraph.store.findings import Fault, Row
from folkgraph.store.merging import merge_tags
from folkgraph.store.statements import statement
from folkgraph.store.trimming import OUR_KEYS, Removed, delete_orphans, lock_nodes, trim_posts

Repair = Callable[[Database, list[Row]], object]

_POSTS_AT_ONCE = 500
_KEY_BYTES = 8_164  # what an index holds


def clear_orphans(database: Database, rows: list[Row]) -> list[Removed]:
    ids = (_column(batch, "id") for batch in _batches(rows, selections.BATCH_SIZE))
    return [database.transact(partial(delete_orphans, ids=batch), write=True) for batch in ids]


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
            (result,) = transaction.run(statement("check/attach_post"), id=row["id"], user=user, resource=resource)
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
        database.write(statement("check/rename"), ids=_column(batch, "id"), names=_column(batch, "normal"))
    for row in usable:
        while row["id"] != row["kept"] and database.transact(partial(_move_posts, row), write=True):
            pass


def _move_posts(row: Row, transaction: Transaction) -> bool:
    """Whether there may be more."""
    limit = selections.BATCH_SIZE
    (result,) = transaction.run(statement("check/move_edges"), id=row["id"], kept=row["kept"], limit=limit)
    transaction.run(statement("check/drop_copied"), id=row["id"], kept=row["kept"], ourKeys=OUR_KEYS).consume()
    delete_orphans(transaction, [row["id"]])
    return bool(result["moved"] == limit)


def _join_posts(transaction: Transaction, rows: list[Row]) -> None:
    ids, kept = _column(rows, "id"), _column(rows, "kept")
    lock_nodes(transaction, ids + kept)
    transaction.run(statement("check/copy_assignments"), ids=ids, kept=kept).consume()
    _drop_doubled(transaction, [{"id": id_} for id_ in kept])
    trim_posts(transaction, ids)


def _drop_doubled(transaction: Transaction, rows: list[Row]) -> None:
    ids = lock_nodes(transaction, _column(rows, "id"))
    transaction.run(statement("check/delete_doubled_edges"), ids=ids).consume()


def _write_keys(transaction: Transaction, rows: list[Row]) -> None:
    rows = [row for row in rows if len(row["example"].encode()) <= _KEY_BYTES]
    transaction.run(statement("check/write_keys"), ids=_column(rows, "id"), keys=_column(rows, "example")).consume()


def _create_schema(database: Database, rows: list[Row]) -> None:
    for row in rows:
        with suppress(DatabaseError):  # what stands in its way is among the problems that remain
            database.write(row["command"])


def _finish_merges(database: Database, rows: list[Row]) -> None:
    for row in rows:
        with suppress(InputError):  # an alias that plain Cypher made, and that leads nowhere
            merge_tags(database, [row["example"]], row["tag"], silent)


def _batches(rows: list[Row], size: int) -> Iterator[list[Row]]:
    return (rows[start : start + size] for start in range(0, len(rows), size))


def _column(rows: list[Row], key: str) -> list[str]:
    return [row[key] for row in rows]


# In the order of repair: each may leave work for those after it.
REPAIRS: dict[Fault, Repair] = {
    findings.LOOSE_POSTS: _in_batches(_attach_or_drop),
    findings.EMPTY_POSTS: _in_batches(_drop_empty),
    findings.ODD_NAMES: _normalise,
    findings.DOUBLED_EDGES: _in_batches(_drop_doubled),
    findings.DUPLICATE_POSTS: _in_batches(_join_posts),
    findings.WRONG_KEYS: _in_batches(_write_keys),
    findings.MISSING_SCHEMA: _create_schema,
    findings.MERGED_TAGS: _finish_merges,
    findings.ORPHANS: clear_orphans,
}
