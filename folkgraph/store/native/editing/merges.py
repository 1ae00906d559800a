"""Merged tags. Each leaves a `(:FolkGraphAlias {name, tag})`, which says what it is called now.

The alias is written in a merge's first transaction, so an interrupted merge shows and can be finished.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from folkgraph.data import Folksonomy
from folkgraph.errors import InputError
from folkgraph.progress import Progress
from folkgraph.store.database import Database, Transaction
from folkgraph.store.native.editing.deletion import delete_orphans, lock_posts
from folkgraph.store.native.editing.removal import EDIT_LOCK, Selection, edit_posts, unknown
from folkgraph.store.statements import statement


class Merged(NamedTuple):
    tag: str
    assignments_moved: int
    duplicates: int  # of those, on a post that had the tag already
    atomic: bool  # in one transaction


def read_stored_aliases(database: Database) -> dict[str, str]:
    return {record["name"]: record["tag"] for record in database.read_living(statement("native/merges/read_aliases"))}


def read_aliases(database: Database) -> dict[str, str]:
    """From each alias to its tag, with chains followed to their end."""
    stored = read_stored_aliases(database)
    ends = {alias: _end_of_chain(alias, stored) for alias in stored}
    return {alias: tag for alias, tag in ends.items() if tag not in stored}


def _end_of_chain(name: str, stored: Mapping[str, str]) -> str:
    seen = set()
    while name in stored and name not in seen:  # a merge makes no loop, but plain Cypher can
        seen.add(name)
        name = stored[name]
    return name


def find_aliases(transaction: Transaction, tags: Sequence[str]) -> dict[str, str]:
    """Those of the tags that are aliases. A merge keeps every alias one step from its tag."""
    return {
        record["name"]: record["tag"] for record in transaction.run(statement("native/merges/find_aliases"), names=tags)
    }


def follow_aliases(data: Folksonomy, aliases: Mapping[str, str]) -> Folksonomy:
    """The data with each alias replaced by its tag."""
    if not aliases:
        return data
    old, new = (pa.array(list(names), pa.large_string()) for names in (aliases, aliases.values()))
    targets = new.take(pc.index_in(data.tags.array, old))
    if targets.null_count == len(targets):
        return data
    names = data.users.array, pc.coalesce(targets, data.tags.array), data.resources.array
    ids = data.user_ids, data.tag_ids, data.resource_ids
    return replace(
        Folksonomy.from_ids(*names, *ids, data.times, data.titles, data.keep_case, data.texts), report=data.report
    )


def delete_alias(database: Database, name: str) -> None:
    database.write(statement("native/merges/delete_aliases"), name=name, tag=None)


def merge_tags(
    database: Database, names: Sequence[str], tag: str, progress: Progress, *, dry_run: bool = False
) -> Merged:
    """The names are as stored. Merging into an alias merges into its tag, unless that is one of `names`."""
    with database.lock(EDIT_LOCK):
        tag = _checked_target(database, names, tag)
        selection = Selection(statement("native/merges/select_merged"), {"tags": names})
        if dry_run:
            return Merged(tag, selection.size(database)[1], 0, True)

        def edit(transaction: Transaction, posts: list[str], last: bool) -> tuple[int, int]:
            transaction.run(statement("native/merges/write_aliases"), names=names, tag=tag).consume()
            return move_assignments(transaction, posts, names, tag)

        batches = list(edit_posts(database, selection, edit, "Merging tags", progress))
        atomic = len(batches) == 1
        while selection.size(database)[0]:  # written meanwhile, by clients that had not seen the alias
            batches += edit_posts(database, selection, edit, "Merging tags", progress)
    moved, duplicates = map(sum, zip(*batches, strict=True))
    return Merged(tag, moved, duplicates, atomic)


def move_assignments(transaction: Transaction, posts: list[str], names: Sequence[str], tag: str) -> tuple[int, int]:
    """Returns how many moved, and how many of those were there already."""
    posts = lock_posts(transaction, posts)
    moved, duplicates, old_nodes = 0, 0, []
    for name in names:
        old_nodes += transaction.run(statement("native/removal/find_name", "tag"), name=name).value()
        if posts:
            (counts,) = transaction.run(statement("native/merges/move_assignments"), posts=posts, name=name, tag=tag)
            moved, duplicates = moved + counts["moved"], duplicates + counts["doubled"]
    delete_orphans(transaction, old_nodes)
    return moved, duplicates


def _checked_target(database: Database, names: Sequence[str], tag: str) -> str:
    if tag in names:
        raise InputError(f"{tag!r} cannot be merged into itself. Name the old tags first, and the one that stays last.")
    aliases = read_aliases(database)
    if aliases.get(tag) not in names:
        tag = aliases.get(tag, tag)
    for name in names:
        if aliases.get(name, tag) not in (tag, *names):
            raise InputError(
                f"{name!r} was already merged into {aliases[name]!r}. Merge that tag, or forget the alias first with "
                "`folkgraph tags aliases --forget`."
            )
        if name not in (*aliases, *aliases.values()) and not database.read(
            statement("native/removal/find_name", "tag"), name=name
        ):
            raise unknown({"tag": [name]})
    return tag
