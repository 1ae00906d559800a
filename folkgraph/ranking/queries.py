"""A post that wants tags: as a caller gives it, and in the data's ids."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from folkgraph.data import NO_TIME, checked_text
from folkgraph.data.posts import to_microseconds
from folkgraph.data.vocabulary import Name, Vocabulary, listed
from folkgraph.errors import InputError
from folkgraph.settings import Kind
from folkgraph.text.words import Description

ABSENT = -1


class Query(NamedTuple):
    """A post to suggest tags for. Any part may be missing, or unknown to the graph."""

    user: Name | None = None
    resource: Name | None = None
    tags: Sequence[str] = ()  # typed so far
    title: str | None = None
    time: datetime | None = None  # for the methods that weigh recency; FolkRank does not
    text: str | None = None

    @classmethod
    def of(cls, parts: "QueryLike") -> "Query":
        if isinstance(parts, Query):
            return parts
        if isinstance(parts, str | Mapping) or not (
            isinstance(parts, Collection) and 2 <= len(parts) <= len(cls._fields)
        ):
            raise InputError(f"Each query is a pair (user, resource) or a Query, not {parts!r}.")
        return cls(*parts)


QueryLike = Query | tuple[Name | None, Name | None]


class Unknown(NamedTuple):
    kind: Kind
    name: str


class Post(NamedTuple):
    """A query in ids. What the graph lacks is left out, and listed as unknown."""

    user: int = ABSENT
    resource: int = ABSENT
    typed: tuple[int, ...] = ()
    time: int = NO_TIME
    description: Description | None = None  # with the address only if the resource is new
    unknown: tuple[Unknown, ...] = ()

    @classmethod
    def of(cls, parts: QueryLike, vocabulary: Vocabulary) -> "Post":
        query, unknown = Query.of(parts), []

        def find(kind: Kind, name: Name | None) -> int:
            if name is None or name == "":
                return ABSENT
            if (id_ := vocabulary.find(kind, name)) is None:
                unknown.append(Unknown(kind, str(name)))
            return ABSENT if id_ is None else id_

        user, resource = find("user", query.user), find("resource", query.resource)
        typed = tuple(dict.fromkeys(id_ for tag in listed(query.tags) if (id_ := find("tag", tag)) != ABSENT))
        address = query.resource if resource == ABSENT and isinstance(query.resource, str) else None
        description = checked_description(query.title, query.text, address)
        return cls(user, resource, typed, to_microseconds(query.time), description, tuple(unknown))


def checked_description(title: str | None, text: str | None, address: str | None = None) -> Description | None:
    """None if there is nothing to read."""
    if title is None and text is None and address is None:
        return None
    if not isinstance(title, str | None):
        raise InputError(f"A title is text or None, not {title!r}.")
    return Description(title, checked_text(text), address) or None
