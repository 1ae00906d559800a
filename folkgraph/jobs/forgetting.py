"""Taking removed names out of everything that was derived from them."""

from folkgraph.jobs.snapshots import delete_snapshots
from folkgraph.progress import Progress
from folkgraph.settings import Kind
from folkgraph.store.aliases import read_aliases
from folkgraph.store.database import Database
from folkgraph.store.gone import begin_forgetting, close_notes, read_gone, strip_suggestions
from folkgraph.store.state import stored_state
from folkgraph.store.topics import change_seeds


def forget_gone(database: Database, progress: Progress, *, removed: bool = False) -> None:
    """Those of this edit, and of any that was interrupted. Safe to repeat.

    After an edit that `removed` assignments, the snapshots go even if every name is still in use.
    """
    gone = read_gone(database)
    if not gone.notes:
        if removed:
            delete_snapshots(database)
        return
    begin_forgetting(database)
    state = stored_state(database)
    if state and state.topics:
        aliases = read_aliases(database)

        def new_name(kind: Kind, name: str) -> str | None:
            if name not in gone.names[kind]:
                return name
            merged_into = aliases.get(name) if kind == "tag" else None
            return None if merged_into in gone.names["tag"] else merged_into

        change_seeds(database, new_name)
    if gone.names["tag"]:
        strip_suggestions(database, gone.names["tag"], progress)
    delete_snapshots(database)
    close_notes(database, gone)
