"""The best tags for up to `LANES` preferences, with no more sweeps than it takes to prove each list."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from folkgraph.data.names import Ids
from folkgraph.ranking.kernels.lanes import Floats, by_lane
from folkgraph.ranking.kernels.leaders import find_leaders, narrowest_gaps
from folkgraph.ranking.preference import Preference
from folkgraph.ranking.solver import Flags, Iteration
from folkgraph.ranking.system import System

# The narrowest gap of a list is hardly ever wider, so looking for the leaders sooner would be wasted.
WIDEST_GAP = 4e-3


class Request(NamedTuple):
    preference: Preference
    left_out: Sequence[int] = ()  # tag ids


class BestTags(NamedTuple):
    ids: Ids
    scores: Floats
    error_bound: float  # on each score


def best_tags(system: System, requests: Sequence[Request], k: int, tolerance: float) -> list[BestTags]:
    """Stop once the gaps between the first k + 1 scores exceed twice the error bound, or that is within the tolerance.

    No tag can then overtake another on the way to convergence, unless their scores are closer than the tolerance.
    """
    layout = system.layout
    iteration = Iteration(system, [request.preference for request in requests])
    levels = by_lane(iteration.levels[system.tags])
    for lane, request in enumerate(requests):
        for id_ in request.left_out:
            levels[layout.node("tag", id_), lane] = -np.inf  # the iteration only ever adds to a level
    shape = levels.shape[1], min(k, layout.tags) + 1
    scores, ids = np.empty(shape), np.empty(shape, np.int32)

    def is_proven() -> Flags:
        margin = 2 * iteration.node_error()
        proven: Flags = margin <= max(WIDEST_GAP, tolerance)
        if proven.reshape(-1)[: len(requests)].any():
            find_leaders(system.degrees[system.tags], levels, layout.tag_ids, scores, ids)
            proven &= margin <= np.maximum(narrowest_gaps(scores), tolerance)
        return proven

    iteration.run(is_proven, tolerance)
    bounds = iteration.node_error().ravel().tolist()
    counts = (ids[: len(requests), :-1] >= 0).sum(axis=1).tolist()
    return [BestTags(ids[lane, :count], scores[lane, :count], bounds[lane]) for lane, count in enumerate(counts)]
