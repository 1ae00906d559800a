"""Taking removed names out of everything that was derived from them."""

from folkgraph.engine.snapshots import delete_snapshots
from folkgraph.engine.topics import forget_seeds, rename_tag_seed
from folkgraph.progress import Progress
from folkgraph.settings import KINDS
from folkgraph.store.aliases import read_aliases
from folkgraph.store.database import Database
from folkgraph.store.gone import close_notes, read_gone, strip_suggestions
from folkgraph.store.state import stored_state


def forget_gone(database: Database, progress: Progress) -> None:
    """Those of this edit, and of any that was interrupted. Safe to repeat."""
    gone = read_gone(database)
    if not gone.notes:
        return
    state = stored_state(database)
    if state and state.topics:
        for alias, tag in read_aliases(database).items():
            if alias in gone.names["tag"]:
                rename_tag_seed(database, alias, tag)
        for kind in KINDS:
            if gone.names[kind]:
                forget_seeds(database, kind, gone.names[kind])
    if gone.names["tag"]:
        strip_suggestions(database, gone.names["tag"], progress)
    delete_snapshots(database)
    close_notes(database, gone)
