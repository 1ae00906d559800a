"""The one way to the current data: a copy on disk while the database is unchanged, and else a new export."""

import hashlib
import json
import logging
import secrets
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from folkgraph.data import Folksonomy, Names
from folkgraph.data.names import Arrays, offsets_and_bytes
from folkgraph.errors import DatabaseError
from folkgraph.jobs.array_files import ArrayFiles
from folkgraph.progress import Progress
from folkgraph.settings import KINDS, Kind, home
from folkgraph.store.database import Database
from folkgraph.store.exports import Details, Export, Nodes, NodesByKind
from folkgraph.store.link import Position
from folkgraph.store.schemas import Schema
from folkgraph.store.state import stored_state

# Raise it when any array that is saved, or that a ranker derives, changes its meaning.
FORMAT_VERSION = 3
_TRIES_TO_DELETE = 5


@dataclass(frozen=True)
class Snapshot:
    data: Folksonomy
    nodes: NodesByKind
    fingerprint: str
    position: Position | None  # where the database stood while it held exactly this, if that is known
    files: ArrayFiles  # for what a ranker derives from these assignments

    def require_data(self) -> Folksonomy:
        if not len(self.data):
            raise DatabaseError(
                "No assignments were found. If they come from a query, check its labels and relationship types; "
                "otherwise add some with `folkgraph load FILE`."
            )
        return self.data


@dataclass(frozen=True)
class _Record:
    """What the last export found."""

    version: int
    schema: str  # its identity
    last_removal: str | None
    moment: str | None
    checked_at: float  # when the database last held exactly this, in seconds since 1970
    fingerprint: str
    group: str  # the name of the export's arrays
    times: bool
    descriptions: bool
    details_digest: str
    keep_case: bool
    labels: dict[Kind, list[str]]


def current_snapshot(schema: Schema, details: Details, progress: Progress, *, max_age: float = 0) -> Snapshot:
    """The saved one if nothing has committed since or it is under `max_age` seconds old, or else a new export.

    It has at least the `details`. Those of a query that is not saved never reach the disk.
    """
    database, folder = schema.database, _folder(schema.database)
    if (identity := schema.identity) is None:
        data, nodes = schema.export(details, progress)
        return Snapshot(data, nodes, data.fingerprint(), None, ArrayFiles(folder / "unsaved"))
    checked_at, position = time.time(), database.position()
    record, last_removal = _read_record(folder), schema.state.last_removal
    # The removal may be by a client that could not reach this folder.
    if record and (record.schema, record.last_removal) != (identity, last_removal):
        delete_snapshots(database)
        record = None
    if record and Details(record.times, record.descriptions).covers(details):
        unchanged = position.moment is not None and position.moment == record.moment
        files = ArrayFiles(folder / record.fingerprint)
        if (unchanged or 0 <= checked_at - record.checked_at < max_age) and (arrays := files.open(record.group)):
            return Snapshot(*_from_arrays(arrays, record), record.fingerprint, position if unchanged else None, files)

    if record is None:
        shutil.rmtree(folder, ignore_errors=True)
    # Made before the export: an edit meanwhile takes the folder away, so that this export is not saved.
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    data, nodes = exported = schema.export(details, progress)
    arrays, labels = _to_arrays(exported), {kind: nodes[kind].labels for kind in KINDS}
    digest, of_nodes = _digest(arrays[15:]), _digest([*arrays[3:15:5], *arrays[4:15:5]])
    found = position.moment, checked_at, data.fingerprint(), f"data-{digest}-{of_nodes}", *details, digest
    new = _Record(FORMAT_VERSION, identity, last_removal, *found, data.keep_case, labels)
    with suppress(OSError):
        _save(folder, new, arrays, same_details=record is not None and record.details_digest == digest)
        # Another command may have made the folder again after a removal. One that comes after this check deletes it.
        if (later := stored_state(database)) is None or later.last_removal != last_removal:
            delete_snapshots(database)
    return Snapshot(data, nodes, new.fingerprint, position, ArrayFiles(folder / new.fingerprint))


