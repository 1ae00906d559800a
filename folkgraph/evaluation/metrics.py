"""Measures of lists against posts, and their bootstrap intervals."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from folkgraph.data.scored import Scored

Floats = NDArray[np.float64]

LONGEST = 10
KS = range(1, LONGEST + 1)
METRICS = (*(f"{name}@{k}" for name in ("f1", "precision", "recall") for k in KS), "map", "mrr", "ndcg")
THRESHOLDS = tuple(step / 10 for step in range(1, 10))
RESAMPLES = 1000
MOST_GROUPS = 5000  # more users than this are resampled in random groups, which bounds the cost


def measure(lists: Sequence[Sequence[str]], truths: Sequence[Sequence[str]]) -> Floats:
    """A row for each post: precision and recall at each k, then average precision, reciprocal rank and nDCG."""
    hits = np.zeros((len(truths), LONGEST))
    for post, (tags, truth) in enumerate(zip(lists, truths, strict=True)):
        for tag in set(tags[:LONGEST]).intersection(truth):
            hits[post, tags.index(tag)] = 1
    sizes, places = np.array([len(truth) for truth in truths]), np.array(KS)
    found, possible, gains = hits.cumsum(axis=1), np.minimum(sizes, LONGEST), 1 / np.log2(places + 1)
    return np.column_stack(
        [
            found / places,
            found / sizes[:, None],
            (hits * found / places).sum(axis=1) / possible,
            (hits / places).max(axis=1),
            (hits * gains).sum(axis=1) / gains.cumsum()[possible - 1],
        ]
    )


def with_f1(means: Floats) -> Floats:
    """From means of `measure`'s columns to `METRICS`."""
    precision, recall = means[..., :LONGEST], means[..., LONGEST : 2 * LONGEST]
    f1 = 2 * precision * recall / np.maximum(precision + recall, np.finfo(float).tiny)
    return np.concatenate([f1, means], axis=-1)


def above_thresholds(lists: Sequence[Sequence[Scored]], truths: Sequence[Sequence[str]]) -> Floats:
    """A row for each of `THRESHOLDS`: the tags listed at that score or more, the right ones, and all posts' tags."""
    listed = [(score, tag in truth) for tags, truth in zip(lists, truths, strict=True) for tag, score in tags]
    scores, is_right = np.array(listed).reshape(-1, 2).T
    return np.array([((scores >= at).sum(), is_right[scores >= at].sum(), sum(map(len, truths))) for at in THRESHOLDS])


def by_threshold(counts: Floats) -> list[dict[str, float | None]]:
    return [
        {
            "min_score": at,
            "tags": int(listed),
            "precision": right / listed if listed else None,
            "recall": right / wanted,
        }
        for at, (listed, right, wanted) in zip(THRESHOLDS, counts.tolist(), strict=True)
    ]


def named(values: Floats) -> dict[str, float]:
    return dict(zip(METRICS, values.tolist(), strict=True))


def intervals(resampled: Floats) -> dict[str, list[float]]:
    """The middle 95%."""
    return dict(zip(METRICS, np.percentile(resampled, [2.5, 97.5], axis=0).T.tolist(), strict=True))


class Bootstrap:
    """Resamples users, each with all their test posts. Every method gets the same draws, so differences are paired."""

    def __init__(self, users: Sequence[str], seed: int) -> None:
        random = np.random.default_rng(seed)
        numbers = {user: number for number, user in enumerate(dict.fromkeys(users))}
        count = min(len(numbers), MOST_GROUPS)
        self._groups = random.permutation(len(numbers))[[numbers[user] for user in users]] % count
        self._times_drawn = np.empty((RESAMPLES, count))
        for times in self._times_drawn:
            times[:] = np.bincount(random.integers(count, size=count), minlength=count)

    def resampled(self, measures: Floats) -> Floats:
        """`METRICS` for each resample."""
        sums = np.array([np.bincount(self._groups, column) for column in (np.ones(len(measures)), *measures.T)])
        totals = self._times_drawn @ sums.T
        return with_f1(totals[:, 1:] / totals[:, :1])
