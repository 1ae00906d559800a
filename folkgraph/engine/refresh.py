"""The main job: export, solve, write back."""

from functools import partial
from time import perf_counter

from folkgraph.engine.reports import RankReport
from folkgraph.engine.topics import refresh_topics
from folkgraph.progress import Progress
from folkgraph.settings import KINDS
from folkgraph.store.database import Database
from folkgraph.store.export import export
from folkgraph.store.ranks import write_ranks
from folkgraph.store.state import create_schema, require_state


def refresh_ranks(database: Database, *, damping: float, tolerance: float, progress: Progress) -> RankReport:
    started = perf_counter()
    state = require_state(database)
    create_schema(database)  # a killed import leaves the data without it
    progress("Waiting for another ranking to end", 0, None)
    # Runs take turns, so the last to write has also exported last.
    with database.lock("rank"):
        exporting = perf_counter()
        exported = export(database, keep_case=state.keep_case, progress=progress)
        data = exported.data

        solving = perf_counter()
        progress("Solving", 0, None)
        from folkgraph.ranking import FolkRank

        ranker = FolkRank(data, damping=damping, tolerance=tolerance)
        ranking = ranker.rank()

        writing = perf_counter()
        scores = {kind: ranking.scores(kind) for kind in KINDS}
        settings = {"damping": damping, "tolerance": tolerance, "error_bound": ranking.error_bound}
        topics = partial(refresh_topics, database, ranker, progress)
        write_ranks(database, exported, scores, then=topics, progress=progress, **settings)
    ended = perf_counter()
    return RankReport(
        users=len(data.users),
        tags=len(data.tags),
        resources=len(data.resources),
        assignments=len(data),
        sweeps=ranking.sweeps,
        export_seconds=solving - exporting,
        solve_seconds=writing - solving,
        write_seconds=ended - writing,
        seconds=ended - started,
        **settings,
    )
