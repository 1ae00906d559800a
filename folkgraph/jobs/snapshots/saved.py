"""A snapshot, and its files: a record, and a folder of arrays that is named by the fingerprint of the assignments."""

import hashlib
import json
import logging
import secrets
import shutil
import time
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from folkgraph.atomic_files import replacing
from folkgraph.data import Folksonomy, Names
from folkgraph.data.changes import Changed
from folkgraph.data.names import Arrays, offsets_and_bytes
from folkgraph.errors import DatabaseError
from folkgraph.jobs.snapshots.array_files import ArrayFiles
from folkgraph.settings import KINDS, Kind, home
from folkgraph.store.database import Database
from folkgraph.store.exports import Details, Export, Nodes, NodesByKind
from folkgraph.store.journal import Cursor, Totals
from folkgraph.store.link import Position
from folkgraph.store.native.replica import Replica

if TYPE_CHECKING:
    from folkgraph.ranking.tables import Tables

# Raise it when any array that is saved, or that a ranker derives, changes its meaning.
FORMAT_VERSION = 4
_TRIES_TO_DELETE = 5


@dataclass(frozen=True)
class Origin:
    """What a snapshot was read from."""

    schema: str | None  # its identity
    last_removal: str | None
    lineage: str  # a token of the last export. The journal holds every commit since
    checked_at: float  # when the database last held the base, in seconds since 1970


@dataclass(frozen=True)
class Snapshot:
    replica: Replica
    origin: Origin
    folder: Path
    base_fingerprint: str
    moment: str | None = None  # at which the database held exactly this, if that is known

    @property
    def data(self) -> Folksonomy:
        return self.replica.changed.data

    @property
    def nodes(self) -> NodesByKind:
        return self.replica.nodes

    @cached_property
    def fingerprint(self) -> str:
        return self.data.fingerprint() if len(self.replica.changed.difference[1]) else self.base_fingerprint

    @property
    def lineage_files(self) -> ArrayFiles:
        """For what stays true until something commits that the journal does not hold."""
        return ArrayFiles(self.folder / f"since-{self.origin.lineage}")

    def required(self) -> "Snapshot":
        if not len(self.replica.changed):
            raise DatabaseError(
                "No assignments were found. If they come from a query, check its labels and relationship types; "
                "otherwise add some with `folkgraph load FILE`."
            )
        return self

    def tables(self, aliases: Mapping[str, str] | None = None) -> "Tables":
        """What they derive is kept beside the snapshot."""
        from folkgraph.ranking.tables import Tables

        changed, folder = self.replica.changed, self.folder / self.base_fingerprint
        tables = Tables(changed.base.data, aliases, ArrayFiles(folder).cached)
        if not changed.size:
            return tables
        own = folder / f"changed-{hashlib.sha256(f'{self.moment}'.encode()).hexdigest()[:24]}"
        if self.moment and not own.exists():
            for other in folder.glob("changed-*"):
                shutil.rmtree(other, ignore_errors=True)
            with suppress(OSError):
                own.mkdir()
        return tables.after(changed, aliases, ArrayFiles(own).cached)

    def compacted(self) -> "Snapshot":
        return replace(self, replica=self.replica.compacted(), base_fingerprint=self.fingerprint)


@dataclass(frozen=True)
class _Record:
    version: int
    origin: dict[str, Any]
    cursor: dict[str, Any]
    surplus: Totals
    details: Details
    fingerprint: str
    details_digest: str
    group: str  # the name of the arrays
    keep_case: bool
    labels: dict[Kind, list[str]]


def folder_of(database: Database) -> Path:
    return home() / "snapshots" / hashlib.sha256(database.identity().encode()).hexdigest()[:32]


def origin_in(folder: Path) -> Origin | None:
    return Origin(**record.origin) if (record := _read_record(folder)) else None


def open_snapshot(folder: Path) -> Snapshot | None:
    """None if there is none, or it is damaged."""
    if not (
        (record := _read_record(folder)) and (arrays := ArrayFiles(folder / record.fingerprint).open(record.group))
    ):
        return None
    data, nodes = _from_arrays(arrays, record)
    cursor = replace(Cursor(**record.cursor), position=Position(*record.cursor["position"]))
    replica = Replica(Changed.of(data), nodes, Details(*record.details), cursor, Totals(*record.surplus))
    return Snapshot(replica, Origin(**record.origin), folder, record.fingerprint)


def save_snapshot(snapshot: Snapshot) -> None:
    """One that has no changes. What was derived from the same data stays, and nothing else."""
    replica, folder = snapshot.replica, snapshot.folder
    arrays, earlier = _to_arrays(Export(snapshot.data, snapshot.nodes)), _read_record(folder)
    digest, of_nodes = _digest(arrays[15:]), _digest([*arrays[3:15:5], *arrays[4:15:5]])
    group, kept = f"data-{digest}-{of_nodes}", [folder / snapshot.fingerprint, snapshot.lineage_files.folder]
    outdated = ["data-*", "changed-*", *(() if earlier and earlier.details_digest == digest else ["text-*"])]
    for path in [*folder.iterdir(), *(path for pattern in outdated for path in kept[0].glob(pattern))]:
        if path.is_dir() and path not in kept:
            shutil.rmtree(path, ignore_errors=True)
    for path in kept:
        path.mkdir(exist_ok=True)
    ArrayFiles(kept[0]).save(group, arrays)
    place = asdict(snapshot.origin), asdict(replica.cursor), replica.surplus, replica.details
    labels = {kind: snapshot.nodes[kind].labels for kind in KINDS}
    _write_record(
        folder, _Record(FORMAT_VERSION, *place, snapshot.fingerprint, digest, group, snapshot.data.keep_case, labels)
    )


def save_progress(earlier: Snapshot, later: Snapshot) -> None:
    """The two hold the same, so only the record changes, and only if it is still that of the `earlier`."""
    if (record := _read_record(earlier.folder)) and record.origin == asdict(earlier.origin):
        _write_record(earlier.folder, replace(record, origin=asdict(later.origin), cursor=asdict(later.replica.cursor)))


def delete_snapshots(database: Database) -> None:
    """So that no file keeps a name that was removed. The edit has committed, so a file that stays is only reported."""
    folder = folder_of(database)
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
        content, checksum = (folder / "record.json").read_bytes().split(b"\n")
        if (
            checksum == b"%d" % zlib.crc32(content)
            and (record := _Record(**json.loads(content))).version == FORMAT_VERSION
        ):
            return record
    return None


def _write_record(folder: Path, record: _Record) -> None:
    content = json.dumps(asdict(record)).encode()
    with replacing(folder / "record.json") as file:
        file.write(b"%s\n%d" % (content, zlib.crc32(content)))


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
