"""The best few of many scores."""

import numpy as np
from numpy.typing import NDArray

from folkgraph.compiler import inlined, kernel
from folkgraph.data.names import Ids
from folkgraph.ranking.solver.kernels.lanes import Floats

# Scores lose their last bits, so that nodes which the graph cannot tell apart tie exactly, and are ordered by name.
NOISE_BITS = 10
# Tags come in falling order of degree, but for the few from this degree up.
SORTED_BELOW = 0xFFFF
_CHUNK = 64


@kernel
def _rounded(score: float) -> float:
    bits = np.float64(score).view(np.int64)
    return np.int64((bits + (1 << (NOISE_BITS - 1))) & (-1 << NOISE_BITS)).view(np.float64)


@kernel
def to_scores(degrees: Floats, levels: Floats) -> None:
    """levels = degree · levels, rounded."""
    for node in range(len(degrees)):
        levels[node] = _rounded(degrees[node] * levels[node])


@kernel
def _sift(scores: Floats, ids: Ids, size: int, score: float, id_: int) -> None:
    """Put an entry in place of the root of a heap whose root is its worst: lowest score, then highest id."""
    parent, child = 0, 1
    while child < size:
        if child + 1 < size and (scores[child + 1], ids[child]) < (scores[child], ids[child + 1]):
            child += 1
        if (score, ids[child]) <= (scores[child], id_):
            break
        scores[parent], ids[parent] = scores[child], ids[child]
        parent, child = child, 2 * child + 1
    scores[parent], ids[parent] = score, id_


@kernel
def find_leaders(degrees: Floats, levels: Floats, node_ids: Ids, scores: Floats, ids: Ids) -> None:
    """Fill each row of `scores` and `ids` with the best of degree · level in that column of `levels`, best first.

    Equal scores are ordered by id. Where there are too few above −∞, a row ends in −∞.
    """
    lanes, size = scores.shape
    scores[:], ids[:] = -np.inf, -1
    for first in range(0, len(degrees), _CHUNK):
        nodes = range(np.uint64(first), np.uint64(min(first + _CHUNK, len(degrees))))
        for lane in range(lanes):
            floor = scores[lane, 0] - 1e-9 * abs(scores[lane, 0]) - 1e-300  # a tie must get past it
            above = 0
            for node in nodes:  # most chunks have none, and counting has no branch
                above += degrees[node] * levels[node, lane] > floor
            if not above:
                continue
            for node in nodes:
                if degrees[node] * levels[node, lane] > floor:
                    score = _rounded(degrees[node] * levels[node, lane])
                    if (scores[lane, 0], node_ids[node]) < (score, ids[lane, 0]):
                        _sift(scores[lane], ids[lane], size, score, node_ids[node])
    for lane in range(lanes):
        for end in range(size - 1, 0, -1):
            score, id_ = scores[lane, end], ids[lane, end]
            scores[lane, end], ids[lane, end] = scores[lane, 0], ids[lane, 0]
            _sift(scores[lane], ids[lane], end, score, id_)


@kernel
def prove_order(
    degrees: Floats,
    echoes: Floats,
    levels: Floats,
    lane: int,
    node_of: NDArray[np.uint32],
    scores: Floats,
    ids: Ids,
    flat: float,
    scale: float,
    slack: float,
) -> float:
    """The largest echo in one list from `find_leaders`, or −1 if a node may pass one of them by more than `slack`.

    The last entry is not of the list, but the best of the others. The difference of two scores is off by at most
    `flat`, and at most `scale` · √(the sum of their echoes). No echo is above its degree.
    """
    own, listed, largest = np.empty(len(ids)), 0, 0.0
    while listed < len(ids) - 1 and ids[listed] >= 0:
        own[listed] = echoes[node_of[ids[listed]]]
        largest = max(largest, own[listed])
        if _may_pass(scores[listed] - slack, own[listed], scores, own, listed, largest, flat, scale):
            return -1.0
        listed += 1
    room = scores[listed - 1] - scores[-1] + slack
    if not listed or flat <= room:
        return largest
    harmless = min((max(room, 0.0) / scale) ** 2 - largest, SORTED_BELOW)
    for node in range(len(degrees)):
        if degrees[node] <= harmless:
            break
        score = _rounded(degrees[node] * levels[node, lane])
        if score <= scores[-1] and _may_pass(score - slack, echoes[node], scores, own, listed, largest, flat, scale):
            return -1.0
    return largest


@inlined
def _may_pass(
    score: float, echo: float, ahead: Floats, echoes: Floats, places: int, largest: float, flat: float, scale: float
) -> bool:
    reach = min(flat, scale * np.sqrt(echo + largest))
    for place in range(places - 1, -1, -1):
        room = ahead[place] - score
        if room >= reach:
            break
        if room < scale * np.sqrt(echo + echoes[place]):
            return True
    return False
