"""The `(:FolkGraph)` node and the indexes: what makes a database a store of ours."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import uuid4

from folkgraph.data import Folksonomy
from folkgraph.errors import DatabaseError, InputError
from folkgraph.settings import Kind, Variant, check_topic_name
from folkgraph.store import journal
from folkgraph.store.database import Database, Transaction
from folkgraph.store.statements import native_indexes, statement

FORMAT_VERSION = 1
_LABELS_OF_RECORDS = ("FolkGraph", "FolkGraphLock")
# The keys that a ranking gives the node.
RANKING_KEYS = ("run", "fingerprint", "damping", "tolerance", "errorBound", "rankedAt")
# Made with the indexes, since their first use in an edit would be a commit that the journal does not hold.
_KEYS_OF_EDITS = ("title", "text", "user", "tag", "resource", "lastRemoval", "topics")


class CaseError(InputError):
    """The data and the store differ in whether tags keep their case."""


@dataclass(frozen=True)
class Sizes:
    users: int
    tags: int
    resources: int
    posts: int
    assignments: int

    @classmethod
    def of(cls, data: Folksonomy) -> "Sizes":
        return cls(len(data.users), len(data.tags), len(data.resources), len(data.post_starts) - 1, len(data))


@dataclass(frozen=True)
class SavedMapping:
    """How an application's schema is read."""

    query: str  # returns `tag`, `resource` and perhaps `user`
    property: str  # takes the ranks
    names: dict[Kind, str] | None  # the property that names each kind; None if the mapping is not to be saved
    columns: list[str]  # that the query returns
    text_kinds: list[Kind] = field(default_factory=list)  # those that it gives as text or not at all, not as nodes


@dataclass(frozen=True)
class LastRanking:
    """The last ranking that was written in full."""

    ranked_at: datetime
    damping: float
    tolerance: float
    error_bound: float
    partly_overwritten: bool  # by a later run that has not finished


@dataclass(frozen=True)
class SavedTopic:
    name: str
    seeds: list[tuple[Kind, str, float]]  # each with its name and weight
    variant: Variant
    damping: float
    tolerance: float
    keep: int | None  # how many nodes of each label get a score; None for all

    title: str | None = None  # words that the topic also starts from

    @property
    def key(self) -> str:
        """The property that holds its scores."""
        check_topic_name(self.name)
        return f"folkrank_{self.name}"


@dataclass(frozen=True)
class Precomputed:
    """How far `precompute` got, and what it worked from."""

    fingerprint: str
    damping: float
    tolerance: float
    k: int
    method: str  # "exact" or "local"
    nodes: int
    done: int  # in the order of `list_order`


@dataclass(frozen=True)
class StoreState:
    keep_case: bool
    ranking: LastRanking | None = None
    fingerprint: str | None = None  # of the assignments that the ranks are for; None until a write-back has finished
    topics: dict[str, SavedTopic] = field(default_factory=dict)
    mapping: SavedMapping | None = None
    precomputed: Precomputed | None = None
    last_removal: str | None = None  # a token that changes whenever names are removed
    run: str | None = None  # a token that changes before any rank is written

    def topic(self, name: str) -> SavedTopic:
        if name in self.topics:
            return self.topics[name]
        saved = ", ".join(self.topics)
        remedy = f"The saved ones are: {saved}." if saved else "Save one with `folkgraph topic --save NAME`."
        raise InputError(f"There is no saved topic {name!r}. {remedy}")


def first_state(*, keep_case: bool) -> dict[str, Any]:
    """The properties of a new store's `(:FolkGraph)` node."""
    return {"id": "state", "formatVersion": FORMAT_VERSION, "keepCase": keep_case, "birth": uuid4().hex}


def count(database: Database) -> Sizes:
    return Sizes(**database.read(statement("native/export/count"))[0].data())


def index_names(database: Database) -> list[str]:
    """Of every index, whoever made it."""
    names: list[str] = database.read(statement("indexes/read_names"))[0]["names"]
    return names


def is_blank(database: Database) -> bool:
    """Whether the database has no node and no index, of ours or of anyone else's."""
    return not (database.read(statement("connection/count_nodes"))[0][0] or index_names(database))


