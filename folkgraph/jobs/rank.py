"""The main job: get the assignments, solve, write what is too far off. `watch` does so whenever ranks are stale."""

import shutil
from collections.abc import Callable, Iterator, Mapping
from dataclasses import astuple, dataclass, replace
from numbers import Real
from threading import TIMEOUT_MAX, Event
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from folkgraph.errors import DatabaseError, InputError, ServerError
from folkgraph.jobs.connection import Connection
from folkgraph.jobs.edits import finish_removals
from folkgraph.jobs.rankers import SolverOptions
from folkgraph.jobs.reports import RankReport
from folkgraph.jobs.snapshots import Snapshot, current_snapshot, storing_scores
from folkgraph.jobs.topics import refresh_topics
from folkgraph.progress import Progress
from folkgraph.settings import KINDS
from folkgraph.store.database import job_threads
from folkgraph.store.exports import ALL_DETAILS, NO_DETAILS, NodesByKind
from folkgraph.store.native.editing.merges import read_aliases
from folkgraph.store.native.ranks import confirmed
from folkgraph.store.schemas import Schema, given_mapping, require_schema, text_kinds
from folkgraph.store.scores import ById, StoredRanks, Written, finish_ranking
from folkgraph.store.state import RANKING_KEYS, SavedMapping

if TYPE_CHECKING:
    from distributed import Client

    from folkgraph.ranking.ranker import Ranker
    from folkgraph.ranking.results import Ranking
    from folkgraph.ranking.tables import Solvable

# Of the tolerance. The rest is for the stored ranks that are left as they are.
_SOLVERS_SHARE = 1 / 8


@dataclass(frozen=True)
class RankOptions:
    solving: SolverOptions
    mapping: SavedMapping | None  # in place of the database's schema
    overwrite: bool
    client: "Client | None"  # of a Dask cluster, whose workers then hold the edges


@dataclass(frozen=True)
class Ranked:
    report: RankReport
    ranking: "Ranking"
    fingerprint: str


class _Assignments(NamedTuple):
    """They are in a snapshot, or else on a cluster."""

    nodes: NodesByKind
    size: int
    fingerprint: str
    snapshot: Snapshot | None
    source: Callable[[], "Solvable"]


def checked_mapping(
    connection: Connection, query: str | None, key: str | None, names: Mapping[str, str] | None, *, save: bool
) -> SavedMapping | None:
    return given_mapping(connection.database, query, key, names, save=save)


def rank(connection: Connection, options: RankOptions, last: Ranked | None = None) -> Ranked:
    """Start from the `last` solution, or return it if the stored ranks are up to date."""
    started, database, progress = perf_counter(), connection.database, connection.progress
    require_schema(database, options.mapping).create_indexes()  # a killed import leaves the data without them
    finish_removals(connection)
    progress("Waiting for another ranking to end", 0, None)
    # Runs take turns, so the last to write has also exported last.
    with database.lock("rank"):
        schema, exporting = require_schema(database, options.mapping, overwrite=options.overwrite), perf_counter()
        found = _assignments(schema, options, progress)
        ranked = schema.state.fingerprint if schema.identity else last and last.fingerprint
        if last and found.fingerprint == ranked and schema.all_ranked(found.nodes):
            return last
        solving = perf_counter()
        progress("Solving", 0, None)
        ranker, ranking, slack, stored = _solved(schema, found, options.solving, last)
        writing = perf_counter()
        with storing_scores(schema, RANKING_KEYS):
            ranks = {kind: ranking.scores(kind) for kind in KINDS}
            written = schema.write_ranks(found.nodes, ranks, slack, stored, progress)
            settings = ranker.damping, ranker.tolerance, min(ranking.error_bound + written.error, ranker.tolerance)
            if schema.identity:
                refresh_topics(schema, ranker, found.nodes, progress)
                finish_ranking(database, written.run, found.fingerprint, *settings)
        _remember(found.snapshot, written)
    ended = perf_counter()
    users, tags, resources = (len(found.nodes[kind].names) for kind in KINDS)
    seconds = solving - exporting, writing - solving, ended - writing, ended - started
    report = RankReport(users, tags, resources, found.size, *settings, ranking.sweeps, *seconds, written.nodes)
    return Ranked(report, ranking, found.fingerprint)


