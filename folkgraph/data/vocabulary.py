"""The names of a folksonomy, and the way from a name as someone typed it to its id."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from numbers import Integral
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from folkgraph.data.changes import Changed
from folkgraph.data.folksonomy import Folksonomy
from folkgraph.data.names import Mask, Names, normalise
from folkgraph.errors import InputError, UnknownNameError
from folkgraph.settings import Kind

Name = str | int

_OFFERED = 5
_COMPARED = 100_000  # names, around the place where the unknown one would sort
_LONGEST_COMPARED = 200


class Titled(Protocol):
    """Data that has changed makes its titles only when they are asked for."""

    @property
    def titles(self) -> pa.LargeStringArray | None: ...


@dataclass(frozen=True, eq=False, repr=False)
class Vocabulary:
    users: Names
    tags: Names
    resources: Names
    keep_case: bool = False
    aliases: Mapping[str, str] = field(default_factory=dict)  # from a merged tag, normalised, to the one that took it
    titled: Titled | None = None

    @classmethod
    def of(cls, data: Folksonomy | Changed, aliases: Mapping[str, str] | None = None) -> "Vocabulary":
        return cls(data.names("user"), data.names("tag"), data.names("resource"), data.keep_case, aliases or {}, data)

    @property
    def titles(self) -> pa.LargeStringArray | None:
        """One for each resource, or null."""
        return None if self.titled is None else self.titled.titles

    def names(self, kind: Kind) -> Names:
        return self.users if kind == "user" else self.tags if kind == "tag" else self.resources

    def find(self, kind: Kind, name: Name) -> int | None:
        if not isinstance(name, str | Integral):
            raise InputError(f"A {kind}'s name is text or a whole number, not {name!r}.")
        normal = normalise(str(name), kind, keep_case=self.keep_case)
        return self.names(kind).find(self.aliases.get(normal, normal) if kind == "tag" else normal)

    def require(self, kind: Kind, name: Name) -> int:
        if (id_ := self.find(kind, name)) is not None:
            return id_
        nearest = list(map(repr, self.nearest(kind, str(name))))
        if kind == "resource" and (titles := self.titles) is not None:
            nearest += [f"{self.resources[id_]!r} ({titles[id_]})" for id_ in _nearest(titles[:_COMPARED], str(name))]
        offer = f"The nearest are {', '.join(nearest)}." if nearest else "No other name is near it."
        raise UnknownNameError(f"There is no {kind} {str(name)!r}. {offer}")

    def among(self, kind: Kind, names: Iterable[Name] | Name) -> Mask:
        """Which ids some names have. Unknown names are passed over."""
        chosen = np.zeros(len(self.names(kind)), bool)
        chosen[[id_ for name in listed(names) if (id_ := self.find(kind, name)) is not None]] = True
        return chosen

    def nearest(self, kind: Kind, name: str) -> list[str]:
        """A few names that are spelled much like this one."""
        names, name = self.names(kind), normalise(name, kind, keep_case=self.keep_case)
        first = max(0, min(bisect_left(names, name) - _COMPARED // 2, len(names) - _COMPARED))
        return [names[first + position] for position in _nearest(names.array[first : first + _COMPARED], name)]

    def titles_of(self, resources: Sequence[str]) -> dict[str, str]:
        """The titles of those of the stored resources that have one."""
        if isinstance(self.titled, Changed) and self.titled.size:
            ids = self.resources.find_all(resources)
            captions = zip(compress(resources, ids >= 0), self.titled.captions_of(ids[ids >= 0]), strict=True)
            return {name: title for name, (title, _) in captions if title}
        if self.titles is None:
            return {}
        ids = self.resources.find_all(resources)
        titles = self.titles.take(pa.array(ids, mask=ids < 0)).to_pylist()
        return {name: title for name, title in zip(resources, titles, strict=True) if title}

    def resource_called(self, text: str) -> str:
        """The name of the one resource with this title. A name, or text that is no title, stays as it is."""
        if self.titles is None or not text.strip() or self.find("resource", text) is not None:
            return text
        wanted = pa.scalar(normalise(text, "resource").encode(errors="replace"), pa.large_string())
        ids = pc.indices_nonzero(pc.equal(self.titles, wanted))
        if not len(ids):
            ids = pc.indices_nonzero(pc.equal(pc.utf8_lower(self.titles), pc.utf8_lower(wanted)))
        names = self.resources.take(ids[:_OFFERED].to_numpy())
        if len(ids) > 1:
            some = ", ".join(map(repr, names))
            raise InputError(f"{len(ids):,} resources have the title {text!r}. Give one's name instead: {some}.")
        return names[0] if names else text


def listed(names: Iterable[Name] | Name | None) -> list[Name]:
    """One name counts as a list of one, and not as its letters."""
    if names is None:
        return []
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]


def _nearest(texts: pa.Array, text: str) -> list[int]:
    from rapidfuzz import fuzz, process

    wanted, choices = text[:_LONGEST_COMPARED], texts.to_pylist()
    found = process.extract(wanted, choices, scorer=fuzz.ratio, processor=str.lower, limit=_OFFERED, score_cutoff=50)
    return [int(position) for _, _, position in found]
