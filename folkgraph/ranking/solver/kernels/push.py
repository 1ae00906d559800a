"""Forward push: settle part of a node's pending weight and pass the rest to its neighbours."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from folkgraph.compiler import inlined, kernel
from folkgraph.data.names import Ids
from folkgraph.ranking.solver.kernels.lanes import Floats, prefetch
from folkgraph.ranking.solver.kernels.rows import Columns, Rows, Weights

_AHEAD = 16


class Links(NamedTuple):
    """An adjacency as its built rows, plus signed entries for a few nodes. Those may lie past the built rows."""

    rows: Rows  # with the degrees of the sum
    changed: NDArray[np.int64]  # nodes, rising
    extra: Rows  # theirs


class Frontier(NamedTuple):
    """The nodes that weight has reached, in slots numbered from 1. Only the slots in use are ever touched."""

    slot_of: Ids  # by node. One that has no slot holds minus the length of its row, which spares a cache miss
    nodes: Ids
    lengths: Ids  # of their rows: the cost of a push
    pending: Floats
    passed: Floats

    @classmethod
    def of(cls, rows: Rows) -> "Frontier":
        """With room for nodes that come later."""
        slots = len(rows.degrees) + len(rows.degrees) // 100 + 100
        slot_of, (nodes, lengths) = np.full(slots, -1, np.int32), np.zeros((2, slots + 2), np.int32)
        slot_of[: len(rows.starts) - 1] = -np.diff(rows.starts).astype(np.int32)
        return cls(slot_of, nodes, lengths, np.zeros(slots + 2), np.zeros(slots + 2))


@inlined
def _built_row(links: Links, node: int) -> slice:
    last = len(links.rows.starts) - 1
    return slice(links.rows.starts[min(node, last)], links.rows.starts[min(node + 1, last)])


@inlined
def _extra_row(links: Links, node: int) -> slice:
    place = np.searchsorted(links.changed, node)
    found = place < len(links.changed) and links.changed[place] == node
    return slice(links.extra.starts[place], links.extra.starts[place + found])


@inlined
def receive(frontier: Frontier, used: int, nodes: Columns, weights: NDArray[np.number], share: float) -> int:
    """Add share · weight to each node's pending weight. Returns the number of slots in use."""
    slot_of, reached, lengths, pending, passed = frontier
    for entry in range(len(nodes)):
        prefetch(slot_of, nodes[min(entry + _AHEAD, len(nodes) - 1)])
        node, free = nodes[entry], np.uint32(used + 1)
        # Half of the nodes are new, which no branch predicts. So the free slot is filled in any case.
        held = slot_of[node]
        reached[free], lengths[free], pending[free], passed[free] = node, -held, 0.0, 0.0
        slot = free if held < 0 else np.uint32(held)
        slot_of[node] = slot
        pending[slot] += share * weights[entry]
        used += held < 0
    return used


@inlined
def push(links: Links, frontier: Frontier, used: int, damping: float, threshold: float, budget: int) -> tuple[int, int]:
    """Push each node with more than `threshold` pending for each entry of its row, while the budget of entries lasts.

    Returns the slots in use and the budget left.
    """
    (_, columns, weights, degrees), changed, extra = links
    _, nodes, lengths, pending, passed = frontier
    pushed = True
    while pushed:
        pushed, slot = False, 0
        while slot < used:
            slot += 1
            weight = pending[slot]
            if weight > threshold * lengths[slot] and lengths[slot] <= budget:
                node = nodes[slot]
                row, share = _built_row(links, node), damping * weight / degrees[node]
                pending[slot] = 0.0
                passed[slot] += weight
                used = receive(frontier, used, columns[row], weights[row], share)
                if len(changed):
                    row = _extra_row(links, node)
                    used = receive(frontier, used, extra.columns[row], extra.weights[row], share)
                budget -= lengths[slot]
                pushed = True
    return used, budget


@inlined
def pull(links: Links, frontier: Frontier, node: int) -> float:
    """What a node would receive if all pending weight moved one step, undamped."""
    rows, extra, built, changed = links.rows, links.extra, _built_row(links, node), _extra_row(links, node)
    received = _pulled(frontier, rows.columns[built], rows.weights[built], rows.degrees)
    return received + _pulled(frontier, extra.columns[changed], extra.weights[changed], rows.degrees)


@inlined
def _pulled(frontier: Frontier, columns: Columns, weights: Weights, degrees: Floats) -> float:
    slot_of, pending, received = frontier.slot_of, frontier.pending, 0.0
    for entry in range(len(columns)):
        prefetch(slot_of, columns[min(entry + 4 * _AHEAD, len(columns) - 1)])
        neighbour = columns[entry]
        if slot_of[neighbour] > 0:
            received += weights[entry] * pending[np.uint32(slot_of[neighbour])] / degrees[neighbour]
    return received


@kernel
def clear(frontier: Frontier, used: int) -> None:
    for slot in range(1, used + 1):
        frontier.slot_of[np.uint32(frontier.nodes[slot])] = -frontier.lengths[slot]


@kernel
def return_chances(rows: Rows, first: int, end: int) -> Floats:
    """The chance that a walk from a node is back after two steps, for the nodes from `first` up to `end`."""
    starts, columns, weights, degrees = rows
    chances = np.zeros(end - first)
    for node in range(first, end):
        for entry in range(starts[node], starts[node + 1]):
            chances[node - first] += float(weights[entry]) ** 2 / (degrees[columns[entry]] * degrees[node])
    return chances