def _solved(
    schema: Schema, found: _Assignments, solving: SolverOptions, last: Ranked | None
) -> tuple["Ranker[Any]", "Ranking", float | None, StoredRanks | None]:
    """With the error that the stored ranks may add, and those ranks if they are known."""
    from folkgraph.ranking.ranker import Ranker

    ranker, state = Ranker(source := found.source(), *astuple(solving)), schema.state
    start = last.ranking if last else None
    if schema.identity and not (state.fingerprint and state.ranking and state.ranking.damping == ranker.damping):
        return ranker, ranker.rank(start), None, None  # the stored ones are not worth a look
    provable = 16 * source.system(ranker.damping).rounding
    share = 1 if text_kinds(schema) else _SOLVERS_SHARE  # `top` solves those again, and quotes this run's bound
    finer = ranker.using(tolerance=min(max(share * ranker.tolerance, provable), ranker.tolerance))
    if remembered := _remembered(found.snapshot, state.run):
        with job_threads(1) as pool:
            confirming = pool.submit(confirmed, schema.database, found.nodes, remembered)
            ranking = finer.rank(start or _as_ranking(ranker, found.nodes, remembered))
        stored = confirming.result()
    else:
        ranking, stored = finer.rank(start), None
    return ranker, ranking, ranker.tolerance - ranking.error_bound, stored


def _remembered(snapshot: Snapshot | None, run: str | None) -> StoredRanks | None:
    """What that run left in the store, if the journal holds every commit since."""
    if not (snapshot and run and (arrays := snapshot.lineage_files.open(_file_name(run)))):
        return None
    return dict(zip(KINDS, map(ById, arrays[::2], arrays[1::2]), strict=True))


def _remember(snapshot: Snapshot | None, written: Written) -> None:
    if snapshot and written.stored:
        for earlier in snapshot.lineage_files.folder.glob("ranks-*"):
            shutil.rmtree(earlier, ignore_errors=True)
        arrays = [array for kind in KINDS for array in written.stored[kind]]
        snapshot.lineage_files.save(_file_name(written.run), arrays)


def _file_name(run: str) -> str:
    return f"ranks-{str(run).encode().hex()}"  # it comes from the database, so it must not be taken for a path


def _as_ranking(ranker: "Ranker[Any]", nodes: NodesByKind, stored: StoredRanks) -> "Ranking":
    """To start from. A node that has no rank yet gets its share of all degree."""
    shares = ranker.degrees()
    for kind in KINDS:
        ranks = stored[kind].at(nodes[kind].ids)
        known = (nodes[kind].positions >= 0) & ~np.isnan(ranks)
        shares.scores(kind)[nodes[kind].positions[known]] = ranks[known]
    return shares


def _assignments(schema: Schema, options: RankOptions, progress: Progress) -> _Assignments:
    if options.client is not None:
        from folkgraph.cluster.export import export_to_workers

        graph, nodes = export_to_workers(schema, options.client, NO_DETAILS, progress)
        return _Assignments(nodes, graph.assignments, graph.fingerprint, None, lambda: graph)
    reads_words = schema.identity and any(topic.title for topic in schema.state.topics.values())
    snapshot = current_snapshot(schema, ALL_DETAILS if reads_words else NO_DETAILS, progress)
    size, database = len(snapshot.required().replica.changed), schema.database
    return _Assignments(
        snapshot.nodes, size, snapshot.fingerprint, snapshot, lambda: snapshot.tables(read_aliases(database))
    )


def check_interval(interval: float) -> None:
    if not (isinstance(interval, Real) and 0 < interval <= TIMEOUT_MAX):
        raise InputError(f"The interval must be a number of seconds above 0, not {interval!r}.")


def watch(
    connection: Connection,
    options: RankOptions,
    interval: float,
    stop: Event,
    on_error: Callable[[Exception], None] | None,
) -> Iterator[RankReport]:
    """Rank now, and whenever a look finds the ranks stale. A look comes `interval` seconds after the last ended."""
    seen = connection.database.position().moment
    last = connection.run_repeatable(rank, options)
    if options.mapping and options.mapping.names:  # from now on it is the database's, to change or clear
        options = replace(options, mapping=None)
    yield last.report
    while not stop.wait(interval):
        try:
            now = connection.database.position().moment  # first, so that a write meanwhile is seen next time
            if now is not None and now == seen:
                continue
            before, last, seen = last, connection.run_repeatable(rank, options, last), now
        except (DatabaseError, ServerError) as error:
            if on_error is None:
                raise
            on_error(error)
            continue
        if last is not before:
            yield last.report
