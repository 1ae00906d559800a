"""Stored ranks, written so that a finished ranking is whole and an unfinished one shows."""

import secrets
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from folkgraph.data.scored import Scored
from folkgraph.errors import DatabaseError
from folkgraph.progress import Progress, silent
from folkgraph.settings import KINDS, Kind
from folkgraph.store.database import Database, Transaction, in_parallel
from folkgraph.store.export import Export
from folkgraph.store.fingerprint import fingerprint
from folkgraph.store.statements import for_topic, statement

BATCH_SIZE = 20_000


def write_ranks(
    database: Database,
    exported: Export,
    scores: Mapping[Kind, NDArray[np.float64]],
    *,
    damping: float,
    tolerance: float,
    error_bound: float,
    then: Callable[[], None] = lambda: None,
    progress: Progress = silent,
) -> None:
    """`scores` are parallel to the exported names. A node with no assignment loses its rank.

    `then` writes whatever else must be there before the ranking counts as finished.
    """
    run = secrets.token_hex(16)
    database.write(statement("begin_ranking"), run=run)

    def write(batch: tuple[Kind, pa.RecordBatch]) -> None:
        kind, rows = batch
        _write_as(run, database, statement("write_ranks", kind), rows.to_pydict())

    work = [(kind, rows) for kind in KINDS for rows in _rows(exported, kind, scores[kind]).to_batches(BATCH_SIZE)]
    for done, _ in enumerate(in_parallel(write, work), 1):
        progress("Writing ranks", done, len(work))
    then()
    ranking = {"damping": float(damping), "tolerance": float(tolerance), "errorBound": float(error_bound)}
    finished = {**ranking, "fingerprint": fingerprint(exported.data)}
    _write_as(run, database, statement("finish_ranking"), {"ranking": finished})


def read_top(database: Database, kind: Kind, k: int, topic: str | None = None) -> list[Scored]:
    query = for_topic(statement("read_topic_top", kind), topic) if topic else statement("read_top", kind)
    found = database.read(query, k=min(int(k), 2**31 - 1))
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


def _write_as(run: str, database: Database, query: str, parameters: dict[str, Any]) -> None:
    """Commit only if no later run has begun, which takes this run to have lost its lock.

    The token is read after the write, with the nodes locked, so a later run's values always land after ours.
    """

    def work(transaction: Transaction) -> None:
        transaction.run(query, parameters).consume()
        if [record["state"].get("run") for record in transaction.run(statement("read_state"))] != [run]:
            raise DatabaseError("Another ranking took over from this one. See `folkgraph status` for how it ended.")

    database.transact(work, write=True)
