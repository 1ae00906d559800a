"""Storing a list of tags on each user and resource, a batch at a time, so that a stopped run can go on."""

import json
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import asdict, replace
from itertools import islice
from time import perf_counter
from typing import Any

from folkgraph.data import Folksonomy
from folkgraph.data.scored import Scored
from folkgraph.jobs.freshness import require_assignments
from folkgraph.jobs.reports import PrecomputeReport
from folkgraph.progress import Progress
from folkgraph.settings import Kind
from folkgraph.store import suggestions as stored
from folkgraph.store.database import Database
from folkgraph.store.export import Export
from folkgraph.store.mapped_export import MappedExport, export_either
from folkgraph.store.mapped_ranks import LISTED
from folkgraph.store.receipts import Bits
from folkgraph.store.state import Precomputed, create_schema, require_state, set_state

# An exact list costs sweeps over all assignments, so the whole job grows with the square of their number.
EXACT_UP_TO = 500_000
BATCH_SIZE = 1024  # nodes in a transaction

Batch = tuple[Kind, range, list[list[Scored]]]


def precompute(
    database: Database,
    *,
    k: int,
    damping: float,
    tolerance: float,
    fast: bool | None,
    overwrite: bool,
    client: Any,
    progress: Progress,
) -> PrecomputeReport:
    started = perf_counter()
    create_schema(database, mapped=require_state(database).mapping is not None)
    progress("Waiting for another precompute to end", 0, None)
    with database.lock("precompute"), ExitStack() as held:
        state = require_state(database)
        if state.mapping:
            held.enter_context(database.holding_ids())
        exported = export_either(database, state, progress=progress)
        data = require_assignments(exported.data)
        receipts = {}
        if isinstance(exported, MappedExport):
            receipts = stored.claim_lists(database, exported, overwrite=overwrite)
        else:
            stored.drop_unused_lists(database, exported)
        method = "local" if (len(data) > EXACT_UP_TO if fast is None else fast) else "exact"
        nodes = len(data.users) + len(data.resources)
        job = Precomputed(data.fingerprint(), float(damping), float(tolerance), int(k), method, nodes, done=0)
        job = replace(job, done=_already_done(database, exported, job, state.precomputed))
        if not job.done:
            set_state(database, precomputed=json.dumps(asdict(job)))
        _write_rest(database, exported, job, receipts, client, progress)
    return PrecomputeReport(len(data.users), len(data.resources), job.k, method, job.done, perf_counter() - started)


def _already_done(
    database: Database, exported: Export | MappedExport, job: Precomputed, last: Precomputed | None
) -> int:
    if last is None or replace(last, done=0) != job:
        return 0
    # A node that was deleted and made again has its old assignments, but no list.
    return last.done if last.done < last.nodes or stored.all_have_lists(database, exported) else 0


def _write_rest(
    database: Database,
    exported: Export | MappedExport,
    job: Precomputed,
    receipts: dict[str, Bits],
    client: Any,
    progress: Progress,
) -> None:
    """While one batch is written, the next is computed."""

    def write(batch: Batch, reached: Precomputed) -> None:
        stored.write_lists(database, exported, *batch, reached, receipts)
        progress("Storing suggestions", reached.done, reached.nodes)

    if job.done == job.nodes:
        return
    progress("Computing suggestions", job.done, job.nodes)
    writing: Future[None] | None = None
    with ThreadPoolExecutor(1) as writer:
        for batch in _batches(exported.data, job, client):
            if writing:
                writing.result()
            job = replace(job, done=job.done + len(batch[1]))
            writing = writer.submit(write, batch, job)
        if writing:
            writing.result()


def _batches(data: Folksonomy, job: Precomputed, client: Any) -> Iterator[Batch]:
    from folkgraph.methods.folkrank import FolkRank
    from folkgraph.methods.stored_lists import node_lists

    ranker = FolkRank(data, damping=job.damping, tolerance=job.tolerance)
    rest = {
        kind: range(max(skipped, 0), len(data.names(kind)))
        for kind, skipped in zip(LISTED, (job.done, job.done - len(data.users)), strict=True)
    }
    lists = node_lists(ranker, rest, job.k, fast=job.method == "local", client=client)
    for kind, ids in rest.items():
        for first in range(0, len(ids), BATCH_SIZE):
            batch = ids[first : first + BATCH_SIZE]
            yield kind, batch, list(islice(lists, len(batch)))
