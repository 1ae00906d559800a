"""The methods of a graph that compute, store and read rankings."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from folkgraph.data import Folksonomy, normalise
from folkgraph.data.scored import Scored
from folkgraph.engine import topics
from folkgraph.engine.freshness import is_stale
from folkgraph.engine.refresh import refresh_ranks
from folkgraph.engine.reports import RankReport, Status
from folkgraph.engine.session import Session
from folkgraph.engine.snapshots import Snapshot, current_snapshot
from folkgraph.errors import DatabaseError, InputError
from folkgraph.settings import (
    DAMPING,
    KINDS,
    TOLERANCE,
    TOPIC_NODES,
    VARIANT,
    Kind,
    Variant,
    check_k,
    check_kind,
    check_solver,
    check_topic_name,
    check_variant,
)
from folkgraph.store import queries
from folkgraph.store.aliases import read_aliases
from folkgraph.store.export import export
from folkgraph.store.fingerprint import moment
from folkgraph.store.library import LibraryQuery, library
from folkgraph.store.ranks import read_top
from folkgraph.store.state import LastRanking, SavedTopic, count, read_state, require_state
from folkgraph.store.statements import for_topic

if TYPE_CHECKING:
    from folkgraph.ranking import FolkRank, Ranking

TOP_K = 10


class Ranks(Session):
    def rank(self, *, damping: float = DAMPING, tolerance: float = TOLERANCE) -> RankReport:
        """Export the assignments, solve global Adapted PageRank and write it to `rank`."""
        check_solver(damping, tolerance)
        return self._across_restart(
            lambda: refresh_ranks(self._database, damping=damping, tolerance=tolerance, progress=self._progress)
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
        from folkgraph.ranking import FolkRank

        return FolkRank(snapshot.data, damping, variant, tolerance, aliases=self.aliases(), shelf=snapshot.files.shelf)

    def snapshot(self, *, max_age: float = 0, times: bool = True) -> Snapshot:
        """The assignments as they are now, or were up to `max_age` seconds ago. An export is faster without times."""
        keep_case = require_state(self._database).keep_case
        return current_snapshot(
            self._database, keep_case=keep_case, times=times, max_age=max_age, progress=self._progress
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
        **seeds: Any,
    ) -> "Ranking":
        """Store `FolkRank.topic(**seeds)` as `folkrank_<name>` on the best `keep` nodes of each label, or on all."""
        check_topic_name(name)
        if keep is not None:
            check_k(keep)

        def solve() -> tuple["FolkRank", "Ranking"]:
            ranker = self.ranker(damping=damping, variant=variant, tolerance=tolerance, times=False)
            return ranker, ranker.topic(**seeds)

        require_state(self._database)
        return topics.save_topic(self._database, name, solve, keep and int(keep), self._progress)

    def drop_topic(self, name: str) -> None:
        """Remove a saved topic, with its scores and indexes."""
        topics.saved_topics(read_state(self._database), having=name)
        topics.drop_topic(self._database, name, self._progress)

    def topics(self) -> dict[str, SavedTopic]:
        return topics.saved_topics(read_state(self._database))

    def export(self, *, times: bool = True, titles: bool = True) -> Folksonomy:
        """The stored assignments. It is faster without their times and titles."""
        keep_case = require_state(self._database).keep_case
        return export(self._database, keep_case=keep_case, times=times, titles=titles, progress=self._progress).data

    def top(self, kind: Kind, k: int = TOP_K, *, topic: str | None = None) -> list[Scored]:
        """The best stored ranks of one kind, or its best scores in a saved topic."""
        check_kind(kind)
        check_k(k)
        state = require_state(self._database)
        topics.saved_topics(state, having=topic)
        if state.ranking is None and topic is None:
            raise DatabaseError("The database has no ranks yet. Compute them with `folkgraph rank`.")
        return read_top(self._database, kind, k, topic)

    def titles(self, resources: Sequence[str]) -> dict[str, str]:
        """The titles of those of the resources that have one."""
        return queries.read_titles(self._database, resources)

    def last_ranking(self) -> LastRanking | None:
        """When the last finished ranking was made, and with what settings."""
        state = read_state(self._database)
        return state.ranking if state else None

    def status(self) -> Status:
        state = read_state(self._database)
        counts = asdict(count(self._database))
        if state is None or not (counts["assignments"] or state.ranking):
            return Status(**counts, stale=False, keep_case=bool(state and state.keep_case), ranking=None)
        stale = is_stale(self._database, state, self._progress)
        return Status(**counts, stale=stale, keep_case=state.keep_case, ranking=state.ranking)

    def query(self, query: str, parameters: Mapping[str, Any] | None = None, /, **named: Any) -> list[dict[str, Any]]:
        """Run Cypher that only reads, or the library's query of that name."""
        values = {**(parameters or {}), **named}
        if known := library().get(query):
            query, values = known.text, self._library_parameters(known, values)
            query = for_topic(query, values["topic"]) if "topic" in values else query
        return queries.run_read_only(self._database, query, values)

    def _library_parameters(self, query: LibraryQuery, given: dict[str, Any]) -> dict[str, Any]:
        values = {"k": TOP_K, **given}
        if values.keys() != set(query.parameters):
            raise InputError(
                f"{query.name} takes {' and '.join(query.parameters)}, but was given {', '.join(given) or 'nothing'}. "
                "On the command line, give each as --param KEY=VALUE; k may be left out."
            )
        check_k(values["k"])
        state = require_state(self._database)
        topics.saved_topics(state, having=values.get("topic"))
        for kind in KINDS:
            if kind in values:
                values[kind] = normalise(str(values[kind]), kind, keep_case=state.keep_case)
        return values