@contextmanager
def outlasting(snapshot: Snapshot | None, schema: Schema, keys: Sequence[str]) -> Iterator[None]:
    """For a block that writes scores, under `keys`. If nothing else commits meanwhile, the snapshot stays current."""
    if not (snapshot and snapshot.position and schema.ignores_scores):
        yield
        return
    with schema.database.counting_commits(keys) as commits:
        yield
    checked_at, now = time.time(), schema.database.position()
    record = _read_record(folder := snapshot.files.folder.parent)
    if record and record.moment == snapshot.position.moment and now.commits_since(snapshot.position) == len(commits):
        with suppress(OSError):
            _write_record(folder, replace(record, moment=now.moment, checked_at=checked_at))


def delete_snapshots(database: Database) -> None:
    """So that no file keeps a name that was removed. The edit has committed, so a file that stays is only reported."""
    folder = _folder(database)
    for attempt in range(_TRIES_TO_DELETE):  # Windows refuses for as long as another command reads a file
        time.sleep(0.05 * attempt)
        # Renamed first, since another command may be writing into it.
        try:
            folder.rename(folder.with_name(f"deleted-{secrets.token_hex(8)}"))
            doomed = []
        except OSError:
            doomed = [folder]
        try:
            doomed += folder.parent.glob("deleted-*")
            for path in doomed:
                shutil.rmtree(path, ignore_errors=True)
            left = [path for path in doomed if path.is_dir() and any(path.iterdir())]
        except OSError:  # not even readable
            left = doomed
        if not left:
            return
    logging.getLogger("folkgraph").warning(
        "The snapshot in %s cannot be deleted, and may still hold names that were removed from the database. "
        "Delete that folder.",
        " and ".join(map(str, left)),
    )


def _folder(database: Database) -> Path:
    return home() / "snapshots" / hashlib.sha256(database.identity().encode()).hexdigest()[:32]


def _read_record(folder: Path) -> _Record | None:
    with suppress(OSError, ValueError, TypeError):
        record = _Record(**json.loads((folder / "record.json").read_bytes()))
        if record.version == FORMAT_VERSION and isinstance(record.checked_at, float):
            return record
    return None


def _write_record(folder: Path, record: _Record) -> None:
    (folder / "record.json").write_text(json.dumps(asdict(record)))


def _save(folder: Path, record: _Record, arrays: Arrays, *, same_details: bool) -> None:
    """Keep what was derived from the same assignments, and nothing else. The index of words needs the same details."""
    kept = folder / record.fingerprint
    kept.mkdir(exist_ok=True)
    for path in [*folder.iterdir(), *kept.glob("data-*"), *(() if same_details else kept.glob("text-*"))]:
        if path.is_dir() and path != kept:
            shutil.rmtree(path, ignore_errors=True)
    ArrayFiles(kept).save(record.group, arrays)
    _write_record(folder, record)


def _to_arrays(exported: Export) -> Arrays:
    """Five arrays for each kind. Then times, titles and texts, which are empty where there are none."""
    data, nodes = exported
    arrays = [
        array
        for kind in KINDS
        for array in (*data.names(kind).buffers, data.ids(kind), nodes[kind].ids, nodes[kind].positions)
    ]
    arrays.append(np.empty(0, np.int64) if data.times is None else data.times)
    for column in (data.titles, data.texts):
        arrays += offsets_and_bytes(pa.array([], pa.large_string()) if column is None else column.fill_null(""))
    return arrays


def _from_arrays(arrays: Arrays, record: _Record) -> tuple[Folksonomy, NodesByKind]:
    users, tags, resources = names = [Names(_strings(*arrays[first : first + 2])) for first in (0, 5, 10)]
    user_ids, tag_ids, resource_ids = arrays[2:15:5]
    nodes = {
        kind: Nodes(some, ids, positions, record.labels[kind])
        for kind, some, ids, positions in zip(KINDS, names, arrays[3:15:5], arrays[4:15:5], strict=True)
    }
    titles, texts = (
        _strings(offsets, text, pa.array(np.diff(offsets) > 0).buffers()[1]) if len(text) else None
        for offsets, text in (arrays[16:18], arrays[18:20])
    )
    times = arrays[15] if len(arrays[15]) else None
    ids = user_ids, tag_ids, resource_ids
    return Folksonomy(users, tags, resources, *ids, times, titles, record.keep_case, texts=texts), nodes


def _digest(arrays: Arrays) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(array.data).digest() for array in arrays)).hexdigest()[:24]


def _strings(offsets: np.ndarray, text: np.ndarray, present: pa.Buffer | None = None) -> pa.LargeStringArray:
    return pa.LargeStringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(text), present)
