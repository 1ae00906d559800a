"""How a graph with a schema of its own is read: the user's query, and the properties that matter."""

import re
from collections.abc import Mapping as AnyMapping
from dataclasses import dataclass

from folkgraph.errors import InputError
from folkgraph.settings import KINDS, Kind

_LONGEST_KEY = 200


@dataclass(frozen=True)
class Mapping:
    query: str  # returns the nodes `user`, `tag` and `resource`
    property: str  # takes the ranks
    names: dict[Kind, str] | None  # the property that names each kind; None if the mapping is not to be saved
    columns: list[str]  # that the query returns


def name_properties(given: AnyMapping[str, str] | None) -> dict[Kind, str]:
    """`name` for each kind that is left out."""
    given = given or {}
    if unknown := given.keys() - set(KINDS):
        raise InputError(f"There is no kind {min(unknown)!r} to name. Choose from: {', '.join(KINDS)}.")
    for key in given.values():
        check_key(key)
    return {kind: given.get(kind, "name") for kind in KINDS}


def check_key(key: str) -> None:
    if not (isinstance(key, str) and 0 < len(key) <= _LONGEST_KEY and key.isprintable() and key == key.strip()):
        raise InputError(
            f"{key!r} cannot be a property's name. Give 1 to {_LONGEST_KEY} printable characters, "
            "with no space at either end."
        )


def without_semicolon(query: str) -> str:
    """So that it can be a subquery. Comments may follow the semicolon."""
    return re.sub(r";(?:\s|//.*+|/\*(?s:.*?)\*/)*+\Z", "", query).strip()
