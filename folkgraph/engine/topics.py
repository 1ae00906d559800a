"""Saving, refreshing and dropping topics. Each takes the lock of `rank`, so that none sees another's half."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from folkgraph.errors import InputError
from folkgraph.progress import Progress
from folkgraph.settings import KINDS, Kind
from folkgraph.store import topics
from folkgraph.store.database import Database
from folkgraph.store.state import SavedTopic, State, read_state

if TYPE_CHECKING:
    from folkgraph.ranking import FolkRank, Ranking


def save_topic(
    database: Database,
    name: str,
    solve: Callable[[], tuple["FolkRank", "Ranking"]],
    keep: int | None,
    progress: Progress,
) -> "Ranking":
    with database.lock("rank"):
        ranker, ranking = solve()
        seeds = [(kind, ranker.data.names(kind)[id_], weight) for kind, id_, weight in ranking.seeds]
        topic = SavedTopic(name, seeds, ranker.variant, ranker.damping, ranker.tolerance, keep)
        # The definition goes first, so that `rank` finishes an interrupted save and `--drop` can undo it.
        topics.write_definitions(database, {**saved_topics(read_state(database)), name: topic})
        _write(database, topic, ranking, progress)
    return ranking


def refresh_topics(database: Database, ranker: "FolkRank", progress: Progress) -> None:
    """Under the caller's lock. A seed that has gone is left out, and a topic with no seed left has no scores."""
    from folkgraph.ranking.seeds import Seed

    for topic in saved_topics(read_state(database)).values():
        found = ((kind, ranker.resolver.find(kind, name), weight) for kind, name, weight in topic.seeds)
        seeds = tuple(Seed(kind, id_, weight) for kind, id_, weight in found if id_ is not None)
        solver = ranker.using(topic.variant, damping=topic.damping, tolerance=topic.tolerance)
        _write(database, topic, solver.rank_seeds(seeds) if seeds else None, progress)


def drop_topic(database: Database, name: str, progress: Progress) -> None:
    with database.lock("rank"):
        saved = saved_topics(read_state(database), having=name)
        for kind in KINDS:
            topics.write_scores(database, name, kind, [], progress)
        topics.drop_indexes(database, name)
        topics.write_definitions(database, {other: topic for other, topic in saved.items() if other != name})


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


def _write(database: Database, topic: SavedTopic, ranking: "Ranking | None", progress: Progress) -> None:
    topics.create_indexes(database, topic.name)
    for kind in KINDS:
        best = ranking.top(kind, topic.keep or len(ranking.scores(kind))) if ranking else []
        topics.write_scores(database, topic.name, kind, best, progress)
