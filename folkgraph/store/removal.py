"""Removing an assignment, a post, or all that a user, a tag or a resource has."""

from collections.abc import Mapping, Sequence

from folkgraph.data.columns import quote
from folkgraph.errors import UnknownNameError
from folkgraph.progress import Progress
from folkgraph.settings import Kind
from folkgraph.store.database import Database, Transaction
from folkgraph.store.selections import Selection, edit_posts
from folkgraph.store.statements import statement
from folkgraph.store.trimming import Removed, delete_orphans, trim_posts

Target = Mapping[Kind, Sequence[str]]  # one name; or a user and a resource, perhaps with some of their post's tags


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
            removed = trim_posts(transaction, posts, [list(target["tag"])] * len(posts) if "tag" in target else ())
        else:
            removed = delete_orphans(transaction, [] if batches else _require_leftover(transaction, target))
        if last and target.keys() == {"tag"}:
            transaction.run(statement("delete_aliases"), name=None, tag=target["tag"][0]).consume()
        return removed

    batches: list[Removed] = []
    for removed in edit_posts(database, _selection(target), edit, "Removing posts", progress):
        batches.append(removed)
    return sum(batches, Removed()), len(batches) == 1


def unknown(target: Target) -> UnknownNameError:
    named = {kind: " or ".join(map(quote, names)) for kind, names in target.items()}
    if len(target) == 1:
        ((kind, name),) = named.items()
        return UnknownNameError(f"There is no {kind} {name}. Check its spelling.")
    having = f" with the tag {named['tag']}" if "tag" in target else ""
    return UnknownNameError(f"There is no post of {named['user']} on {named['resource']}{having}. Check the names.")


def _selection(target: Target) -> Selection:
    name = "post" if len(target) > 1 else next(iter(target))
    ends: dict[str, object] = {kind: names[0] for kind, names in target.items() if kind != "tag"}
    return Selection(statement(f"select_{name}"), {**ends, "tags": list(target.get("tag", ()))})


def _require_leftover(transaction: Transaction, target: Target) -> list[str]:
    """A name with no assignment may still have its node, or be what aliases lead to."""
    if len(target) == 1:
        ((kind, (name,)),) = target.items()
        nodes: list[str] = transaction.run(statement("find_name", kind), name=name).value()
        if nodes or (kind == "tag" and name in transaction.run(statement("read_aliases")).value("tag")):
            return nodes
    raise unknown(target)
