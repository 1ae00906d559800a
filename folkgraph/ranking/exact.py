"""The best tags for up to `LANES` preferences, with no more sweeps than it takes to prove each list."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from folkgraph.data.names import Ids
from folkgraph.ranking.kernels.lanes import Floats, by_lane
from folkgraph.ranking.kernels.leaders import find_leaders, is_in_order
from folkgraph.ranking.preference import Preference
from folkgraph.ranking.solver import Flags, Iteration
from folkgraph.ranking.system import System

# With a larger error, a list is hardly ever proven, so looking for the leaders would be wasted.
NEAR = 1e-3


class Request(NamedTuple):
    preference: Preference
    left_out: Sequence[int] = ()  # tag ids


class BestTags(NamedTuple):
    ids: Ids
    scores: Floats
    error_bound: float  # on each score


def best_tags(system: System, requests: Sequence[Request], k: int, tolerance: float) -> list[BestTags]:
    """Stop once the error bounds show that no tag can pass one of the first k by more than the tolerance."""
    layout = system.layout
    iteration = Iteration(system, [request.preference for request in requests])
    levels = by_lane(iteration.levels[system.tags])
    for lane, request in enumerate(requests):
        for id_ in request.left_out:
            levels[layout.node("tag", id_), lane] = -np.inf  # the iteration only ever adds to a level
    shape = levels.shape[1], min(k, layout.tags) + 1
    scores, ids = np.empty(shape), np.empty(shape, np.int32)

    degrees, found = system.degrees[system.tags], dict[int, BestTags]()
    proven = np.arange(len(scores)) >= len(requests)

    def is_proven() -> Flags:
        flats, scales = iteration.node_error().ravel().tolist(), iteration.error_by_degree().ravel().tolist()
        near = [lane for lane in range(len(requests)) if lane not in found and flats[lane] <= max(NEAR, tolerance)]
        if near:
            find_leaders(degrees, levels, layout.tag_ids, scores, ids)
        for lane in near:
            listed = ids[lane, :-1][ids[lane, :-1] >= 0]
            nodes, slack = layout.node_of[listed], tolerance - 2 * iteration.rounding
            if is_in_order(degrees, levels[:, lane], nodes, scores[lane, -1], 2 * flats[lane], scales[lane], slack):
                by_degree = scales[lane] * math.sqrt(degrees[nodes].max(initial=0)) + iteration.rounding
                found[lane] = BestTags(listed, scores[lane, : len(listed)].copy(), min(flats[lane], by_degree))
                proven[lane] = True
        return proven.reshape(iteration.levels[:1].shape)

    iteration.run(is_proven, tolerance)
    return [found[lane] for lane in range(len(requests))]
