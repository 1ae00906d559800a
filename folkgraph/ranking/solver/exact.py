"""The best tags for up to `LANES` preferences, with no more sweeps than it takes to prove each list."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from folkgraph.data.names import Ids, Mask
from folkgraph.ranking.solver.iteration import Flags, Iteration, echoes
from folkgraph.ranking.solver.kernels.lanes import Floats, by_lane
from folkgraph.ranking.solver.kernels.leaders import find_leaders, prove_order
from folkgraph.ranking.solver.layout import Layout
from folkgraph.ranking.solver.shortcuts import Shortcuts
from folkgraph.ranking.solver.system import Preference, System

# No listed score is further off than this.
NEAR = 1e-3
# While the bound on all scores is this many times what the listed ones need, looking for the leaders would be wasted.
_TOO_FAR = 10


class Request(NamedTuple):
    preference: Preference
    left_out: Sequence[int] = ()  # tag ids
    allowed: Mask | None = None  # by tag id


class BestTags(NamedTuple):
    ids: Ids
    scores: Floats
    error_bound: float  # on each score


def best_tags(
    system: System,
    requests: Sequence[Request],
    k: int,
    tolerance: float,
    *,
    precise: bool = False,
    shortcuts: Shortcuts | None = None,
) -> list[BestTags]:
    """Stop once the error bounds show that no tag can pass one of the first k by more than the tolerance.

    With `precise`, go on until each score is also within a tenth of the tolerance.
    """
    preferences, factors = zip(*(request.preference.enlarged() for request in requests), strict=True)
    enlarged = [Request(preference, *request[1:]) for preference, request in zip(preferences, requests, strict=True)]
    found = [shortcuts and _on_islands(system.layout, shortcuts, request, k) for request in enlarged]
    if left := [request for request, best in zip(enlarged, found, strict=True) if best is None]:
        left += left[: len(left) == 1 < len(requests)]  # a block stays a block, since a vector rounds otherwise
        near = max(tolerance / 10, min(tolerance, 8 * system.rounding)) if precise else max(NEAR, tolerance)
        swept = iter(_by_sweeps(system, shortcuts, left, k, tolerance, near))
    return [
        BestTags(ids, scores * factor, bound * factor)
        for (ids, scores, bound), factor in zip((best or next(swept) for best in found), factors, strict=True)
    ]


def _on_islands(layout: Layout, shortcuts: Shortcuts, request: Request, k: int) -> BestTags | None:
    if (solved := shortcuts.on_islands(request.preference)) is None:
        return None
    levels, bound = by_lane(solved[0]), solved[1]
    _leave_out(layout, [request], levels)
    scores, ids = _leaders(layout, levels, k)
    return _listed(ids[0], scores[0], bound)


def _by_sweeps(
    system: System, shortcuts: Shortcuts | None, requests: Sequence[Request], k: int, tolerance: float, near: float
) -> list[BestTags]:
    layout, degrees, slack = system.layout, system.degrees[system.tags], tolerance - 2 * system.rounding
    iteration = Iteration(
        system, [request.preference for request in requests], None, shortcuts.head_start if shortcuts else None
    )
    _leave_out(layout, requests, by_lane(iteration.levels[system.tags]))  # the iteration only ever adds to a level
    of_tag = shortcuts.echoes if shortcuts else degrees * echoes(system.damping, *np.full((2, 1), 1 / 4))
    proven = np.arange(iteration.levels[0].size) >= len(requests)
    found: dict[int, BestTags] = {}

    def is_proven() -> Flags:
        flats = iteration.node_error().ravel().tolist()
        if lanes := [lane for lane, flat in enumerate(flats) if flat <= _TOO_FAR * near and not proven[lane]]:
            levels, scales = by_lane(iteration.tag_levels()), iteration.error_by_echo().ravel().tolist()
            scores, ids = _leaders(layout, levels, k)
            for lane in lanes:
                flat, scale, leaders = flats[lane], scales[lane], (scores[lane], ids[lane])
                echo = prove_order(degrees, of_tag, levels, lane, layout.node_of, *leaders, 2 * flat, scale, slack)
                if echo >= 0 and (bound := min(flat, scale * math.sqrt(echo) + system.rounding)) <= near:
                    proven[lane], found[lane] = True, _listed(ids[lane], scores[lane], bound)
        return proven

    iteration.run(is_proven, tolerance)
    return [found[lane] for lane in range(len(requests))]


def _leave_out(layout: Layout, requests: Sequence[Request], levels: Floats) -> None:
    for lane, request in enumerate(requests):
        for id_ in request.left_out:
            levels[layout.node("tag", id_), lane] = -np.inf
        if request.allowed is not None:
            levels[~request.allowed[layout.tag_ids], lane] = -np.inf


def _leaders(layout: Layout, levels: Floats, k: int) -> tuple[Floats, Ids]:
    """For each lane, the first k and the best of the others."""
    shape = levels.shape[1], min(k, layout.tags) + 1
    scores, ids = np.empty(shape), np.empty(shape, np.int32)
    find_leaders(layout.degrees[: layout.tags], levels, layout.tag_ids, scores, ids)
    return scores, ids


def _listed(ids: Ids, scores: Floats, bound: float) -> BestTags:
    length = len(ids) - 1 if ids[-1] >= 0 else np.count_nonzero(ids >= 0)
    return BestTags(ids[:length], scores[:length], bound)
