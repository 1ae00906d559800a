"""Finding what a user meant: a resource by its title, and the names nearest to an unknown one."""

from bisect import bisect_left
from contextlib import closing

import pyarrow as pa
import pyarrow.compute as pc

from folkgraph.data.folksonomy import Folksonomy
from folkgraph.data.names import Names, normalise
from folkgraph.data.options import StrPath
from folkgraph.data.sources import Workspace, explained
from folkgraph.errors import InputError, UnknownNameError
from folkgraph.settings import Kind

_OFFERED = 5
_COMPARED = 100_000  # names, around the place where the unknown one would sort
_LONGEST_COMPARED = 200


def nearest_names(names: Names, name: str) -> list[str]:
    first = max(0, min(bisect_left(names, name) - _COMPARED // 2, len(names) - _COMPARED))
    return [names[first + position] for position in _nearest(names.array[first : first + _COMPARED], name)]


def _nearest(texts: pa.Array, text: str) -> list[int]:
    from rapidfuzz import fuzz, process

    wanted, choices = text[:_LONGEST_COMPARED], texts.to_pylist()
    found = process.extract(wanted, choices, scorer=fuzz.ratio, processor=str.lower, limit=_OFFERED, score_cutoff=50)
    return [int(position) for _, _, position in found]


def unknown_name(data: Folksonomy, kind: Kind, name: str) -> UnknownNameError:
    nearest = list(map(repr, nearest_names(data.names(kind), normalise(name, kind, keep_case=data.keep_case))))
    if kind == "resource" and data.titles is not None:
        nearest += [f"{data.resources[id_]!r} ({data.titles[id_]})" for id_ in _nearest(data.titles[:_COMPARED], name)]
    offer = f"The nearest are {', '.join(nearest)}." if nearest else "No other name is near it."
    return UnknownNameError(f"There is no {kind} {name!r}. {offer}")


def titles_of(data: Folksonomy, resources: list[str]) -> dict[str, str]:
    """The titles of those of the resources that have one."""
    if data.titles is None:
        return {}
    titles = data.titles.take(data.resources.find_all(resources)).to_pylist()
    return {name: title for name, title in zip(resources, titles, strict=True) if title}


def resources_called(data: Folksonomy, texts: list[str]) -> list[str]:
    """Replace each title by its resource's name. A name, or text that is no title, stays as it is."""
    if data.titles is None:
        return texts
    unknown = [text for text in dict.fromkeys(texts) if text.strip() and data.find("resource", text) is None]
    if not unknown:
        return texts
    wanted = pa.array([normalise(text, "resource").encode(errors="replace") for text in unknown], pa.large_string())
    titles, folded = pc.utf8_lower(data.titles), pc.utf8_lower(wanted)
    ids = pc.indices_nonzero(pc.is_in(titles, folded))
    alike: dict[str, list[tuple[str, str]]] = {}
    for key, title, name in zip(
        *(c.take(ids).to_pylist() for c in (titles, data.titles, data.resources.array)), strict=True
    ):
        alike.setdefault(key, []).append((title, name))
    called = {}
    for text, written, key in zip(unknown, wanted.to_pylist(), folded.to_pylist(), strict=True):
        found = alike.get(key, [])
        names = [name for title, name in found if title == written] or [name for _, name in found]
        if len(names) > 1:
            some = ", ".join(map(repr, names[:_OFFERED]))
            raise InputError(f"{len(names):,} resources have the title {text!r}. Give one's name instead: {some}.")
        called[text] = names[0] if names else text
    return [called.get(text, text) for text in texts]


def read_names(path: StrPath) -> list[str]:
    """A file with one name on each line."""
    return [line for line in read_text(path).split("\n") if line.strip()]


def read_text(path: StrPath) -> str:
    with closing(Workspace()) as workspace, explained(str(path)):
        return workspace.as_utf8(workspace.open_one(path), None).text().replace("\r\n", "\n").replace("\r", "\n")
