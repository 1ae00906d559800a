"""The `(:FolkGraph)` node and the schema: what makes a database a store of ours."""

import json
import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from folkgraph.errors import DatabaseError, InputError
from folkgraph.settings import Kind, Variant
from folkgraph.store.database import Database
from folkgraph.store.statements import statement

FORMAT_VERSION = 1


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
class State:
    keep_case: bool
    ranking: LastRanking | None
    fingerprint: str | None  # of the assignments that the stored ranks are for; None until a write-back has finished
    topics: dict[str, SavedTopic]


def first_state(*, keep_case: bool) -> dict[str, Any]:
    """The properties of a new store's `(:FolkGraph)` node."""
    return {"id": "state", "formatVersion": FORMAT_VERSION, "keepCase": keep_case}


def count(database: Database) -> Counts:
    return Counts(**database.read(statement("count"))[0].data())


def is_blank(database: Database) -> bool:
    """Whether the database has no node and no index, of ours or of anyone else's."""
    return not (database.read(statement("count_nodes"))[0][0] or database.read(statement("read_schema_names"))[0][0])


def read_state(database: Database) -> State | None:
    """None before the first load. Refuses a store of a newer format, and our labels on someone else's nodes."""
    counts = count(database)  # first, since a load beside us creates the state before any other node
    records = database.read(statement("read_state"))
    if records:
        return _parse(records[0]["state"])
    taken = {"User": counts.users, "Tag": counts.tags, "Resource": counts.resources, "Post": counts.posts}
    if any(taken.values()):
        found = ", ".join(f"{number:,} {label}" for label, number in taken.items() if number)
        raise DatabaseError(
            f"This database has nodes that folkgraph did not create ({found}), so it was left untouched. "
            "Name another with NEO4J_URI or NEO4J_DATABASE, or unset NEO4J_URI to use the managed one."
        )
    return None


def require_state(database: Database) -> State:
    state = read_state(database)
    if state is None or not count(database).assignments:
        raise DatabaseError("The database holds no assignments. Add some with `folkgraph load FILE`.")
    return state


def prepare(database: Database, *, keep_case: bool) -> None:
    """Make the database ready for a load, unless it is someone else's or spells tags the other way."""
    state = read_state(database)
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


def create_schema(database: Database) -> None:
    """Create only what is missing: even a command that changes nothing would wait for other writers."""
    present = database.read(statement("read_schema"))[0]["names"]
    for command, name in re.findall(r"^(CREATE .*?(folkgraph_\w+).*);$", statement("schema"), re.MULTILINE):
        if name not in present:
            database.write(command)


def _parse(properties: dict[str, Any]) -> State:
    version = properties.get("formatVersion")
    if version != FORMAT_VERSION:
        raise DatabaseError(
            f"This database has format version {version}, and this folkgraph reads version {FORMAT_VERSION}. "
            "It was left untouched. Upgrade folkgraph."
        )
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
        properties["keepCase"], ranking, properties.get("fingerprint"), {topic.name: topic for topic in topics}
    )
