"""Bringing the saved snapshot up to date: from the journal where that provably holds every commit, or by an export."""

import secrets
import shutil
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from weakref import WeakKeyDictionary

from folkgraph.errors import FolkGraphError
from folkgraph.jobs.snapshots.saved import (
    Origin,
    Snapshot,
    delete_snapshots,
    folder_of,
    open_snapshot,
    origin_in,
    save_progress,
    save_snapshot,
)
from folkgraph.progress import Progress
from folkgraph.store import journal
from folkgraph.store.database import Database
from folkgraph.store.exports import NO_DETAILS, Details
from folkgraph.store.native.replica import Replica
from folkgraph.store.schemas import Schema, schema_of
from folkgraph.store.state import stored_state

_REPLAYED = 500  # commits or rows that each command reads again, before they become part of the saved base

# The last one that was opened. Its arrays outlive their files, which every removal deletes.
_opened: WeakKeyDictionary[Database, Snapshot] = WeakKeyDictionary()
_compacting = threading.Lock()


def current_snapshot(schema: Schema, details: Details, progress: Progress, *, max_age: float = 0) -> Snapshot:
    """It holds every write from before this call. One that is under `max_age` seconds old may lack some.

    It has at least the `details`. That of a query that is not saved never reaches the disk.
    """
    origin = Origin(schema.identity, schema.state.last_removal, secrets.token_hex(8), time.time())
    if schema.identity is not None and (followed := _followed(schema, details, max_age)):
        return followed
    database, folder = schema.database, folder_of(schema.database)
    if schema.identity is None:
        folder /= "unsaved"
    else:
        _make_room(schema)
    start = journal.start(database)
    exported = schema.export(details, progress)
    replica = Replica.of(exported, details, start, quiet=database.position() == start.cursor.position)
    snapshot = Snapshot(replica, origin, folder, exported.data.fingerprint())
    if schema.identity:
        _save(database, snapshot)
    return snapshot


def _followed(schema: Schema, details: Details, max_age: float = 0) -> Snapshot | None:
    """The saved one with the journal's changes, or None if it takes an export."""
    database, asked_at = schema.database, time.time()
    on_disk = _open(database)
    if (saved := _opened.get(database)) is None or saved.origin.schema != schema.identity:
        return None
    # The removal may be by a client that could not reach this folder.
    holds_removed = saved.origin.last_removal != schema.state.last_removal
    if not on_disk:
        _make_room(schema)
    if not saved.replica.details.covers(details):
        return None
    replica, step = saved.replica.caught_up(database)
    if not step.proven:
        _opened.pop(database, None)
        young = on_disk and not holds_removed and 0 <= asked_at - saved.origin.checked_at < max_age
        return replace(saved, replica=replica) if young else None
    origin = replace(saved.origin, last_removal=schema.state.last_removal, checked_at=asked_at)
    moment = replica.cursor.position.moment if step.settled else None
    later, changed = replace(saved, replica=replica, origin=origin, moment=moment), replica.changed
    commits = replica.cursor.position.commits_since(saved.replica.cursor.position) or 0
    if holds_removed or not on_disk or (changed.difference[1] < 0).any() or not changed.is_slight:
        _save(database, later := later.compacted())
    elif not (changed.size or any(replica.later_nodes.values())):
        with suppress(OSError):
            if commits:
                save_progress(saved, later)
    elif max(changed.size, commits) > _REPLAYED and _compacting.acquire(blocking=False):
        (thread := threading.Thread(target=_compact, args=(database, later))).start()
        database.before_closing["compaction"] = thread.join
    return later


def _open(database: Database) -> bool:
    """Whether there is one on disk."""
    if saved := open_snapshot(folder := folder_of(database)):
        _opened[database] = saved
    elif origin_in(folder):  # damaged, and so are any arrays that map its files
        _opened.pop(database, None)
    return saved is not None


def _make_room(schema: Schema) -> None:
    """Before the data is read. An edit meanwhile takes the folder away, so that what was read is not saved."""
    folder = folder_of(schema.database)
    saved = origin_in(folder)
    if saved and (saved.schema, saved.last_removal) != (schema.identity, schema.state.last_removal):
        delete_snapshots(schema.database)
    elif not saved:
        shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def _compact(database: Database, snapshot: Snapshot) -> None:
    try:
        with suppress(FolkGraphError):
            _save(database, snapshot.compacted())
    finally:
        _compacting.release()


def _save(database: Database, snapshot: Snapshot) -> None:
    with suppress(OSError):
        save_snapshot(snapshot)
        # Another command may have made the folder again after a removal. One that comes after this check deletes it.
        if (later := stored_state(database)) is None or later.last_removal != snapshot.origin.last_removal:
            delete_snapshots(database)


def withdraw_snapshot(database: Database) -> None:
    """After a removal, so that no file keeps what went. It is saved again when next used, or as the database closes."""
    if _open(database) or database in _opened:
        database.before_closing["withdrawal"] = partial(update_snapshot, database)
    delete_snapshots(database)


def update_snapshot(database: Database) -> None:
    """If the journal is enough for that. It only spares the next command some work."""
    with suppress(FolkGraphError):
        if state := stored_state(database):
            _followed(schema_of(database, state), NO_DETAILS)


@contextmanager
def storing_scores(schema: Schema, keys: Sequence[str]) -> Iterator[None]:
    """For a block that writes only scores, under `keys`. Its commits then cost no reader an export."""
    if not (schema.identity and schema.ignores_scores):
        yield
        return
    database = schema.database
    with journal.journalled(database, keys):
        yield
    if schema.editable:
        return
    # An application's graph keeps no entries, so the snapshot passes them now, and the commit that deletes them.
    snapshot = _followed(schema, NO_DETAILS)
    if journal.delete_entries(database) and snapshot:
        cursor, position = snapshot.replica.cursor, database.position()
        if position.commits_since(cursor.position) == 1:
            replica = replace(snapshot.replica, cursor=replace(cursor, position=position))
            with suppress(OSError):
                save_progress(snapshot, replace(snapshot, replica=replica))
