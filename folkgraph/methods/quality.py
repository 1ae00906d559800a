"""F1, as training and evaluation both take it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def harmonic_mean(precision: Any, recall: Any) -> NDArray[np.float64]:
    """0 where both are 0."""
    return np.asarray(2 * precision * recall / np.maximum(precision + recall, np.finfo(float).tiny))


def f1_of_means(hits: NDArray[np.integer], sizes: NDArray[np.integer], k: int) -> float:
    """From each post's hits in a list of length `k`, and its number of tags."""
    return float(harmonic_mean(hits.mean() / k, (hits / sizes).mean()))
