"""A list of tags for each user and resource, such that adding two lists comes close to a recommendation."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from folkgraph.data.scored import Scored
from folkgraph.ranking.bulk import in_bulk
from folkgraph.ranking.exact import Request
from folkgraph.ranking.folkrank import FolkRank
from folkgraph.ranking.preference import Preference
from folkgraph.settings import Kind


def suggestions(
    ranker: FolkRank, kind: Kind, ids: Iterable[int], k: int, *, fast: bool = False, client: Any = None
) -> Iterator[list[Scored]]:
    """Each node's best tags by its own share of the `paper` score: |K| (π − m_V) / (|V| + |U| + |R|). It streams."""
    return in_bulk(partial(_lists, kind=kind, k=k, fast=fast), ranker, ids, client)


def _lists(ranker: FolkRank, ids: list[int], *, kind: Kind, k: int, fast: bool) -> list[list[Scored]]:
    layout = ranker.model.layout
    share = layout.count(kind) / (len(layout.degrees) + layout.count("user") + layout.count("resource"))
    requests = [Request(Preference({layout.node(kind, id_): share}, -share)) for id_ in ids]
    return [
        list(map(Scored, ranker.data.tags.take(best.ids), best.scores.tolist()))
        for best in ranker.model.best_tags(requests, k, fast=fast, serial=True)
    ]
