"""A list of tags for each user and resource, such that adding two lists comes close to a recommendation."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

from folkgraph import cluster
from folkgraph.data.scored import Scored
from folkgraph.methods.folkrank import FolkRank
from folkgraph.ranking.solver.exact import BestTags, Request
from folkgraph.ranking.solver.solver import Solver
from folkgraph.ranking.solver.system import Preference
from folkgraph.ranking.solver.threads import blocks, in_order
from folkgraph.settings import Kind

if TYPE_CHECKING:
    from distributed import Client


def node_lists(
    ranker: FolkRank, ids: Mapping[Kind, Iterable[int]], k: int, *, fast: bool = False, client: "Client | None" = None
) -> Iterator[list[Scored]]:
    """Each node's best tags by its own share of the `paper` score: |K| (π − m_V) / (|V| + |U| + |R|). It streams."""
    solver, work = ranker.tables.solver(ranker.damping, ranker.tolerance), partial(_lists, k=k, fast=fast)
    nodes = blocks((kind, id_) for kind, some in ids.items() for id_ in some)
    found = (
        in_order(partial(work, solver), nodes) if client is None else cluster.map_in_order(client, work, solver, nodes)
    )
    tags = ranker.data.tags
    return (list(map(Scored, tags.take(best.ids), best.scores.tolist())) for best in chain.from_iterable(found))


def _lists(solver: Solver, nodes: list[tuple[Kind, int]], *, k: int, fast: bool) -> list[BestTags]:
    layout = solver.layout
    whole = len(layout.degrees) + layout.count("user") + layout.count("resource")
    shares = ((layout.node(kind, id_), layout.count(kind) / whole) for kind, id_ in nodes)
    requests = [Request(Preference({node: share}, -share)) for node, share in shares]
    # A block rounds unlike a vector, and a resumed run must store the same bits wherever its blocks end.
    requests += requests[: len(requests) == 1]
    return solver.best_tags(requests, k, fast=fast, serial=True)[: len(nodes)]
