"""From the names in a request to the nodes that it prefers."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from numbers import Integral
from typing import Any, NamedTuple

from folkgraph.data import Folksonomy, normalise
from folkgraph.data.lookup import unknown_name
from folkgraph.errors import InputError
from folkgraph.settings import Kind, check_weight

Name = str | int
Weighted = Mapping[str, float] | Mapping[int, float] | Iterable[Name] | Name | None


class Seed(NamedTuple):
    kind: Kind
    id: int
    weight: float = 1.0


class Query(NamedTuple):
    """A post that wants tags. Any part may be missing, or unknown to the graph."""

    user: Name | None = None
    resource: Name | None = None
    tags: Sequence[str] = ()  # typed so far
    title: str | None = None
    time: datetime | None = None  # for the methods that weigh recency; FolkRank does not

    @classmethod
    def of(cls, parts: Any) -> "Query":
        if isinstance(parts, Query):
            return parts
        if isinstance(parts, str | Mapping) or not (
            isinstance(parts, Collection) and 2 <= len(parts) <= len(cls._fields)
        ):
            raise InputError(f"Each query is a pair (user, resource) or a Query, not {parts!r}.")
        return cls(*parts)


class Unknown(NamedTuple):
    kind: Kind
    name: str


class Resolved(NamedTuple):
    seeds: tuple[Seed, ...]
    typed: tuple[int, ...]  # the ids of the known tags among those typed so far
    unknown: tuple[Unknown, ...]


class Resolver:
    def __init__(self, data: Folksonomy, aliases: Mapping[str, str]) -> None:
        self.data, self.aliases = data, aliases

    def find(self, kind: Kind, name: Name) -> int | None:
        """The id of a name as it was typed. A merged tag leads to the tag that took it in."""
        if not isinstance(name, str | Integral):
            raise InputError(f"A {kind}'s name is text or a whole number, not {name!r}.")
        normal = normalise(str(name), kind, keep_case=self.data.keep_case)
        return self.data.names(kind).find(self.aliases.get(normal, normal) if kind == "tag" else normal)

    def require(self, kind: Kind, name: Name) -> int:
        if (id_ := self.find(kind, name)) is None:
            raise unknown_name(self.data, kind, str(name))
        return id_

    def topic(self, given: Mapping[Kind, Weighted], title: str | None) -> tuple[Seed, ...]:
        """Every name must be known. Two spellings of one name add their weights."""
        weights: dict[tuple[Kind, int], float] = {}
        for kind, names in given.items():
            for name, weight in _weighted(names):
                check_weight(name, weight)
                node = kind, self.require(kind, name)
                weights[node] = weights.get(node, 0) + float(weight) if isinstance(names, Mapping) else 1.0
        for id_ in self._title_tags(title):
            weights.setdefault(("tag", id_), 1.0)
        if not weights:
            cause = f"No word of the title {title!r} is a known tag" if title else "There are no seeds"
            raise InputError(f"{cause}. A topic needs at least one tag, user or resource.")
        return tuple(Seed(*node, weight) for node, weight in weights.items())

    def query(self, query: Query) -> Resolved:
        """What is unknown is left out."""
        names: list[tuple[Kind, Name | None]] = [("user", query.user), ("resource", query.resource)]
        names += [("tag", name) for name in listed(query.tags)]
        seeds, unknown = [], []
        for kind, name in names:
            if name is None or name == "":
                continue
            if (id_ := self.find(kind, name)) is None:
                unknown.append(Unknown(kind, str(name)))
            else:
                seeds.append(Seed(kind, id_))
        typed = tuple(seed.id for seed in seeds if seed.kind == "tag")
        seeds += [Seed("tag", id_) for id_ in self._title_tags(query.title)]
        return Resolved(tuple(dict.fromkeys(seeds)), typed, tuple(unknown))

    def _title_tags(self, title: str | None) -> list[int]:
        found = []
        for word in title.split() if title else ():
            # As written (c++), without the punctuation around it (node.js), or else in parts (jazz/funk).
            bare = word.strip("\"'“”‘’«»()[]{}<>.,;:!?…")
            for spellings in ([word], [bare], [bare.lower()], re.findall(r"\w+[+#]*", word)):
                if ids := [id_ for spelling in spellings if (id_ := self.find("tag", spelling)) is not None]:
                    found += ids
                    break
        return found


def listed(names: Iterable[Name] | Name | None) -> list[Name]:
    """One name counts as a list of one, and not as its letters."""
    if names is None:
        return []
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]


def _weighted(names: Weighted) -> Iterable[tuple[Name, float]]:
    return names.items() if isinstance(names, Mapping) else [(name, 1.0) for name in listed(names)]
