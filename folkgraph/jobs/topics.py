"""Saving, refreshing and dropping topics. Each takes the lock of `rank`, so that none sees another's half."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from folkgraph.data.scored import best
from folkgraph.errors import InputError
from folkgraph.jobs.connection import Connection
from folkgraph.jobs.rankers import SolverOptions, cluster_ranker, ranker
from folkgraph.jobs.results import current_state
from folkgraph.jobs.snapshots import current_snapshot, storing_scores
from folkgraph.jobs.text_kinds import solve_saved
from folkgraph.progress import Progress
from folkgraph.settings import KINDS, VARIANT, check_k, check_topic_name
from folkgraph.store.exports import ALL_DETAILS, DESCRIPTIONS, NO_DETAILS, NodesByKind
from folkgraph.store.schemas import Schema, require_schema, schema_of
from folkgraph.store.scores import Leaders, change_topics
from folkgraph.store.state import SavedTopic

if TYPE_CHECKING:
    from distributed import Client

    from folkgraph.ranking.ranker import Ranker
    from folkgraph.ranking.results import Ranking
    from folkgraph.ranking.seeds import Weighted


@dataclass(frozen=True)
class TopicRequest:
    """The arguments of `FolkRank.topic`, and how to solve it."""

    tags: "Weighted"
    users: "Weighted"
    resources: "Weighted"
    title: str | None
    solving: SolverOptions
    client: "Client | None"

    @classmethod
    def of(
        cls, seeds: Sequence["Weighted"], title: str | None, solving: SolverOptions, client: "Client | None"
    ) -> "TopicRequest":
        """A job may start again, and an iterator gives its names only once."""
        tags, users, resources = (list(some) if isinstance(some, Iterator) else some for some in seeds)
        return cls(tags, users, resources, title, solving, client)


def save_topic(
    connection: Connection, name: str, keep: int | None, request: TopicRequest, ranking: "Ranking | None"
) -> "Ranking":
    """Store the `ranking`, or else solve the request."""
    check_topic_name(name)
    if keep is not None:
        check_k(keep)
    if ranking is not None:
        _check_ranking(ranking, request)
    database, progress = connection.database, connection.progress
    schema = require_schema(database)
    if ranking is not None and ranking.solved.source not in connection.sources:
        _check_data(ranking, schema, progress)
    with database.lock("rank"):
        ranking = ranking or _solve(connection, request)
        solved, names = ranking.solved, ranking.vocabulary.names
        seeds = [(kind, names(kind)[id_], weight) for kind, id_, weight in ranking.seeds]
        settings = solved.variant or VARIANT, solved.damping, solved.tolerance
        topic = SavedTopic(name, seeds, *settings, keep and int(keep), ranking.title)
        schema = require_schema(database)
        nodes = {} if schema.finds_by_name else current_snapshot(schema, NO_DETAILS, progress).nodes
        # The definition goes first, so that `rank` finishes an interrupted save and `--drop` can undo it.
        with storing_scores(schema, ("topics", topic.key)):
            schema.define_topic(topic, nodes)
            schema.write_topic(topic, nodes, _leaders(topic, ranking), 0, progress)
    return ranking


def refresh_topics(schema: Schema, ranker: "Ranker[Any]", nodes: NodesByKind, progress: Progress) -> None:
    """Under the caller's lock. Scores stay as they are as far as the topic's own tolerance allows."""
    for topic in schema.state.topics.values():
        ranking = solve_saved(ranker, topic)
        leaders, slack = (_leaders(topic, ranking), topic.tolerance - ranking.error_bound) if ranking else ({}, 0)
        schema.write_topic(topic, nodes, leaders, slack, progress)


def drop_topic(connection: Connection, name: str) -> None:
    database = connection.database
    current_state(connection).topic(name)  # before the lock, which would touch a database that is not ours
    with database.lock("rank"), storing_scores(schema := schema_of(database, current_state(connection)), ()):
        schema.drop_topic(schema.state.topic(name), connection.progress)
        change_topics(database, lambda _, topics: {key: topic for key, topic in topics.items() if key != name})


def _check_ranking(ranking: "Ranking", request: TopicRequest) -> None:
    from folkgraph.ranking.results import Ranking

    if not isinstance(ranking, Ranking) or ranking.is_global or ranking.solved.variant is None:
        raise InputError("Give a topic's seeds by keyword, such as tags=, or the result of graph.ranker().topic(...).")
    if request != TopicRequest(None, None, None, None, SolverOptions(), request.client):
        raise InputError("A ranking brings its own seeds and settings. Give either the ranking, or those.")


def _check_data(ranking: "Ranking", schema: Schema, progress: Progress) -> None:
    """For one that another ranker made."""
    from folkgraph.cluster.graph import DistributedGraph

    source = ranking.solved.source
    fingerprint = source.fingerprint if isinstance(source, DistributedGraph) else source.data.fingerprint()
    if fingerprint != current_snapshot(schema, NO_DETAILS, progress).fingerprint:
        raise InputError(
            "That ranking is of other data than this database holds. Make it with graph.ranker().topic(...), "
            "or give the seeds by keyword, such as tags=."
        )


def _solve(connection: Connection, request: TopicRequest) -> "Ranking":
    solver: Ranker[Any]
    if request.client is None:
        solver = ranker(connection, request.solving, ALL_DETAILS if request.title else DESCRIPTIONS)
    else:
        solver = cluster_ranker(connection, request.solving, request.client)
    return solver.topic(tags=request.tags, users=request.users, resources=request.resources, title=request.title)


def _leaders(topic: SavedTopic, ranking: "Ranking") -> Leaders:
    kept = {kind: best(ranking.scores(kind), topic.keep or len(ranking.scores(kind))) for kind in KINDS}
    return {
        kind: (ranking.vocabulary.names(kind).array.take(ids), ranking.scores(kind)[ids]) for kind, ids in kept.items()
    }
