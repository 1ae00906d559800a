"""What tags are used on, and when. Each tag is judged by a sample of its uses, so no pair costs more than a bound.

One person never gives two names to one resource, so tags are compared by the kind of resource that they are on. In each
view of resources, two tags' likeness is the mean cosine between a resource of one and a resource of the other, over the
mean cosine within each tag. The cosine of any two resources is first taken from both.
"""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from folkgraph.data.counts import Counts, Floats
from folkgraph.data.names import Ids, Mask
from folkgraph.data.posts import Positions
from folkgraph.data.times import NO_TIME, Times
from folkgraph.methods.merges import kernels
from folkgraph.methods.merges.kernels import DAY, Aspect, Spans, Uses
from folkgraph.ranking.tables import Tables
from folkgraph.text.vectors import Sparse
from folkgraph.threads import THREADS, run_together

if TYPE_CHECKING:
    from folkgraph.text.embeddings.embedder import Embedder

_SAMPLE = 200  # uses of each tag
_TAGS_OF_RESOURCE = 30
_PROFILE, _LISTED, _NEIGHBOURS = 40, 100, 8  # columns of a tag, tags of a column, and neighbours in each view
_AT_ONCE = 500  # tags
_FREE_USES = 3  # what one user does in one day counts as at most so many independent uses
_SEVERAL = 5  # people
_FEW_SITTINGS = 20  # data with fewer, such as one person's import, says nothing about which uses are independent
_LEAST_SPREAD = 0.5  # assumed of a use's likeness, as a few uses may agree by chance
_DRIFT, _DRIFT_OF_TAGS = 0.1, 0.2  # how far likeness strays even with many uses. Habits of tagging change the most


class Estimate(NamedTuple):
    """From 0, as for any two tags, to 1, as for two halves of one. With no evidence it is 0, with an infinite error."""

    value: Floats
    error: Floats


class Evidence(NamedTuple):
    """About pairs of a rare and a common tag."""

    likeness: Estimate  # whether they are used on the same kind of thing
    fit: Estimate  # whether the rare tag's resources would pass for the common one's, though they may be narrower
    together: Floats
    shared: Floats  # of the rare tag's uses
    covered: Floats  # the same for the common tag
    mixing: Floats
    handover: Floats
    sittings: Positions  # of the tag that has fewer
    resources: Positions  # likewise
    are_common: Mask  # whether several people use each, or one person went from the one to the other


class Usage:
    def __init__(self, tables: Tables, embedder: "Embedder | None") -> None:
        self._data, self._tags_of = data, _ = tables.data, tables.counts.of_resources
        self._times = np.full(len(data), NO_TIME) if data.times is None else data.times
        self._uses = uses = _sampled(tables.counts, self._times)
        posts = np.diff(tables.counts.resource_starts).astype(np.float64)
        self._views = [
            Aspect(rows, kernels.mean_row(rows, posts, width), of_tags)
            for rows, width, of_tags in _described(tables, embedder)
        ]
        owners, days = np.arange(len(data.tags)).repeat(np.diff(uses.starts)), uses.times // DAY
        self._users = tables.counts.posts.users[uses.posts]
        sittings = days * len(data.users) + self._users  # a user and a day
        self._people, self._resources = _distinct(owners, self._users), _distinct(owners, uses.resources)
        self._sittings = _distinct(owners, sittings)
        are_known = self._sittings.max() >= _FEW_SITTINGS or len(np.unique(sittings)) >= _FEW_SITTINGS
        self._independent = _FREE_USES * self._sittings if are_known else np.diff(uses.starts)
        # Time is told by the share of all uses so far, so that a quiet year is no long gap.
        clock, dated = np.sort(uses.times), np.add.reduceat(uses.times != NO_TIME, uses.starts[:-1], dtype=np.int64)
        first, last = (
            clock.searchsorted(uses.times[uses.starts[:-1] + step]) / len(clock) for step in (0, (dated - 1).clip(0))
        )
        # An undated use could lie anywhere.
        self._spans = Spans(first, last, np.where(dated < np.diff(uses.starts), 0, _distinct(owners, days)))

    def neighbours(self, tags: Ids, *, following: bool = False) -> NDArray[np.int32]:
        """Pairs of these tags that are used on like things; if `following`, with one starting as the other ends."""
        views = self._views[: 2 if following else 3]  # embeddings are dense, so they only judge pairs
        return np.concatenate(run_together(*(partial(self._neighbours_in, view, tags, following) for view in views)))

    def _neighbours_in(self, view: Aspect, tags: Ids, following: bool) -> NDArray[np.int32]:
        columns, weights = kernels.profiles(view, self._uses, tags, _PROFILE)
        rows = np.arange(len(tags)).repeat(_PROFILE)
        profiles = sparse.csr_array((weights.ravel(), (rows, columns.ravel())), (len(tags), len(view.mean)))
        profiles.eliminate_zeros()
        lists, found = _heaviest(profiles.T.tocsr(), _LISTED), [np.empty((0, 2), np.int32)]
        for first in range(0, len(tags), _AT_ONCE):
            near = profiles[first : first + _AT_ONCE] @ lists
            one, other = tags[first : first + _AT_ONCE].repeat(np.diff(near.indptr)), tags[near.indices]
            near.data[one == other] = 0
            if following:
                near.data *= kernels.handover(self._spans, one, other).clip(0)
            near.eliminate_zeros()
            best = _heaviest(near, _NEIGHBOURS).tocoo()
            found.append(np.column_stack([tags[best.row + first], tags[best.col]]))
        return np.concatenate(found)

    def evidence(self, rare: Ids, common: Ids) -> Evidence:
        data, uses = self._data, self._uses
        earlier, later = np.where(self._spans.first[rare] < self._spans.first[common], [rare, common], [common, rare])
        is_one_person = self._users[uses.starts[earlier + 1] - 1] == self._users[uses.starts[later]]
        return Evidence(
            *self._estimates(rare, common),
            kernels.together(uses, data.post_starts, data.tag_ids, self._times, rare, common),
            kernels.shared(uses, self._tags_of, rare, common),
            kernels.shared(uses, self._tags_of, common, rare),
            kernels.mixing(uses, rare, common),
            kernels.handover(self._spans, rare, common),
            np.minimum(self._sittings[rare], self._sittings[common]),
            np.minimum(self._resources[rare], self._resources[common]),
            is_one_person | (np.minimum(self._people[rare], self._people[common]) >= _SEVERAL),
        )

    def _estimates(self, rare: Ids, common: Ids) -> tuple[Estimate, Estimate]:
        """Cosines between the tags, over those within both or within the common one. Surer views weigh more."""
        sums, weights = np.zeros((2, 2, len(rare)))
        order, cosines = np.argsort(common, kind="stable"), np.empty((7, len(rare)))
        shares = [order[common[order] % THREADS == thread] for thread in range(THREADS)]
        for view in self._views:
            jobs = (partial(kernels.cosines, view, self._uses, rare[some], common[some]) for some in shares)
            cosines[:, np.concatenate(shares)] = np.hstack(run_together(*jobs))
            between, own, spread, n, theirs, their_spread, m = cosines
            within = np.where(n > 1, (own.clip(0) + theirs.clip(0)) / 2, theirs)
            variance = ((n - 1) * spread**2 + (m - 1) * their_spread**2) / (n + m - 2).clip(1)
            chance = 1 / n.clip(1, self._independent[rare]) + 1 / m.clip(1, self._independent[common])
            for row, (scale, varies) in enumerate([(within, variance), (theirs, their_spread**2)]):
                scale, is_known = scale.clip(1e-6), scale > 1e-6
                drift = _DRIFT_OF_TAGS if view.of_tags else _DRIFT
                weight = is_known / ((varies / scale**2 + _LEAST_SPREAD**2) * chance + drift**2)
                sums[row] += weight * (between / scale).clip(0, 1)
                weights[row] += weight
        with np.errstate(divide="ignore"):
            likeness, fit = map(Estimate, sums / weights.clip(1e-300), weights**-0.5)
        return likeness, fit


