"""Edits to all the posts of a name: in one transaction where the heap allows, and else in batches of whole posts."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from folkgraph.errors import DatabaseError, InputError
from folkgraph.progress import Progress
from folkgraph.store.database import Database, Transaction
from folkgraph.store.failures import TooLargeError
from folkgraph.store.statements import statement

Value = TypeVar("Value")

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
        heap = database.read(statement("read_heap"))[0]["bytes"]
    return int(max(heap or 0, _ASSUMED_HEAP_BYTES)) // _HEAP_BYTES_PER_ASSIGNMENT
