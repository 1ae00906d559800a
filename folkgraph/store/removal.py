"""Removing an assignment, a post, or all that a user, a tag or a resource has."""

from collections.abc import Mapping

from folkgraph.data.columns import quote
from folkgraph.errors import UnknownNameError
from folkgraph.progress import Progress
from folkgraph.settings import KINDS, Kind
from folkgraph.store.database import Database, Transaction
from folkgraph.store.selections import Selection, edit_posts
from folkgraph.store.statements import statement
from folkgraph.store.trimming import Removed, delete_orphans, trim_posts

Target = Mapping[Kind, str]  # one name; a user and a resource; or all three


def measure(database: Database, target: Target) -> Removed:
    """The assignments that `remove` would take, and the posts that have them."""
    posts, assignments = _selection(target).size(database)
    if not posts:
        database.transact(lambda transaction: _require_leftover(transaction, target), write=False)
    return Removed(assignments, posts)


def remove(database: Database, target: Target, progress: Progress) -> tuple[Removed, bool]:
    """Returns what went, and whether it went in one transaction."""

    def edit(transaction: Transaction, posts: list[str], last: bool) -> Removed:
        if posts:
            removed = trim_posts(transaction, posts, [[target["tag"]]] * len(posts) if "tag" in target else ())
        else:
            removed = delete_orphans(transaction, [] if batches else _require_leftover(transaction, target))
        if last and target.keys() == {"tag"}:
            transaction.run(statement("delete_aliases"), name=None, tag=target["tag"]).consume()
        return removed

    batches: list[Removed] = []
    for removed in edit_posts(database, _selection(target), edit, "Removing posts", progress):
        batches.append(removed)
    return sum(batches, Removed()), len(batches) == 1


def unknown(target: Target) -> UnknownNameError:
    user, tag, resource = (quote(target.get(kind)) for kind in KINDS)
    if len(target) == 1:
        ((kind, name),) = target.items()
        return UnknownNameError(f"There is no {kind} {quote(name)}. Check its spelling.")
    having = f" with the tag {tag}" if "tag" in target else ""
    return UnknownNameError(f"There is no post of {user} on {resource}{having}. Check the names.")


def _selection(target: Target) -> Selection:
    name = "post" if len(target) > 1 else next(iter(target))
    return Selection(statement(f"select_{name}"), {kind: target.get(kind) for kind in KINDS})


def _require_leftover(transaction: Transaction, target: Target) -> list[str]:
    """A name with no assignment may still have its node, or be what aliases lead to."""
    if len(target) == 1:
        ((kind, name),) = target.items()
        nodes: list[str] = transaction.run(statement("find_name", kind), name=name).value()
        if nodes or (kind == "tag" and name in transaction.run(statement("read_aliases")).value("tag")):
            return nodes
    raise unknown(target)
