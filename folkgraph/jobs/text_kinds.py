"""A mapped kind that is text has no nodes to hold its scores or lists. They are solved from the snapshot instead."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from folkgraph.data.scored import Scored, best
from folkgraph.jobs.snapshots import current_snapshot
from folkgraph.progress import Progress
from folkgraph.settings import Kind
from folkgraph.store.exports import ALL_DETAILS, NO_DETAILS, Details
from folkgraph.store.schemas import Schema, text_kinds
from folkgraph.store.scores import LISTED
from folkgraph.store.state import LastRanking, Precomputed, SavedTopic

if TYPE_CHECKING:
    from folkgraph.methods.folkrank import FolkRank
    from folkgraph.ranking.ranker import Ranker
    from folkgraph.ranking.results import Ranking


def solved_top(schema: Schema, kind: Kind, k: int, topic: SavedTopic | None, progress: Progress) -> list[Scored]:
    """With the settings of the topic, or else of the last ranking."""
    settings = topic or schema.state.ranking
    assert settings, "the caller has found ranks"
    ranker = _ranker(schema, settings, ALL_DETAILS if topic and topic.title else NO_DETAILS, progress)
    if ranker is None or (ranking := solve_saved(ranker, topic) if topic else ranker.rank()) is None:
        return []
    scores = ranking.scores(kind)
    ids = best(scores, min(k, (topic and topic.keep) or k))
    return list(map(Scored, ranker.data.names(kind).take(ids), scores[ids].tolist()))


def solved_lists(schema: Schema, names: Mapping[str, Any], progress: Progress) -> list[Scored]:
    """The lists that `precompute` would have stored for the `user` and the `resource`, where those are text."""
    job, kinds = schema.state.precomputed, [kind for kind in text_kinds(schema) if kind in LISTED and names[kind]]
    if not (job and kinds and (ranker := _ranker(schema, job, NO_DETAILS, progress))):
        return []
    from folkgraph.methods.stored_lists import node_lists

    ids = {kind: [id_] for kind in kinds if (id_ := ranker.data.names(kind).find(names[kind])) is not None}
    return [scored for some in node_lists(ranker, ids, job.k, fast=job.method == "local") for scored in some]


def solve_saved(ranker: "Ranker[Any]", topic: SavedTopic) -> "Ranking | None":
    """A seed that was removed is left out, and a topic with none left has no ranking."""
    from folkgraph.ranking.seeds import Seed

    found = ((kind, ranker.vocabulary.find(kind, name), weight) for kind, name, weight in topic.seeds)
    seeds = tuple(Seed(kind, id_, weight) for kind, id_, weight in found if id_ is not None)
    solver = ranker.using(topic.variant, damping=topic.damping, tolerance=topic.tolerance)
    ranking = solver.rank_seeds(seeds, topic.title) if seeds or topic.title else None
    return ranking if ranking and not ranking.is_global else None


def _ranker(
    schema: Schema, settings: SavedTopic | LastRanking | Precomputed, details: Details, progress: Progress
) -> "FolkRank | None":
    """None if the query has no rows any more."""
    from folkgraph.methods.folkrank import FolkRank

    snapshot = current_snapshot(schema, details, progress)
    if not len(snapshot.data):
        return None
    return FolkRank(snapshot.tables(), damping=settings.damping, tolerance=settings.tolerance)
