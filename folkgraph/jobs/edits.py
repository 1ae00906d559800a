"""Adding, removing, merging, repairing and clearing. Each returns only after its commit."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from datetime import datetime
from functools import partial
from typing import cast

from folkgraph.data.columns import quote
from folkgraph.data.posts import to_datetime
from folkgraph.data.vocabulary import Name
from folkgraph.errors import InputError, UnknownNameError
from folkgraph.jobs.arguments import checked_name
from folkgraph.jobs.connection import Connection
from folkgraph.jobs.rankers import model_place
from folkgraph.jobs.reports import CheckReport, Finding, MergeReport, PostReport, RemovalReport
from folkgraph.jobs.snapshots import delete_snapshots, withdraw_snapshot
from folkgraph.settings import Kind
from folkgraph.store.database import Database
from folkgraph.store.journal import journalled
from folkgraph.store.mapped.claims import claimed_keys
from folkgraph.store.native.editing.check import FAULTS
from folkgraph.store.native.editing.deletion import begin_purge, close_notes, read_deleted, strip_suggestions
from folkgraph.store.native.editing.merges import delete_alias, merge_tags, read_aliases, read_stored_aliases
from folkgraph.store.native.editing.post_edits import EditedPost, PostEdit, edit_posts_together
from folkgraph.store.native.editing.removal import Target, measure_removal, remove_target, unknown
from folkgraph.store.schemas import clear, editable_state, prepare, schema_of
from folkgraph.store.scores import change_topics, with_seeds
from folkgraph.store.state import Sizes, create_indexes, stored_state

_EXAMPLES = 3


def add(connection: Connection, edit: PostEdit) -> PostReport:
    ((tags, title, *counts),), _ = edit_posts(connection, [edit])
    return PostReport(edit.user, edit.resource, tags, title, cast(datetime, to_datetime(edit.microseconds)), *counts)


def edit_posts(connection: Connection, typed: Sequence[PostEdit]) -> tuple[list[EditedPost], list[int]]:
    """In one transaction. The second list has the date of its entry in the journal."""
    database = connection.database
    if (state := stored_state(database)) is None or state.mapping:
        editable_state(database)
        if not any(edit.adds for edit in typed):
            return [EditedPost()] * len(typed), []
        prepare(database, keep_case=False)
    elif not connection.has_indexes:  # a load that was killed after its import leaves none
        create_indexes(database)
    connection.has_indexes, keep_case = True, bool(state and state.keep_case)
    edits = [replace(edit, tags=[checked_name(tag, "tag", keep_case=keep_case) for tag in edit.tags]) for edit in typed]
    with journalled(database) as dates:
        edited, entries = edit_posts_together(database, edits), dates[-1:]
        if any(edit.action != "add" for edit in edits):
            purge(connection, removed=any(post.removed for post in edited))
    return edited, entries


def remove(connection: Connection, typed: Target, *, dry_run: bool) -> RemovalReport:
    database = connection.database
    target = _as_stored(database, typed)
    if dry_run:
        return RemovalReport(**asdict(measure_removal(database, target)), atomic=True, dry_run=True)
    with journalled(database):
        try:
            removed, atomic = remove_target(database, target, connection.progress)
        except InputError:  # it may be the repeat of a removal that was killed after its commit
            purge(connection)
            raise
        purge(connection, removed=True)
    return RemovalReport(**asdict(removed), atomic=atomic, dry_run=False)


def _as_stored(database: Database, typed: Target) -> Target:
    state = editable_state(database)
    if "tag" not in typed:
        return typed
    tags = [checked_name(tag, "tag", keep_case=bool(state and state.keep_case)) for tag in typed["tag"]]
    aliases = read_aliases(database)
    if len(typed) == 1 and tags[0] in aliases:  # following it would remove far more than was named
        raise InputError(
            f"{quote(tags[0])} was merged into {quote(aliases[tags[0]])}. Name that tag to remove them both, or "
            "forget only the alias with `folkgraph tags aliases --forget`."
        )
    return {**typed, "tag": list(dict.fromkeys(aliases.get(tag, tag) for tag in tags))}


def merge(connection: Connection, typed: Sequence[str], into: Name, *, dry_run: bool) -> MergeReport:
    checked_name(into, "tag")
    if (state := editable_state(connection.database)) is None:
        raise unknown({"tag": typed[:1]})
    names = list(dict.fromkeys(checked_name(name, "tag", keep_case=state.keep_case) for name in typed))
    tag = checked_name(into, "tag", keep_case=state.keep_case)
    with journalled(connection.database):
        merged = merge_tags(connection.database, names, tag, connection.progress, dry_run=dry_run)
        if not dry_run:
            purge(connection)
    return MergeReport(tuple(names), *merged)


def keeps_case(connection: Connection) -> bool:
    state = editable_state(connection.database)
    return bool(state and state.keep_case)


def forget_alias(connection: Connection, alias: Name) -> None:
    name = checked_name(alias, "tag", keep_case=keeps_case(connection))
    if name not in read_stored_aliases(connection.database):
        raise UnknownNameError(f"There is no alias {quote(name)}. `folkgraph tags aliases` lists them.")
    with journalled(connection.database):
        delete_alias(connection.database, name)


def check(connection: Connection, *, repair: bool) -> CheckReport:
    database = connection.database
    found = _problems(connection) if editable_state(database) else ()
    if not (repair and found):
        return CheckReport(found, found)
    for done, fault in enumerate(FAULTS):
        connection.progress("Repairing", done, len(FAULTS))
        with database.holding_ids():
            if rows := fault.find(database):
                fault.repair(database, rows)
    purge(connection, removed=True)
    return CheckReport(found, _problems(connection))


def _problems(connection: Connection) -> tuple[Finding, ...]:
    problems = []
    for done, fault in enumerate(FAULTS):
        connection.progress("Checking", done, len(FAULTS))
        if rows := fault.find(connection.database):
            examples = tuple(row["example"] for row in rows[:_EXAMPLES] if row["example"])
            problems.append(Finding(fault.name, fault.description, len(rows), examples))
    return tuple(problems)


def clear_all(connection: Connection, *, dry_run: bool) -> RemovalReport:
    database = connection.database
    state = stored_state(database)
    keys = tuple(sorted(database.transact(claimed_keys, write=False)))
    report = partial(RemovalReport, dry_run=dry_run, mapping=bool(state and state.mapping), properties=keys)
    if dry_run:
        sizes = (state and schema_of(database, state).sizes()) or Sizes(0, 0, 0, 0, 0)
        return report(assignments=sizes.assignments, posts_affected=sizes.posts, atomic=True)
    model_place(database).remove()  # first, while the store still says which it is
    removed, atomic = clear(database, connection.progress)
    connection.has_indexes = False
    connection.sources.clear()
    delete_snapshots(database)
    return report(**asdict(removed), atomic=atomic)


def finish_removals(connection: Connection) -> None:
    """Those that were interrupted, or that an application made with `remove_post.cypher`."""
    with journalled(connection.database):
        purge(connection)


def purge(connection: Connection, *, removed: bool = False) -> None:
    """Take deleted names out of all that was derived from them: this edit's, and those of any that was interrupted.

    After an edit that `removed` assignments, the snapshot leaves the disk even if no name went. Safe to repeat.
    """
    database = connection.database
    deleted = read_deleted(database)
    if deleted.notes:
        begin_purge(database)
        _purge_seeds(database, deleted.names)
        if deleted.names["tag"]:
            strip_suggestions(database, deleted.names["tag"], connection.progress)
        embeddings = model_place(database).embeddings
        try:
            embeddings.forget("resource", deleted.names["resource"])
            embeddings.forget("tag", deleted.names["tag"])
        except InputError as error:  # the edit has committed
            logging.getLogger("folkgraph").warning("Embeddings of removed names remain. %s", error)
    if deleted.notes or removed:
        withdraw_snapshot(database)
    if deleted.notes:
        close_notes(database, deleted)


def _purge_seeds(database: Database, deleted: Mapping[Kind, set[str]]) -> None:
    if not ((state := stored_state(database)) and state.topics):
        return
    aliases = read_aliases(database)

    def new_name(kind: Kind, name: str) -> str | None:
        if name not in deleted[kind]:
            return name
        merged_into = aliases.get(name) if kind == "tag" else None
        return None if merged_into in deleted["tag"] else merged_into

    change_topics(database, lambda _, topics: {name: with_seeds(topic, new_name) for name, topic in topics.items()})
