"""What `Live` follows: a database, or a file that never changes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn, Protocol

from folkgraph.data import Folksonomy
from folkgraph.data.vocabulary import Name
from folkgraph.errors import InputError
from folkgraph.jobs import edits
from folkgraph.jobs.arguments import TypedPost, checked_name, listed_tags, removal_target
from folkgraph.jobs.connection import Connection
from folkgraph.jobs.patches import Patch
from folkgraph.jobs.rankers import model_place
from folkgraph.jobs.reports import MergeReport, RemovalReport
from folkgraph.jobs.results import current_state
from folkgraph.jobs.snapshots import current_snapshot
from folkgraph.methods.learned.places import ModelPlace
from folkgraph.settings import Kind
from folkgraph.store.exports import ALL_DETAILS
from folkgraph.store.native.merges import read_aliases
from folkgraph.store.schemas import has_assignments, schema_of


@dataclass(frozen=True)
class Stored:
    data: Folksonomy
    aliases: Mapping[str, str]
    stale: bool  # the ranks in the database are for other assignments
    writable: bool = True
    model: ModelPlace | None = None


class LiveSource(Protocol):
    def moment(self) -> str | None:
        """Equal while nothing commits, or None if that cannot be told."""

    def read(self) -> Stored: ...

    def commit(self, patch: Patch) -> tuple[int, int]:
        """The numbers of assignments added and removed."""

    def remove(self, kind: Kind, name: Name, *, dry_run: bool) -> RemovalReport: ...

    def merge_tags(self, tags: Sequence[Name], into: Name, *, dry_run: bool) -> MergeReport: ...


class FileSource:
    """Data that was read from a file. It takes no writes."""

    def __init__(self, data: Folksonomy, model: Path | None = None) -> None:
        self._stored = Stored(data, {}, stale=False, writable=False, model=ModelPlace.of_data(data).at(model))

    def moment(self) -> str:
        return "always"

    def read(self) -> Stored:
        return self._stored

    def commit(self, patch: Patch) -> NoReturn:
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

    def moment(self) -> str | None:
        return self._connection.database.position().moment

    def read(self) -> Stored:
        return self._connection.run(_read, self._model)

    def commit(self, patch: Patch) -> tuple[int, int]:
        if patch.remove or not patch.tags:
            target = removal_target(patch.user, patch.tags if patch.remove else None, patch.resource)
            return 0, self._connection.run(edits.remove, target, dry_run=False).assignments
        post = TypedPost.of(patch.user, patch.resource, patch.tags, patch.title, patch.text, patch.at)
        report = self._connection.run(edits.add, post, replace=patch.replace)
        return report.assignments_added, report.assignments_removed

    def remove(self, kind: Kind, name: Name, *, dry_run: bool) -> RemovalReport:
        return self._connection.run(edits.remove, {kind: [checked_name(name, kind, keep_case=True)]}, dry_run=dry_run)

    def merge_tags(self, tags: Sequence[Name], into: Name, *, dry_run: bool) -> MergeReport:
        return self._connection.run(edits.merge, listed_tags(tags), into, dry_run=dry_run)


def _read(connection: Connection, model: Path | None) -> Stored:
    database, state = connection.database, current_state(connection)
    schema, place = schema_of(database, state), model_place(database).at(model)
    if has_assignments(schema):
        snapshot = current_snapshot(schema, ALL_DETAILS, connection.progress)
        data, stale = snapshot.data, snapshot.fingerprint != state.fingerprint
    else:
        data, stale = (
            Folksonomy.from_columns(users=[], tags=[], resources=[], keep_case=state.keep_case),
            bool(state.ranking),
        )
    return Stored(data, read_aliases(database), stale, schema.editable, place)
