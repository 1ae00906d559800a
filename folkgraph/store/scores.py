"""What every schema does alike when it stores scores: taking turns, and keeping the definitions of topics."""

import json
import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from folkgraph.data.scored import Scored
from folkgraph.errors import DatabaseError
from folkgraph.settings import Kind
from folkgraph.store.database import Database, Transaction
from folkgraph.store.exports import NodeIds
from folkgraph.store.state import Precomputed, SavedTopic, set_state, write_state
from folkgraph.store.statements import statement

BATCH_SIZE = 10_000  # nodes in a transaction
LIST_KEYS = ("suggestedTags", "suggestedScores")
LISTED: tuple[Kind, ...] = ("user", "resource")  # the kinds that get lists of suggestions

Floats = NDArray[np.float64]
Ranks = Mapping[Kind, Floats]  # parallel to the exported names
Leaders = Mapping[Kind, tuple[pa.Array, Floats]]  # a topic's best names, and their scores
Lists = Sequence[Sequence[Scored]]
Topics = dict[str, SavedTopic]
SeedChange = Callable[[Kind, str], str | None]  # a seed's new name, or None to drop it


def id_batches(ids: NodeIds) -> list[list[int]]:
    return [ids[first : first + BATCH_SIZE].tolist() for first in range(0, len(ids), BATCH_SIZE)]


def take_turn(database: Database, **changes: object) -> str:
    """A token that stops every earlier run at its next batch. It is stored along with the `changes` to the state."""
    run = secrets.token_hex(16)
    write_state(database, run=run, **changes)
    return run


def write_as(run: str | None, database: Database, write: Callable[[Transaction], object]) -> None:
    """Commit only if no later run has begun, which takes this run to have lost its lock.

    The token is read after the write, with the nodes locked, so a later run's values always land after ours.
    """

    def work(transaction: Transaction) -> None:
        write(transaction)
        if run and transaction.run(statement("state/read_run")).value() != [run]:
            raise DatabaseError("Another ranking took over from this one. See `folkgraph status` for how it ended.")

    database.transact(work, write=True)


def finish_ranking(
    database: Database, run: str, fingerprint: str, damping: float, tolerance: float, error_bound: float
) -> None:
    ranking = {"damping": float(damping), "tolerance": float(tolerance), "errorBound": float(error_bound)}
    finished = {**ranking, "fingerprint": fingerprint}
    write_as(
        run,
        database,
        lambda transaction: transaction.run(statement("state/finish_ranking"), ranking=finished).consume(),
    )


def record_lists(transaction: Transaction, reached: Precomputed) -> None:
    set_state(transaction, precomputed=json.dumps(asdict(reached)))


def list_columns(lists: Lists) -> dict[str, list[Any]]:
    return {
        "tags": [[name for name, _ in some] for some in lists],
        "scores": [[float(score) for _, score in some] for some in lists],
    }


def change_topics(database: Database, change: Callable[[Transaction, Topics], Topics]) -> None:
    """Read and written under one lock, so that no writer brings back what another has taken out."""

    def work(transaction: Transaction) -> None:
        for definitions in transaction.run(statement("state/lock_topics")).value():
            stored = (SavedTopic(**json.loads(definition)) for definition in definitions)
            changed = change(transaction, {topic.name: topic for topic in stored}).values()
            transaction.run(statement("state/write_topics"), topics=list(map(_definition, changed))).consume()

    database.transact(work, write=True)


def _definition(topic: SavedTopic) -> str:
    return json.dumps({key: value for key, value in asdict(topic).items() if key != "title" or value})


def with_seeds(topic: SavedTopic, change: SeedChange) -> SavedTopic:
    """Seeds that meet add their weights."""
    weights: dict[tuple[Kind, str], float] = {}
    for kind, name, weight in topic.seeds:
        if (new := change(kind, name)) is not None:
            weights[kind, new] = weights.get((kind, new), 0) + weight
    return replace(topic, seeds=[(*node, weight) for node, weight in weights.items()])
