"""What `Live` follows: a database, or a file that never changes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NoReturn, Protocol

from folkgraph.data import Folksonomy
from folkgraph.data.changes import Changed
from folkgraph.data.vocabulary import Name
from folkgraph.errors import InputError
from folkgraph.jobs import edits
from folkgraph.jobs.arguments import checked_name, listed_tags
from folkgraph.jobs.connection import Connection
from folkgraph.jobs.rankers import model_place
from folkgraph.jobs.reports import MergeReport, RemovalReport
from folkgraph.jobs.results import current_state
from folkgraph.jobs.snapshots import Snapshot, current_snapshot, update_snapshot
from folkgraph.methods.learned.places import ModelPlace
from folkgraph.settings import Kind
from folkgraph.store.exports import ALL_DETAILS
from folkgraph.store.native.editing.merges import read_aliases
from folkgraph.store.native.editing.post_edits import EditedPost, PostEdit
from folkgraph.store.native.replica import Replica, Step
from folkgraph.store.schemas import schema_of
from folkgraph.store.state import StoreState

Posts = Collection[tuple[str, str]]  # by the names of their users and resources


@dataclass(frozen=True)
class Stored:
    changed: Changed
    aliases: Mapping[str, str]
    stale: bool  # the ranks in the database are for other assignments
    writable: bool = True
    model: ModelPlace | None = None
    read_from: tuple[Snapshot, StoreState] | None = None  # for a database

    def compacted(self) -> "Stored":
        if self.read_from is None:
            return replace(self, changed=Changed.of(self.changed.data))
        return _holding(self, self.read_from[0].compacted(), self.read_from[1])


class LiveSource(Protocol):
    def read(self) -> Stored:
        """With every write from before the call."""

    def following(self, stored: Stored, *, thorough: bool) -> tuple[Stored, Step]:
        """With the changes since, as far as they can be told without an export."""

    def with_posts(self, stored: Stored, posts: Posts, entries: Sequence[int] = ()) -> Stored:
        """With these as they are now. They are all that the journal's `entries` name."""

    def save(self) -> None:
        """Bring up to date what other programs on this machine start from."""

    def commit(self, post_edits: Sequence[PostEdit]) -> tuple[list[EditedPost], list[int]]: ...

    def remove(self, kind: Kind, name: Name, *, dry_run: bool) -> RemovalReport: ...

    def merge_tags(self, tags: Sequence[Name], into: Name, *, dry_run: bool) -> MergeReport: ...


class FileSource:
    """Data that was read from a file. It takes no writes."""

    def __init__(self, data: Folksonomy, model: Path | None = None) -> None:
        self._stored = Stored(Changed.of(data), {}, False, writable=False, model=ModelPlace.of_data(data).at(model))

    def read(self) -> Stored:
        return self._stored

    def following(self, stored: Stored, *, thorough: bool) -> tuple[Stored, Step]:
        return stored, Step(proven=True)

    def with_posts(self, stored: Stored, posts: Posts, entries: Sequence[int] = ()) -> Stored:
        return stored

    def save(self) -> None:
        pass

    def commit(self, post_edits: Sequence[PostEdit]) -> NoReturn:
        raise InputError(_READ_ONLY)

    def remove(self, kind: Kind, name: Name, *, dry_run: bool) -> NoReturn:
        raise InputError(_READ_ONLY)

    def merge_tags(self, tags: Sequence[Name], into: Name, *, dry_run: bool) -> NoReturn:
        raise InputError(_READ_ONLY)


_READ_ONLY = "Data from a file cannot be changed. Load it with `folkgraph load FILE`, and serve the database."


class Connected(Protocol):
    """A `Graph`."""

    connection: Connection


class GraphSource:
    """It follows the managed server through a restart, but never starts one that somebody has stopped."""

    def __init__(self, graph: Connected, model: Path | None = None) -> None:
        """`model` stands in for the database's own."""
        self._connection, self._model = graph.connection, model

    def read(self) -> Stored:
        return self._connection.run(_read, self._model)

    def following(self, stored: Stored, *, thorough: bool) -> tuple[Stored, Step]:
        assert stored.read_from
        database, (snapshot, state) = self._connection.database, stored.read_from
        replica, step = snapshot.replica.following(database, thorough=thorough)
        if step.behind and not stored.writable and replica is not snapshot.replica:
            step = replace(step, behind=False, unexplained=True)  # the counts are of an application's other nodes
        if not step.more:
            return _with_replica(stored, replica), step
        later = current_state(self._connection)
        if (later.mapping, later.keep_case) != (state.mapping, state.keep_case):
            return stored, Step(behind=True)
        stored = replace(_with_replica(stored, replica), aliases=read_aliases(database))
        ranked_anew = later.fingerprint != state.fingerprint
        return _holding(stored, replace(snapshot, replica=replica), later) if ranked_anew else stored, step

    def with_posts(self, stored: Stored, posts: Posts, entries: Sequence[int] = ()) -> Stored:
        assert stored.read_from
        if not posts:
            return stored
        replica = stored.read_from[0].replica.with_posts(self._connection.database, posts)
        return _with_replica(stored, replace(replica, applied=replica.applied.union(entries)))

    def save(self) -> None:
        update_snapshot(self._connection.database)

    def commit(self, post_edits: Sequence[PostEdit]) -> tuple[list[EditedPost], list[int]]:
        return self._connection.run(edits.edit_posts, post_edits)

    def remove(self, kind: Kind, name: Name, *, dry_run: bool) -> RemovalReport:
        return self._connection.run(edits.remove, {kind: [checked_name(name, kind, keep_case=True)]}, dry_run=dry_run)

    def merge_tags(self, tags: Sequence[Name], into: Name, *, dry_run: bool) -> MergeReport:
        return self._connection.run(edits.merge, listed_tags(tags), into, dry_run=dry_run)


def _read(connection: Connection, model: Path | None) -> Stored:
    database, state = connection.database, current_state(connection)
    schema, place = schema_of(database, state), model_place(database).at(model)
    snapshot = current_snapshot(schema, ALL_DETAILS, connection.progress).compacted()
    stored = Stored(snapshot.replica.changed, read_aliases(database), False, schema.editable, place)
    # A ranking may have ended before the snapshot's cursor began.
    return _holding(stored, snapshot, replace(state, fingerprint=current_state(connection).fingerprint))


def _holding(stored: Stored, snapshot: Snapshot, state: StoreState) -> Stored:
    changed = snapshot.replica.changed
    stale = (
        (not state.fingerprint or snapshot.fingerprint != state.fingerprint) if len(changed) else bool(state.ranking)
    )
    return replace(stored, changed=changed, stale=stale, read_from=(snapshot, state))


def _with_replica(stored: Stored, replica: Replica) -> Stored:
    """A fingerprint takes a pass over all data, so any change counts as stale until the next compaction."""
    assert stored.read_from
    (snapshot, state), stale = stored.read_from, stored.stale or replica.changed is not stored.changed
    return replace(stored, changed=replica.changed, stale=stale, read_from=(replace(snapshot, replica=replica), state))
