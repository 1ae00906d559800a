"""Names that an edit has removed, and the stored lists that may still hold them.

The edit's own transaction notes them, so that the next edit finishes forgetting them after a kill.
"""

from collections.abc import Collection
from dataclasses import dataclass

from folkgraph.progress import Progress
from folkgraph.settings import KINDS, Kind
from folkgraph.store.database import Database, Transaction, in_parallel, unlogged
from folkgraph.store.statements import statement

_LISTS_AT_ONCE = 5_000


@dataclass(frozen=True)
class Gone:
    notes: list[str]
    names: dict[Kind, set[str]]


def read_gone(database: Database) -> Gone:
    notes = database.read_living(statement("read_gone"))
    names = {kind: {name for note in notes for name in note[kind]} for kind in KINDS}
    return Gone([note["id"] for note in notes], names)


def unused_names(transaction: Transaction, kind: Kind, names: Collection[str]) -> set[str]:
    """Lock the state before asking, and store the other names in the same transaction: see `begin_forgetting`."""
    return set(transaction.run(statement("read_unused_names", kind), unlogged({"names": list(names)})).value()[0])


def begin_forgetting(database: Database) -> None:
    """Wait for each writer that may have found the names still in use. Later ones see that they are gone."""
    database.write(statement("note_forgetting"))


def close_notes(database: Database, gone: Gone) -> None:
    database.write(statement("delete_gone"), ids=gone.notes)


def strip_suggestions(database: Database, tags: Collection[str], progress: Progress) -> None:
    """It reads every user and resource, unless nothing was ever precomputed."""
    if not database.read(statement("read_ever_precomputed"))[0]["ever"]:
        return
    kinds: tuple[Kind, ...] = ("user", "resource")
    work = [
        (kind, ids) for kind in kinds for ids in database.read(statement("read_slices", kind), width=_LISTS_AT_ONCE)
    ]
    gone = dict.fromkeys(tags, True)
    stripped = in_parallel(
        lambda part: database.write(statement("strip_suggestions", part[0]), tags=gone, **part[1]), work
    )
    for done, _ in enumerate(stripped, 1):
        progress("Updating stored suggestions", done, len(work))
