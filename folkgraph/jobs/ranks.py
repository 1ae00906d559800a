"""The methods of a graph that compute, store and read rankings."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from os import PathLike
from threading import Event
from typing import TYPE_CHECKING, Any

from folkgraph.data import Folksonomy
from folkgraph.data.scored import Scored
from folkgraph.jobs import stored_results, topics, watching
from folkgraph.jobs.freshness import model_place, read_status, require_assignments
from folkgraph.jobs.own_schema import given_job
from folkgraph.jobs.precompute import precompute
from folkgraph.jobs.refresh import Refresh, Refreshed
from folkgraph.jobs.reports import PrecomputeReport, RankReport, Status
from folkgraph.jobs.session import Session
from folkgraph.jobs.snapshots import Snapshot, current_snapshot
from folkgraph.jobs.spread_export import export_spread
from folkgraph.methods.learned.places import ModelPlace
from folkgraph.settings import (
    DAMPING,
    SUGGESTIONS,
    TOLERANCE,
    TOPIC_NODES,
    VARIANT,
    WATCH_SECONDS,
    Kind,
    Variant,
    check_k,
    check_kind,
    check_solver,
    check_topic_name,
    check_variant,
)
from folkgraph.store.aliases import read_aliases
from folkgraph.store.fingerprint import moment
from folkgraph.store.mapped_export import MappedExport, export_either
from folkgraph.store.state import LastRanking, SavedTopic, read_state, require_state

if TYPE_CHECKING:
    from folkgraph.methods.folkrank import FolkRank
    from folkgraph.methods.learned.model import TrainReport
    from folkgraph.ranking.ranker import Ranker
    from folkgraph.ranking.results import Ranking


class Ranks(Session):
    def rank(
        self,
        *,
        damping: float = DAMPING,
        tolerance: float = TOLERANCE,
        query: str | None = None,
        property: str | None = None,
        overwrite: bool = False,
        save: bool = False,
        names: Mapping[str, str] | None = None,
        client: Any = None,
    ) -> RankReport:
        """Export the assignments, solve global Adapted PageRank and write it to `rank`.

        For a graph with another schema, `query` returns the nodes `user`, `tag` and `resource`, and their `property`
        takes the ranks. `save` makes every other method use that query, with `names` as each kind's naming property.
        """
        refresh = self._refresher(
            damping, tolerance, overwrite, client, query=query, property=property, save=save, names=names
        )
        return refresh(None).report

    def watch(
        self,
        interval: float = WATCH_SECONDS,
        *,
        stop: Event | None = None,
        on_error: Callable[[Exception], None] | None = None,
        **arguments: Any,
    ) -> Iterator[RankReport]:
        """`rank(**arguments)` now, and again from the last solution when the ranks are stale, until `stop` is set.

        It works while you iterate. With `on_error`, it outlives a server that is down for a while.
        """
        watching.check_interval(interval)
        refresh = self._refresher(**arguments)
        return watching.watch(refresh, self.moment, interval=interval, stop=stop or Event(), on_error=on_error)

    def _refresher(
        self,
        damping: float = DAMPING,
        tolerance: float = TOLERANCE,
        overwrite: bool = False,
        client: Any = None,
        **mapped: Any,
    ) -> Callable[[Refreshed | None], Refreshed]:
        check_solver(damping, tolerance)
        job = self._across_restart(lambda: given_job(self._database, **mapped))

        def refresh(last: Refreshed | None) -> Refreshed:
            given = None if last and job and job.saved else job  # from then on it is the database's, to change or clear
            return Refresh(self._database, damping, tolerance, self._progress, given, overwrite, client).run(last)

        return lambda last: self._across_restart(lambda: refresh(last), repeatable=True)

    def precompute(
        self,
        *,
        k: int = SUGGESTIONS,
        damping: float = DAMPING,
        tolerance: float = TOLERANCE,
        fast: bool | None = None,
        overwrite: bool = False,
        client: Any = None,
    ) -> PrecomputeReport:
        """Store each user's and resource's `k` best tags for `suggest_tags` to read. Run it again to finish it.

        `fast` chooses the local method or the exact one. By default, the size of the data does.
        """
        check_k(k)
        check_solver(damping, tolerance)
        return self._across_restart(
            lambda: precompute(
                self._database,
                k=k,
                damping=damping,
                tolerance=tolerance,
                fast=fast,
                overwrite=overwrite,
                client=client,
                progress=self._progress,
            ),
            repeatable=True,
        )

    def ranker(
        self,
        *,
        damping: float = DAMPING,
        variant: Variant = VARIANT,
        tolerance: float = TOLERANCE,
        max_age: float = 0,
        times: bool = True,
    ) -> "FolkRank":
        """A ranker over `snapshot(max_age, times)`. It does not follow later writes; ask for another."""
        check_solver(damping, tolerance)
        check_variant(variant)
        snapshot = self.snapshot(max_age=max_age, times=times)
        from folkgraph.methods.folkrank import FolkRank

        return FolkRank(
            require_assignments(snapshot.data),
            damping,
            variant,
            tolerance,
            model=self.model_place(),
            progress=self._progress,
            aliases=self.aliases(),
            cache=snapshot.files.cached,
        )

    def spread_ranker(
        self, client: Any, *, damping: float = DAMPING, variant: Variant = VARIANT, tolerance: float = TOLERANCE
    ) -> "Ranker":
        """A ranker for `rank` and `topic` whose edges stay on a Dask cluster's workers, each with its share."""
        check_solver(damping, tolerance)
        check_variant(variant)
        exported = self._across_restart(
            lambda: export_spread(self._database, client, titles=True, progress=self._progress)
        )
        return exported.ranker(damping, variant, tolerance)

    def train(self, *, seed: int = 0, model: str | PathLike[str] | None = None) -> "TrainReport":
        """Fit the method `learned`, and save it as this database's model, or else at the path `model`."""
        from folkgraph.methods.learned.model import require_lightgbm

        require_lightgbm()  # before the export
        return self.ranker().train(seed=seed, model=model)

    def model_place(self) -> ModelPlace:
        """Where this database's model is, or will be after `train`."""
        return model_place(self._database)

    def snapshot(self, *, max_age: float = 0, times: bool = True) -> Snapshot:
        """The assignments as they are now, or were up to `max_age` seconds ago. An export is faster without times."""
        return self._across_restart(
            lambda: current_snapshot(
                self._database, require_state(self._database), times=times, max_age=max_age, progress=self._progress
            )
        )

    def moment(self) -> str | None:
        """A cheap value that stays the same while nothing commits. None where the server cannot tell."""
        return moment(self._database)

    def aliases(self) -> dict[str, str]:
        """From each merged tag to the tag that took it in."""
        return read_aliases(self._database)

    def save_topic(
        self,
        name: str,
        *,
        keep: int | None = TOPIC_NODES,
        damping: float = DAMPING,
        variant: Variant = VARIANT,
        tolerance: float = TOLERANCE,
        client: Any = None,
        **seeds: Any,
    ) -> "Ranking":
        """Store `FolkRank.topic(**seeds)` as `folkrank_<name>` on the best `keep` nodes of each label, or on all."""
        settings: dict[str, Any] = {"damping": damping, "variant": variant, "tolerance": tolerance}
        return self.save_topic_from(name, lambda ranker: ranker.topic(**seeds), keep=keep, client=client, **settings)

    def save_topic_from(
        self,
        name: str,
        topic_of: Callable[["Ranker"], "Ranking"],
        *,
        keep: int | None,
        damping: float,
        variant: Variant,
        tolerance: float,
        client: Any,
    ) -> "Ranking":
        """`save_topic` for a caller that needs the ranker too. If `topic_of` raises, nothing is saved."""
        check_topic_name(name)
        if keep is not None:
            check_k(keep)
        check_solver(damping, tolerance)
        check_variant(variant)

        def solve(mapped: MappedExport | None) -> tuple["Ranker", "Ranking"]:
            from folkgraph.methods.folkrank import FolkRank

            if client is not None:
                ranker = self.spread_ranker(client, damping=damping, variant=variant, tolerance=tolerance)
            elif mapped:
                ranker = FolkRank(require_assignments(mapped.data), damping, variant, tolerance)
            else:
                ranker = self.ranker(damping=damping, variant=variant, tolerance=tolerance, times=False)
            return ranker, topic_of(ranker)

        require_state(self._database)
        return self._across_restart(
            lambda: topics.save_topic(self._database, name, solve, keep and int(keep), self._progress), repeatable=True
        )

    def drop_topic(self, name: str) -> None:
        """Remove a saved topic, with its scores and indexes."""
        topics.saved_topics(read_state(self._database), having=name)
        topics.drop_topic(self._database, name, self._progress)

    def topics(self) -> dict[str, SavedTopic]:
        return topics.saved_topics(read_state(self._database))

    def export(self, *, times: bool = True, titles: bool = True) -> Folksonomy:
        """The stored assignments. It is faster without their times and titles."""
        return self._across_restart(
            lambda: (
                export_either(
                    self._database, require_state(self._database), times=times, titles=titles, progress=self._progress
                ).data
            )
        )

    def top(self, kind: Kind, k: int = stored_results.TOP_K, *, topic: str | None = None) -> list[Scored]:
        """The best stored ranks of one kind, or its best scores in a saved topic."""
        check_kind(kind)
        check_k(k)
        return stored_results.top(self._database, require_state(self._database), kind, k, topic)

    def titles(self, resources: Sequence[str]) -> dict[str, str]:
        """The titles of those of the resources that have one."""
        return stored_results.titles(self._database, resources, self._progress)

    def last_ranking(self) -> LastRanking | None:
        """When the last finished ranking was made, and with what settings."""
        state = read_state(self._database)
        return state.ranking if state else None

    def status(self) -> Status:
        return self._across_restart(lambda: read_status(self._database, self._progress))

    def query(self, query: str, parameters: Mapping[str, Any] | None = None, /, **named: Any) -> list[dict[str, Any]]:
        """Run Cypher that only reads, or the library's query of that name."""
        return stored_results.query(self._database, query, {**(parameters or {}), **named}, self._progress)
