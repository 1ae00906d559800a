"""A list of tags for each user and resource, such that adding two lists comes close to a recommendation."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from folkgraph import cluster
from folkgraph.data.names import Ids
from folkgraph.data.scored import Scored
from folkgraph.methods.folkrank import FolkRank
from folkgraph.ranking.solver.exact import BestTags, Request
from folkgraph.ranking.solver.iteration import Iteration, solve
from folkgraph.ranking.solver.kernels.lanes import Floats
from folkgraph.ranking.solver.layout import Layout
from folkgraph.ranking.solver.solver import Solver, blocks
from folkgraph.ranking.solver.system import Preference
from folkgraph.settings import KINDS, Kind
from folkgraph.threads import in_order

if TYPE_CHECKING:
    from distributed import Client

Item = TypeVar("Item")
Result = TypeVar("Result")
Node = tuple[Kind, int]

CELLS = 1 << 24  # scores that are held at once, when solving for each tag
# A tag's solve costs about as much as this many lists: it runs alone, to a finer tolerance, and is then sorted in.
LISTS_FOR_A_TAG = 8
_TAGS_AT_ONCE, _NODES_AT_ONCE = 128, 1024


def node_lists(
    ranker: FolkRank, ids: Mapping[Kind, Iterable[int]], k: int, *, fast: bool = False, client: "Client | None" = None
) -> Iterator[list[Scored]]:
    """`best_of_nodes`, by name."""
    found = best_of_nodes(ranker, ((kind, id_) for kind, some in ids.items() for id_ in some), k, fast, client)
    return (list(map(Scored, ranker.data.tags.take(best.ids), best.scores.tolist())) for best in found)


def best_of_nodes(
    ranker: FolkRank, nodes: Iterator[Node], k: int, fast: bool, client: "Client | None"
) -> Iterator[BestTags]:
    """Each node's best tags by its own share of the `paper` score: |K| (π − m_V) / (|V| + |U| + |R|). It streams."""
    solver = ranker.tables.solver(ranker.damping, ranker.tolerance)
    if not fast and _tags_are_cheaper(solver, k):
        return _by_tag(solver, nodes, k, client)
    return chain.from_iterable(_each(partial(_lists, k=k, fast=fast), solver, blocks(nodes), client))


def _each(
    work: Callable[[Solver, Item], Result], solver: Solver, items: Iterable[Item], client: "Client | None"
) -> Iterator[Result]:
    if client is None:
        return in_order(partial(work, solver), items)
    return cluster.map_in_order(client, work, solver, items)


def _share(layout: Layout, kind: Kind) -> float:
    return layout.count(kind) / (len(layout.degrees) + layout.count("user") + layout.count("resource"))


def _lists(solver: Solver, nodes: list[Node], *, k: int, fast: bool) -> list[BestTags]:
    shares = ((solver.layout.node(kind, id_), _share(solver.layout, kind)) for kind, id_ in nodes)
    requests = [Request(Preference({node: share}, -share)) for node, share in shares]
    # A block rounds unlike a vector, and a resumed run must store the same bits wherever its blocks end.
    requests += requests[: len(requests) == 1]
    return solver.best_tags(requests, k, fast=fast, serial=True)[: len(nodes)]


def _nodes_in_a_pass(layout: Layout, k: int) -> int:
    return max(1, CELLS // (min(k, layout.tags) + min(_TAGS_AT_ONCE, layout.tags)))


def _tags_are_cheaper(solver: Solver, k: int) -> bool:
    """By the whole graph, so that a resumed run chooses as the first did."""
    layout = solver.layout
    nodes = len(layout.degrees) - layout.tags
    if math.ceil(nodes / _nodes_in_a_pass(layout, k)) * layout.tags * LISTS_FOR_A_TAG >= nodes:
        return False
    finest = solver.tolerance / (4 * layout.degrees[layout.span("tag")].max())
    return bool(finest > 4 * Iteration(solver.serial_system, [Preference(evenly=1)]).rounding)


def _by_tag(solver: Solver, nodes: Iterator[Node], k: int, client: "Client | None") -> Iterator[BestTags]:
    """A pass solves once for every tag, and keeps the leaders of as many nodes as `CELLS` allows."""
    layout = solver.layout
    overall = solve(solver.serial_system, Preference(evenly=1), tolerance=solver.tolerance / 4).weights
    baseline = layout.by_id("tag", overall)
    firsts = {kind: layout.span(kind).start for kind in KINDS}
    share_of = {kind: _share(layout, kind) for kind in KINDS}
    while some := list(islice(nodes, _nodes_in_a_pass(layout, k))):
        rows = layout.node_of[[firsts[kind] + id_ for kind, id_ in some]]
        shares = np.array([share_of[kind] for kind, _ in some])
        columns = (column[rows] for column in _each(_weights_of_tag, solver, range(layout.tags), client))
        scores = (shares * (column - usual) for column, usual in zip(columns, baseline, strict=True))
        yield from (BestTags(*lists, solver.tolerance / 2) for lists in _leaders(scores, len(rows), layout.tags, k))
        columns.close()


def _leaders(columns: Iterator[Floats], nodes: int, tags: int, k: int) -> Iterator[tuple[Ids, Floats]]:
    """From the scores of one tag after another. The first lists come while the others are still to be sorted."""
    ids, scores = np.empty((nodes, min(k, tags)), np.int32), np.empty((nodes, min(k, tags)))
    for first in range(0, tags, _TAGS_AT_ONCE):
        new = np.arange(first, end := min(first + _TAGS_AT_ONCE, tags), dtype=np.int32)
        of_new, held, kept = np.fromiter(columns, (float, nodes), len(new)), min(k, first), min(k, end)
        for start in range(0, nodes, _NODES_AT_ONCE):
            some = slice(start, start + _NODES_AT_ONCE)
            values = np.hstack([scores[some, :held], of_new[:, some].T])
            names = np.hstack([ids[some, :held], np.tile(new, (len(values), 1))])
            order = np.argsort(-values, axis=1, kind="stable")[:, :k]  # of equals, the first name stays first
            ids[some, :kept], scores[some, :kept] = (np.take_along_axis(each, order, 1) for each in (names, values))
            if end == tags:
                yield from zip(ids[some], scores[some], strict=True)


def _weights_of_tag(solver: Solver, tag: int) -> Floats:
    """The tag's weight in the walk from each node: π_x(t) / degree(t) = π_t(x) / degree(x)."""
    degrees, node = solver.layout.degrees, solver.layout.node("tag", tag)
    own = solve(solver.serial_system, Preference({node: 1.0}), tolerance=solver.tolerance / (4 * degrees[node]))
    weights: Floats = own.weights * (degrees[node] / degrees)
    return weights
