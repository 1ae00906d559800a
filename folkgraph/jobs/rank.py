"""The main job: get the assignments, solve, write back. `watch` does so whenever the ranks are stale."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import astuple, dataclass, replace
from numbers import Real
from threading import TIMEOUT_MAX, Event
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple

from folkgraph.errors import DatabaseError, InputError, ServerError
from folkgraph.jobs.connection import Connection
from folkgraph.jobs.edits import finish_removals
from folkgraph.jobs.rankers import SolverOptions
from folkgraph.jobs.reports import RankReport
from folkgraph.jobs.snapshots import Snapshot, current_snapshot, storing_scores
from folkgraph.jobs.topics import refresh_topics
from folkgraph.progress import Progress
from folkgraph.settings import KINDS
from folkgraph.store.exports import ALL_DETAILS, NO_DETAILS, NodesByKind
from folkgraph.store.native.merges import read_aliases
from folkgraph.store.schemas import Schema, given_mapping, require_schema
from folkgraph.store.scores import finish_ranking
from folkgraph.store.state import RANKING_KEYS, SavedMapping

if TYPE_CHECKING:
    from distributed import Client

    from folkgraph.ranking.ranker import Ranker
    from folkgraph.ranking.results import Ranking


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
    ranker: Callable[[], "Ranker[Any]"]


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
        ranker = found.ranker()
        ranking = ranker.rank(start=last.ranking if last else None)
        writing, settings = perf_counter(), (ranker.damping, ranker.tolerance, ranking.error_bound)
        with storing_scores(schema, RANKING_KEYS):
            run = schema.write_ranks(found.nodes, {kind: ranking.scores(kind) for kind in KINDS}, progress)
            if schema.identity:
                refresh_topics(schema, ranker, found.nodes, progress)
                finish_ranking(database, run, found.fingerprint, *settings)
    ended = perf_counter()
    users, tags, resources = (len(found.nodes[kind].names) for kind in KINDS)
    seconds = solving - exporting, writing - solving, ended - writing, ended - started
    report = RankReport(users, tags, resources, found.size, *settings, ranking.sweeps, *seconds)
    return Ranked(report, ranking, found.fingerprint)


def _assignments(schema: Schema, options: RankOptions, progress: Progress) -> _Assignments:
    if options.client is not None:
        from folkgraph.cluster.export import export_to_workers
        from folkgraph.ranking.ranker import Ranker

        graph, nodes = export_to_workers(schema, options.client, NO_DETAILS, progress)
        return _Assignments(
            nodes, graph.assignments, graph.fingerprint, None, lambda: Ranker(graph, *astuple(options.solving))
        )
    reads_words = schema.identity and any(topic.title for topic in schema.state.topics.values())
    snapshot = current_snapshot(schema, ALL_DETAILS if reads_words else NO_DETAILS, progress)
    data = snapshot.required().data

    def ranker() -> "Ranker[Any]":
        from folkgraph.methods.folkrank import FolkRank

        return FolkRank(snapshot.tables(read_aliases(schema.database)), *astuple(options.solving))

    return _Assignments(snapshot.nodes, len(data), snapshot.fingerprint, snapshot, ranker)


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
            now = (
                connection.database.position().moment
            )  # before the export, so that a write during it is seen next time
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
