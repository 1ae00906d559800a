"""A folksonomy in Neo4j, as Python code uses it. Each method hands its work to a job."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from os import PathLike
from threading import Event
from typing import TYPE_CHECKING, Self

import neo4j

from folkgraph.data import Folksonomy
from folkgraph.data.scored import Scores
from folkgraph.data.vocabulary import Name
from folkgraph.errors import InputError
from folkgraph.jobs import edits, load, precompute, rank, rankers, results, topics
from folkgraph.jobs.arguments import Time, listed_tags, post_edit, removal_target
from folkgraph.jobs.connection import Connection
from folkgraph.jobs.live.sources import GraphSource
from folkgraph.jobs.managed import Managed
from folkgraph.jobs.rankers import SolverOptions
from folkgraph.jobs.reports import (
    CheckReport,
    LoadReport,
    MergeReport,
    PostReport,
    PrecomputeReport,
    RankReport,
    RemovalReport,
    Status,
)
from folkgraph.progress import Progress, silent
from folkgraph.settings import (
    DAMPING,
    SUGGESTIONS,
    TOLERANCE,
    TOPIC_NODES,
    VARIANT,
    WATCH_SECONDS,
    Kind,
    Variant,
    home,
)
from folkgraph.store.database import Database
from folkgraph.store.exports import Details
from folkgraph.store.failures import FROM_ENVIRONMENT
from folkgraph.store.queries import Records
from folkgraph.store.state import LastRanking, SavedTopic

if TYPE_CHECKING:
    from distributed import Client
    from neo4j.auth_management import AuthManager

    from folkgraph.cluster.graph import DistributedGraph
    from folkgraph.data import Readable
    from folkgraph.methods.folkrank import FolkRank
    from folkgraph.methods.learned.model import TrainReport
    from folkgraph.methods.merges.proposals import Proposals
    from folkgraph.ranking.ranker import Ranker
    from folkgraph.ranking.results import Ranking
    from folkgraph.ranking.seeds import Weighted

__all__ = ["Graph", "GraphSource", "connect"]


class Graph:
    """Made by `connect()`. Close it, or use it in a `with` block. Every method outlasts a restart of the server."""

    def __init__(self, source: Database | Managed, progress: Progress = silent) -> None:
        self.connection = Connection(source, progress)
        """For folkgraph's own modules. It changes between releases."""
        self._run, self._run_repeatable = self.connection.run, self.connection.run_repeatable

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """A driver that you passed in stays open, and the managed server keeps running."""
        self.connection.close()

    # Changing the assignments

    def load(
        self,
        data: "Folksonomy | Readable",
        *,
        sync: bool = False,
        replace: bool = False,
        dry_run: bool = False,
        force: bool = False,
    ) -> LoadReport:
        """Add the new assignments of a `Folksonomy`, a file or a frame. It does not rank. If interrupted, run it again.

        `sync` also removes what else the data's users have, and `replace` what else anyone has. Either needs `force`
        to remove over half of what it covers, or with data that was not read whole.
        """
        from folkgraph.data import as_folksonomy

        data = as_folksonomy(data)
        return self._run_repeatable(load.load_data, data, sync=sync, everyone=replace, dry_run=dry_run, force=force)

    def add(
        self,
        user: Name,
        resource: Name,
        tags: Iterable[Name] | Name,
        *,
        title: str | None = None,
        text: str | None = None,
        at: Time | None = None,
        replace: bool = False,
    ) -> PostReport:
        """Add tags to a post, or with `replace` make them its only ones. `at` is a datetime or text, by default now."""
        return self._run(edits.add, post_edit(user, resource, tags, "replace" if replace else "add", title, text, at))

    def remove(
        self,
        *,
        user: Name | None = None,
        tag: Iterable[Name] | Name | None = None,
        resource: Name | None = None,
        dry_run: bool = False,
    ) -> RemovalReport:
        """Remove all that one name has; or with a user and a resource, their post; or with `tag` too, only that tag.

        For a post, `tag` may be several names. Those that it has go in one transaction, and it must have one.
        """
        return self._run(edits.remove, removal_target(user, tag, resource), dry_run=dry_run)

    def merge_tags(self, tags: Iterable[Name] | Name, into: Name, *, dry_run: bool = False) -> MergeReport:
        """Give the assignments of `tags` to `into`, which may be new. Later loads and queries follow."""
        return self._run(edits.merge, listed_tags(tags), into, dry_run=dry_run)

    def merge_tags_from(self, path: str | PathLike[str], *, dry_run: bool = False) -> list[MergeReport]:
        """Apply a table of `tag` and `into`. Nothing is merged unless every row can be. It is safe to repeat."""
        from folkgraph.methods.merges.table import apply_merges

        return apply_merges(path, self.merge_tags, keep_case=self._run(edits.keeps_case), dry_run=dry_run)

    def forget_alias(self, alias: Name) -> None:
        """Let a merged name be a tag of its own again. The assignments that were merged stay where they are."""
        self._run(edits.forget_alias, alias)

    def check(self, *, repair: bool = False) -> CheckReport:
        """Find what breaks the native schema's rules, and with `repair` mend what is unambiguous."""
        return self._run(edits.check, repair=repair)

    def clear(self, *, dry_run: bool = False) -> RemovalReport:
        """Remove all that folkgraph put in the database, and its model. A mapped graph's assignments stay."""
        return self._run(edits.clear_all, dry_run=dry_run)

    # Storing scores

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
        client: "Client | None" = None,
    ) -> RankReport:
        """Solve global Adapted PageRank for the assignments, and write it to `rank`.

        For a mapped schema, `query` returns `user`, `tag` and `resource`, and the `property` of their nodes takes the
        ranks. `save` makes every other method use that query, with `names` as each kind's naming property.
        """
        solving = SolverOptions(damping, tolerance=tolerance)
        mapping = self._run(rank.checked_mapping, query, property, names, save=save)
        return self._run_repeatable(rank.rank, rank.RankOptions(solving, mapping, overwrite, client)).report

    def watch(
        self,
        interval: float = WATCH_SECONDS,
        *,
        stop: Event | None = None,
        on_error: Callable[[Exception], None] | None = None,
        damping: float = DAMPING,
        tolerance: float = TOLERANCE,
        query: str | None = None,
        property: str | None = None,
        overwrite: bool = False,
        save: bool = False,
        names: Mapping[str, str] | None = None,
        client: "Client | None" = None,
    ) -> Iterator[RankReport]:
        """`rank` now, and again from the last solution whenever the ranks are stale, until `stop` is set.

        It works while you iterate. With `on_error`, it outlives a server that is down for a while.
        """
        rank.check_interval(interval)
        solving = SolverOptions(damping, tolerance=tolerance)
        mapping = self._run(rank.checked_mapping, query, property, names, save=save)
        options = rank.RankOptions(solving, mapping, overwrite, client)
        return rank.watch(self.connection, options, interval, stop or Event(), on_error)

    def precompute(
        self,
        *,
        k: int = SUGGESTIONS,
        damping: float = DAMPING,
        tolerance: float = TOLERANCE,
        fast: bool | None = None,
        overwrite: bool = False,
        client: "Client | None" = None,
    ) -> PrecomputeReport:
        """Store each user's and resource's `k` best tags for `suggest_tags` to read. Run it again to finish it.

        `fast` chooses the local method or the exact one. By default, the size of the data does.
        """
        solving = SolverOptions(damping, tolerance=tolerance)
        return self._run_repeatable(precompute.precompute, k, solving, fast=fast, overwrite=overwrite, client=client)

    def save_topic(
        self,
        name: str,
        ranking: "Ranking | None" = None,
        *,
        tags: "Weighted" = None,
        users: "Weighted" = None,
        resources: "Weighted" = None,
        title: str | None = None,
        keep: int | None = TOPIC_NODES,
        damping: float = DAMPING,
        variant: Variant = VARIANT,
        tolerance: float = TOLERANCE,
        client: "Client | None" = None,
    ) -> "Ranking":
        """Store a topic as `folkrank_<name>` on the best `keep` nodes of each label, or on all. `rank` refreshes it.

        Give the arguments of `FolkRank.topic`, or else the `ranking` that one of this graph's rankers made of them.
        """
        solving = SolverOptions(damping, variant, tolerance)
        request = topics.TopicRequest.of((tags, users, resources), title, solving, client)
        return self._run_repeatable(topics.save_topic, name, keep, request, ranking)

    def drop_topic(self, name: str) -> None:
        """Remove a saved topic, with its scores and indexes."""
        self._run(topics.drop_topic, name)

    # Working in memory

    def ranker(
        self,
        *,
        damping: float = DAMPING,
        variant: Variant = VARIANT,
        tolerance: float = TOLERANCE,
        max_age: float = 0,
        times: bool = True,
    ) -> "FolkRank":
        """A ranker over the data as it is now, or was up to `max_age` seconds ago. It does not follow later writes.

        An export is faster without `times`.
        """
        return self._run(rankers.ranker, SolverOptions(damping, variant, tolerance), Details(times, True), max_age)

    def spread_ranker(
        self, client: "Client", *, damping: float = DAMPING, variant: Variant = VARIANT, tolerance: float = TOLERANCE
    ) -> "Ranker[DistributedGraph]":
        """A ranker for `rank` and `topic` whose edges stay on a Dask cluster's workers, each with its share."""
        return self._run(rankers.cluster_ranker, SolverOptions(damping, variant, tolerance), client)

    def train(
        self,
        *,
        embed: bool = False,
        encoder: str | PathLike[str] | None = None,
        model: str | PathLike[str] | None = None,
        seed: int = 0,
    ) -> "TrainReport":
        """Fit the method `learned` as `FolkRank.train` does. It becomes this database's model, or goes to `model`."""
        from folkgraph.methods.learned.model import require_lightgbm

        require_lightgbm()  # before the export
        return self.ranker().train(embed=embed, encoder=encoder, model=model, seed=seed)

    def similar_tags(
        self, tag: Name | None = None, k: int = 20, *, model: str | PathLike[str] | None = None
    ) -> "Proposals":
        """The likeliest merges, or those that involve one tag. It changes nothing."""
        return self._run(rankers.propose_merges, tag, k, model)

    # Reading what is stored

    def export(self, *, times: bool = True, titles: bool = True) -> Folksonomy:
        """The stored assignments, read from Neo4j. It is faster without their times, and their titles and texts."""
        return self._run(results.export_data, Details(times, titles))

    def top(self, kind: Kind, k: int = results.TOP_K, *, topic: str | None = None) -> Scores:
        """The best stored ranks of one kind, or its best scores in a saved topic."""
        return self._run(results.top, kind, k, topic)

    def titles(self, resources: Sequence[str]) -> dict[str, str]:
        """The titles of those of the resources that have one."""
        return self._run(results.read_titles, resources)

    def aliases(self) -> dict[str, str]:
        """From each merged tag to the tag that took it in."""
        return self._run(results.current_aliases)

    def topics(self) -> dict[str, SavedTopic]:
        """The saved topics, by name."""
        return self._run(results.current_state).topics

    def last_ranking(self) -> LastRanking | None:
        """When the last finished ranking was made, and with what settings."""
        return self._run(results.current_state).ranking

    def moment(self) -> str | None:
        """A cheap value that stays the same while nothing commits. None where the server cannot tell."""
        return self._run(lambda connection: connection.database.position().moment)

    def status(self) -> Status:
        """Counts, and the state of the ranks, the stored lists and the model."""
        return self._run(results.read_status)

    def query(self, query: str, parameters: Mapping[str, object] | None = None, /, **named: object) -> Records:
        """Run Cypher that only reads, or the library's query of that name. Keywords are parameters too."""
        return self._run(results.run_query, query, {**(parameters or {}), **named})


