"""Stored ranks, written so that a finished ranking is whole and an unfinished one shows."""

import math
import secrets
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from folkgraph.data.scored import Scored
from folkgraph.errors import DatabaseError
from folkgraph.progress import Progress
from folkgraph.settings import KINDS, Kind
from folkgraph.store.database import Database, Transaction, in_parallel, unlogged
from folkgraph.store.export import Export
from folkgraph.store.state import set_state
from folkgraph.store.statements import for_topic, statement

BATCH_SIZE = 10_000


def begin_ranking(database: Database, **changes: Any) -> str:
    """Mark the ranks as unfinished, along with other `changes` to the state. Returns the run's token."""
    return take_turn(database, fingerprint=None, **changes)


def take_turn(database: Database, **changes: Any) -> str:
    """A token that stops every earlier run at its next batch."""
    run = secrets.token_hex(16)
    set_state(database, run=run, **changes)
    return run


def write_ranks(
    database: Database, exported: Export, scores: Mapping[Kind, NDArray[np.float64]], run: str, progress: Progress
) -> None:
    """`scores` are parallel to the exported names. A node with no assignment loses its rank."""

    def write(batch: tuple[Kind, pa.RecordBatch]) -> None:
        kind, rows = batch
        columns = unlogged(rows.sort_by("ids").to_pydict())
        write_as(run, database, lambda transaction: transaction.run(statement("write_ranks", kind), columns).consume())

    # Lazily, so that the server has work while the next kind's rows are put in order.
    work = ((kind, rows) for kind in KINDS for rows in _rows(exported, kind, scores[kind]).to_batches(BATCH_SIZE))
    batches = sum(math.ceil(len(nodes) / BATCH_SIZE) for nodes in exported.nodes.values())
    for done, _ in enumerate(in_parallel(write, work), 1):
        progress("Writing ranks", done, batches)


def finish_ranking(
    database: Database, run: str, fingerprint: str, *, damping: float, tolerance: float, error_bound: float
) -> None:
    ranking = {"damping": float(damping), "tolerance": float(tolerance), "errorBound": float(error_bound)}
    finished = {**ranking, "fingerprint": fingerprint}
    write_as(
        run, database, lambda transaction: transaction.run(statement("finish_ranking"), ranking=finished).consume()
    )


def read_top(database: Database, kind: Kind, k: int, topic: str | None = None) -> list[Scored]:
    query = for_topic(statement("read_topic_top", kind), topic) if topic else statement("read_top", kind)
    found = database.read_living(query, k=min(int(k), 2**31 - 1))
    return sorted((Scored(*record) for record in found), key=lambda scored: (-scored.score, scored.name))


def count_ranked(database: Database, kind: Kind) -> int:
    ranked: int = database.read(statement("count_ranked", kind))[0]["count"]
    return ranked


def _rows(exported: Export, kind: Kind, scores: NDArray[np.float64]) -> pa.Table:
    nodes = exported.nodes[kind]
    ranks = pa.array(scores).take(pc.index_in(nodes["name"], exported.data.names(kind).array))
    rows = pa.table({"ids": nodes["id"], "names": nodes["name"], "ranks": ranks})
    # In the order of the index on rank, a batch touches few of its pages.
    return rows.sort_by("ranks").combine_chunks()


def write_as(run: str | None, database: Database, write: Callable[[Transaction], object]) -> None:
    """Commit only if no later run has begun, which takes this run to have lost its lock.

    The token is read after the write, with the nodes locked, so a later run's values always land after ours.
    """

    def work(transaction: Transaction) -> None:
        write(transaction)
        if run and transaction.run(statement("read_run")).value() != [run]:
            raise DatabaseError("Another ranking took over from this one. See `folkgraph status` for how it ended.")

    database.transact(work, write=True)
