"""Removing the whole store, and nothing that shares its database."""

from folkgraph.progress import Progress
from folkgraph.store import repairs, selections
from folkgraph.store.database import Database
from folkgraph.store.findings import ORPHANS
from folkgraph.store.merging import EDIT_LOCK
from folkgraph.store.selections import Selection, edit_posts
from folkgraph.store.state import first_state, stored_state
from folkgraph.store.statements import quoted, statement
from folkgraph.store.topics import drop_indexes
from folkgraph.store.trimming import Removed, trim_posts


def clear(database: Database, progress: Progress) -> tuple[Removed, bool]:
    """Returns what went, and whether in one transaction. The state goes last, so that this can be repeated."""
    batches: list[Removed] = []
    leftovers: list[Removed] = []
    if state := stored_state(database):
        with database.lock(EDIT_LOCK), database.lock("rank"), database.lock("precompute"):
            # The locks' open transactions also keep the orphans' ids from being reused.
            everything = Selection(statement("select_all"), {})
            batches += edit_posts(
                database, everything, lambda transaction, posts, _: trim_posts(transaction, posts), "Clearing", progress
            )
            leftovers = repairs.clear_orphans(database, ORPHANS.find(database))
            while database.write(statement("delete_records"), limit=selections.BATCH_SIZE)[0]["deleted"]:
                pass
            for topic in state.topics:
                drop_indexes(database, topic)
            database.write(statement("reset_state"), state=first_state(keep_case=state.keep_case))
    if not database.read(statement("read_state")):
        for name, is_constraint in database.read(statement("read_own_schema")):
            database.write(f"DROP {'CONSTRAINT' if is_constraint else 'INDEX'} {quoted(name)} IF EXISTS")
    return sum(batches + leftovers, Removed()), len(batches) <= 1
