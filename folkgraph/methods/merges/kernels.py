"""The loops over the sampled uses of tags."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from folkgraph.compiler import inlined, kernel
from folkgraph.data.counts import Floats, TagCounts
from folkgraph.data.names import Ids
from folkgraph.data.posts import Positions
from folkgraph.data.times import Times
from folkgraph.text.vectors import Sparse, Weights

DAY = 86_400_000_000


class Uses(NamedTuple):
    """Some assignments of each tag, oldest first, in CSR form."""

    starts: Positions
    posts: Positions
    resources: Ids
    times: Times


class Spans(NamedTuple):
    """By tag: when it was used."""

    first: Floats
    last: Floats
    days: Positions  # with a use


class Aspect(NamedTuple):
    """One way to describe resources."""

    rows: Sparse  # by resource
    mean: Weights  # over all posts
    of_tags: bool  # whether the first columns are the tags, of which the two that are compared must not count


@kernel
def mean_row(rows: Sparse, shares: Floats, width: int) -> Weights:
    mean, total = np.zeros(width), 1e-12
    for row, share in enumerate(shares):
        total += share * (rows.starts[row] < rows.starts[row + 1])
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            mean[rows.columns[entry]] += share * rows.weights[entry]
    return (mean / total).astype(np.float32)


@kernel
def heaviest(starts: Positions, weights: Weights, room: Positions) -> Positions:
    """The largest entries of each row, as many as `room` has between its starts. Of equal ones, the first."""
    kept = np.empty(room[-1], np.int64)
    for row in range(len(starts) - 1):
        first, end = room[row], room[row + 1]
        for entry in range(starts[row], starts[row + 1]):
            place = min(first + entry - starts[row], end)
            while place > first and weights[kept[place - 1]] < weights[entry]:
                if place < end:
                    kept[place] = kept[place - 1]
                place -= 1
            if place < end:
                kept[place] = entry
    return kept


@kernel
def profiles(view: Aspect, uses: Uses, tags: Ids, length: int) -> tuple[NDArray[np.int32], Weights]:
    """For each tag, the columns that most set its resources apart from all others, with weights of length 1."""
    starts, columns, weights = view.rows
    sums, squares = np.zeros((2, len(view.mean)), np.float32)
    touched, gains = np.empty(len(view.mean), np.int32), np.empty(len(view.mean), np.float32)
    leaders, strengths = np.zeros((len(tags), length), np.int32), np.zeros((len(tags), length), np.float32)
    for place, tag in enumerate(tags):
        resources, count, kept = uses.resources[uses.starts[tag] : uses.starts[tag + 1]], 0, 0
        for resource in resources:
            for entry in range(starts[resource], starts[resource + 1]):
                column = columns[entry]
                if squares[column] == 0:
                    touched[count] = column
                    count += 1
                sums[column] += weights[entry]
                squares[column] += weights[entry] ** 2 + 1e-12
        for column in touched[:count]:
            # A column that only one resource has says next to nothing about the tag.
            shared = np.sqrt(max(sums[column] ** 2 - 0.9 * squares[column], 0))
            gain, sums[column], squares[column] = shared - len(resources) * view.mean[column], 0, 0
            if gain > 0 and not (view.of_tags and column == tag):
                touched[kept], gains[kept] = column, gain
                kept += 1
        best = np.argsort(-gains[:kept])[:length]
        leaders[place, : len(best)] = touched[best]
        strengths[place, : len(best)] = gains[best] / np.sqrt((gains[best] ** 2).sum())
    return leaders, strengths


@inlined
def _add_rows(view: Aspect, resources: Ids, one: np.int64, other: np.int64, sums: Weights, factors: Floats) -> None:
    """Each at length 1 without two columns. It notes their `factors`, which are 0 for empty rows."""
    starts, columns, weights = view.rows
    for place in range(len(resources)):
        entries, squares = range(np.uint64(starts[resources[place]]), np.uint64(starts[resources[place] + 1])), 0.0
        for entry in entries:
            squares += weights[entry] ** 2 * ((columns[entry] != one) & (columns[entry] != other))
        factors[place] = 1 / np.sqrt(squares) if squares else 0.0
        for entry in entries:
            sums[np.uint32(columns[entry])] += factors[place] * weights[entry]
    if one >= 0:
        sums[one] = sums[other] = 0


@inlined
def _clear(view: Aspect, resources: Ids, sums: Weights) -> None:
    starts, columns, _ = view.rows
    for place in range(len(resources)):
        for entry in range(np.uint64(starts[resources[place]]), np.uint64(starts[resources[place] + 1])):
            sums[np.uint32(columns[entry])] = 0


class _Side(NamedTuple):
    """Means over the described resources of one tag. The cosine of any two is not yet taken from them."""

    described: float
    with_theirs: float  # the product with the other tag's sum
    with_mean: float
    within: float
    spread: float  # of that


@inlined
def _side(view: Aspect, resources: Ids, factors: Floats, own: Weights, theirs: Weights) -> _Side:
    (starts, columns, weights), mean, count = view.rows, view.mean, 0
    for place in range(len(resources)):
        count += factors[place] > 0
    all_theirs = all_mean = total = squares = 0.0
    for place in range(len(resources)):
        factor = factors[place]
        if factor > 0:
            with_own = with_theirs = with_mean = 0.0
            for entry in range(np.uint64(starts[resources[place]]), np.uint64(starts[resources[place] + 1])):
                column, weight = np.uint32(columns[entry]), np.float64(weights[entry])
                with_own += weight * own[column]
                with_theirs += weight * theirs[column]
                with_mean += weight * mean[column] * (own[column] != 0)
            within = (factor * with_own - 1) / max(count - 1, 1) - factor * with_mean
            all_theirs, all_mean = all_theirs + factor * with_theirs, all_mean + factor * with_mean
            total, squares = total + within, squares + within**2
    each = 1 / max(count, 1)
    spread = np.sqrt(max(squares * each - (total * each) ** 2, 0.0))
    return _Side(float(count), all_theirs * each, all_mean * each, (total - all_mean) * each, spread)


@kernel
def cosines(view: Aspect, uses: Uses, rare: Ids, common: Ids) -> Floats:
    """Mean cosines of two resources, less that of any two, for each pair of tags.

    The rows: between the tags; and for each tag, within it, how that varies by use, and the uses with a description.
    Pairs in a row with one common tag share its sum, unless the rare tag is a column that has to be left out of it.
    """
    found, (own, shared, apart) = np.zeros((7, len(rare))), np.zeros((3, len(view.mean)), np.float32)
    overall, factors = (view.mean.astype(np.float64) ** 2).sum(), np.empty(np.diff(uses.starts).max())
    of_b, shared_side = uses.resources[:0], _Side(0.0, 0.0, 0.0, 0.0, 0.0)
    for pair in range(len(rare)):
        a, b = np.int64(rare[pair]), np.int64(common[pair])
        one, other, usual = np.int64(-1), np.int64(-1), overall
        if view.of_tags:
            one, other, usual = a, b, overall - view.mean[a] ** 2 - view.mean[b] ** 2
        if not pair or b != common[pair - 1]:
            _clear(view, of_b, shared)
            of_b = uses.resources[uses.starts[b] : uses.starts[b + 1]]
            _add_rows(view, of_b, other, other, shared, factors)
            shared_side = _side(view, of_b, factors, shared, shared)
        of_a, second = uses.resources[uses.starts[a] : uses.starts[a + 1]], shared_side
        is_apart = view.of_tags and shared[a] != 0
        if is_apart:
            _add_rows(view, of_b, one, other, apart, factors)
            second = _side(view, of_b, factors, apart, apart)
        _add_rows(view, of_a, one, other, own, factors)
        first = _side(view, of_a, factors, own, apart if is_apart else shared)
        _clear(view, of_a, own)
        if is_apart:
            _clear(view, of_b, apart)
        if first.described and second.described > 1:
            found[0, pair] = first.with_theirs / second.described - first.with_mean - second.with_mean + usual
            found[1, pair], found[2, pair], found[3, pair] = first.within + usual, first.spread, first.described
            found[4, pair], found[5, pair], found[6, pair] = second.within + usual, second.spread, second.described
    return found


@kernel
def together(uses: Uses, post_starts: Positions, tag_ids: Ids, times: Times, rare: Ids, common: Ids) -> Floats:
    """For each pair, the share of the rare tag's posts that got the other too, within a day."""
    shares = np.zeros(len(rare))
    for pair in range(len(rare)):
        first, end = uses.starts[rare[pair]], uses.starts[rare[pair] + 1]
        for use in range(first, end):
            start, stop = post_starts[uses.posts[use]], post_starts[uses.posts[use] + 1]
            row = start + np.searchsorted(tag_ids[start:stop], common[pair])
            if row < stop and tag_ids[row] == common[pair] and abs(float(times[row]) - float(uses.times[use])) < DAY:
                shares[pair] += 1 / (end - first)
    return shares


