"""The ranks in the store: knowing what they are, and writing only those that are too far off."""

from collections.abc import Iterator, Mapping

import numpy as np

from folkgraph.progress import Progress
from folkgraph.settings import KINDS, Kind
from folkgraph.store import scores
from folkgraph.store.database import Database, Transaction, each_in_parallel, in_parallel, unlogged
from folkgraph.store.exports import NodeIds, NodesByKind
from folkgraph.store.scores import ById, Floats, Ranks, StoredRanks, Written, id_batches, outdated, take_turn, write_as
from folkgraph.store.statements import statement

_SAMPLED = 1_000  # nodes of each kind
# Reading a rank costs a fraction of writing one, so it pays only if fewer than this share are then written.
_WORTH_READING = 0.75
_FEWEST_BATCHES, _SMALLEST_BATCH = 10, 1_000  # so that neither thread is left with much to finish alone

_Batch = tuple[Kind, NodeIds]  # of places among a kind's nodes


def count_scored(database: Database, kind: Kind, key: str) -> int:
    count: int = database.read(statement("native/scores/count_scored", kind, key=key))[0][0]
    return count


def confirmed(database: Database, nodes: NodesByKind, remembered: StoredRanks) -> StoredRanks:
    """What is stored now, given what was stored before some journalled writes.

    Those can only take a rank away, also from a node that comes back with the same id and name. So a count tells.
    """

    def now(kind: Kind) -> ById:
        expected = remembered[kind].only(nodes[kind].ids[nodes[kind].positions >= 0])
        is_right = count_scored(database, kind, "rank") == len(expected.ids)
        return expected if is_right else _read(database, kind, nodes[kind].ids)

    return {kind: now(kind) for kind in KINDS}


def write_ranks(
    database: Database,
    nodes: NodesByKind,
    ranks: Ranks,
    slack: float | None,
    stored: StoredRanks | None,
    progress: Progress,
) -> Written:
    """As `Schema.write_ranks`. A node with no assignment loses its rank."""
    wanted = {kind: np.append(ranks[kind], np.nan).take(nodes[kind].positions) for kind in KINDS}
    if slack is not None and stored is None and _share_outdated(database, nodes, wanted, slack) < _WORTH_READING:
        progress("Reading the stored ranks", 0, None)
        stored = {kind: _read(database, kind, nodes[kind].ids) for kind in KINDS}
    if slack is None or stored is None:
        stored = dict.fromkeys(KINDS, ById.of([]))
        chosen, error = {kind: np.arange(len(wanted[kind])) for kind in KINDS}, 0.0
    else:
        chosen, error = outdated({kind: stored[kind].at(nodes[kind].ids) for kind in KINDS}, wanted, slack)
    run = take_turn(database, fingerprint=None)

    def write(batch: _Batch) -> tuple[Kind, ById]:
        kind, places = batch
        ids, values, positions = nodes[kind].ids[places], wanted[kind][places], nodes[kind].positions[places]
        used = positions >= 0
        names = nodes[kind].names.take(positions[used])
        columns = unlogged({"ids": ids[used].tolist(), "names": names, "ranks": values[used].tolist()})

        def work(transaction: Transaction) -> int:
            if not used.all():
                transaction.run(statement("native/scores/delete_ranks", kind), ids=ids[~used].tolist()).consume()
            result = transaction.run(statement("native/scores/write_ranks", kind), columns)
            return result.consume().counters.properties_set

        passed_over = write_as(run, database, work) != len(names)
        return kind, ById(ids, _read(database, kind, ids).at(ids) if passed_over else values)

    written = each_in_parallel(write, list(_batches(chosen, wanted)), "Writing ranks", progress)
    after = {kind: ById.of([stored[kind], *(some for of, some in written if of == kind)]) for kind in KINDS}
    return Written(run, sum(map(len, chosen.values())), error, after)


def _batches(chosen: Mapping[Kind, NodeIds], wanted: Mapping[Kind, Floats]) -> Iterator[_Batch]:
    """In the order of the index on rank, a batch touches few of its pages. Within one, nodes go by id."""
    size = min(max(sum(map(len, chosen.values())) // _FEWEST_BATCHES, _SMALLEST_BATCH), scores.BATCH_SIZE)
    for kind, places in chosen.items():
        ordered = places[wanted[kind][places].argsort()]
        for first in range(0, len(ordered), size):
            yield kind, np.sort(ordered[first : first + size])


def _share_outdated(database: Database, nodes: NodesByKind, wanted: Mapping[Kind, Floats], slack: float) -> float:
    """An estimate, from every so-manyth node."""
    total = sum(map(len, wanted.values()))
    step = total // (len(KINDS) * _SAMPLED) + 1
    stored = {kind: _read(database, kind, ids := nodes[kind].ids[::step]).at(ids) for kind in KINDS}
    chosen, _ = outdated(stored, {kind: wanted[kind][::step] for kind in KINDS}, slack / step)
    return step * sum(map(len, chosen.values())) / total


def _read(database: Database, kind: Kind, ids: NodeIds) -> ById:
    def read(some: list[int]) -> ById:
        ((found, values),) = database.read(statement("native/scores/read_ranks", kind), **unlogged({"ids": some}))
        return ById(np.array(found, np.int64), np.array(values, np.float64))

    return ById.of(list(in_parallel(read, id_batches(ids))))
