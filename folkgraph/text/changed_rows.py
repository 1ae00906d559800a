"""Kernels that bring some rows of an index up to date."""

import numpy as np

from folkgraph.compiler import inlined, kernel
from folkgraph.data.names import Ids, Mask
from folkgraph.data.times import Times
from folkgraph.text.vectors import Sparse, Weights, gathered, rarity_of, weigh


@kernel
def merged(
    base: Sparse,
    terms: Ids,
    times: Times,
    replaced: Mask,
    later: Sparse,
    recent: Ids,
    later_times: Times,
    places: Ids,
    most: int,
    recounted: int,
) -> tuple[Sparse, Sparse, Ids]:
    """For each term, the `most` newest of the base's rows that are not replaced and of the later ones.

    Of two that are equally old, the one whose name sorts last counts as newer. The other results are the `moves` and
    `before` of `shifted`, in which a list of up to `recounted` rows starts from nothing.
    """
    room = 0
    for place, term in enumerate(terms):
        room += len(_row(base, term)[0]) + 2 * len(_row(later, recent[place])[0])
    starts, columns, weights = np.zeros(len(terms) + 1, np.int64), np.empty(room, np.int32), np.empty(room, np.float32)
    firsts, moved, signs = np.zeros_like(starts), np.empty_like(columns), np.empty_like(weights)
    before = np.zeros(len(terms), np.int32)
    for place, term in enumerate(terms):
        (old, old_weights), (new, new_weights) = _row(base, term), _row(later, recent[place])
        start, first, entry, used, count = starts[place], firsts[place], 0, starts[place], firsts[place]
        for own in range(len(new) + 1):
            newer = entry if own < len(new) else len(old)
            while newer < len(old) and (times[old[newer]], old[newer]) >= (later_times[new[own]], places[new[own]]):
                newer += 1
            for passed in range(entry, newer):
                resource, slot = old[np.uint64(passed)], np.uint64(used)
                columns[slot], weights[slot] = resource, old_weights[np.uint64(passed)]
                if replaced[np.uint32(resource)]:
                    moved[count], signs[count] = resource, -1
                    count += 1
                else:
                    used += 1
            if own < len(new):
                columns[used], weights[used] = len(replaced) + new[own], new_weights[own]
                used, entry = used + 1, newer
        end = starts[place + 1] = min(used, start + most)
        if len(old) > recounted:
            count = _note(new, len(replaced), 1, moved, signs, count)
            before[place], firsts[place + 1] = len(old), _note(columns[end:used], 0, -1, moved, signs, count)
        else:
            firsts[place + 1] = _note(columns[start:end], 0, 1, moved, signs, first)
    return Sparse(starts, columns, weights), Sparse(firsts, moved, signs), before


@kernel
def _row(rows: Sparse, row: int) -> tuple[Ids, Weights]:
    """Empty for one that the matrix lacks."""
    start, end = (rows.starts[row], rows.starts[row + 1]) if 0 <= row < len(rows.starts) - 1 else (0, 0)
    return rows.columns[start:end], rows.weights[start:end]


@inlined
def _note(rows: Ids, offset: int, sign: int, moved: Ids, signs: Weights, count: int) -> int:
    for place in range(len(rows)):
        moved[count + place], signs[count + place] = offset + rows[place], sign
    return count + len(rows)


@kernel
def reweighed(
    base: Sparse, later: Sparse, rarity: Weights, uses: Ids, gained: Ids, known: Weights, rows: Ids
) -> Sparse:
    """Some vectors. Those of the base were weighed by its `rarity`, and are weighed again by today's."""
    chosen = gathered(base, later, rows)
    factors = np.ones(len(chosen.columns), np.float32)
    for place, row in enumerate(rows):
        if row < len(base.starts) - 1:
            for entry in range(chosen.starts[place], chosen.starts[place + 1]):
                term = np.uint32(chosen.columns[entry])
                factors[entry] = rarity_of(uses[term] + gained[term], known) / rarity[term]
    weigh(Sparse(chosen.starts, np.arange(len(factors), dtype=np.int32), chosen.weights), factors)
    return chosen
