"""The loops over the sampled uses of tags."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from folkgraph.compiler import kernel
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


@kernel
def _summed(view: Aspect, resources: Ids, one: np.int64, other: np.int64, sums: Weights) -> Floats:
    """Add the rows up, each at length 1 without two columns. Returns their factors, which are 0 for empty rows."""
    starts, columns, weights = view.rows
    factors = np.zeros(len(resources))
    for place, resource in enumerate(resources):
        squares = 0.0
        for entry in range(starts[resource], starts[resource + 1]):
            if columns[entry] != one and columns[entry] != other:
                squares += weights[entry] ** 2
        if squares:
            factors[place] = 1 / np.sqrt(squares)
            for entry in range(starts[resource], starts[resource + 1]):
                sums[columns[entry]] += factors[place] * weights[entry]
    if one >= 0:
        sums[one] = sums[other] = 0
    return factors


@kernel
def _products(view: Aspect, resources: Ids, factors: Floats, own: Weights, theirs: Weights) -> Floats:
    """Each row that is not empty, times the sum of its own tag, the sum of the other, and the mean."""
    starts, columns, weights = view.rows
    products, count = np.zeros((3, np.count_nonzero(factors))), 0
    for place, resource in enumerate(resources):
        if factors[place]:
            with_own = with_theirs = with_mean = 0.0
            for entry in range(starts[resource], starts[resource + 1]):
                column, weight = columns[entry], factors[place] * weights[entry]
                with_own += weight * own[column]
                with_theirs += weight * theirs[column]
                with_mean += weight * view.mean[column] * (own[column] != 0)
            products[0, count], products[1, count], products[2, count] = with_own, with_theirs, with_mean
            count += 1
    return products


@kernel
def _clear(view: Aspect, resources: Ids, sums: Weights) -> None:
    for resource in resources:
        for entry in range(view.rows.starts[resource], view.rows.starts[resource + 1]):
            sums[view.rows.columns[entry]] = 0


@kernel
def cosines(view: Aspect, uses: Uses, rare: Ids, common: Ids) -> Floats:
    """Mean cosines of two resources, less that of any two, for each pair of tags.

    The rows: between the tags; and for each tag, within it, how that varies by use, and the uses with a description.
    """
    found, sums = np.zeros((7, len(rare))), np.zeros((2, len(view.mean)), np.float32)
    overall = (view.mean.astype(np.float64) ** 2).sum()
    for pair in range(len(rare)):
        a, b = rare[pair], common[pair]
        of_a = uses.resources[uses.starts[a] : uses.starts[a + 1]]
        of_b = uses.resources[uses.starts[b] : uses.starts[b + 1]]
        one, other, usual = np.int64(-1), np.int64(-1), overall
        if view.of_tags:
            one, other, usual = np.int64(a), np.int64(b), overall - view.mean[a] ** 2 - view.mean[b] ** 2
        factors_a, factors_b = _summed(view, of_a, one, other, sums[0]), _summed(view, of_b, one, other, sums[1])
        first = _products(view, of_a, factors_a, sums[0], sums[1])
        second = _products(view, of_b, factors_b, sums[1], sums[0])
        _clear(view, of_a, sums[0])
        _clear(view, of_b, sums[1])
        if first.shape[1] and second.shape[1] > 1:
            found[0, pair] = first[1].mean() / second.shape[1] - first[2].mean() - second[2].mean() + usual
            found[1, pair], found[2, pair], found[3, pair] = _within(first, usual)
            found[4, pair], found[5, pair], found[6, pair] = _within(second, usual)
    return found


@kernel
def _within(products: Floats, usual: float) -> tuple[float, float, float]:
    count = products.shape[1]
    means = (products[0] - 1) / max(count - 1, 1) - products[2] - products[2].mean() + usual
    return means.mean(), means.std(), float(count)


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