def connect(
    uri: str | None = None,
    *,
    auth: "tuple[str, str] | neo4j.Auth | AuthManager | None" = None,
    database: str | None = None,
    driver: neo4j.Driver | None = None,
    progress: Progress = silent,
) -> Graph:
    """The store on your own driver, at `uri`, at `NEO4J_URI`, or else in the managed Neo4j, which starts on first use.

    The other `NEO4J_*` settings apply only along with `NEO4J_URI`, so that its password never goes to another server.
    """
    if driver is not None:
        if uri is not None or auth is not None:
            raise InputError("A driver already has its URI and login. Give either driver=, or a URI and auth=.")
        return Graph(Database(driver, database), progress)
    if uri is None and (uri := os.environ.get("NEO4J_URI", "").strip() or None):
        database = database or os.environ.get("NEO4J_DATABASE") or None
        if auth is None and (password := os.environ.get("NEO4J_PASSWORD")):
            auth = (os.environ.get("NEO4J_USERNAME") or "neo4j", password)
        return Graph(Database.open(uri, auth, database, FROM_ENVIRONMENT), progress)
    if uri is not None:
        return Graph(Database.open(uri, auth, database), progress)
    if auth is not None or database is not None:
        raise InputError("auth= and database= are for a server of your own. Give its URI too, or set NEO4J_URI.")
    return Graph(Managed(home(), progress), progress)
