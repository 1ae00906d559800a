"""Why a node has its score: twice over, as parts that add up to it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from folkgraph.data import Folksonomy
from folkgraph.data.scored import best
from folkgraph.ranking.adjacency import Adjacency
from folkgraph.ranking.kernels.lanes import Floats
from folkgraph.ranking.preference import Preference
from folkgraph.ranking.solver import spread
from folkgraph.ranking.system import System
from folkgraph.settings import KINDS, Kind

NEIGHBOURS = 5


class Contribution(NamedTuple):
    kind: Kind
    name: str
    score: float


@dataclass(frozen=True)
class Explanation:
    """`shares` add up to `score`. So do `neighbours`, `other_neighbours` and `preference` together."""

    name: str
    score: float
    shares: dict[str, float]  # by kind of seed, and "baseline" for what is there with no seed
    neighbours: tuple[Contribution, ...]  # those that gave the most
    other_neighbours: float
    preference: float  # what the node gets directly, as a seed or for not being one


class Explainer:
    """Reads off x = d W D⁻¹ x + (1 − d) p, for an x that is solved for one part of p at a time."""

    def __init__(
        self, data: Folksonomy, system: System, adjacency: Adjacency, parts: Mapping[str, Preference], tolerance: float
    ) -> None:
        self._data, self._system, self._adjacency, self._parts = data, system, adjacency, parts
        solutions = {name: spread(system, part, tolerance=tolerance / len(parts)) for name, part in parts.items()}
        self._shares = {name: solution.weights for name, solution in solutions.items()}
        self.error_bound = sum(solution.error_bound for solution in solutions.values())
        weights: Floats = np.sum(list(self._shares.values()), axis=0)
        self._passed_on = np.empty(len(weights))  # along an edge of weight 1, in the adjacency's numbering
        self._passed_on[adjacency.index_of] = system.damping * weights / system.layout.degrees

    def explain(self, kind: Kind, ids: Sequence[int], neighbours: int) -> list[Explanation]:
        return [self._explain(kind, id_, neighbours) for id_ in ids]

    def _explain(self, kind: Kind, id_: int, count: int) -> Explanation:
        node = self._system.layout.node(kind, id_)
        shares = {name: float(weights[node]) for name, weights in self._shares.items()}
        score = sum(shares.values())
        columns, weights = self._adjacency.row(node)
        given = weights * self._passed_on[columns]
        listed = tuple(self._contribution(int(columns[entry]), float(given[entry])) for entry in best(given, count))
        preference = (1 - self._system.damping) * sum(
            self._system.value(part, kind, node) for part in self._parts.values()
        )
        # The remainder also holds the solver's residual, which is within the tolerance.
        others = score - preference - sum(neighbour.score for neighbour in listed)
        return Explanation(self._data.names(kind)[id_], score, shares, listed, others, preference)

    def _contribution(self, index: int, score: float) -> Contribution:
        for kind in KINDS:
            if index < len(self._data.names(kind)):
                break
            index -= len(self._data.names(kind))
        return Contribution(kind, self._data.names(kind)[index], score)
