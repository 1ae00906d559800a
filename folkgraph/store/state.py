"""The `(:FolkGraph)` node and the schema: what makes a database a store of ours."""

import json
import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import uuid4

from folkgraph.errors import DatabaseError, InputError
from folkgraph.settings import Kind, Variant
from folkgraph.store.database import Database
from folkgraph.store.mapping import Mapping
from folkgraph.store.statements import filled, statement

FORMAT_VERSION = 1
_OF_OUR_OWN_LABELS = ("folkgraph_state", "folkgraph_lock")


class CaseError(InputError):
    """The data and the store differ in whether tags keep their case."""


@dataclass(frozen=True)
class Counts:
    users: int
    tags: int
    resources: int
    posts: int
    assignments: int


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


@dataclass(frozen=True)
class Precomputed:
    """How far `precompute` got, and what it worked from."""

    fingerprint: str
    damping: float
    tolerance: float
    k: int
    method: str  # "exact" or "local"
    nodes: int  # users, then resources, each in the order of their names
    done: int


@dataclass(frozen=True)
class State:
    keep_case: bool
    ranking: LastRanking | None
    fingerprint: str | None  # of the assignments that the stored ranks are for; None until a write-back has finished
    topics: dict[str, SavedTopic]
    mapping: Mapping | None  # set where the graph has a schema of its own
    precomputed: Precomputed | None
    last_removal: str | None  # a token that changes whenever names are removed


def first_state(*, keep_case: bool) -> dict[str, Any]:
    """The properties of a new store's `(:FolkGraph)` node."""
    return {"id": "state", "formatVersion": FORMAT_VERSION, "keepCase": keep_case, "birth": uuid4().hex}


def count(database: Database) -> Counts:
    return Counts(**database.read(statement("count"))[0].data())


def is_blank(database: Database) -> bool:
    """Whether the database has no node and no index, of ours or of anyone else's."""
    return not (database.read(statement("count_nodes"))[0][0] or database.read(statement("read_schema_names"))[0][0])


def read_state(database: Database) -> State | None:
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


def stored_state(database: Database) -> State | None:
    """As `read_state`, whatever labels the database has. A node that only lists what `--query` wrote is no store."""
    for record in database.read(statement("read_state")):
        _check_version(record["state"])
        if "keepCase" in record["state"]:
            return _parse(record["state"])
    return None


def require_own_schema(database: Database) -> None:
    """Refuse to edit a graph that belongs to an application."""
    _refuse_mapped(stored_state(database))


def _refuse_mapped(state: State | None) -> None:
    if state and state.mapping:
        raise DatabaseError(
            "This database is read through a saved mapping, so its assignments are your application's to change, and "
            "it was left untouched. Name another database, or remove the mapping and its ranks with `folkgraph clear`."
        )


def require_state(database: Database) -> State:
    state = read_state(database)
    if state is None or not (state.mapping or count(database).assignments):
        raise DatabaseError("The database holds no assignments. Add some with `folkgraph load FILE`.")
    return state


def prepare(database: Database, *, keep_case: bool) -> None:
    """Make the database ready for a load, unless it is someone else's or spells tags the other way."""
    state = read_state(database)
    _refuse_mapped(state)
    if state is None or state.keep_case == keep_case:
        create_schema(database)
    if state is None:
        state = _parse(database.write(statement("create_state"), state=first_state(keep_case=keep_case))[0]["state"])
    if state.keep_case != keep_case:
        how, remedy = ("keeps the case of", "with") if state.keep_case else ("lower-cases", "without")
        raise CaseError(
            f"This database {how} tags, as its first load decided. "
            f"Read the data {remedy} --keep-case (in Python, keep_case={state.keep_case})."
        )


def create_schema(database: Database, *, mapped: bool = False) -> None:
    """Create only what is missing: even a command that changes nothing would wait for other writers.

    On a `mapped` graph, labels such as User are the application's, and get no constraint.
    """
    present = database.read(statement("read_schema"))[0]["names"]
    for command, name in re.findall(r"^(CREATE .*?(folkgraph_\w+).*);$", statement("schema"), re.MULTILINE):
        if name not in present and (not mapped or name in _OF_OUR_OWN_LABELS):
            database.write(command)


def set_state(database: Database, **properties: Any) -> None:
    """None removes a property."""
    database.write(statement("set_state"), properties=properties, version=FORMAT_VERSION)


def forget_mapping(database: Database) -> None:
    """Remove the node and the constraints that a mapped graph has of ours."""
    database.write(filled("delete_state"))
    for name in _OF_OUR_OWN_LABELS:
        database.write(filled("drop_constraint", constraint_name=name))


def _check_version(properties: dict[str, Any]) -> None:
    version = properties.get("formatVersion")
    if version != FORMAT_VERSION:
        raise DatabaseError(
            f"This database has format version {version}, and this folkgraph reads version {FORMAT_VERSION}. "
            "It was left untouched. Upgrade folkgraph."
        )


def _parse(properties: dict[str, Any]) -> State:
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
    return State(
        keep_case=properties["keepCase"],
        ranking=ranking,
        fingerprint=properties.get("fingerprint"),
        topics={topic.name: topic for topic in topics},
        mapping=Mapping(**json.loads(properties["mapping"])) if "mapping" in properties else None,
        precomputed=Precomputed(**json.loads(properties["precomputed"])) if "precomputed" in properties else None,
        last_removal=properties.get("lastRemoval"),
    )
