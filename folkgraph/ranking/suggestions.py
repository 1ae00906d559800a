"""A list of tags for each user and resource, such that adding two lists comes close to a recommendation."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from folkgraph.data.scored import Scored
from folkgraph.ranking.bulk import in_bulk
from folkgraph.ranking.exact import Request
from folkgraph.ranking.folkrank import FolkRank
from folkgraph.ranking.preference import Preference
from folkgraph.settings import Kind


def suggestions(
    ranker: FolkRank, ids: Mapping[Kind, Iterable[int]], k: int, *, fast: bool = False, client: Any = None
) -> Iterator[list[Scored]]:
    """Each node's best tags by its own share of the `paper` score: |K| (π − m_V) / (|V| + |U| + |R|). It streams."""
    nodes = ((kind, id_) for kind, some in ids.items() for id_ in some)
    return in_bulk(partial(_lists, k=k, fast=fast), ranker.for_bulk, nodes, client)


def _lists(ranker: FolkRank, nodes: list[tuple[Kind, int]], *, k: int, fast: bool) -> list[list[Scored]]:
    layout = ranker.model.layout
    whole = len(layout.degrees) + layout.count("user") + layout.count("resource")
    shares = ((layout.node(kind, id_), layout.count(kind) / whole) for kind, id_ in nodes)
    requests = [Request(Preference({node: share}, -share)) for node, share in shares]
    # A block rounds unlike a vector, and a resumed run must store the same bits wherever its blocks end.
    requests += requests[: len(requests) == 1]
    return [
        list(map(Scored, ranker.data.tags.take(best.ids), best.scores.tolist()))
        for best in ranker.model.best_tags(requests, k, fast=fast, serial=True)[: len(nodes)]
    ]
