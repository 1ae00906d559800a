"""Saving, refreshing and dropping topics. Each takes the lock of `rank`, so that none sees another's half."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from folkgraph.data.scored import best
from folkgraph.errors import InputError
from folkgraph.progress import Progress
from folkgraph.settings import KINDS, Kind
from folkgraph.store import claims, mapped_ranks, topics
from folkgraph.store.database import Database
from folkgraph.store.mapped_export import MappedExport, export_mapped
from folkgraph.store.state import SavedTopic, State, read_state, require_state

if TYPE_CHECKING:
    from folkgraph.ranking import Ranker, Ranking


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
        seeds = [(kind, ranker.data.names(kind)[id_], weight) for kind, id_, weight in ranking.seeds]
        topic = SavedTopic(name, seeds, ranker.variant, ranker.damping, ranker.tolerance, keep)
        if mapped:
            claims.refuse_foreign(database, topic_key(name), mapped.nodes, "Give the topic another name.")
        # The definition goes first, so that `rank` finishes an interrupted save and `--drop` can undo it.
        topics.write_definitions(database, {**saved_topics(read_state(database)), name: topic})
        _write(database, topic, ranking, mapped, progress)
    return ranking


def refresh_topics(
    database: Database, ranker: "Ranker", mapped: MappedExport | None, progress: Progress, *, overwrite: bool = False
) -> None:
    """Under the caller's lock. A seed that has gone is left out, and a topic with no seed left has no scores."""
    from folkgraph.ranking.seeds import Seed

    for topic in saved_topics(read_state(database)).values():
        found = ((kind, ranker.resolver.find(kind, name), weight) for kind, name, weight in topic.seeds)
        seeds = tuple(Seed(kind, id_, weight) for kind, id_, weight in found if id_ is not None)
        solver = ranker.using(topic.variant, damping=topic.damping, tolerance=topic.tolerance)
        if mapped and not overwrite:
            claims.refuse_foreign(database, topic_key(topic.name), mapped.nodes, "Replace it with --overwrite.")
        _write(database, topic, solver.rank_seeds(seeds) if seeds else None, mapped, progress)


def drop_topic(database: Database, name: str, progress: Progress) -> None:
    with database.lock("rank"):
        saved = saved_topics(state := read_state(database), having=name)
        if state and state.mapping:
            claims.release(database, topic_key(name))
        else:
            for kind in KINDS:
                topics.write_scores(database, name, kind, [], progress)
            topics.drop_indexes(database, name)
        topics.write_definitions(database, {other: topic for other, topic in saved.items() if other != name})


def topic_key(name: str) -> str:
    return f"folkrank_{name}"


def forget_seeds(database: Database, kind: Kind, names: Iterable[str]) -> None:
    """Take removed names out of every definition. The caller may hold the lock of `rank`, and need not."""
    gone = {(kind, name) for name in names}
    topics.change_seeds(database, lambda of, name: None if (of, name) in gone else name)


def rename_tag_seed(database: Database, old: str, new: str) -> None:
    """Follow a merge of tags. Like `forget_seeds`, it waits for no ranking."""
    topics.change_seeds(database, lambda kind, name: new if (kind, name) == ("tag", old) else name)


def saved_topics(state: State | None, having: str | None = None) -> dict[str, SavedTopic]:
    saved = state.topics if state else {}
    if having is not None and having not in saved:
        remedy = f"The saved ones are: {', '.join(saved)}." if saved else "Save one with `folkgraph topic --save NAME`."
        raise InputError(f"There is no saved topic {having!r}. {remedy}")
    return saved


def _write(
    database: Database, topic: SavedTopic, ranking: "Ranking | None", mapped: MappedExport | None, progress: Progress
) -> None:
    if mapped:
        _write_mapped(database, topic, ranking, mapped, progress)
        return
    topics.create_indexes(database, topic.name)
    for kind in KINDS:
        leaders = ranking.top(kind, topic.keep or len(ranking.scores(kind))) if ranking else []
        topics.write_scores(database, topic.name, kind, leaders, progress)


def _write_mapped(
    database: Database, topic: SavedTopic, ranking: "Ranking | None", mapped: MappedExport, progress: Progress
) -> None:
    key = topic_key(topic.name)
    if ranking is None:
        claims.claim(database, key, {})
        return
    claims.create_indexes(database, key, claims.all_nodes(mapped.nodes).labels)
    kept = {kind: best(ranking.scores(kind), topic.keep or len(ranking.scores(kind))) for kind in KINDS}
    scores = {kind: (mapped.node_ids[kind][ids], ranking.scores(kind)[ids]) for kind, ids in kept.items()}
    mapped_ranks.write_scores(database, key, mapped, scores, run=None, progress=progress)
