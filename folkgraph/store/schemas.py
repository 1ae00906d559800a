"""How a database holds its assignments. Whether that is native or mapped is decided here, and nowhere else."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from folkgraph.data.names import Ids
from folkgraph.data.scored import Scored
from folkgraph.errors import DatabaseError, InputError
from folkgraph.progress import Progress, silent
from folkgraph.settings import Kind
from folkgraph.store import journal
from folkgraph.store.database import Database, Transaction
from folkgraph.store.exports import Details, Export, Nodes, NodesByKind
from folkgraph.store.list_order import forget_order
from folkgraph.store.mapped.claims import claimed_keys, release_all
from folkgraph.store.mapped.query import bare, mapping_for, name_properties
from folkgraph.store.mapped.schema import MappedSchema
from folkgraph.store.native.editing.deletion import Removed
from folkgraph.store.native.editing.removal import clear_store
from folkgraph.store.native.export import Slice
from folkgraph.store.native.schema import NativeSchema
from folkgraph.store.queries import LibraryQuery, Records
from folkgraph.store.scores import Leaders, Lists, Ranks, StoredRanks, Written
from folkgraph.store.state import (
    CaseError,
    SavedMapping,
    SavedTopic,
    Sizes,
    StoreState,
    count,
    create_indexes,
    create_state,
    delete_state,
    read_state,
    stored_state,
    write_state,
)

_NATIVE_KEYS = ("name", "title", "text", "rank", "key")


class Schema(Protocol):
    """It is as new as its `state`. Scores go by node id, so a writer holds a lock from before its export."""

    database: Database
    state: StoreState

    @property
    def identity(self) -> str | None:
        """It tells one way to read the database from another. None for a query that is run once and not saved."""

    @property
    def editable(self) -> bool: ...

    @property
    def finds_by_name(self) -> bool:
        """Whether `write_topic` does without the nodes."""

    @property
    def ignores_scores(self) -> bool:
        """Whether an export is sure to be the same after we have stored scores or lists."""

    def create_indexes(self) -> None: ...

    def sizes(self) -> Sizes | None:
        """None if only an export can tell."""

    def export(self, details: Details, progress: Progress = silent) -> Export: ...

    def slices(self, details: Details) -> tuple[list[Slice], list[Slice]]:
        """The pieces of an export that several processes can share: those of the assignments, and of the names."""

    def titles(self, resources: Sequence[str]) -> dict[str, str] | None:
        """Of those that have one. None if only an export can tell."""

    def write_ranks(
        self, nodes: NodesByKind, ranks: Ranks, slack: float | None, stored: StoredRanks | None, progress: Progress
    ) -> Written:
        """Bring the stored ranks within `slack` of these, in L1, or with None write all. `stored` spares reading them.

        They count as unfinished until `finish_ranking` gets the run's token.
        """

    def all_ranked(self, nodes: NodesByKind) -> bool:
        """A node that was deleted and made again has its old assignments, but no rank."""

    def top(self, kind: Kind, k: int, topic: SavedTopic | None) -> list[Scored]: ...

    def define_topic(self, topic: SavedTopic, nodes: NodesByKind) -> None: ...

    def write_topic(
        self, topic: SavedTopic, nodes: NodesByKind, leaders: Leaders, slack: float, progress: Progress
    ) -> None:
        """Afterwards exactly these nodes have the topic's score, within `slack` in L1."""

    def drop_topic(self, topic: SavedTopic, progress: Progress) -> None:
        """Its scores and indexes."""

    def begin_lists(self, nodes: NodesByKind) -> None:
        """Take the lists of suggestions from the nodes that have no assignment any more."""

    def write_lists(self, kind: Kind, nodes: Nodes, positions: Ids, lists: Lists, transaction: Transaction) -> None:
        """The caller has locked the state in this transaction."""

    def all_listed(self, nodes: NodesByKind) -> bool: ...

    def run(self, query: LibraryQuery, values: dict[str, Any]) -> Records | None:
        """None for a query whose rows have to be made from `top`."""


