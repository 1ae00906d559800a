"""P(tag | term), over the resources that a term lists, wherever it is large enough to matter."""

import numpy as np

from folkgraph.compiler import inlined, kernel
from folkgraph.data.names import Ids
from folkgraph.text.vectors import Sparse, Weights
from folkgraph.text.words import Offsets

UNSEEN_USES = 3  # it counts so many more resources with the term and without the tag
LEAST_SHARE = 0.02
_TRACE = np.float32(1e-30)  # keeps a sum apart from the 0 of a tag that is not touched yet


@inlined
def _add(rows: Sparse, row: int, factor: float, sums: Weights, touched: Ids, count: int) -> int:
    for entry in range(rows.starts[row], rows.starts[row + 1]):
        tag = rows.columns[entry]
        if sums[tag] == 0:
            touched[count] = tag
            count += 1
        sums[tag] = max(sums[tag] + np.float32(factor) * rows.weights[entry], _TRACE)
    return count


@inlined
def _keep(sums: Weights, touched: Ids, count: int, listed: int, columns: Ids, shares: Weights, used: int) -> int:
    for place in range(count):
        tag = touched[place]
        columns[used], shares[used], sums[tag] = tag, sums[tag] / (listed + UNSEEN_USES), 0
        used += shares[used] >= LEAST_SHARE
    return used


@kernel
def tags_by_term(postings: Sparse, tags_of: Sparse, tags: int) -> Sparse:
    starts, used = np.zeros(len(postings.starts), np.int64), 0
    columns, shares = np.empty(tags, np.int32), np.empty(tags, np.float32)
    sums, touched = np.zeros(tags, np.float32), np.empty(tags, np.int32)
    for term in range(len(starts) - 1):
        resources, count = postings.columns[postings.starts[term] : postings.starts[term + 1]], 0
        for resource in resources:
            count = _add(tags_of, resource, 1.0, sums, touched, count)
        if used + count > len(columns):
            columns, shares = np.concatenate((columns, columns)), np.concatenate((shares, shares))
        used = starts[term + 1] = _keep(sums, touched, count, len(resources), columns, shares, used)
    return Sparse(starts, columns[:used].copy(), shares[:used].copy())


@kernel
def shifted(
    of_terms: Sparse, terms: Ids, before: Ids, listed: Offsets, moves: Sparse, tags_of: Sparse, later: Sparse, tags: int
) -> Sparse:
    """The rows of some terms, from their rows over so many resources `before`, which may be none.

    `moves` gives 1 to the resources that came and −1 to those that went, and `listed` are the postings' new starts.
    The `later` rows follow `tags_of`. A share that was too small to be kept counts as 0.
    """
    starts, used, earlier = np.zeros(len(terms) + 1, np.int64), 0, len(tags_of.starts) - 1
    columns, shares = np.empty(tags, np.int32), np.empty(tags, np.float32)
    sums, touched = np.zeros(tags, np.float32), np.empty(tags, np.int32)
    for place, term in enumerate(terms):
        count = _add(of_terms, term, before[place] + UNSEEN_USES, sums, touched, 0) if before[place] else 0
        for move in range(moves.starts[place], moves.starts[place + 1]):
            resource, sign = moves.columns[move], moves.weights[move]
            if resource < earlier:
                count = _add(tags_of, resource, sign, sums, touched, count)
            else:
                count = _add(later, resource - earlier, sign, sums, touched, count)
        if used + count > len(columns):
            columns, shares = np.concatenate((columns, columns)), np.concatenate((shares, shares))
        used = starts[place + 1] = _keep(sums, touched, count, listed[place + 1] - listed[place], columns, shares, used)
    return Sparse(starts, columns[:used], shares[:used])
