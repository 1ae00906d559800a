"""Which nodes of a mapped graph got which property from us. A value is replaced or removed only with its receipt."""

import hashlib
import json
import logging
import zlib
from base64 import b64decode, b64encode
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from folkgraph.errors import InputError
from folkgraph.settings import KINDS, Kind
from folkgraph.store.database import Database, Transaction, in_parallel, unlogged
from folkgraph.store.exports import NodeIds, NodesByKind
from folkgraph.store.mapped.receipts import Bits, among, digests, read_receipts, receipts_for, replace_receipts
from folkgraph.store.scores import LIST_KEYS, id_batches
from folkgraph.store.state import index_names, set_state
from folkgraph.store.statements import quoted, statement

_PREFIX = "written:"  # of a property of the (:FolkGraph) node, before the key that was written
_VERSION = 2  # of a claim. The first had no number, and no receipts.


@dataclass(frozen=True)
class Claimed:
    ids: NodeIds  # ascending
    labels: list[str]  # each node has one of them; "" stands for no label

    def __or__(self, other: "Claimed") -> "Claimed":
        ids = np.concatenate([self.ids, np.setdiff1d(other.ids, self.ids, assume_unique=True)])
        return Claimed(np.sort(ids), sorted({*self.labels, *other.labels}))


Claim = dict[Kind, Claimed]
NO_NODES = Claimed(np.empty(0, np.int64), [])


@dataclass(frozen=True)
class Holding:
    """The values of one property that are ours now."""

    key: str
    ids: NodeIds  # ascending
    digests: Bits
    unproved: int  # other values on the nodes of a claim that has no receipts

    @property
    def receipts(self) -> Bits:
        return np.sort(receipts_for(self.ids, self.digests))

    def scores(self, ids: NodeIds) -> NDArray[np.float64]:
        """Of these nodes. NaN, which equals nothing, where we have none."""
        scores, held = np.full(len(ids), np.nan), np.isin(ids, self.ids)
        scores[held] = self.digests.view(np.float64)[np.searchsorted(self.ids, ids[held])]
        return scores


def claim_of(nodes: NodesByKind) -> Claim:
    return {kind: Claimed(np.sort(some.ids), some.labels) for kind, some in nodes.items()}


def all_nodes(claim: Claim) -> Claimed:
    return claim.get("user", NO_NODES) | claim.get("tag", NO_NODES) | claim.get("resource", NO_NODES)


def claimed_keys(transaction: Transaction) -> list[str]:
    return list(_stored(transaction))


def read_claim(database: Database, key: str) -> tuple[Claim, bool]:
    """With whether its values have receipts."""
    stored = json.loads(database.transact(_stored, write=False).get(key, "{}"))
    return _decode(stored), "version" in stored or not stored


def _stored(transaction: Transaction) -> dict[str, str]:
    return {
        key.removeprefix(_PREFIX): text
        for state in transaction.run(statement("state/read_state")).value()
        for key, text in state.items()
        if key.startswith(_PREFIX)
    }


def read_holding(database: Database, key: str, wanted: Claim | None = None, remedy: str = "") -> Holding:
    """Refuses, with the `remedy`, if a `wanted` node has a value that is not ours."""
    before, has_receipts = read_claim(database, key)
    claimed, guarded = all_nodes(before), all_nodes(wanted or {})

    def read(some: list[int]) -> tuple[NodeIds, Bits]:
        ids, values = database.transact(partial(_read_values, key, some), write=False)
        return np.array(ids, np.int64), digests(values)

    parts = [(NO_NODES.ids, digests([])), *in_parallel(read, id_batches((claimed | guarded).ids))]
    ids, found = map(np.concatenate, zip(*parts, strict=True))
    if has_receipts:
        ours = among(receipts_for(ids, found), database.transact(partial(read_receipts, key=key), write=False))
    else:
        ours = np.isin(ids, _recognised(database, key, claimed.ids))
    unproved = 0 if has_receipts else int(np.isin(ids[~ours], claimed.ids).sum())
    if taken := np.isin(ids[~ours], guarded.ids).sum():
        whose = "an earlier folkgraph kept no proof that it wrote" if unproved else "folkgraph did not write"
        raise InputError(
            f"The property {key!r} is already on {taken:,} of the query's nodes, and {whose} it there. "
            f"It was left as it is. {remedy}"
        )
    order = ids[ours].argsort()
    return Holding(key, ids[ours][order], found[ours][order], unproved)


