"""The best few of many scores."""

import numpy as np
from numpy.typing import NDArray

from folkgraph.compiler import kernel
from folkgraph.data.names import Ids
from folkgraph.ranking.solver.kernels.lanes import Floats

# Scores lose their last bits, so that nodes which the graph cannot tell apart tie exactly, and are ordered by name.
NOISE_BITS = 10
# Tags come in falling order of degree, but for the few from this degree up.
SORTED_BELOW = 0xFFFF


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
    floors = np.full(lanes, -np.inf)
    for node in range(len(degrees)):
        for lane in range(lanes):
            score = degrees[node] * levels[node, lane]
            if score > floors[lane]:
                score = _rounded(score)
                if (scores[lane, 0], node_ids[node]) < (score, ids[lane, 0]):
                    _sift(scores[lane], ids[lane], size, score, node_ids[node])
                    floors[lane] = scores[lane, 0] - 1e-9 * abs(scores[lane, 0]) - 1e-300  # a tie must get past it
    for lane in range(lanes):
        for end in range(size - 1, 0, -1):
            score, id_ = scores[lane, end], ids[lane, end]
            scores[lane, end], ids[lane, end] = scores[lane, 0], ids[lane, 0]
            _sift(scores[lane], ids[lane], end, score, id_)


@kernel
def prove_leaders(
    degrees: Floats,
    levels: Floats,
    node_ids: Ids,
    node_of: NDArray[np.uint32],
    flats: Floats,
    scales: Floats,
    slack: float,
    lanes: NDArray[np.bool_],
    scores: Floats,
    ids: Ids,
) -> None:
    """`find_leaders`, and of the flagged `lanes`, unflag those where all but the last are not surely in order."""
    find_leaders(degrees, levels, node_ids, scores, ids)
    for lane in np.flatnonzero(lanes):
        listed = ids[lane, :-1]
        leaders, next_score = node_of[listed[listed >= 0]], scores[lane, -1]
        lanes[lane] = _is_in_order(degrees, levels[:, lane], leaders, next_score, 2 * flats[lane], scales[lane], slack)


@kernel
def _is_in_order(
    degrees: Floats,
    levels: Floats,
    leaders: NDArray[np.uint32],
    next_score: float,
    flat: float,
    scale: float,
    slack: float,
) -> bool:
    """Whether no node can pass one of the `leaders` by more than `slack`. `next_score` is the best of the others.

    The difference of two scores is off by at most `flat`, and at most `scale` · √(the sum of their degrees).
    """
    scores, own = degrees[leaders] * levels[leaders], degrees[leaders]
    for place in range(len(leaders)):
        if _may_pass(scores[place], own[place], scores[:place], own, flat, scale, slack):
            return False
    if not len(leaders) or flat <= scores[-1] - next_score + slack:
        return True
    harmless = ((scores[-1] - next_score + slack) / scale) ** 2 - own.max()
    for node in range(len(degrees)):
        if degrees[node] <= min(harmless, SORTED_BELOW):
            break
        score = degrees[node] * levels[node]
        if _may_pass(score, degrees[node], scores, own, flat, scale, slack) and node not in leaders:
            return False
    return True


@kernel
def _may_pass(
    score: float, degree: float, ahead: Floats, degrees: Floats, flat: float, scale: float, slack: float
) -> bool:
    for place in range(len(ahead) - 1, -1, -1):
        room = ahead[place] - score + slack
        if room >= flat:
            break
        if room < scale * np.sqrt(degree + degrees[place]):
            return True
    return False