def schema_of(database: Database, state: StoreState, *, overwrite: bool = False) -> Schema:
    """With `overwrite`, scores replace values that an application wrote."""
    return MappedSchema(database, state, state.mapping, overwrite) if state.mapping else NativeSchema(database, state)


def text_kinds(schema: Schema) -> list[Kind]:
    """The kinds that have no nodes, and so no stored scores or lists."""
    return schema.mapping.text_kinds if isinstance(schema, MappedSchema) else []


def has_assignments(schema: Schema) -> bool:
    """As far as that can be told without an export."""
    sizes = schema.sizes()
    return sizes is None or sizes.assignments > 0


def require_schema(database: Database, given: SavedMapping | None = None, *, overwrite: bool = False) -> Schema:
    """That of a store with assignments, or else the one that a `given` mapping describes."""
    if given:
        return MappedSchema(database, stored_state(database) or StoreState(keep_case=True), given, overwrite)
    if (state := read_state(database)) and has_assignments(schema := schema_of(database, state, overwrite=overwrite)):
        return schema
    raise DatabaseError("The database holds no assignments. Add some with `folkgraph load FILE`.")


def given_mapping(
    database: Database, query: str | None, key: str | None, names: Mapping[str, str] | None, *, save: bool
) -> SavedMapping | None:
    """What the arguments of `rank` ask for. It writes nothing."""
    if query is None and key is None and not save and names is None:
        return None
    if query is None or key is None or (names is not None and not save):
        raise InputError("query= and property= go together. save=True needs both, and names= needs save=True.")
    state = stored_state(database)
    if state and state.mapping and not save and key == state.mapping.property:
        if bare(str(query)) == state.mapping.query:
            return state.mapping
        raise InputError(
            f"The property {key!r} belongs to the saved mapping, which has another query. "
            "Choose another property, or replace the mapping with --save."
        )
    if state and not state.mapping and count(database).assignments and (save or key in _NATIVE_KEYS):
        raise DatabaseError(
            "This database holds assignments in the native schema. A query can rank beside them, but without "
            f"--save, and to another property than {', '.join(_NATIVE_KEYS)}."
        )
    return mapping_for(database, query, key, name_properties(names) if save else None)


def editable_state(database: Database) -> StoreState | None:
    """None before the first load. Refuses a mapped graph, a newer format, and our labels on someone else's nodes."""
    if (state := read_state(database)) and state.mapping:
        raise DatabaseError(
            "This database is read through a saved mapping, so its assignments are your application's to change, and "
            "it was left untouched. Name another database, or remove the mapping and its ranks with `folkgraph clear`."
        )
    return state


def check_case(state: StoreState | None, *, keep_case: bool) -> None:
    if state and state.keep_case != keep_case:
        how, remedy = ("keeps the case of", "with") if state.keep_case else ("lower-cases", "without")
        raise CaseError(
            f"This database {how} tags, as its first load decided. "
            f"Read the data {remedy} --keep-case (in Python, keep_case={state.keep_case})."
        )


def prepare(database: Database, *, keep_case: bool) -> None:
    """Make the database ready for native writes, unless it is someone else's or spells tags the other way."""
    check_case(state := editable_state(database), keep_case=keep_case)
    create_indexes(database)
    check_case(state or create_state(database, keep_case=keep_case), keep_case=keep_case)


def clear(database: Database, progress: Progress) -> tuple[Removed, bool]:
    """Remove all that is ours, and nothing else. Returns what went, and whether in one transaction. Safe to repeat."""
    state = stored_state(database)
    native = state is not None and state.mapping is None
    if database.transact(claimed_keys, write=False) or (state and not native):
        with database.lock("rank"), database.lock("precompute"):
            if not native:
                write_state(database, fingerprint=None, precomputed=None)
            release_all(database)
            forget_order(database)
        if not native:
            delete_state(database)
    if state:
        journal.delete_entries(database)
    return clear_store(database, progress)
