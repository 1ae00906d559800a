"""Proof that a value on an application's node is the one that we wrote: 64 bits, from the value and the node's id.

The id alone is no proof, since Neo4j gives a deleted node's id to a new one. A receipt commits with its value.
"""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from folkgraph.store.database import Transaction
from folkgraph.store.statements import statement

Bits = NDArray[np.uint64]

_MIXER = np.uint64(0x9E3779B97F4A7C15)  # odd, so that no two ids give the same product
_IN_ONE_NODE = 100_000


def digests(values: Sequence[Any]) -> Bits:
    """A float's own bits, and a hash of anything else."""
    if set(map(type, values)) <= {float}:
        return np.array(values, np.float64).view(np.uint64)
    return np.array([_digest(value) for value in values], np.uint64)


def _digest(value: Any) -> int:
    if isinstance(value, float):
        return int(np.float64(value).view(np.uint64))
    return int.from_bytes(hashlib.blake2b(repr(value).encode(), digest_size=8).digest())


def receipts_for(ids: ArrayLike, of_values: Bits) -> Bits:
    return np.asarray(ids, np.uint64) * _MIXER ^ of_values


def among(receipts: Bits, ascending: Bits) -> NDArray[np.bool_]:
    if not len(ascending):
        return np.zeros(len(receipts), bool)
    found: NDArray[np.bool_] = ascending.take(np.searchsorted(ascending, receipts), mode="clip") == receipts
    return found


def read_receipts(transaction: Transaction, key: str) -> Bits:
    """Ascending."""
    runs = transaction.run(statement("mapped/read_receipts"), key=key).value()
    return np.sort(np.frombuffer(b"".join(filter(None, runs)), "<u8"))


def add_receipts(transaction: Transaction, key: str, receipts: Bits) -> None:
    for first in range(0, len(receipts), _IN_ONE_NODE):
        packed = receipts[first : first + _IN_ONE_NODE].astype("<u8").tobytes()
        transaction.run(statement("mapped/add_receipts"), key=key, packed=packed).consume()


def replace_receipts(transaction: Transaction, key: str, receipts: Bits) -> None:
    transaction.run(statement("mapped/delete_receipts"), key=key).consume()
    add_receipts(transaction, key, receipts)
