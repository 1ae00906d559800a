"""The managed database as Neo4j's own dump, and back."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import IO

from folkgraph.atomic_files import replacing
from folkgraph.errors import DatabaseError, InputError, ServerError
from folkgraph.jobs.managed import Managed
from folkgraph.jobs.snapshots import delete_snapshots
from folkgraph.localdb import Address
from folkgraph.store.database import Database
from folkgraph.store.exports import NO_DETAILS
from folkgraph.store.schemas import schema_of
from folkgraph.store.state import Sizes, count, is_blank, stored_state
from folkgraph.store.statements import statement


def back_up(managed: Managed, path: Path, *, overwrite: bool = False) -> Sizes | None:
    """The file appears whole or not at all, and only its owner can read it."""
    if managed.server.holds_no_database():
        raise InputError("There is no managed database to back up. Check FOLKGRAPH_HOME.")
    if path.is_dir() or (path.exists() and not overwrite):
        raise InputError(f"{path} exists. Name a new file{'' if path.is_dir() else ', or add --overwrite'}.")
    counts = _count(managed.database())
    managed.close()
    with (
        _writing(path),
        replacing(path, private=True) as file,
        managed.server.dumped() as dump,
        dump.open("rb") as source,
    ):
        shutil.copyfileobj(source, file)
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
    counts = _count(database)
    if is_blank(database):
        return None
    nodes = f"{database.read(statement('connection/count_nodes'))[0][0]:,} nodes"
    return f"which holds {nodes}" + (f" and {counts.assignments:,} assignments" if counts else "")


def restore(managed: Managed, path: Path) -> Sizes | None:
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
    return _count(managed.database())


def _count(database: Database) -> Sizes | None:
    """Refuses a newer format. None if the saved mapping's query fails, which must not stand in a backup's way."""
    if (state := stored_state(database)) is None:
        return count(database)
    schema = schema_of(database, state)
    if sizes := schema.sizes():
        return sizes
    try:
        return Sizes.of(schema.export(NO_DETAILS).data)
    except (DatabaseError, InputError):
        return None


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
