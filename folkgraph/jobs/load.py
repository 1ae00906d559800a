"""A load in each of its modes, from the data to the report."""

from dataclasses import replace
from time import perf_counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from folkgraph.data import Folksonomy, ReadReport
from folkgraph.data.posts import refuse_crowded_posts
from folkgraph.errors import InputError
from folkgraph.jobs.connection import Connection
from folkgraph.jobs.edits import purge
from folkgraph.jobs.reports import Assignment, LoadReport
from folkgraph.settings import KINDS
from folkgraph.store.journal import journalled
from folkgraph.store.native.editing.deletion import Removed
from folkgraph.store.native.editing.removal import EDIT_LOCK
from folkgraph.store.native.loading.load import load
from folkgraph.store.native.loading.sync import SyncPlan, apply_sync, plan_sync
from folkgraph.store.native.posts import Rows
from folkgraph.store.schemas import check_case, editable_state, prepare

_SHOWN = 20

_IF_MEANT = "--dry-run shows the difference. If it is meant, add --yes (in Python, force=True)."


def load_data(
    connection: Connection, data: Folksonomy, *, sync: bool, everyone: bool, dry_run: bool, force: bool
) -> LoadReport:
    """`sync` removes what else the data's users have, and `everyone` what else anyone has."""
    if sync and everyone:
        raise InputError("Give either sync, for the data's users, or replace, for the whole store.")
    sync, users = sync or everyone, _users(data)
    if not (len(data) or (sync and (force or dry_run or len(users)))):
        hint = " To empty the store with them, add --yes (in Python, force=True)." if everyone else ""
        raise InputError(f"There are no assignments to load.{hint}")
    refuse_crowded_posts(data)
    started, progress = perf_counter(), connection.progress
    if dry_run:
        check_case(editable_state(connection.database), keep_case=data.keep_case)
        plan = plan_sync(connection.database, data, users, progress, sync=sync, everyone=everyone)
        return _preview(
            data, plan, (_incomplete(data) or _over_half(plan, everyone=everyone)) if sync else None, started
        )
    if sync and not force and (cause := _incomplete(data)):
        raise InputError(f"{cause} Nothing was changed. Complete the data, or load it without a sync; {_IF_MEANT}")
    if connection.managed and connection.managed.try_import(data):
        return _report(data, len(data), started, imported=True)
    database, removed = connection.database, Removed()
    progress("Preparing the store", 0, None)
    prepare(database, keep_case=data.keep_case)
    with journalled(database):
        if sync:
            with database.lock(EDIT_LOCK):
                plan = plan_sync(database, data, users, progress, sync=True, everyone=everyone)
                if not force and (cause := _over_half(plan, everyone=everyone)):
                    raise InputError(f"{cause} Nothing was changed. Check the file and its columns; {_IF_MEANT}")
                added, removed = apply_sync(database, plan, progress)
        else:
            added = load(database, data, progress)
        purge(connection, removed=removed.assignments > 0)
    return _report(data, added, started, removed=removed.assignments)


def _users(data: Folksonomy) -> pa.Array:
    """Also those whose every row is now private or untagged."""
    named = data.report.users if data.report else None
    return pc.unique(pa.concat_arrays([data.users.array, named.array])) if named else data.users.array


def _report(data: Folksonomy, added: int, started: float, *, removed: int = 0, imported: bool = False) -> LoadReport:
    read, seconds = data.report or ReadReport((), 0), perf_counter() - started
    counts = len(data), added, len(data) - added, removed, read.duplicates, read.skipped
    return LoadReport(*counts, imported, seconds, private=read.private, untagged=read.untagged)


def _preview(data: Folksonomy, plan: SyncPlan, refusal: str | None, started: float) -> LoadReport:
    missing = np.flatnonzero(plan.difference.missing)
    return replace(
        _report(data, len(missing), started, removed=len(plan.surplus)),
        dry_run=True,
        needs_force=refusal is not None,
        refusal=refusal,
        first_added=_first(plan.data, missing),
        first_removed=_first(plan.stored, plan.surplus),
    )


def _incomplete(data: Folksonomy) -> str | None:
    causes = data.report.incomplete if data.report else ()
    return f"The data is incomplete, and a sync removes whatever it lacks. {' '.join(causes)}" if causes else None


def _over_half(plan: SyncPlan, *, everyone: bool) -> str | None:
    if 2 * len(plan.surplus) <= plan.in_scope:
        return None
    holder = "the database has" if everyone else "the data's users have"
    return f"The sync would remove {len(plan.surplus):,} of the {plan.in_scope:,} assignments that {holder}."


def _first(data: Folksonomy, rows: Rows) -> tuple[Assignment, ...]:
    return tuple(zip(*(data.names(kind).take(data.ids(kind)[rows[:_SHOWN]]) for kind in KINDS), strict=True))
