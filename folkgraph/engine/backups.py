"""The managed database as Neo4j's own dump, and back."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import IO

from folkgraph.engine.managed import Managed
from folkgraph.engine.snapshots import delete_snapshots
from folkgraph.errors import DatabaseError, InputError, ServerError
from folkgraph.localdb import Address
from folkgraph.store.database import Database
from folkgraph.store.state import Counts, count, is_blank, stored_state


def back_up(managed: Managed, path: Path, *, overwrite: bool = False) -> Counts:
    """The file appears whole or not at all, and only its owner can read it."""
    if managed.server.holds_no_database():
        raise InputError("There is no managed database to back up. Check FOLKGRAPH_HOME.")
    if path.is_dir() or (path.exists() and not overwrite):
        raise InputError(f"{path} exists. Name a new file{'' if path.is_dir() else ', or add --overwrite'}.")
    stored_state(managed.database())  # refuses a newer format
    counts = count(managed.database())
    managed.close()
    with _writing(path):
        folder = tempfile.TemporaryDirectory(prefix=".folkgraph-", dir=path.parent)
    with folder, managed.server.dumped() as dump, _writing(path):
        partial = Path(shutil.copyfile(dump, Path(folder.name, "partial")))
        partial.chmod(0o600)
        with partial.open("ab") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    return counts


def loss_by_restoring(managed: Managed, path: Path) -> str | None:
    """What a restore would replace, in words, or None if nothing. Refuses a newer format."""
    _open(path).close()
    if managed.server.holds_no_database():
        return None
    try:
        database = managed.database()
    except (DatabaseError, ServerError):  # a damaged database is what a backup is for
        return "which cannot be read"
    stored_state(database)
    return None if is_blank(database) else f"which holds {count(database).assignments:,} assignments"


def restore(managed: Managed, path: Path) -> Counts:
    """The old database stays until a server has run on the new one, and its format is known to be ours."""

    def accept(address: Address) -> None:
        with closing(Database.open(address.uri, (address.username, address.password))) as trial:
            try:
                stored_state(trial)
            except DatabaseError as error:
                raise InputError(f"{path} was not restored. {error}") from None

    loss_by_restoring(managed, path)
    with suppress(DatabaseError, ServerError):
        if not managed.server.holds_no_database():
            delete_snapshots(managed.database())
    managed.close()
    with _open(path) as dump:
        managed.server.restore(dump, accept)
    return count(managed.database())


def _open(path: Path) -> IO[bytes]:
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Name a file that `db backup` wrote.") from None


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Check its folder and the free space.") from None
