"""Removing a post, all that a name has, or the whole store.

That takes one transaction where the heap allows, and else batches of whole posts.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from folkgraph.data.columns import quote
from folkgraph.errors import DatabaseError, InputError, UnknownNameError
from folkgraph.progress import Progress
from folkgraph.settings import KINDS, Kind
from folkgraph.store.database import Database, Transaction
from folkgraph.store.failures import TooLargeError
from folkgraph.store.native.editing.clearing import clear_unshared
from folkgraph.store.native.editing.deletion import LIST_INDEX, OUR_KEYS, Removed, delete_orphans, trim_posts
from folkgraph.store.native.titles import drop_title_indexes
from folkgraph.store.state import SavedTopic, count, first_state, stored_state
from folkgraph.store.statements import label, quoted, statement

Value = TypeVar("Value")

Target = Mapping[Kind, Sequence[str]]  # one name; or a user and a resource, perhaps with some of their post's tags

EDIT_LOCK = "edit"  # merges, syncs and `clear` take turns

BATCH_SIZE = 5_000  # assignments; each may take its post, its resource and its tag along
# Neo4j counts only part of a commit's memory, and a server that really runs out stops. So stay well below.
_HEAP_BYTES_PER_ASSIGNMENT = 16_384
_ASSUMED_HEAP_BYTES = 512 << 20
_NO_LIMIT = 2**31 - 1


@dataclass(frozen=True)
class Selection:
    """A statement that returns posts, each with the number of its assignments that are meant."""

    query: str
    parameters: Mapping[str, object]

    def size(self, database: Database) -> tuple[int, int]:
        """The numbers of posts and of assignments."""

        def work(transaction: Transaction) -> tuple[int, int]:
            sizes = [size for _, size in transaction.run(self.query, {**self.parameters, "limit": _NO_LIMIT})]
            return len(sizes), sum(sizes)

        return database.transact(work, write=False)

    def first(self, transaction: Transaction, assignments: int) -> tuple[list[str], bool]:
        """Element ids of posts with about that many assignments, and whether there are no more."""
        found = list(transaction.run(self.query, {**self.parameters, "limit": assignments + 1}))
        posts, total = [], 0
        for post, size in found:
            if total >= assignments:
                break
            posts.append(post)
            total += max(size, 1)
        return posts, len(posts) == len(found)


class _MoreThanFits(Exception):
    pass


def edit_posts(
    database: Database,
    selection: Selection,
    edit: Callable[[Transaction, list[str], bool], Value],
    label: str,
    progress: Progress,
) -> Iterator[Value]:
    """Yield what `edit(transaction, posts, last)` returns each time. It must take the posts out of the selection."""

    def attempt(assignments: int, *, whole: bool) -> tuple[Value, bool]:
        def work(transaction: Transaction) -> tuple[Value, bool]:
            posts, last = selection.first(transaction, assignments)
            if whole and not last:
                raise _MoreThanFits
            return edit(transaction, posts, last), last

        return database.transact(work, write=True)

    for ask_the_server in (False, True):  # only when one batch is not enough
        with suppress(_MoreThanFits, TooLargeError):
            yield attempt(atomic_limit(database) if ask_the_server else BATCH_SIZE, whole=True)[0]
            return
    done, last = 0, False
    while not last:
        value, last = attempt(BATCH_SIZE, whole=False)
        yield value
        progress(label, done := done + 1, None)


def atomic_limit(database: Database) -> int:
    """How many assignments one transaction may edit."""
    heap = None
    with suppress(DatabaseError, InputError, IndexError):  # a hosted server may not say
        heap = database.read(statement("connection/read_heap"))[0]["bytes"]
    return int(max(heap or 0, _ASSUMED_HEAP_BYTES)) // _HEAP_BYTES_PER_ASSIGNMENT


def measure_removal(database: Database, target: Target) -> Removed:
    """The assignments that `remove_target` would take, and the posts that have them."""
    posts, assignments = _selection(target).size(database)
    if not posts:
        database.transact(lambda transaction: _require_leftover(transaction, target), write=False)
    return Removed(assignments, posts)


def remove_target(database: Database, target: Target, progress: Progress) -> tuple[Removed, bool]:
    """Returns what went, and whether it went in one transaction."""

    def edit(transaction: Transaction, posts: list[str], last: bool) -> Removed:
        if posts:
            removed = trim_posts(transaction, posts, [list(target["tag"])] * len(posts) if "tag" in target else ())
        else:
            removed = delete_orphans(transaction, [] if batches else _require_leftover(transaction, target))
        if last and target.keys() == {"tag"}:
            transaction.run(statement("native/merges/delete_aliases"), name=None, tag=target["tag"][0]).consume()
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
    return Selection(statement(f"native/removal/select_{name}"), {**ends, "tags": list(target.get("tag", ()))})


def _require_leftover(transaction: Transaction, target: Target) -> list[str]:
    """A name with no assignment may still have its node, or be what aliases lead to."""
    if len(target) == 1:
        ((kind, (name,)),) = target.items()
        nodes: list[str] = transaction.run(statement("native/removal/find_name", kind), name=name).value()
        if nodes or (kind == "tag" and name in transaction.run(statement("native/merges/read_aliases")).value("tag")):
            return nodes
    raise unknown(target)


def remove_orphans(database: Database) -> Removed:
    """The names that have no assignment. The caller holds their ids from reuse."""
    ids = [record["id"] for record in database.read(statement("native/check/orphans"), ourKeys=OUR_KEYS)]
    batches = (ids[start : start + BATCH_SIZE] for start in range(0, len(ids), BATCH_SIZE))
    return sum((database.transact(partial(delete_orphans, ids=batch), write=True) for batch in batches), Removed())


def clear_store(database: Database, progress: Progress) -> tuple[Removed, bool]:
    """Returns what went, and whether in one transaction. The state goes last, so that this can be repeated."""
    batches: list[Removed] = []
    orphans = Removed()
    if state := stored_state(database):
        with database.lock(EDIT_LOCK), database.lock("rank"), database.lock("precompute"):
            drop_title_indexes(database)
            database.alter(statement("indexes/drop_index", name=LIST_INDEX))
            if (size := count(database).assignments) > BATCH_SIZE and size > atomic_limit(database):
                batches.append(clear_unshared(database, BATCH_SIZE, progress))
            everything = Selection(statement("native/removal/select_all"), {})
            batches += edit_posts(
                database, everything, lambda transaction, posts, _: trim_posts(transaction, posts), "Clearing", progress
            )
            orphans = remove_orphans(database)
            while database.write(statement("native/removal/delete_records"), limit=BATCH_SIZE)[0]["deleted"]:
                pass
            for topic in state.topics.values():
                drop_topic_indexes(database, topic)
            database.write(statement("state/reset_state"), state=first_state(keep_case=state.keep_case))
    if not database.read(statement("state/read_state")):
        for name, is_constraint in database.read(statement("indexes/read_ours")):
            drop = "indexes/drop_constraint" if is_constraint else "indexes/drop_index"
            database.alter(statement(drop, name=quoted(name)))
    return sum(batches, orphans), len(batches) <= 1


def topic_index(kind: Kind, topic: SavedTopic) -> str:
    return f"folkgraph_{label(kind)}_{topic.key}"


def drop_topic_indexes(database: Database, topic: SavedTopic) -> None:
    for kind in KINDS:
        database.alter(statement("indexes/drop_index", name=topic_index(kind, topic)))
