"""The index of resources by meaning: their embeddings, in clusters, of which a look-up reads only the nearest."""

from collections.abc import Sequence
from math import isqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from folkgraph.data import Folksonomy
from folkgraph.data.scored import best
from folkgraph.progress import Progress, silent
from folkgraph.text.embeddings.cache import EmbeddingCache
from folkgraph.text.embeddings.encoders import Encoder, Vectors
from folkgraph.text.index import Nearest
from folkgraph.text.words import Description, described

COMPARED = 4000  # resources in one look-up
_SAMPLE, _ROUNDS = 40, 4  # the clusters are found from so many resources for each, in so many rounds
_AT_ONCE = 20_000


class Embedder(NamedTuple):
    encoder: Encoder
    cache: EmbeddingCache
    progress: Progress = silent

    def __reduce__(self) -> tuple[Any, ...]:
        return _embedder, (self.encoder.name, self.cache)

    def of_drafts(self, descriptions: Sequence[Description | None]) -> Vectors:
        """They are not kept. One with nothing to read is all zeros."""
        texts = list(map(sentence, descriptions))
        return self.encoder.encode(texts) * np.array(list(map(bool, texts)), np.float32)[:, None]

    def of_resources(self, names: Sequence[str], descriptions: Sequence[Description | None]) -> Vectors:
        texts = list(map(sentence, descriptions))
        vectors = self.cache.vectors(self.encoder, "resource", names, texts, self.progress)
        vectors[[not text for text in texts]] = 0
        return vectors

    def of_tags(self, names: Sequence[str]) -> Vectors:
        texts = [name.replace("-", " ").replace("_", " ") for name in names]
        return self.cache.vectors(self.encoder, "tag", names, texts, self.progress)


def _embedder(encoder: str, cache: EmbeddingCache) -> Embedder:
    return Embedder(Encoder.named(encoder), cache)


def sentence(description: Description | None) -> str:
    """The address counts only where there is nothing else, as encoders make little of one."""
    title, host, path, text = (description or Description()).fields()
    words = f"{title}\n{text[:1500]}".strip() or f"{host} {path[:200]}".strip()
    return words.encode(errors="replace").decode()


class EmbeddingIndex:
    def __init__(self, data: Folksonomy, embedder: Embedder) -> None:
        self.embedder = embedder
        vectors = embedder.of_resources(
            data.resources.array.to_pylist(), described(data, np.arange(len(data.resources)))
        )
        self._centres = _centres(vectors)
        clusters = _nearest(vectors, self._centres)
        self.resources = np.argsort(clusters, kind="stable").astype(np.int32)  # by row of `vectors`
        self.vectors = vectors[self.resources]
        self._rows = np.argsort(self.resources)
        self._starts = np.searchsorted(clusters[self.resources], np.arange(len(self._centres) + 1))

    def of(self, resources: NDArray[np.integer] | int) -> Vectors:
        vectors: Vectors = self.vectors[self._rows[resources]]
        return vectors

    def similar(self, vector: Vectors, k: int, without: int = -1) -> Nearest:
        clusters = np.argsort(-(self._centres @ vector), kind="stable")
        clusters = clusters[: 1 + np.diff(self._starts)[clusters].cumsum().searchsorted(max(COMPARED, 4 * k))]
        spans = [slice(*self._starts[cluster : cluster + 2]) for cluster in clusters]
        resources = np.concatenate([self.resources[span] for span in spans])
        cosines = np.concatenate([self.vectors[span] @ vector for span in spans])
        nearest = best(np.where((resources != without) & (cosines > 0), cosines, -np.inf), k)
        return Nearest(resources[nearest], cosines[nearest])


def _centres(vectors: Vectors) -> Vectors:
    """Spherical k-means on an even sample. Few vectors stay one cluster, and are all compared."""
    count = isqrt(2 * len(vectors)) if len(vectors) > 2 * COMPARED else 1
    sample = vectors[:: max(1, len(vectors) // (_SAMPLE * count))]
    centres = sample[:: len(sample) // count][:count].copy()
    for _ in range(_ROUNDS):
        clusters = _nearest(sample, centres)
        for cluster in np.unique(clusters):
            centres[cluster] = sample[clusters == cluster].sum(axis=0)
        centres /= np.linalg.norm(centres, axis=1, keepdims=True).clip(1e-12)
    return centres


def _nearest(vectors: Vectors, centres: Vectors) -> NDArray[np.intp]:
    parts = (vectors[first : first + _AT_ONCE] @ centres.T for first in range(0, len(vectors), _AT_ONCE))
    return np.concatenate([part.argmax(axis=1) for part in parts])
