"""Storing a list of tags on each user and resource, changed ones first. A stopped run can go on."""

from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import replace
from itertools import groupby, islice
from operator import itemgetter
from time import perf_counter
from typing import TYPE_CHECKING

import numpy as np

from folkgraph.data import Folksonomy
from folkgraph.data.names import Ids
from folkgraph.jobs.connection import Connection
from folkgraph.jobs.edits import finish_removals
from folkgraph.jobs.rankers import SolverOptions
from folkgraph.jobs.reports import PrecomputeReport
from folkgraph.jobs.snapshots import Snapshot, current_snapshot, storing_scores
from folkgraph.progress import Progress
from folkgraph.settings import Kind, check_k
from folkgraph.store.database import Transaction, job_threads
from folkgraph.store.exports import NO_DETAILS, NodesByKind
from folkgraph.store.list_order import ORDER_KEYS, ListOrder
from folkgraph.store.native.editing.deletion import index_lists
from folkgraph.store.native.schema import NativeSchema
from folkgraph.store.native.titles import TITLE_KEYS, await_title_indexes, write_title_facts
from folkgraph.store.schemas import Schema, require_schema, text_kinds
from folkgraph.store.scores import LIST_KEYS, LISTED, Lists
from folkgraph.store.state import Precomputed

if TYPE_CHECKING:
    from distributed import Client

# An exact list costs sweeps over all assignments, so the whole job grows with the square of their number.
EXACT_UP_TO = 500_000
BATCH_SIZE = 1024  # nodes in a transaction

Batch = tuple[Kind, Ids, Lists]


def precompute(
    connection: Connection,
    k: int,
    solving: SolverOptions,
    *,
    fast: bool | None,
    overwrite: bool,
    client: "Client | None",
) -> PrecomputeReport:
    check_k(k)
    started, database, progress = perf_counter(), connection.database, connection.progress
    require_schema(database).create_indexes()
    finish_removals(connection)
    progress("Waiting for another precompute to end", 0, None)
    with database.lock("precompute"):
        schema = require_schema(database, overwrite=overwrite)
        snapshot = current_snapshot(schema, NO_DETAILS, progress)
        data = snapshot.required().data
        method = "local" if (len(data) > EXACT_UP_TO if fast is None else fast) else "exact"
        settings = float(solving.damping), float(solving.tolerance), int(k), method
        users, resources = _listed(schema, data)
        job = Precomputed(snapshot.fingerprint, *settings, users + resources, done=0)
        keys = *ORDER_KEYS, *LIST_KEYS, *(TITLE_KEYS if isinstance(schema, NativeSchema) else ())
        with storing_scores(schema, keys):
            schema.begin_lists(snapshot.nodes)
            job = replace(job, done=_already_done(schema, snapshot.nodes, job))
            if job.done < job.nodes or not job.nodes:
                order = ListOrder.begun(database, data, text_kinds(schema), job)
                _write_rest(schema, snapshot, job, order, client, progress)
            if isinstance(schema, NativeSchema):
                _index(schema, data, progress)
    return PrecomputeReport(users, resources, job.k, method, job.done, perf_counter() - started)


def _listed(schema: Schema, data: Folksonomy) -> list[int]:
    """How many users and how many resources get a list. A kind that is text has no nodes to hold one."""
    return [0 if kind in text_kinds(schema) else len(data.names(kind)) for kind in LISTED]


def _index(schema: NativeSchema, data: Folksonomy, progress: Progress) -> None:
    """In every run, since titles change without the fingerprint. They are read while Neo4j indexes the lists."""
    from folkgraph.methods.title_facts import title_facts

    progress("Indexing titles and lists", 0, None)
    with job_threads(1) as reader:
        facts = reader.submit(title_facts, data, schema.titles)
        index_lists(schema.database)
    write_title_facts(schema.database, *facts.result())
    progress("Waiting for the index of titles", 0, None)
    await_title_indexes(schema.database)


def _already_done(schema: Schema, nodes: NodesByKind, job: Precomputed) -> int:
    if (last := schema.state.precomputed) is None or replace(last, done=0) != job:
        return 0
    # A node that was deleted and made again has its old assignments, but no list.
    return last.done if last.done < last.nodes or schema.all_listed(nodes) else 0


def _write_rest(
    schema: Schema, snapshot: Snapshot, job: Precomputed, order: ListOrder, client: "Client | None", progress: Progress
) -> None:
    """While one batch is written, the next is computed."""

    def write(batch: Batch, reached: Precomputed) -> None:
        kind, positions, lists = batch

        def work(transaction: Transaction) -> None:
            order.record(transaction, kind, positions, reached)
            schema.write_lists(kind, snapshot.nodes[kind], positions, lists, transaction)

        schema.database.transact(work, write=True)
        progress("Storing suggestions", reached.done, reached.nodes)

    progress("Computing suggestions", job.done, job.nodes)
    writing: Future[None] | None = None
    with job_threads(1) as writer:
        for batch in _batches(snapshot.data, order, job, client):
            if writing:
                writing.result()
            job = replace(job, done=job.done + len(batch[1]))
            writing = writer.submit(write, batch, job)
        if writing:
            writing.result()


def _batches(data: Folksonomy, order: ListOrder, job: Precomputed, client: "Client | None") -> Iterator[Batch]:
    from folkgraph.methods.folkrank import FolkRank
    from folkgraph.methods.stored_lists import best_of_nodes

    ranker = FolkRank(data, damping=job.damping, tolerance=job.tolerance)
    found = best_of_nodes(ranker, order.after(job.done), job.k, job.method == "local", client)
    tags = data.tags.array.to_numpy(zero_copy_only=False)
    for kind, nodes in groupby(order.after(job.done), itemgetter(0)):
        while positions := [position for _, position in islice(nodes, BATCH_SIZE)]:
            best = list(islice(found, len(positions)))
            lists = Lists([tags[one.ids].tolist() for one in best], [one.scores.tolist() for one in best])
            yield kind, np.array(positions, np.int32), lists
