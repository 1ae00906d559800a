"""The features that a sentence embedding adds."""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve
from scipy.sparse import csr_array

from folkgraph.data.posts import Positions
from folkgraph.ranking.tables import Tables
from folkgraph.text import vectors
from folkgraph.text.embeddings.embedder import Embedder
from folkgraph.text.embeddings.encoders import Vectors
from folkgraph.text.index import tag_shares

NEIGHBOURS, VOTERS = 80, 30
DESCRIBED_TAGS = 3000  # the most used; only their vectors are compared with every post
RIDGE, KERNEL_RIDGE = 1.0, 0.3
VOTE, CLOSEST, KERNEL, LINEAR, CENTRE, NAME = range(6)


class Meaning:
    """Threads can share one."""

    def __init__(self, tables: Tables, embedder: Embedder) -> None:
        self.index, self._tags_of, data = tables.embeddings(embedder), tag_shares(tables.counts), tables.data
        self._tags = np.sort(tables.counts.popular[:DESCRIBED_TAGS])
        starts, tags, shares = self._tags_of
        labels = csr_array((shares, tags, starts), shape=(len(data.resources), len(data.tags)))
        labels, known = labels[self.index.resources][:, self._tags], self.index.vectors
        sums, mean = labels.T @ known, known.mean(axis=0)
        uses = np.bincount(tags, shares)[self._tags]
        scatter = (known.T @ known - len(known) * np.outer(mean, mean)).astype(np.float64)
        ridge = solve(scatter + RIDGE * np.eye(len(mean)), (sums - np.outer(uses, mean)).T, assume_a="sym").T
        centres = sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-12)
        self._of_tags = np.stack([ridge, centres, embedder.of_tags(data.tags.take(self._tags))]).astype(np.float32)
        self._offsets = uses / len(known) - ridge @ mean

    def evidence(self, vector: Vectors) -> tuple[Positions, NDArray[np.float32]]:
        """Tags in rising order, and a row for each."""
        resources, cosines = self.index.similar(vector, NEIGHBOURS)
        around = self.index.of(resources)
        kernel = np.exp(2 * (around @ around.T - 1)) + KERNEL_RIDGE * np.eye(len(around), dtype=np.float32)
        votes, weights = cosines[:VOTERS] ** 4, np.linalg.solve(kernel, np.exp(2 * (cosines - 1)))
        factors = {VOTE: votes / (votes.sum() + 1e-6), CLOSEST: cosines[:3] ** 2, KERNEL: weights}
        sums = {
            column: vectors.combined(self._tags_of, resources[: len(each)], each.astype(np.float32), 1 << 20)
            for column, each in factors.items()
        }
        tags = np.union1d(self._tags, sums[KERNEL][0])
        table = np.zeros((len(tags), NAME + 1), np.float32)
        for column, (some, values) in sums.items():
            table[tags.searchsorted(some), column] = values
        table[described := tags.searchsorted(self._tags), LINEAR:] = (self._of_tags @ vector).T
        table[described, LINEAR] += self._offsets
        return tags, table
