"""What can be wrong with a store that other clients write to. Nothing here writes."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from folkgraph.data import limits, normalise_all
from folkgraph.settings import KINDS, Kind
from folkgraph.store.database import Database, in_parallel
from folkgraph.store.editable import editable_state
from folkgraph.store.statements import statement
from folkgraph.store.trimming import OUR_KEYS

Row = dict[str, Any]  # an `example` to show, and whatever its repair needs

_NAMES_AT_ONCE = 25_000
_NAMES = pa.schema({"id": pa.large_string(), "name": pa.large_string()})


@dataclass(frozen=True)
class Fault:
    name: str
    description: str
    find: Callable[[Database], list[Row]]


def _query(name: str) -> Callable[[Database], list[Row]]:
    return lambda database: [dict(record) for record in database.read(statement(f"check/{name}"), ourKeys=OUR_KEYS)]


def _odd_names(database: Database) -> list[Row]:
    state = editable_state(database)
    return [row for kind in KINDS for row in _odd_names_of(database, kind, bool(state and state.keep_case))]


def _odd_names_of(database: Database, kind: Kind, keep_case: bool) -> list[Row]:
    """Each with its `normal` name, or None if it has none, and the node that is `kept` for that name."""
    slices = database.read(statement("read_slices", kind), width=_NAMES_AT_ONCE)
    parts = in_parallel(lambda ids: database.read(statement("check/read_names", kind), **ids)[0], slices)
    nodes = pa.concat_tables([_NAMES.empty_table(), *(pa.table(dict(part), _NAMES) for part in parts)])
    normal = normalise_all(nodes["name"], kind, keep_case=keep_case)
    changed = np.asarray(pc.not_equal(nodes["name"], normal), bool)
    order = np.argsort(changed, kind="stable")  # so that a node which has the normal name is the one kept
    kept = order[pc.index_in(normal, normal.take(order)).to_numpy()]
    sizes = pc.binary_length(normal).to_numpy()
    unusable = (sizes == 0) | (sizes > limits.NAME_BYTES)
    return [
        {
            "example": f"{kind} {nodes['name'][row].as_py()}",
            "id": nodes["id"][row].as_py(),
            "normal": None if unusable[row] else normal[row].as_py(),
            "kept": nodes["id"][int(kept[row])].as_py(),
        }
        for row in np.flatnonzero(changed | unusable | (kept != np.arange(len(kept)))).tolist()
    ]


def _missing_schema(database: Database) -> list[Row]:
    present = {tuple(record) for record in database.read(statement("check/read_indexes"))}
    wanted = re.findall(r"^(CREATE (\w+) .*?(folkgraph_\w+).*?:(\w+)\).*?\.(\w+).*);$", statement("schema"), re.M)
    return [
        {"example": name, "command": command}
        for command, what, name, label, key in wanted
        if not present & {(label, key, True), (label, key, what == "CONSTRAINT")}
    ]


def _unforgotten(database: Database) -> list[Row]:
    return [{"example": None} for _ in database.read(statement("read_gone"))]


LOOSE_POSTS = Fault("broken_posts", "posts without exactly one user and one resource", _query("loose_posts"))
EMPTY_POSTS = Fault("empty_posts", "posts with no tag", _query("empty_posts"))
ODD_NAMES = Fault("names", "names that are not normalised, repeated, blank or too long", _odd_names)
DUPLICATE_POSTS = Fault("duplicate_posts", "duplicate posts", _query("duplicate_posts"))
DOUBLED_EDGES = Fault("duplicate_relationships", "posts with a repeated relationship", _query("doubled_edges"))
WRONG_KEYS = Fault("keys", "posts with a wrong or missing key", _query("wrong_keys"))
MISSING_SCHEMA = Fault("constraints", "missing constraints and indexes", _missing_schema)
MERGED_TAGS = Fault("unfinished_merges", "merged tags that still have assignments", _query("merged_tags"))
ORPHANS = Fault("orphans", "users, tags and resources with no assignment", _query("orphans"))
UNFORGOTTEN = Fault("unfinished_removals", "removals whose names may linger in lists and snapshots", _unforgotten)
