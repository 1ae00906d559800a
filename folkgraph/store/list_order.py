"""The order in which `precompute` writes: first the users and resources whose assignments their lists do not know.

Each list commits with a receipt for its node's assignments, so this holds whoever changed them, and across runs.
"""

import hashlib
import json
import zlib
from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa

from folkgraph.data import Folksonomy
from folkgraph.data.names import Ids, Mask
from folkgraph.data.triples import Triples
from folkgraph.settings import KINDS, Kind
from folkgraph.store.database import Database, Transaction
from folkgraph.store.mapped.receipts import Bits, add_receipts, among, read_receipts, receipts_for, replace_receipts
from folkgraph.store.scores import LISTED
from folkgraph.store.state import Precomputed, set_state

ORDER_KEYS = ("precomputed", "key", "packed")
# The receipts of the lists, and of the nodes that the recorded run takes first. No property can have these names.
_KNOWN, _FIRST = "lists: assignments", "lists: first"
_NONE = np.empty(0, np.uint64)


@dataclass(frozen=True)
class ListOrder:
    """The nodes that go `first`, and then the others. In each part, users lead, and nodes go by name."""

    first: dict[Kind, Mask]
    receipts: dict[Kind, Bits]

    @classmethod
    def begun(cls, database: Database, data: Folksonomy, left_out: Collection[Kind], job: Precomputed) -> "ListOrder":
        """That of a job that goes on, or else a new one, which is stored with the job."""
        receipts = {kind: some for kind, some in _receipts(data).items() if kind not in left_out}
        places = {kind: receipts_for(np.arange(len(some)), _token(job, kind)) for kind, some in receipts.items()}
        stored = database.transact(partial(read_receipts, key=_FIRST if job.done else _KNOWN), write=False)
        if job.done:  # an earlier release took none first
            return cls({kind: among(some, stored) for kind, some in places.items()}, receipts)
        first = {kind: ~among(some, stored) for kind, some in receipts.items()}

        def begin(transaction: Transaction) -> None:
            _record(transaction, job)
            replace_receipts(transaction, _FIRST, np.concatenate([_NONE, *(places[of][first[of]] for of in first)]))
            replace_receipts(transaction, _KNOWN, np.concatenate([_NONE, *(receipts[of][~first[of]] for of in first)]))

        database.transact(begin, write=True)
        return cls(first, receipts)

    def after(self, done: int) -> Iterator[tuple[Kind, int]]:
        for goes_first in (True, False):
            for kind, first in self.first.items():
                positions = np.flatnonzero(first == goes_first)
                yield from ((kind, position) for position in positions[done:].tolist())
                done = max(done - len(positions), 0)

    def record(self, transaction: Transaction, kind: Kind, positions: Ids, reached: Precomputed) -> None:
        """In the transaction that writes these nodes' lists. It locks the state."""
        _record(transaction, reached)
        add_receipts(transaction, _KNOWN, self.receipts[kind][positions[self.first[kind][positions]]])


def forget_order(database: Database) -> None:
    for key in (_KNOWN, _FIRST):
        database.transact(partial(replace_receipts, key=key, receipts=_NONE), write=True)


def _record(transaction: Transaction, job: Precomputed) -> None:
    set_state(transaction, precomputed=json.dumps(asdict(job)))


def _token(job: Precomputed, kind: Kind) -> Bits:
    """So that one job's order is never taken for another's."""
    text = json.dumps([kind, asdict(replace(job, done=0))])
    return np.frombuffer(hashlib.blake2b(text.encode(), digest_size=8).digest(), "<u8")


def _receipts(data: Folksonomy) -> dict[Kind, Bits]:
    """For each user and resource, a hash of its assignments, which no other name coming or going changes."""
    names = (data.names(kind).array.view(pa.large_binary()).to_pylist() for kind in KINDS)
    sums = (np.fromiter(map(zlib.crc32, some), np.uint32).view(np.int32) for some in names)
    rows = Triples(*(some[ids] for some, ids in zip(sums, data.triples, strict=True))).hashes()
    receipts = {kind: np.full(len(data.names(kind)), KINDS.index(kind), np.uint64) for kind in LISTED}
    for kind, some in receipts.items():
        np.add.at(some, data.ids(kind), rows)
    return receipts
