"""Taking assignments out of the store, and with them the posts and names that have no other."""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass
from itertools import chain

from folkgraph.settings import KINDS
from folkgraph.store import claims
from folkgraph.store.database import Transaction
from folkgraph.store.receipts import read_receipts
from folkgraph.store.statements import statement

# By label, a pattern for the keys that folkgraph writes. A node with any other is the application's too.
OUR_KEYS = {
    "User": "name|rank|folkrank_.*|suggested(Tags|Scores)",
    "Tag": "name|rank|folkrank_.*",
    "Resource": "name|rank|folkrank_.*|suggested(Tags|Scores)|title|text",
}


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
    transaction.run(statement("lock_nodes"), ids=ordered).consume()
    return ordered


def trim_posts(transaction: Transaction, posts: Sequence[str], tags: Sequence[Sequence[str]] = ()) -> Removed:
    """Take from each post its list of `tags`, or else all. The element ids must have been read in this transaction."""
    if not posts:
        return Removed()
    distinct = lock_nodes(transaction, posts)
    (taken,) = transaction.run(statement("delete_assignments"), posts=posts, tags=tags)
    (emptied,) = transaction.run(statement("delete_empty_posts"), posts=distinct)
    removed = Removed(taken["assignments"], taken["posts"], emptied["posts"], kept=emptied["kept"])
    return removed + delete_orphans(transaction, chain(taken["tags"], *emptied["ends"]))


def delete_orphans(transaction: Transaction, ids: Iterable[str]) -> Removed:
    """Delete those of the users, tags and resources that have no assignment, and note their names as gone."""
    # Without the lock, two writers that each take one of the last two assignments would both leave the node.
    locked = lock_nodes(transaction, ids)
    groups = list(transaction.run(statement("delete_orphans"), ids=locked, ourKeys=OUR_KEYS))
    staying = [id_ for group in groups if group["kept"] for id_ in group["ids"]]
    if staying and (keys := claims.claimed_keys(transaction)):  # what `rank --query` wrote keeps no node
        for key in keys:
            claims.remove_values(key, read_receipts(transaction, key), staying, transaction)
        retried = [id_ for group in groups if group["kept"] for id_ in group["elementIds"]]
        again = transaction.run(statement("delete_orphans"), ids=retried, ourKeys=OUR_KEYS)
        groups = [*(group for group in groups if not group["kept"]), *again]
    if not groups:
        return Removed()
    names = {kind: [name for group in groups if group["kind"] == kind for name in group["names"]] for kind in KINDS}
    transaction.run(statement("note_gone"), names={"id": secrets.token_hex(16), **names}).consume()
    kept = sum(len(group["names"]) for group in groups if group["kept"])
    return Removed(users=len(names["user"]), tags=len(names["tag"]), resources=len(names["resource"]), kept=kept)
