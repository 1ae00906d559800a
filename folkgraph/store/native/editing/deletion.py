"""Taking assignments out of posts, and with them the posts and names that have no other.

The same transaction notes the names that it deletes, so that after a kill the next edit purges them from stored lists.
"""

import secrets
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass
from itertools import chain

from folkgraph.progress import Progress
from folkgraph.settings import KINDS, Kind
from folkgraph.store import journal
from folkgraph.store.database import Database, Transaction, each_in_parallel, unlogged
from folkgraph.store.mapped import claims
from folkgraph.store.mapped.receipts import read_receipts
from folkgraph.store.state import index_names, stored_state
from folkgraph.store.statements import statement

# By label, a pattern for the keys that folkgraph writes. A node with any other is the application's too.
OUR_KEYS = {
    "User": "name|rank|folkrank_.*|suggested(Tags|Scores)",
    "Tag": "name|rank|folkrank_.*|mention(Key|Trust)|suggestionPrior",
    "Resource": "name|rank|folkrank_.*|suggested(Tags|Scores)|title|text",
}

LIST_INDEX = "folkgraph_suggested_tags"
_LISTS_AT_ONCE = 5_000


@dataclass(frozen=True)
class Removed:
    assignments: int = 0
    posts_affected: int = 0  # that lost an assignment
    posts: int = 0  # that lost their last one
    users: int = 0
    tags: int = 0
    resources: int = 0
    kept: int = 0  # nodes with no assignment left that stay, since they have other labels, relationships or properties

    def __add__(self, other: "Removed") -> "Removed":
        return Removed(*map(sum, zip(astuple(self), astuple(other), strict=True)))


def lock_nodes(transaction: Transaction, ids: Iterable[str]) -> list[str]:
    """In one order for all writers, so that they seldom deadlock. Returns the distinct ids."""
    ordered = sorted(set(ids))
    transaction.run(statement("native/deletion/lock_nodes"), ids=ordered).consume()
    return ordered


def lock_posts(transaction: Transaction, ids: Iterable[str]) -> list[str]:
    """`lock_nodes` for posts that are about to change, which the journal is told."""
    ordered = sorted(set(ids))
    (ends,) = transaction.run(statement("native/deletion/lock_posts"), ids=ordered)
    journal.note(*ends)
    return ordered


def trim_posts(transaction: Transaction, posts: Sequence[str], tags: Sequence[Sequence[str]] = ()) -> Removed:
    """Take from each post its list of `tags`, or else all. The element ids must have been read in this transaction."""
    if not posts:
        return Removed()
    distinct = lock_posts(transaction, posts)
    (taken,) = transaction.run(statement("native/deletion/delete_assignments"), posts=posts, tags=tags)
    (emptied,) = transaction.run(statement("native/deletion/delete_empty_posts"), posts=distinct)
    removed = Removed(taken["assignments"], taken["posts"], emptied["posts"], kept=emptied["kept"])
    return removed + delete_orphans(transaction, chain(taken["tags"], *emptied["ends"]))


def delete_orphans(transaction: Transaction, ids: Iterable[str]) -> Removed:
    """Delete those of the users, tags and resources that have no assignment, and note their names as deleted."""
    # Without the lock, two writers that each take one of the last two assignments would both leave the node.
    locked = lock_nodes(transaction, ids)
    groups = list(transaction.run(statement("native/deletion/delete_orphans"), ids=locked, ourKeys=OUR_KEYS))
    staying = [id_ for group in groups if group["kept"] for id_ in group["ids"]]
    if staying and (keys := claims.claimed_keys(transaction)):  # what `rank --query` wrote keeps no node
        for key in keys:
            claims.remove_values(key, read_receipts(transaction, key), staying, transaction)
        retried = [id_ for group in groups if group["kept"] for id_ in group["elementIds"]]
        again = transaction.run(statement("native/deletion/delete_orphans"), ids=retried, ourKeys=OUR_KEYS)
        groups = [*(group for group in groups if not group["kept"]), *again]
    if not groups:
        return Removed()
    names = {kind: [name for group in groups if group["kind"] == kind for name in group["names"]] for kind in KINDS}
    return note_deleted(transaction, names) + Removed(kept=sum(len(group["ids"]) for group in groups if group["kept"]))


def note_deleted(transaction: Transaction, names: Mapping[Kind, list[str]]) -> Removed:
    note = unlogged({"id": secrets.token_hex(16), **{str(kind): some for kind, some in names.items()}})
    transaction.run(statement("native/deletion/create_note"), names=note).consume()
    return Removed(users=len(names["user"]), tags=len(names["tag"]), resources=len(names["resource"]))


@dataclass(frozen=True)
class DeletedNames:
    notes: list[str]
    names: dict[Kind, set[str]]


def read_deleted(database: Database) -> DeletedNames:
    notes = database.read_living(statement("native/deletion/read_notes"))
    names = {kind: {name for note in notes for name in note[kind]} for kind in KINDS}
    return DeletedNames([note["id"] for note in notes], names)


def unused_names(transaction: Transaction, kind: Kind, names: Collection[str]) -> set[str]:
    """Lock the state before asking, and store the other names in the same transaction: see `begin_purge`."""
    ((unused,),) = transaction.run(statement("native/deletion/read_unused_names", kind), unlogged({"names": [*names]}))
    return set(unused)


def begin_purge(database: Database) -> None:
    """Wait for each writer that may have found the names still in use. Later ones see that they are deleted."""
    database.write(statement("native/deletion/begin_purge"))


def close_notes(database: Database, deleted: DeletedNames) -> None:
    database.write(statement("native/deletion/delete_notes"), ids=deleted.notes)


def index_lists(database: Database) -> None:
    """Neo4j then keeps track of which lists hold a tag, whoever writes them."""
    if LIST_INDEX not in index_names(database):  # even a command that changes nothing would wait for other writers
        database.alter(statement("native/deletion/index_suggestions", name=LIST_INDEX))
    database.read(statement("indexes/await_index"), name=LIST_INDEX)


def strip_suggestions(database: Database, tags: Collection[str], progress: Progress) -> None:
    """After `begin_purge`. It reads only the lists that hold one of the tags."""
    if not ((state := stored_state(database)) and state.precomputed):
        return
    index_lists(database)  # for lists of an earlier release, or of a first run that has not ended
    ((ids,),) = database.read(statement("native/deletion/find_suggestions"), index=LIST_INDEX, tags=list(tags))
    query, deleted = statement("native/deletion/strip_suggestions"), dict.fromkeys(tags, True)
    batches = [ids[first : first + _LISTS_AT_ONCE] for first in range(0, len(ids), _LISTS_AT_ONCE)]
    each_in_parallel(
        lambda some: database.write(query, tags=deleted, ids=some), batches, "Updating stored suggestions", progress
    )
