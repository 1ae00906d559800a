"""The best tags for up to `LANES` preferences, with no more sweeps than it takes to prove each list."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from folkgraph.data.names import Ids, Mask
from folkgraph.ranking.solver.iteration import Flags, Iteration
from folkgraph.ranking.solver.kernels.lanes import Floats, by_lane
from folkgraph.ranking.solver.kernels.leaders import prove_leaders
from folkgraph.ranking.solver.system import Preference, System

# With a larger error, a list is hardly ever proven, so looking for the leaders would be wasted.
NEAR = 1e-3


class Request(NamedTuple):
    preference: Preference
    left_out: Sequence[int] = ()  # tag ids
    allowed: Mask | None = None  # by tag id


class BestTags(NamedTuple):
    ids: Ids
    scores: Floats
    error_bound: float  # on each score


def best_tags(
    system: System, requests: Sequence[Request], k: int, tolerance: float, *, precise: bool = False
) -> list[BestTags]:
    """Stop once the error bounds show that no tag can pass one of the first k by more than the tolerance.

    With `precise`, go on until each score is also within a tenth of the tolerance.
    """
    layout = system.layout
    preferences, factors = zip(*(request.preference.enlarged() for request in requests), strict=True)
    iteration = Iteration(system, preferences)
    levels = by_lane(iteration.levels[system.tags])
    for lane, request in enumerate(requests):
        for id_ in request.left_out:
            levels[layout.node("tag", id_), lane] = -np.inf  # the iteration only ever adds to a level
        if request.allowed is not None:
            levels[~request.allowed[layout.tag_ids], lane] = -np.inf
    shape = levels.shape[1], min(k, layout.tags) + 1
    scores, ids = np.empty(shape), np.empty(shape, np.int32)

    degrees, slack = system.degrees[system.tags], tolerance - 2 * iteration.rounding
    proven = np.arange(len(scores)) >= len(requests)

    near_enough = max(tolerance / 10, min(tolerance, 8 * iteration.rounding)) if precise else max(NEAR, tolerance)

    def is_proven() -> Flags:
        flats = iteration.node_error().ravel()
        if (near := ~proven & (flats <= near_enough)).any():
            scales = iteration.error_by_degree().ravel()
            prove_leaders(degrees, levels, layout.tag_ids, layout.node_of, flats, scales, slack, near, scores, ids)
            proven[near] = True
        return proven.reshape(iteration.levels[:1].shape)

    iteration.run(is_proven, tolerance)
    # A proven query has not changed since, so the last search found its leaders again.
    ids, scores = ids[:, :-1], scores[:, :-1]
    highest = np.where(ids >= 0, degrees[layout.node_of[ids.clip(0)]], 0).max(axis=1)
    by_degree = iteration.error_by_degree().ravel() * np.sqrt(highest) + iteration.rounding
    bounds, lengths = np.minimum(iteration.node_error().ravel(), by_degree).tolist(), (ids >= 0).sum(axis=1).tolist()
    return [
        BestTags(ids[lane, : lengths[lane]], scores[lane, : lengths[lane]] * factor, bounds[lane] * factor)
        for lane, factor in enumerate(factors)
    ]
