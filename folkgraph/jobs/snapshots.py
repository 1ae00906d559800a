"""A copy of the store on disk, so that a command does not export again while the database is unchanged."""

import hashlib
import json
import logging
import secrets
import shutil
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from folkgraph.data import Folksonomy, Names
from folkgraph.data.names import Arrays, offsets_and_bytes
from folkgraph.jobs.array_files import ArrayFiles
from folkgraph.progress import Progress
from folkgraph.settings import KINDS, home
from folkgraph.store.database import Database
from folkgraph.store.fingerprint import database_id, moment
from folkgraph.store.mapped_export import export_either
from folkgraph.store.state import State, stored_state

# Raise it when any array that is saved, or that a ranker derives, changes its meaning.
FORMAT_VERSION = 2
_TRIES_TO_DELETE = 5


@dataclass(frozen=True)
class Snapshot:
    data: Folksonomy
    fingerprint: str
    checked_at: float  # when the database last held exactly this, in seconds since 1970
    files: ArrayFiles  # for what a ranker derives from these assignments


@dataclass(frozen=True)
class _Record:
    """What the last export found."""

    version: int
    moment: str | None
    checked_at: float
    fingerprint: str
    group: str  # the name of the data's arrays, which also depend on times and titles
    with_times: bool
    last_removal: str | None


def current_snapshot(database: Database, state: State, *, times: bool, max_age: float, progress: Progress) -> Snapshot:
    """The saved one if nothing has committed since or it is under `max_age` seconds old, or else a new export."""
    folder = snapshot_folder(database)
    checked_at, now = time.time(), moment(database)
    record = _read_record(folder)
    if record and record.last_removal != state.last_removal:  # by a client that could not reach this folder
        delete_snapshots(database)
        record = None
    if record and (record.with_times or not times):
        unchanged = now is not None and now == record.moment
        files = ArrayFiles(folder / record.fingerprint)
        if (unchanged or 0 <= checked_at - record.checked_at < max_age) and (arrays := files.open(record.group)):
            checked_at = checked_at if unchanged else record.checked_at
            return Snapshot(_from_arrays(arrays, state.keep_case), record.fingerprint, checked_at, files)

    if record is None:
        shutil.rmtree(folder, ignore_errors=True)
    # Made before the export: an edit meanwhile takes the folder away, so that this export is not saved.
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    data = export_either(database, state, times=times, titles=True, progress=progress).data
    arrays = _to_arrays(data)
    details = hashlib.sha256(b"".join(hashlib.sha256(array.data).digest() for array in arrays[-3:]))
    group = f"data-{details.hexdigest()[:32]}"
    record = _Record(FORMAT_VERSION, now, checked_at, data.fingerprint(), group, times, state.last_removal)
    files = ArrayFiles(folder / record.fingerprint)
    with suppress(OSError):
        _replace(folder, record)
        files.cached(record.group, lambda: arrays)
        # Another command may have made the folder again after a removal. One that comes after this check deletes it.
        if (later := stored_state(database)) is None or later.last_removal != state.last_removal:
            delete_snapshots(database)
    return Snapshot(data, record.fingerprint, checked_at, files)


def snapshot_folder(database: Database) -> Path:
    return home() / "snapshots" / hashlib.sha256(database_id(database).encode()).hexdigest()[:32]


def delete_snapshots(database: Database) -> None:
    """So that no file keeps a name that was removed. The edit has committed, so a file that stays is only reported."""
    folder = snapshot_folder(database)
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


def _read_record(folder: Path) -> _Record | None:
    with suppress(OSError, ValueError, TypeError):
        record = _Record(**json.loads((folder / "record.json").read_bytes()))
        if record.version == FORMAT_VERSION and isinstance(record.checked_at, float):
            return record
    return None


def _replace(folder: Path, record: _Record) -> None:
    """Keep what was derived from the same assignments, and nothing else."""
    kept = folder / record.fingerprint
    kept.mkdir(exist_ok=True)
    for path in [*folder.iterdir(), *kept.glob("data-*")]:
        if path.is_dir() and path not in (kept, kept / record.group):
            shutil.rmtree(path, ignore_errors=True)
    (folder / "record.json").write_text(json.dumps(asdict(record)))


def _to_arrays(data: Folksonomy) -> Arrays:
    """It ends with times and titles, which are empty where there are none."""
    titles = pa.array([], pa.large_string()) if data.titles is None else data.titles.fill_null("")
    names = [part for kind in KINDS for part in data.names(kind).buffers]
    times = np.empty(0, np.int64) if data.times is None else data.times
    return [*names, *(data.ids(kind) for kind in KINDS), times, *offsets_and_bytes(titles)]


def _from_arrays(arrays: Arrays, keep_case: bool) -> Folksonomy:
    users, tags, resources = (Names(_strings(*arrays[first : first + 2])) for first in (0, 2, 4))
    user_ids, tag_ids, resource_ids, times, offsets, text = arrays[6:]
    titles = _strings(offsets, text, pa.array(np.diff(offsets) > 0).buffers()[1]) if len(text) else None
    return Folksonomy(
        users, tags, resources, user_ids, tag_ids, resource_ids, times if len(times) else None, titles, keep_case
    )


def _strings(offsets: np.ndarray, text: np.ndarray, present: pa.Buffer | None = None) -> pa.LargeStringArray:
    return pa.LargeStringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(text), present)