@kernel
def shared(uses: Uses, tags_of: TagCounts, tags: Ids, others: Ids) -> Floats:
    """For each pair, the share of the first tag's uses that are on a resource with the other."""
    shares = np.zeros(len(tags))
    for pair in range(len(tags)):
        resources = uses.resources[uses.starts[tags[pair]] : uses.starts[tags[pair] + 1]]
        for resource in resources:
            theirs = tags_of.tags[tags_of.starts[resource] : tags_of.starts[resource + 1]]
            at = np.searchsorted(theirs, others[pair])
            shares[pair] += (at < len(theirs) and theirs[at] == others[pair]) / len(resources)
    return shares


@kernel
def mixing(uses: Uses, tags: Ids, others: Ids) -> Floats:
    """For each pair, the chance that a use of the earlier tag is later than one of the other: from 0 to a half."""
    chances = np.full(len(tags), 0.5)
    for pair in range(len(tags)):
        theirs, before, after = uses.times[uses.starts[others[pair]] : uses.starts[others[pair] + 1]], 0, 0
        for time in uses.times[uses.starts[tags[pair]] : uses.starts[tags[pair] + 1]]:
            before += np.searchsorted(theirs, time)
            after += len(theirs) - np.searchsorted(theirs, time, side="right")
        if before + after:
            chances[pair] = min(before, after) / (before + after)
    return chances


@kernel
def handover(spans: Spans, tags: Ids, others: Ids) -> Floats:
    """For each pair, the log odds that the gap between their times is a pause of one tag, and no matter of chance."""
    (first, last, days), odds = spans, np.full(len(tags), -np.inf)
    for pair in range(len(tags)):
        one, other = tags[pair], others[pair]
        gap, spanned = max(first[one] - last[other], first[other] - last[one]), last[one] - first[one]
        pause = max((spanned + last[other] - first[other]) / max(days[one] + days[other] - 2, 1), 0.002)
        if gap >= -pause and min(days[one], days[other]) > 1:
            odds[pair] = -np.log(pause) - 2 * np.log1p(abs(gap) / pause)  # pauses have a heavy tail
    return odds
