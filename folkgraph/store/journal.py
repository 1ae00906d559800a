"""The journal: a node for each transaction, which says by node ids which posts it changed.

Neo4j numbers its commits. A reader who finds as many entries as that number rose knows that nothing else has committed.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from folkgraph.store.database import Database, Transaction, unlogged
from folkgraph.store.link import Position
from folkgraph.store.statements import statement

KEPT = 10_000  # entries. The statements of cypher/applications hold this number too
LISTED = 50_000  # posts that one job lists. For more, an export is quicker
NO_USER = -1  # in a pair that stands for a resource's title and text
KEYS = ("at", "began", "users", "resources", "unlisted", "more", "commits")

# An entry is dated a little before it commits, so a reader looks back this far, in nanoseconds. The far look is made
# only if the near one leaves a commit unexplained. An entry that is later still is missed, which costs an export.
_NEAR, _FAR = 100_000_000, 10_000_000_000
_TRIES_FOR_A_START = 50

Pair = tuple[int, int]  # the node ids of a user and a resource


@dataclass
class _Draft:
    pairs: set[Pair] = field(default_factory=set)
    more: bool = True  # something beside posts may have changed: the state, aliases or scores


_draft: ContextVar[_Draft | None] = ContextVar("draft", default=None)


@contextmanager
def journalled(database: Database, keys: Iterable[str] = ()) -> Iterator[list[int]]:
    """Each transaction of the running job gets an entry, and must `note` the posts that it changes. Gives their dates.

    Neo4j counts the first use of a property key as a commit, so those of the `keys` that are new are made here.
    """

    room, dates = LISTED, []

    def count(commits: int) -> None:
        database.transact_alone(partial(_write_entry, entry={"commits": commits + 1, "more": True}), write=True)

    @contextmanager
    def with_entry(transaction: Transaction) -> Iterator[None]:
        nonlocal room
        token = _draft.set(draft := _Draft())
        try:
            yield
        finally:
            _draft.reset(token)
        entry: dict[str, object] = {"more": draft.more or None}
        if draft.pairs and (room := room - len(draft.pairs)) < 0:
            entry["unlisted"] = True
        elif draft.pairs:
            entry["users"], entry["resources"] = map(list, zip(*draft.pairs, strict=True))
        dates.append(_write_entry(transaction, unlogged(entry)))

    if keys and (new := set(keys) - database.property_keys()):
        for key in new:  # one by one, as Neo4j may make several in one commit
            database.create_tokens([key])
        count(len(new))
    with database.wrapping(with_entry, count):
        yield dates


def note(users: Iterable[int], resources: Iterable[int], *, only: bool = False) -> None:
    """The running transaction changes the posts of these pairs. With `only`, it changes nothing but posts."""
    if draft := _draft.get():
        draft.pairs.update(zip(users, resources, strict=False))
        draft.more &= not only


def _write_entry(transaction: Transaction, entry: dict[str, object]) -> int:
    return int(transaction.run(statement("journal/write_entry"), entry=entry, kept=KEPT).value()[0])


def delete_entries(database: Database) -> bool:
    """Whether there were any."""
    return bool(database.write(statement("journal/delete_entries"))[0]["entries"])


class Totals(NamedTuple):
    posts: int
    assignments: int


@dataclass(frozen=True)
class Cursor:
    """How far a reader has got."""

    position: Position  # it has seen the entry of every commit up to here
    explained: int  # later commits whose entries it has seen
    seen: Sequence[int]  # the dates of the entries that a far look finds again
    read_at: int  # by the server's clock
    floor: int  # entries that are dated earlier may be of commits before the start


@dataclass(frozen=True)
class Reading:
    cursor: Cursor
    totals: Totals  # from just before the entries were read
    applied: frozenset[int] = frozenset()  # the dates of entries whose posts the reader has read since their commits
    pairs: frozenset[Pair] = frozenset()  # of the other new entries
    more: bool = False
    complete: bool = True  # the entries list all posts that they changed
    proven: bool = False  # all that committed before the reading began has an entry that was seen
    unexplained: bool = False  # it is certain that some commit has none


def start(database: Database) -> Reading:
    """A cursor for data that is read next. It can prove something only if nothing commits while it is taken."""
    later = database.position()
    for _ in range(_TRIES_FOR_A_START):
        position, page = later, database.transact(partial(_look, None), write=False)
        if (later := database.position()) == position:
            break
    cursor = Cursor(position, 0, [entry.date for entry in page.entries], page.now, page.now - _NEAR)
    return Reading(cursor, page.totals)


def read(
    database: Database,
    cursor: Cursor,
    expected: Totals,
    applied: frozenset[int] = frozenset(),
    *,
    thorough: bool = True,
) -> Reading:
    """The entries that the cursor has not seen. If they name no post, totals other than `expected` will last."""
    near, far = (max(cursor.read_at - margin, cursor.floor) for margin in (_NEAR, _FAR))
    position, page = database.check_in(partial(_look, near))
    commits = position.commits_since(cursor.position)
    reading = _with(
        page, Reading(replace(cursor, seen=[date for date in cursor.seen if date >= far]), expected, applied)
    )
    if position.started != cursor.position.started:  # the database may be a restored one
        return replace(reading, complete=False, unexplained=True)
    if position.moment and position == cursor.position:  # also where bookmarks are of an unknown form
        commits = 0
    if commits == reading.cursor.explained:
        reading = replace(reading, cursor=replace(reading.cursor, position=position, explained=0), proven=True)
        if reading.pairs or reading.totals == expected:
            return reading
        commits = 0
    # A commit is numbered before it can be seen. These reads wait for all up to `position`.
    for since in (near, far) if thorough else (near,):
        reading = _with(database.transact(partial(_look, since), write=False), reading)
        if commits is not None and reading.cursor.explained >= commits:
            return reading
    return replace(reading, unexplained=True)


class _Entry(NamedTuple):
    date: int
    commits: int
    more: bool
    unlisted: bool
    users: list[int]
    resources: list[int]


class _Page(NamedTuple):
    now: int
    totals: Totals
    entries: list[_Entry]


def _look(since: int | None, transaction: Transaction) -> _Page:
    ((now, *totals, entries),) = transaction.run(statement("journal/read_entries"), since=since, window=_NEAR)
    return _Page(now, Totals(*totals), list(map(_Entry._make, entries)))


def _with(page: _Page, reading: Reading) -> Reading:
    cursor, known = reading.cursor, set(reading.cursor.seen)
    new = [entry for entry in page.entries if entry.date not in known]
    unread = [entry for entry in new if entry.date not in reading.applied]
    cursor = replace(
        cursor,
        explained=cursor.explained + sum(entry.commits for entry in new),
        seen=[*cursor.seen, *(entry.date for entry in new)],
        read_at=max(cursor.read_at, page.now),  # a clock that is set back must not show old entries as new
    )
    return replace(
        reading,
        cursor=cursor,
        totals=page.totals,
        pairs=reading.pairs.union(*(zip(entry.users, entry.resources, strict=True) for entry in unread)),
        more=reading.more or any(entry.more for entry in new),
        complete=reading.complete and not any(entry.unlisted for entry in new),
    )
