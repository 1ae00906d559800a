"""A load in each of its modes, from the data to the report."""

from dataclasses import replace
from time import perf_counter

import numpy as np

from folkgraph.data import Folksonomy, ReadReport
from folkgraph.errors import InputError
from folkgraph.jobs.edit_reports import Assignment, LoadReport
from folkgraph.jobs.forgetting import forget_gone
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


_IF_MEANT = "--dry-run shows the difference. If it is meant, add --yes (in Python, force=True)."


def report(data: Folksonomy, added: int, started: float, *, removed: int = 0, imported: bool = False) -> LoadReport:
    read, seconds = data.report or ReadReport((), 0), perf_counter() - started
    counts = len(data), added, len(data) - added, removed, read.duplicates, read.skipped
    return LoadReport(*counts, imported, seconds, private=read.private, untagged=read.untagged)


def refuse_incomplete(data: Folksonomy) -> None:
    if cause := _incomplete(data):
        raise InputError(f"{cause} Nothing was changed. Complete the data, or load it without a sync; {_IF_MEANT}")


def preview(database: Database, data: Folksonomy, progress: Progress, *, sync: bool, everyone: bool) -> LoadReport:
    started = perf_counter()
    if (state := editable_state(database)) and state.keep_case != data.keep_case:
        prepare(database, keep_case=data.keep_case)  # which refuses, and writes nothing
    plan = syncing.plan(database, follow_aliases(data, read_aliases(database)), progress, sync=sync, everyone=everyone)
    refusal = (_incomplete(data) or _over_half(plan, everyone=everyone)) if sync else None
    missing = np.flatnonzero(plan.difference.missing)
    return replace(
        report(data, len(missing), started, removed=len(plan.surplus)),
        dry_run=True,
        needs_force=refusal is not None,
        refusal=refusal,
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
        if not force and (cause := _over_half(plan, everyone=everyone)):
            raise InputError(f"{cause} Nothing was changed. Check the file and its columns; {_IF_MEANT}")
        added, removed = syncing.apply(database, plan, progress)
    forget_gone(database, progress, removed=removed.assignments > 0)
    return added, removed.assignments


def _incomplete(data: Folksonomy) -> str | None:
    causes = data.report.incomplete if data.report else ()
    return f"The data is incomplete, and a sync removes whatever it lacks. {' '.join(causes)}" if causes else None


def _over_half(plan: syncing.Plan, *, everyone: bool) -> str | None:
    if 2 * len(plan.surplus) <= plan.in_scope:
        return None
    holder = "the database has" if everyone else "the data's users have"
    return f"The sync would remove {len(plan.surplus):,} of the {plan.in_scope:,} assignments that {holder}."


def _first(data: Folksonomy, rows: Rows) -> tuple[Assignment, ...]:
    return tuple(zip(*(data.names(kind).take(data.ids(kind)[rows[:_SHOWN]]) for kind in KINDS), strict=True))
