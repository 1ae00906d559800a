"""Which nodes of a mapped graph got which property from us. Only those values are ever replaced or removed."""

import hashlib
import json
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from folkgraph.errors import InputError
from folkgraph.settings import KINDS, Kind
from folkgraph.store.database import Database, in_parallel
from folkgraph.store.ranks import BATCH_SIZE
from folkgraph.store.state import set_state
from folkgraph.store.statements import any_of, filled, quoted, statement

NodeIds = NDArray[np.int64]
_PREFIX = "written:"  # of a property of the (:FolkGraph) node, before the key that was written


@dataclass(frozen=True)
class Nodes:
    ids: NodeIds  # ascending
    labels: list[str]  # each node has one of them; "" stands for no label

    def __or__(self, other: "Nodes") -> "Nodes":
        ids = np.concatenate([self.ids, np.setdiff1d(other.ids, self.ids, assume_unique=True)])
        return Nodes(np.sort(ids), sorted({*self.labels, *other.labels}))


Claim = dict[Kind, Nodes]
NO_NODES = Nodes(np.empty(0, np.int64), [])


def all_nodes(claim: Claim) -> Nodes:
    return claim.get("user", NO_NODES) | claim.get("tag", NO_NODES) | claim.get("resource", NO_NODES)


def read_claims(database: Database) -> dict[str, Claim]:
    """By the property's key."""
    return {
        key.removeprefix(_PREFIX): _decode(text)
        for record in database.read(statement("read_state"))
        for key, text in record["state"].items()
        if key.startswith(_PREFIX)
    }


def refuse_foreign(database: Database, key: str, wanted: Claim, remedy: str) -> None:
    new = np.setdiff1d(all_nodes(wanted).ids, all_nodes(read_claims(database).get(key, {})).ids, assume_unique=True)
    if taken := count_holders(database, key, new):
        raise InputError(
            f"The property {key!r} is already on {taken:,} of the query's nodes, and folkgraph did not write it there. "
            f"It was left as it is. {remedy}"
        )


def claim(database: Database, key: str, wanted: Claim) -> None:
    """Remove the property from the nodes that are no longer wanted, and list the others before they are written."""
    before = all_nodes(read_claims(database).get(key, {}))
    query = filled("write_values", key=quoted(key), labels=any_of(before.labels))
    left = np.setdiff1d(before.ids, all_nodes(wanted).ids, assume_unique=True)
    for ids in id_batches(left):
        database.write(query, ids=ids, values=[None] * len(ids))
    set_state(database, **{_PREFIX + key: _encode(wanted) if wanted else None})


def release(database: Database, key: str) -> None:
    """Remove what we wrote under a key, and our indexes on it."""
    for name in database.read(statement("read_schema_names"))[0]["names"]:
        if name.startswith(_index_prefix(key)):
            database.write(filled("drop_index", index_name=quoted(name)))
    claim(database, key, {})


def create_indexes(database: Database, key: str, labels: Iterable[str]) -> None:
    present = database.read(statement("read_schema_names"))[0]["names"]
    for label in filter(None, labels):
        if (name := _index_prefix(key) + _digest(label)) not in present:
            database.write(filled("create_index", index_name=name, label=quoted(label), key=quoted(key)))


def count_holders(database: Database, key: str, ids: NodeIds) -> int:
    query = filled("count_holders", key=quoted(key))
    return sum(in_parallel(lambda some: int(database.read(query, ids=some)[0]["count"]), id_batches(ids)))


def id_batches(ids: NodeIds) -> list[list[int]]:
    return [ids[first : first + BATCH_SIZE].tolist() for first in range(0, len(ids), BATCH_SIZE)]


def _index_prefix(key: str) -> str:
    return f"folkgraph_mapped_{_digest(key)}_"


def _digest(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:12]


def _encode(nodes: Claim) -> str:
    """The gaps between ids are mostly small and alike, so they compress to a few bits each."""

    def packed(ids: NodeIds) -> str:
        return b64encode(zlib.compress(np.diff(ids, prepend=0).astype("<i8").data, 1)).decode()

    return json.dumps({kind: {"labels": some.labels, "ids": packed(some.ids)} for kind, some in nodes.items()})


def _decode(text: str) -> Claim:
    stored = json.loads(text)
    return {
        kind: Nodes(np.frombuffer(zlib.decompress(b64decode(some["ids"])), "<i8").cumsum(), some["labels"])
        for kind in KINDS
        if (some := stored.get(kind))
    }
