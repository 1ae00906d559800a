"""The main job: export, solve, write back."""

from contextlib import nullcontext
from dataclasses import dataclass
from time import perf_counter
from typing import TYPE_CHECKING, Any

from folkgraph.data import Folksonomy
from folkgraph.errors import InputError
from folkgraph.jobs.freshness import all_ranked, require_assignments
from folkgraph.jobs.own_schema import MappedJob, begin_mapped, saved_job
from folkgraph.jobs.reports import RankReport
from folkgraph.jobs.spread_export import NOT_IN_SLICES, SpreadExport, export_spread
from folkgraph.jobs.topics import refresh_topics
from folkgraph.progress import Progress
from folkgraph.settings import KINDS, VARIANT
from folkgraph.store.aliases import read_aliases
from folkgraph.store.database import Database
from folkgraph.store.export import Export, export
from folkgraph.store.mapped_export import MappedExport, export_mapped
from folkgraph.store.mapped_ranks import write_scores
from folkgraph.store.ranks import begin_ranking, finish_ranking, write_ranks
from folkgraph.store.state import create_schema, require_state

if TYPE_CHECKING:
    from folkgraph.ranking.ranker import Ranker
    from folkgraph.ranking.results import Ranking


@dataclass(frozen=True)
class Refreshed:
    report: RankReport
    ranking: "Ranking"
    fingerprint: str


@dataclass(frozen=True)
class Refresh:
    database: Database
    damping: float
    tolerance: float
    progress: Progress
    given: MappedJob | None = None  # in place of the saved mapping or our own schema
    overwrite: bool = False
    client: Any = None  # of a Dask cluster, whose workers then hold the edges

    def run(self, last: Refreshed | None = None) -> Refreshed:
        """Start from the `last` solution, or return it if the stored ranks are up to date."""
        started, database = perf_counter(), self.database
        job = self.given or saved_job(require_state(database))
        create_schema(database, mapped=job is not None)  # a killed import leaves the data without it
        self.progress("Waiting for another ranking to end", 0, None)
        # Runs take turns, so the last to write has also exported last.
        with database.lock("rank"):
            job = self.given or saved_job(require_state(database))
            with database.holding_ids() if job else nullcontext():
                exporting = perf_counter()
                exported = self._export(job)
                data, spread = exported.data, exported.graph if isinstance(exported, SpreadExport) else None
                assignments = spread.assignments if spread else len(require_assignments(data))
                ranked = spread.fingerprint if spread else data.fingerprint()
                if last and self._is_fresh(job, data, ranked, last):
                    return last
                solving = perf_counter()
                ranker, ranking = self._solve(exported, last)
                writing = perf_counter()
                run = self._write(job, exported, ranker, ranking)
            settings = {"damping": self.damping, "tolerance": self.tolerance, "error_bound": ranking.error_bound}
            if job is None or job.saved:
                finish_ranking(database, run, ranked, **settings)
        ended = perf_counter()
        counts = len(data.users), len(data.tags), len(data.resources), assignments
        seconds = solving - exporting, writing - solving, ended - writing, ended - started
        report = RankReport(*counts, self.damping, self.tolerance, ranking.error_bound, ranking.sweeps, *seconds)
        return Refreshed(report, ranking, ranked)

    def _export(self, job: MappedJob | None) -> Export | MappedExport:
        if self.client is not None:
            if job:
                raise InputError(NOT_IN_SLICES)
            return export_spread(self.database, self.client, progress=self.progress)
        if job:
            return export_mapped(self.database, job.mapping, progress=self.progress)
        return export(self.database, keep_case=require_state(self.database).keep_case, progress=self.progress)

    def _is_fresh(self, job: MappedJob | None, data: Folksonomy, now: str, last: Refreshed) -> bool:
        ranked = last.fingerprint if job and not job.saved else require_state(self.database).fingerprint
        mapping = job.mapping if job else None
        return now == ranked and all_ranked(self.database, mapping, data)

    def _solve(self, exported: Export | MappedExport, last: Refreshed | None) -> tuple["Ranker", "Ranking"]:
        self.progress("Solving", 0, None)
        from folkgraph.methods.folkrank import FolkRank

        if isinstance(exported, SpreadExport):
            ranker = exported.ranker(self.damping, VARIANT, self.tolerance)
        else:
            ranker = FolkRank(
                exported.data, self.damping, tolerance=self.tolerance, aliases=read_aliases(self.database)
            )
        return ranker, ranker.rank(start=last.ranking if last else None)

    def _write(
        self, job: MappedJob | None, exported: Export | MappedExport, ranker: "Ranker", ranking: "Ranking"
    ) -> str:
        """Returns the run's token."""
        database, progress = self.database, self.progress
        if isinstance(exported, Export):
            run = begin_ranking(database)
            write_ranks(database, exported, {kind: ranking.scores(kind) for kind in KINDS}, run, progress)
            refresh_topics(database, ranker, None, progress)
            return run
        assert job is not None
        run, holding = begin_mapped(database, job, exported, overwrite=self.overwrite)
        scores = {kind: (exported.node_ids[kind], ranking.scores(kind)) for kind in KINDS}
        write_scores(database, holding, exported, scores, run=run, overwrite=self.overwrite, progress=progress)
        if job.saved:
            refresh_topics(database, ranker, exported, progress, overwrite=self.overwrite)
        return run
