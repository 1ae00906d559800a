"""What a ranker returns."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from folkgraph.data import Folksonomy
from folkgraph.data.scored import Scored, best
from folkgraph.ranking.kernels.lanes import Floats
from folkgraph.settings import Kind, check_k, check_kind


@dataclass(frozen=True, eq=False)
class Ranking:
    """A score for every user, tag and resource."""

    data: Folksonomy
    _scores: dict[Kind, Floats] = field(repr=False)
    error_bound: float  # on the sum of all scores' errors
    sweeps: int

    def names(self, kind: Kind) -> NDArray[np.object_]:
        check_kind(kind)
        names: NDArray[np.object_] = self.data.names(kind).array.to_numpy(zero_copy_only=False)
        return names

    def scores(self, kind: Kind) -> Floats:
        """Parallel to `names(kind)`."""
        check_kind(kind)
        return self._scores[kind]

    def top(self, kind: Kind, k: int = 10) -> list[Scored]:
        check_k(k)
        scores = self.scores(kind)
        ids = best(scores, k)
        return list(map(Scored, self.data.names(kind).take(ids), scores[ids].tolist()))
