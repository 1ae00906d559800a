"""Forward push: settle part of a node's pending weight and pass the rest to its neighbours."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from folkgraph.compiler import kernel
from folkgraph.data.names import Ids
from folkgraph.ranking.solver.kernels.lanes import Floats, prefetch
from folkgraph.ranking.solver.kernels.rows import Columns, Rows

_AHEAD = 16


class Frontier(NamedTuple):
    """The nodes that weight has reached, in slots numbered from 1. Only the slots in use are ever touched."""

    slot_of: Ids  # by node. One that has no slot holds minus the length of its row, which spares a cache miss
    nodes: Ids
    lengths: Ids  # of their rows: the cost of a push
    pending: Floats
    passed: Floats

    @classmethod
    def of(cls, rows: Rows) -> "Frontier":
        slots = len(rows.starts)
        nodes, lengths = np.zeros(slots, np.int32), np.zeros(slots, np.int32)
        return cls(-np.diff(rows.starts).astype(np.int32), nodes, lengths, np.zeros(slots), np.zeros(slots))


@kernel
def receive(frontier: Frontier, used: int, nodes: Columns, weights: NDArray[np.number], share: float) -> int:
    """Add share · weight to each node's pending weight. Returns the number of slots in use."""
    slot_of, reached, lengths, pending, passed = frontier
    for entry in range(len(nodes)):
        prefetch(slot_of, nodes[min(entry + _AHEAD, len(nodes) - 1)])
        node = nodes[entry]
        if slot_of[node] < 0:
            used += 1
            reached[used], lengths[used], pending[used], passed[used] = node, -slot_of[node], 0.0, 0.0
            slot_of[node] = used
        pending[np.uint32(slot_of[node])] += share * weights[entry]
    return used


@kernel
def push(rows: Rows, frontier: Frontier, used: int, damping: float, threshold: float, budget: int) -> tuple[int, int]:
    """Push each node with more than `threshold` pending for each entry of its row, while the budget of entries lasts.

    Returns the slots in use and the budget left.
    """
    starts, columns, weights, degrees = rows
    _, nodes, lengths, pending, passed = frontier
    pushed = True
    while pushed:
        pushed, slot = False, 0
        while slot < used:
            slot += 1
            weight = pending[slot]
            if weight > threshold * lengths[slot] and lengths[slot] <= budget:
                node = nodes[slot]
                row = slice(starts[node], starts[node + 1])
                pending[slot] = 0.0
                passed[slot] += weight
                used = receive(frontier, used, columns[row], weights[row], damping * weight / degrees[node])
                budget -= lengths[slot]
                pushed = True
    return used, budget


@kernel
def pull(rows: Rows, frontier: Frontier, node: int) -> float:
    """What a node would receive if all pending weight moved one step, undamped."""
    starts, columns, weights, degrees = rows
    slot_of, pending, received = frontier.slot_of, frontier.pending, 0.0
    columns, weights = columns[starts[node] : starts[node + 1]], weights[starts[node] : starts[node + 1]]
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