def _recognised(database: Database, key: str, ids: NodeIds) -> list[int]:
    """The nodes of a claim without receipts whose values can be told for ours."""

    def values_of(key: str, some: list[int]) -> dict[int, Any]:
        return dict(zip(*database.transact(partial(_read_values, key, some), write=False), strict=True))

    def paired(tags: Any, scores: Any) -> bool:
        return (
            type(tags) is type(scores) is list
            and [*map(type, tags + scores)] == [str] * len(tags) + [float] * len(tags)
            and scores == sorted(scores, reverse=True)
        )

    if key in LIST_KEYS:
        lists = ([values_of(one, some) for one in LIST_KEYS] for some in id_batches(ids))
        return [id_ for tags, scores in lists for id_ in tags if paired(tags[id_], scores.get(id_))]
    values = (pair for some in id_batches(ids) for pair in values_of(key, some).items())
    scores = {id_: value for id_, value in values if isinstance(value, float) and value}
    # A topic's key is a name of ours. Ranks are all ours if they still add up to 1, and otherwise any may not be.
    return list(scores) if key.startswith("folkrank_") or abs(sum(scores.values()) - 1) <= 1e-6 else []


def _read_values(key: str, ids: list[int], transaction: Transaction) -> tuple[list[int], list[Any]]:
    (found,) = transaction.run(statement("mapped/read_values", key=quoted(key)), unlogged({"ids": ids}))
    return found["ids"], found["values"]


def lock_foreign(transaction: Transaction, key: str, ids: list[int], receipts: Bits) -> set[int]:
    """Lock the nodes, and return those whose value has none of the ascending receipts."""
    transaction.run(statement("mapped/lock_values", key=quoted(key)), unlogged({"ids": ids})).consume()
    holders, values = _read_values(key, ids, transaction)
    ours = among(receipts_for(holders, digests(values)), receipts)
    return {id_ for id_, own in zip(holders, ours, strict=True) if not own}


def remove_values(key: str, receipts: Bits, ids: list[int], transaction: Transaction) -> None:
    foreign = lock_foreign(transaction, key, ids, receipts)
    transaction.run(
        statement("mapped/remove_values", key=quoted(key)), ids=[id_ for id_ in ids if id_ not in foreign]
    ).consume()


def claim(database: Database, holding: Holding, wanted: Claim) -> None:
    """Remove our values from the nodes that are no longer wanted, and list the others before they are written."""
    key, stays, receipts = holding.key, np.isin(holding.ids, all_nodes(wanted).ids), holding.receipts
    for ids in id_batches(holding.ids[~stays]):
        database.transact(partial(remove_values, key, receipts, ids), write=True)
    listed = {_PREFIX + key: _encode(wanted) if wanted else None}

    def record(transaction: Transaction) -> None:
        set_state(transaction, **listed)
        replace_receipts(transaction, key, receipts_for(holding.ids[stays], holding.digests[stays]))

    database.transact(record, write=True)


def release(database: Database, holding: Holding) -> None:
    """Remove what we wrote under a key, and our indexes on it."""
    for name in index_names(database):
        if name.startswith(_index_prefix(holding.key)):
            database.alter(statement("indexes/drop_index", name=quoted(name)))
    claim(database, holding, {})


def release_all(database: Database) -> None:
    """Remove every property and index that `rank --query` or a saved mapping led to."""
    for holding in [read_holding(database, key) for key in database.transact(claimed_keys, write=False)]:
        release(database, holding)
        if holding.unproved:
            logging.getLogger("folkgraph").warning(
                "%s values of %r were left: an earlier folkgraph kept no proof that it wrote them. "
                "If your application does not use that property, remove it in Cypher.",
                f"{holding.unproved:,}",
                holding.key,
            )


def index_key(database: Database, key: str, nodes: NodesByKind) -> None:
    present = index_names(database)
    for label in sorted({label for some in nodes.values() for label in some.labels if label}):
        if (name := _index_prefix(key) + _digest(label)) not in present:
            database.alter(statement("indexes/create_index", name=name, label=quoted(label), key=quoted(key)))


def _index_prefix(key: str) -> str:
    return f"folkgraph_mapped_{_digest(key)}_"


def _digest(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:12]


def _encode(nodes: Claim) -> str:
    """The gaps between ids are mostly small and alike, so they compress to a few bits each."""

    def packed(ids: NodeIds) -> str:
        return b64encode(zlib.compress(np.diff(ids, prepend=0).astype("<i8").data, 1)).decode()

    kinds = {kind: {"labels": some.labels, "ids": packed(some.ids)} for kind, some in nodes.items()}
    return json.dumps({"version": _VERSION, **kinds})


def _decode(stored: dict[str, Any]) -> Claim:
    return {
        kind: Claimed(np.frombuffer(zlib.decompress(b64decode(some["ids"])), "<i8").cumsum(), some["labels"])
        for kind in KINDS
        if (some := stored.get(kind))
    }
