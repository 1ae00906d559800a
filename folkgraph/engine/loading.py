"""A load in each of its modes, from the data to the report."""

from dataclasses import replace
from time import perf_counter

import numpy as np

from folkgraph.data import Folksonomy
from folkgraph.engine.edit_reports import Assignment, LoadReport
from folkgraph.engine.forgetting import forget_gone
from folkgraph.engine.snapshots import delete_snapshots
from folkgraph.errors import InputError
from folkgraph.progress import Progress
from folkgraph.settings import KINDS
from folkgraph.store import syncing
from folkgraph.store.aliases import follow_aliases, read_aliases
from folkgraph.store.database import Database
from folkgraph.store.editable import editable_state
from folkgraph.store.merging import EDIT_LOCK
from folkgraph.store.posts import Rows
from folkgraph.store.state import prepare

_SHOWN = 20


class MuchSmallerError(InputError):
    """A sync would remove most of what it covers, as a file that was cut short does."""


def report(data: Folksonomy, added: int, started: float, *, removed: int = 0, imported: bool = False) -> LoadReport:
    duplicates, skipped = (data.report.duplicates, data.report.skipped) if data.report else (0, 0)
    seconds = perf_counter() - started
    return LoadReport(len(data), added, len(data) - added, removed, duplicates, skipped, imported, seconds)


def preview(database: Database, data: Folksonomy, progress: Progress, *, sync: bool, everyone: bool) -> LoadReport:
    started = perf_counter()
    if (state := editable_state(database)) and state.keep_case != data.keep_case:
        prepare(database, keep_case=data.keep_case)  # which refuses, and writes nothing
    plan = syncing.plan(database, follow_aliases(data, read_aliases(database)), progress, sync=sync, everyone=everyone)
    missing = np.flatnonzero(plan.difference.missing)
    return replace(
        report(data, len(missing), started, removed=len(plan.surplus)),
        dry_run=True,
        needs_force=sync and _much_smaller(plan, data),
        first_added=_first(plan.data, missing),
        first_removed=_first(plan.stored, plan.surplus),
    )


def synchronise(
    database: Database, data: Folksonomy, progress: Progress, *, everyone: bool, force: bool
) -> tuple[int, int]:
    """Returns the numbers of assignments added and removed."""
    prepare(database, keep_case=data.keep_case)
    with database.lock(EDIT_LOCK):
        aliased = follow_aliases(data, read_aliases(database))
        plan = syncing.plan(database, aliased, progress, sync=True, everyone=everyone)
        if _much_smaller(plan, data) and not force:
            raise MuchSmallerError(
                f"The data has {len(data):,} assignments where {'the database has' if everyone else 'its users have'} "
                f"{plan.in_scope:,}, so {len(plan.surplus):,} would be removed. Nothing was changed. Check that the "
                "file is complete; --dry-run shows the difference. If it is meant, add --yes (in Python, force=True)."
            )
        added, removed = syncing.apply(database, plan, progress)
    if removed.assignments:
        delete_snapshots(database)
    forget_gone(database, progress)
    return added, removed.assignments


def _much_smaller(plan: syncing.Plan, data: Folksonomy) -> bool:
    return 2 * len(data) < plan.in_scope and (plan.posts_affected > 1 or not len(data))


def _first(data: Folksonomy, rows: Rows) -> tuple[Assignment, ...]:
    return tuple(zip(*(data.names(kind).take(data.ids(kind)[rows[:_SHOWN]]) for kind in KINDS), strict=True))
