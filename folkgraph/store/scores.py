"""What every schema does alike when it stores scores: choosing which, taking turns, and keeping topics."""

import json
import secrets
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict, replace
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from folkgraph.errors import DatabaseError
from folkgraph.settings import Kind
from folkgraph.store.database import Database, Transaction
from folkgraph.store.exports import NodeIds
from folkgraph.store.state import SavedTopic, write_state
from folkgraph.store.statements import statement

BATCH_SIZE = 10_000  # nodes in a transaction
LIST_KEYS = ("suggestedTags", "suggestedScores")
LISTED: tuple[Kind, ...] = ("user", "resource")  # the kinds that get lists of suggestions

Floats = NDArray[np.float64]
Ranks = Mapping[Kind, Floats]  # parallel to the exported names
Leaders = Mapping[Kind, tuple[pa.Array, Floats]]  # a topic's best names, and their scores
Topics = dict[str, SavedTopic]
SeedChange = Callable[[Kind, str], str | None]  # a seed's new name, or None to drop it


Key = TypeVar("Key")
Value = TypeVar("Value")


class ById(NamedTuple):
    """The scores of some nodes. NaN stands for none."""

    ids: NodeIds
    scores: Floats

    @classmethod
    def of(cls, parts: Sequence["ById"]) -> "ById":
        """Distinct and ascending, as the other methods need it. A later part replaces an earlier one."""
        ids, values = map(np.concatenate, zip((np.empty(0, np.int64), np.empty(0)), *parts, strict=True))
        order = ids.argsort(kind="stable")
        ids, values = ids[order], values[order]
        kept = (np.diff(ids, append=-1) != 0) & ~np.isnan(values)
        return cls(ids[kept], values[kept])

    def at(self, ids: NodeIds) -> Floats:
        places = self.ids.searchsorted(ids)
        return np.where(np.append(self.ids, -1)[places] == ids, np.append(self.scores, np.nan)[places], np.nan)

    def only(self, ids: NodeIds) -> "ById":
        kept = np.isin(self.ids, ids)
        return ById(self.ids[kept], self.scores[kept])


StoredRanks = Mapping[Kind, ById]


class Written(NamedTuple):
    run: str  # the token for `finish_ranking`
    nodes: int
    error: float  # the L1 distance from the stored ranks to the given ones
    stored: StoredRanks | None  # now, where that is worth remembering


class Lists(NamedTuple):
    """Of suggestions, for some nodes."""

    tags: list[list[str]]
    scores: list[list[float]]

    def without(self, names: Collection[str]) -> "Lists":
        rows = [[pair for pair in zip(*row, strict=True) if pair[0] not in names] for row in zip(*self, strict=True)]
        return Lists([[tag for tag, _ in row] for row in rows], [[score for _, score in row] for row in rows])


def outdated(
    stored: Mapping[Key, Floats], wanted: Mapping[Key, Floats], slack: float
) -> tuple[dict[Key, NDArray[np.int64]], float]:
    """The fewest places to write, so that the errors at all others add up to at most `slack`, and that sum.

    NaN stands for no score. One that is missing or left over is always written.
    """
    old, new = (np.concatenate([np.empty(0), *(some[key] for key in wanted)]) for some in (stored, wanted))
    errors = np.abs(old - new)
    lacking = np.flatnonzero(np.isnan(errors))
    errors[lacking] = np.where(np.isnan(old[lacking]) & np.isnan(new[lacking]), 0, np.inf)
    ascending = np.sort(errors)
    sums = np.append(0, ascending.cumsum())
    left = int(sums.searchsorted(max(slack, 0), side="right")) - 1
    least = ascending[left] if left < len(errors) else np.inf
    chosen = errors >= least
    chosen[np.flatnonzero(errors == least)[: left - ascending.searchsorted(least)]] = False
    parts = np.split(chosen, np.cumsum([len(some) for some in wanted.values()], dtype=np.int64))
    return {key: np.flatnonzero(part) for key, part in zip(wanted, parts, strict=False)}, float(sums[left])


def id_batches(ids: NodeIds) -> list[list[int]]:
    return [ids[first : first + BATCH_SIZE].tolist() for first in range(0, len(ids), BATCH_SIZE)]


def take_turn(database: Database, **changes: object) -> str:
    """A token that stops every earlier run at its next batch. It is stored along with the `changes` to the state."""
    run = secrets.token_hex(16)
    write_state(database, run=run, **changes)
    return run


def write_as(run: str | None, database: Database, write: Callable[[Transaction], Value]) -> Value:
    """Commit only if no later run has begun, which takes this run to have lost its lock.

    The token is read after the write, with the nodes locked, so a later run's values always land after ours.
    """

    def work(transaction: Transaction) -> Value:
        value = write(transaction)
        if run and transaction.run(statement("state/read_run")).value() != [run]:
            raise DatabaseError("Another ranking took over from this one. See `folkgraph status` for how it ended.")
        return value

    return database.transact(work, write=True)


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
