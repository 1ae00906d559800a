"""Merging tags. The alias is written in the first transaction, so an interrupted merge shows and can be finished."""

from collections.abc import Sequence
from dataclasses import dataclass

from folkgraph.errors import InputError
from folkgraph.progress import Progress
from folkgraph.store.aliases import read_aliases
from folkgraph.store.database import Database, Transaction
from folkgraph.store.removal import unknown
from folkgraph.store.selections import Selection, edit_posts
from folkgraph.store.statements import statement
from folkgraph.store.trimming import delete_orphans, lock_nodes

EDIT_LOCK = "edit"  # merges, syncs and `clear` take turns


@dataclass(frozen=True)
class Merged:
    aliases: tuple[str, ...]
    tag: str
    assignments_moved: int
    duplicates: int  # of those, on a post that had the tag already
    atomic: bool  # in one transaction


def merge_tags(
    database: Database, names: Sequence[str], tag: str, progress: Progress, *, dry_run: bool = False
) -> Merged:
    """The names are as stored. Merging into an alias merges into its tag, unless that is one of `names`."""
    with database.lock(EDIT_LOCK):
        tag = _checked_target(database, names, tag)
        selection = Selection(statement("select_merged"), {"tags": names})
        if dry_run:
            return Merged(tuple(names), tag, selection.size(database)[1], 0, True)

        def edit(transaction: Transaction, posts: list[str], last: bool) -> tuple[int, int]:
            transaction.run(statement("write_aliases"), names=names, tag=tag).consume()
            return move_assignments(transaction, posts, names, tag)

        batches = list(edit_posts(database, selection, edit, "Merging tags", progress))
        atomic = len(batches) == 1
        while selection.size(database)[0]:  # written meanwhile, by clients that had not seen the alias
            batches += edit_posts(database, selection, edit, "Merging tags", progress)
    moved, duplicates = map(sum, zip(*batches, strict=True))
    return Merged(tuple(names), tag, moved, duplicates, atomic)


def move_assignments(transaction: Transaction, posts: list[str], names: Sequence[str], tag: str) -> tuple[int, int]:
    """Returns how many moved, and how many of those were there already."""
    posts = lock_nodes(transaction, posts)
    moved, duplicates, old_nodes = 0, 0, []
    for name in names:
        old_nodes += transaction.run(statement("find_name", "tag"), name=name).value()
        if posts:
            (counts,) = transaction.run(statement("move_assignments"), posts=posts, name=name, tag=tag)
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
        if name not in (*aliases, *aliases.values()) and not database.read(statement("find_name", "tag"), name=name):
            raise unknown({"tag": [name]})
    return tag