def read_state(database: Database) -> StoreState | None:
    """None before the first load. Refuses a store of a newer format, and our labels on someone else's nodes."""
    counts = count(database)  # first, since a load beside us creates the state before any other node
    if state := stored_state(database):
        return state
    taken = {"User": counts.users, "Tag": counts.tags, "Resource": counts.resources, "Post": counts.posts}
    if any(taken.values()):
        found = ", ".join(f"{number:,} {label}" for label, number in taken.items() if number)
        raise DatabaseError(
            f"This database has nodes that folkgraph did not create ({found}), so it was left untouched. "
            "Name another with NEO4J_URI or NEO4J_DATABASE, or unset NEO4J_URI to use the managed one. "
            "To work on these nodes where they are, use `folkgraph rank --query FILE --property NAME --save`."
        )
    return None


def stored_state(database: Database) -> StoreState | None:
    """As `read_state`, whatever labels the database has. A node that only lists what `--query` wrote is no store."""
    for record in database.read(statement("state/read_state")):
        _check_version(record["state"])
        if "keepCase" in record["state"]:
            return _parse(record["state"])
    return None


def set_state(transaction: Transaction, **properties: object) -> None:
    """None removes a property. It locks the node."""
    transaction.run(statement("state/set_state"), properties=properties, version=FORMAT_VERSION).consume()


def write_state(database: Database, **properties: object) -> None:
    database.transact(lambda transaction: set_state(transaction, **properties), write=True)


def create_state(database: Database, *, keep_case: bool) -> StoreState:
    """Returns that of whoever came first."""
    _create_tokens(database)
    return _parse(database.write(statement("state/create_state"), state=first_state(keep_case=keep_case))[0]["state"])


def create_indexes(database: Database, *, records_only: bool = False) -> None:
    """Create only what is missing: even a command that changes nothing would wait for other writers.

    `records_only` leaves alone the labels that an application may have too, such as User.
    """
    present = database.read(statement("indexes/read_working"))[0]["names"]
    wanted = [index for index in native_indexes() if index.label in _LABELS_OF_RECORDS or not records_only]
    missing = [index for index in wanted if index.name not in present]
    for index in missing:
        database.alter(index.command)
    if missing and not records_only:
        _create_tokens(database)


def _create_tokens(database: Database) -> None:
    database.create_tokens([*journal.KEYS, *_KEYS_OF_EDITS], ["FolkGraphGone", "FolkGraphReceipts"])


def delete_state(database: Database) -> None:
    """Undo `create_indexes(records_only=True)` too."""
    database.write(statement("state/delete_state"))
    for index in native_indexes():
        if index.label in _LABELS_OF_RECORDS:
            database.alter(statement("indexes/drop_constraint", name=index.name))


def _check_version(properties: dict[str, Any]) -> None:
    version = properties.get("formatVersion")
    if version != FORMAT_VERSION:
        raise DatabaseError(
            f"This database has format version {version}, and this folkgraph reads version {FORMAT_VERSION}. "
            "It was left untouched. Upgrade folkgraph."
        )


def _parse(properties: dict[str, Any]) -> StoreState:
    _check_version(properties)
    ranking = None
    if "rankedAt" in properties:
        ranking = LastRanking(
            ranked_at=properties["rankedAt"].to_native(),
            damping=properties["damping"],
            tolerance=properties["tolerance"],
            error_bound=properties["errorBound"],
            partly_overwritten="fingerprint" not in properties,
        )
    topics = [SavedTopic(**json.loads(definition)) for definition in properties.get("topics", [])]
    return StoreState(
        keep_case=properties["keepCase"],
        ranking=ranking,
        fingerprint=properties.get("fingerprint"),
        topics={topic.name: topic for topic in topics},
        mapping=SavedMapping(**json.loads(properties["mapping"])) if "mapping" in properties else None,
        precomputed=Precomputed(**json.loads(properties["precomputed"])) if "precomputed" in properties else None,
        last_removal=properties.get("lastRemoval"),
        run=properties.get("run"),
    )
