"""A whole store as the CSV files that Neo4j's own importer reads."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from folkgraph.data import NO_TIME, Folksonomy
from folkgraph.settings import KINDS, Kind
from folkgraph.store.native.posts import Rows, post_keys
from folkgraph.store.state import first_state
from folkgraph.store.statements import label

_ROWS_AT_ONCE = 500_000
_TYPES = {str: "string", int: "long", bool: "boolean"}

Columns = Callable[[Rows], dict[str, Any]]  # from row numbers to the importer's headers and their values


@dataclass(frozen=True)
class ImportFiles:
    nodes: dict[str, list[Path]]
    relationships: dict[str, list[Path]]
    options: list[str]


def write_import_files(data: Folksonomy, folder: Path) -> ImportFiles:
    """The rows carry their final node ids, which spares the importer a table to look them up in."""
    first_rows = data.post_starts[:-1]
    users, resources = data.user_ids[first_rows], data.resource_ids[first_rows]
    user_0, tag_0, resource_0, post_0 = np.cumsum([1, *(len(data.names(kind)) for kind in KINDS)]).tolist()

    def write(name: str, length: int, columns: Columns) -> list[Path]:
        return [_write_csv(folder / f"{name}.csv", length, columns)]

    def named(kind: Kind, first_id: int) -> Columns:
        text = _strings(data, kind)
        return lambda rows: {":ID": first_id + rows, **{key: values.take(rows) for key, values in text.items()}}

    def posts(rows: Rows) -> dict[str, Any]:
        return {":ID": post_0 + rows, "key": post_keys(data, users[rows], resources[rows])}

    def assignments(rows: Rows) -> dict[str, Any]:
        post = data.posts_of(rows)
        ends = {":START_ID": post_0 + post, ":END_ID": tag_0 + data.tag_ids[rows]}
        return ends if data.times is None else {**ends, "at:datetime": _iso(data.times[rows])}

    state = {f"{key}:{_TYPES[type(value)]}": [value] for key, value in first_state(keep_case=data.keep_case).items()}
    nodes = {"FolkGraph": write("state", 1, lambda rows: {":ID": rows, **state})}
    for kind, first_id in zip(KINDS, (user_0, tag_0, resource_0), strict=True):
        nodes[label(kind)] = write(kind, len(data.names(kind)), named(kind, first_id))
    nodes["Post"] = write("post", len(users), posts)
    relationships = {
        "POSTED": write("posted", len(users), lambda i: {":START_ID": user_0 + users[i], ":END_ID": post_0 + i}),
        "ON": write("on", len(users), lambda i: {":START_ID": post_0 + i, ":END_ID": resource_0 + resources[i]}),
        "TAGGED": write("tagged", len(data), assignments),
    }
    # Line breaks inside fields stop the importer from reading a file on several threads, so allow them only if needed.
    multiline = str(_contains(data, r"[\r\n]")).lower()
    options = ["--id-type=actual", "--legacy-style-quoting=false", f"--multiline-fields={multiline}"]
    return ImportFiles(nodes, relationships, options)


def _strings(data: Folksonomy, kind: Kind) -> dict[str, pa.Array]:
    """The properties of a kind's nodes, by key."""
    described = {"title": data.titles, "text": data.texts} if kind == "resource" else {}
    return {"name": data.names(kind).array, **{key: some for key, some in described.items() if some is not None}}


def _contains(data: Folksonomy, pattern: str) -> bool:
    texts = [column for kind in KINDS for column in _strings(data, kind).values()]
    return any(pc.any(pc.match_substring_regex(text, pattern)).as_py() for text in texts)


def _iso(times: Rows) -> pa.Array:
    text = pa.array(times, pa.timestamp("us"), mask=times == NO_TIME).cast(pa.string())
    return pc.binary_join_element_wise(pc.replace_substring(text, " ", "T"), "Z", "")


def _write_csv(path: Path, length: int, columns: Columns) -> Path:
    with path.open("wb") as file:
        for start in range(0, length, _ROWS_AT_ONCE):
            table = pa.table(columns(np.arange(start, min(start + _ROWS_AT_ONCE, length))))
            csv.write_csv(table, file, csv.WriteOptions(include_header=start == 0))
    return path
