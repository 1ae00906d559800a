"""Saving, refreshing and dropping topics. Each takes the lock of `rank`, so that none sees another's half."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from folkgraph.data.scored import best
from folkgraph.errors import InputError
from folkgraph.progress import Progress
from folkgraph.settings import KINDS
from folkgraph.store import claims, mapped_ranks, topics
from folkgraph.store.database import Database
from folkgraph.store.mapped_export import MappedExport, export_mapped
from folkgraph.store.state import SavedTopic, State, read_state, require_state

if TYPE_CHECKING:
    from folkgraph.ranking.ranker import Ranker
    from folkgraph.ranking.results import Ranking


def save_topic(
    database: Database,
    name: str,
    solve: Callable[[MappedExport | None], tuple["Ranker", "Ranking"]],
    keep: int | None,
    progress: Progress,
) -> "Ranking":
    """`solve` gets the export of a mapped graph, whose node ids the lock's open transaction keeps from reuse."""
    with database.lock("rank"):
        mapping = require_state(database).mapping
        mapped = export_mapped(database, mapping, titles=True, progress=progress) if mapping else None
        ranker, ranking = solve(mapped)
        seeds = [(kind, ranker.vocabulary.names(kind)[id_], weight) for kind, id_, weight in ranking.named]
        topic = SavedTopic(name, seeds, ranker.variant, ranker.damping, ranker.tolerance, keep)
        key, remedy = topic_key(name), "Give the topic another name."
        holding = claims.read_holding(database, key, mapped.nodes, remedy) if mapped else None
        # The definition goes first, so that `rank` finishes an interrupted save and `--drop` can undo it.
        topics.write_definition(database, topic, mapped=mapped is not None)
        if mapped and holding:
            _write_mapped(database, topic, ranking, mapped, holding, progress, overwrite=False)
        else:
            _write(database, topic, ranking, progress)
    return ranking


def refresh_topics(
    database: Database, ranker: "Ranker", mapped: MappedExport | None, progress: Progress, *, overwrite: bool = False
) -> None:
    """Under the caller's lock. A seed that has gone is left out, and a topic with no seed left has no scores."""
    from folkgraph.ranking.seeds import Seed

    for topic in saved_topics(read_state(database)).values():
        found = ((kind, ranker.vocabulary.find(kind, name), weight) for kind, name, weight in topic.seeds)
        seeds = tuple(Seed(kind, id_, weight) for kind, id_, weight in found if id_ is not None)
        solver = ranker.using(topic.variant, damping=topic.damping, tolerance=topic.tolerance)
        ranking = solver.rank_seeds(seeds) if seeds else None
        if mapped:
            guarded = None if overwrite else mapped.nodes
            holding = claims.read_holding(database, topic_key(topic.name), guarded, "Replace it with --overwrite.")
            _write_mapped(database, topic, ranking, mapped, holding, progress, overwrite=overwrite)
        else:
            _write(database, topic, ranking, progress)


def drop_topic(database: Database, name: str, progress: Progress) -> None:
    with database.lock("rank"):
        saved_topics(state := read_state(database), having=name)
        if state and state.mapping:
            claims.release(database, claims.read_holding(database, topic_key(name)))
        else:
            for kind in KINDS:
                topics.write_scores(database, name, kind, [], progress)
            topics.drop_indexes(database, name)
        topics.drop_definition(database, name)


def topic_key(name: str) -> str:
    return f"folkrank_{name}"


def saved_topics(state: State | None, having: str | None = None) -> dict[str, SavedTopic]:
    saved = state.topics if state else {}
    if having is not None and having not in saved:
        remedy = f"The saved ones are: {', '.join(saved)}." if saved else "Save one with `folkgraph topic --save NAME`."
        raise InputError(f"There is no saved topic {having!r}. {remedy}")
    return saved


def _write(database: Database, topic: SavedTopic, ranking: "Ranking | None", progress: Progress) -> None:
    topics.create_indexes(database, topic.name)
    for kind in KINDS:
        leaders = ranking.top(kind, topic.keep or len(ranking.scores(kind))) if ranking else []
        topics.write_scores(database, topic.name, kind, leaders, progress)


def _write_mapped(
    database: Database,
    topic: SavedTopic,
    ranking: "Ranking | None",
    mapped: MappedExport,
    holding: claims.Holding,
    progress: Progress,
    *,
    overwrite: bool,
) -> None:
    if ranking is None:
        claims.claim(database, holding, {})
        return
    claims.create_indexes(database, holding.key, claims.all_nodes(mapped.nodes).labels)
    kept = {kind: best(ranking.scores(kind), topic.keep or len(ranking.scores(kind))) for kind in KINDS}
    scores = {kind: (mapped.node_ids[kind][ids], ranking.scores(kind)[ids]) for kind, ids in kept.items()}
    mapped_ranks.write_scores(database, holding, mapped, scores, run=None, overwrite=overwrite, progress=progress)