def _sampled(counts: Counts, times: Times) -> Uses:
    """Spread evenly over each tag's uses, with the first and the last."""
    data, totals = counts.data, counts.of_tags.astype(np.int64)
    sizes = totals.clip(0, _SAMPLE)
    starts, tags = np.append(0, sizes.cumsum()), np.arange(len(sizes)).repeat(sizes)
    steps = (np.arange(starts[-1]) - starts[tags]) * (totals[tags] - 1) // (sizes[tags] - 1).clip(1)
    rows = np.lexsort((times, data.tag_ids))[(totals.cumsum() - totals)[tags] + steps]
    return Uses(starts, data.post_starts.searchsorted(rows, "right") - 1, data.resource_ids[rows], times[rows])


def _described(tables: Tables, embedder: "Embedder | None") -> Iterator[tuple[Sparse, int, bool]]:
    """Resources by their tags, words, identity and meaning: the rows, their width, and whether they hold tags."""
    count, width, (starts, tags, uses) = len(tables.data.resources), len(tables.data.tags), tables.counts.of_resources
    rarity = np.log((count + 1) / np.bincount(tags)).astype(np.float32)
    rows = sparse.csr_array((np.sqrt(uses, dtype=np.float32) * rarity[tags], tags, starts), (count, width))
    rows = _heaviest(rows, _TAGS_OF_RESOURCE)
    unit = rows.data / np.sqrt(rows.multiply(rows).sum(axis=1)).repeat(np.diff(rows.indptr))
    yield Sparse(rows.indptr.astype(np.int64), rows.indices.astype(np.int32), unit.astype(np.float32)), width, True
    yield tables.text.vectors, len(tables.text.rarity), False
    yield Sparse(np.arange(count + 1), np.arange(count, dtype=np.int32), np.ones(count, np.float32)), count, False
    if embedder:
        vectors = tables.embeddings(embedder).of(np.arange(count)).astype(np.float32, copy=False)
        width = vectors.shape[1]
        columns = np.tile(np.arange(width, dtype=np.int32), count)
        yield Sparse(np.arange(count + 1) * width, columns, vectors.ravel()), width, False


def _heaviest(matrix: "sparse.csr_array[np.float32]", most: int) -> "sparse.csr_array[np.float32]":
    """With only the largest entries of each row."""
    starts = np.append(0, np.diff(matrix.indptr).clip(0, most).cumsum())
    kept = kernels.heaviest(matrix.indptr.astype(np.int64), matrix.data, starts)
    return sparse.csr_array((matrix.data[kept], matrix.indices[kept], starts), matrix.shape)


def _distinct(owners: Positions, values: NDArray[np.integer]) -> Positions:
    """How many different values each owner has. The owners are in order."""
    values = values[np.lexsort((values, owners))]
    return np.bincount(owners[np.append(True, (np.diff(owners) != 0) | (np.diff(values) != 0))])
