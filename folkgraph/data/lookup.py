"""Finding what a user meant: a resource by its title, and the names nearest to an unknown one."""

from bisect import bisect_left

import pyarrow.compute as pc

from folkgraph.data.folksonomy import Folksonomy
from folkgraph.data.names import Names, normalise
from folkgraph.errors import InputError, UnknownNameError
from folkgraph.settings import Kind

_OFFERED = 5
_COMPARED = 100_000  # names, around the place where the unknown one would sort
_LONGEST_COMPARED = 200


def nearest_names(names: Names, name: str) -> list[str]:
    from rapidfuzz import fuzz, process

    first = max(0, min(bisect_left(names, name) - _COMPARED // 2, len(names) - _COMPARED))
    compared = names.array[first : first + _COMPARED].to_pylist()
    found = process.extract(
        name[:_LONGEST_COMPARED], compared, scorer=fuzz.ratio, processor=str.lower, limit=_OFFERED, score_cutoff=50
    )
    return [match for match, _, _ in found]


def unknown_name(data: Folksonomy, kind: Kind, name: str) -> UnknownNameError:
    nearest = nearest_names(data.names(kind), normalise(name, kind, keep_case=data.keep_case))
    offer = f"The nearest are {', '.join(map(repr, nearest))}." if nearest else "No other name is near it."
    return UnknownNameError(f"There is no {kind} {name!r}. {offer}")


def titles_of(data: Folksonomy, resources: list[str]) -> dict[str, str]:
    """The titles of those of the resources that have one."""
    if data.titles is None:
        return {}
    titles = data.titles.take(data.resources.find_all(resources)).to_pylist()
    return {name: title for name, title in zip(resources, titles, strict=True) if title}


def resource_called(data: Folksonomy, text: str) -> str:
    """The name of the one resource with this title. A name, or text that is no title, comes back as it is."""
    if data.titles is None or data.find("resource", text) is not None:
        return text
    title = normalise(text, "resource").encode(errors="replace").decode()
    names = data.resources.array.filter(pc.equal(data.titles, title))
    if not len(names):
        names = data.resources.array.filter(pc.equal(pc.utf8_lower(data.titles), pc.utf8_lower(title)))
    if len(names) > 1:
        some = ", ".join(map(repr, names[:_OFFERED].to_pylist()))
        raise InputError(f"{len(names):,} resources have the title {text!r}. Give one's name instead, such as {some}.")
    return str(names[0]) if len(names) else text
