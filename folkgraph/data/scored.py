"""Names with scores, best first."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Scored(NamedTuple):
    name: str
    score: float


def best(scores: NDArray[np.floating], k: int) -> NDArray[np.intp]:
    """The positions of the `k` highest scores, best first. Equal scores keep their order; −∞ is left out."""
    floor = np.partition(scores, -k)[-k] if k < len(scores) else -np.inf
    leaders = np.flatnonzero(scores >= floor if floor > -np.inf else scores > floor)
    return leaders[np.argsort(-scores[leaders], kind="stable")[:k]]
