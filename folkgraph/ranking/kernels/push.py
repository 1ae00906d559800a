"""Forward push: settle part of a node's pending weight and pass the rest to its neighbours."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from folkgraph.data.names import Ids
from folkgraph.ranking.kernels.compiling import kernel
from folkgraph.ranking.kernels.lanes import Floats


class Frontier(NamedTuple):
    """The nodes that weight has reached, in slots numbered from 1. Only the slots in use are ever touched."""

    slot_of: Ids  # by node; 0 for none
    nodes: Ids
    lengths: Ids  # of their rows: the cost of a push
    pending: Floats
    passed: Floats

    @classmethod
    def for_nodes(cls, count: int) -> "Frontier":
        slot_of, nodes, lengths = (np.zeros(count + 1, np.int32) for _ in range(3))
        return cls(slot_of, nodes, lengths, np.zeros(count + 1), np.zeros(count + 1))


@kernel
def receive(
    starts: NDArray[np.uint64], frontier: Frontier, used: int, nodes: Ids, weights: NDArray[np.number], share: float
) -> int:
    """Add share · weight to each node's pending weight. Returns the number of slots in use."""
    slot_of, reached, lengths, pending, passed = frontier
    for entry in range(len(nodes)):
        node = np.uint32(nodes[entry])
        slot = np.uint32(slot_of[node])
        if not slot:
            used += 1
            slot = np.uint32(used)
            slot_of[node], reached[slot], lengths[slot] = used, node, starts[node + 1] - starts[node]
            pending[slot] = passed[slot] = 0.0
        pending[slot] += share * weights[entry]
    return used


@kernel
def push(
    starts: NDArray[np.uint64],
    columns: Ids,
    weights: Ids,
    frontier: Frontier,
    used: int,
    damping: float,
    threshold: float,
    budget: int,
) -> tuple[int, int]:
    """Push each node with more than `threshold` pending for each entry of its row, while the budget of entries lasts.

    Returns the slots in use and the budget left.
    """
    _, nodes, lengths, pending, passed = frontier
    pushed = True
    while pushed:
        pushed, slot = False, 0
        while slot < used:
            slot += 1
            weight = pending[slot]
            if weight > threshold * lengths[slot] and lengths[slot] <= budget:
                row = slice(starts[nodes[slot]], starts[nodes[slot] + 1])
                pending[slot] = 0.0
                passed[slot] += weight
                used = receive(
                    starts, frontier, used, columns[row], weights[row], damping * weight / weights[row].sum()
                )
                budget -= lengths[slot]
                pushed = True
    return used, budget


@kernel
def weight_at_tags(frontier: Frontier, used: int, first_tag: int, tags: int) -> tuple[Ids, Floats, Floats]:
    """The ids of the tags that were reached, with the weight that each has passed on and has pending."""
    ids, passed, pending = np.empty(used, np.int32), np.empty(used), np.empty(used)
    count = 0
    for slot in range(1, used + 1):
        id_ = frontier.nodes[slot] - first_tag
        ids[count], passed[count], pending[count] = id_, frontier.passed[slot], frontier.pending[slot]
        count += (id_ >= 0) & (id_ < tags)
    return ids[:count], passed[:count], pending[:count]


@kernel
def pull(
    starts: NDArray[np.uint64], columns: Ids, weights: Ids, degrees: Floats, frontier: Frontier, nodes: Ids
) -> Floats:
    """What each of `nodes` would receive if all pending weight moved one step, undamped."""
    slot_of, _, _, pending, _ = frontier
    received = np.zeros(len(nodes))
    for position in range(len(nodes)):
        for entry in range(starts[nodes[position]], starts[nodes[position] + 1]):
            neighbour = np.uint32(columns[entry])
            if slot_of[neighbour]:
                received[position] += weights[entry] * pending[slot_of[neighbour]] / degrees[neighbour]
    return received


@kernel
def return_chances(
    starts: NDArray[np.uint64], columns: Ids, weights: Ids, degrees: Floats, first: int, end: int
) -> Floats:
    """The chance that a walk from a node is back after two steps, for the nodes from `first` up to `end`."""
    chances = np.zeros(end - first)
    for node in range(first, end):
        for entry in range(starts[node], starts[node + 1]):
            chances[node - first] += float(weights[entry]) ** 2 / (degrees[columns[entry]] * degrees[node])
    return chances
