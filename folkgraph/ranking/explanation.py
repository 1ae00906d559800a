"""Why a node has its score: twice over, as parts that add up to it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from folkgraph.data.scored import best
from folkgraph.ranking.solver.iteration import solve
from folkgraph.ranking.solver.kernels.lanes import Floats
from folkgraph.ranking.solver.system import Preference
from folkgraph.ranking.tables import Tables
from folkgraph.settings import KINDS, Kind
from folkgraph.text.index import Match
from folkgraph.text.reasons import TextReason, text_reasons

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
    shares: dict[str, float]  # by kind of seed, "text", and "baseline" for what is there with no seed
    neighbours: tuple[Contribution, ...]  # those that gave the most
    other_neighbours: float
    preference: float  # what the node gets directly, as a seed or for not being one
    text: TextReason | None = None  # for a tag, where a title, an address or a text counted


class Explainer:
    """Reads off x = d W D⁻¹ x + (1 − d) p, for an x that is solved for one part of p at a time."""

    def __init__(
        self, tables: Tables, damping: float, tolerance: float, parts: Mapping[str, Preference], match: Match | None
    ) -> None:
        system = tables.system(damping)
        self._tables, self._system, self._parts, self._match = tables, system, parts, match
        solutions = {name: solve(system, part, tolerance=tolerance / len(parts)) for name, part in parts.items()}
        self._shares = {name: solution.weights for name, solution in solutions.items()}
        self.error_bound = sum(solution.error_bound for solution in solutions.values())
        weights: Floats = np.sum(list(self._shares.values()), axis=0)
        by_node = system.damping * weights / system.layout.degrees
        # Along an edge of weight 1, in the adjacency's numbering.
        self._passed_on = np.concatenate([system.layout.by_id(kind, by_node) for kind in KINDS])

    def explain(self, kind: Kind, ids: list[int], neighbours: int) -> list[Explanation]:
        reasons: Sequence[TextReason | None] = [None] * len(ids)
        if kind == "tag" and self._match:
            reasons = text_reasons(self._tables.matcher, self._tables.vocabulary, self._match, ids)
        return [self._explain(kind, id_, neighbours, reason) for id_, reason in zip(ids, reasons, strict=True)]

    def _explain(self, kind: Kind, id_: int, count: int, reason: TextReason | None) -> Explanation:
        node = self._system.layout.node(kind, id_)
        shares = {name: float(weights[node]) for name, weights in self._shares.items()}
        score = sum(shares.values())
        columns, weights = self._tables.solver(self._system.damping).neighbours(node)
        given = weights * self._passed_on[columns]
        listed = tuple(self._contribution(int(columns[entry]), float(given[entry])) for entry in best(given, count))
        preference = (1 - self._system.damping) * sum(
            self._system.value(part, kind, node) for part in self._parts.values()
        )
        # The remainder also holds the solver's residual, which is within the tolerance.
        others = score - preference - sum(neighbour.score for neighbour in listed)
        return Explanation(self._tables.vocabulary.names(kind)[id_], score, shares, listed, others, preference, reason)

    def _contribution(self, index: int, score: float) -> Contribution:
        for kind in KINDS:
            if index < len(self._tables.vocabulary.names(kind)):
                break
            index -= len(self._tables.vocabulary.names(kind))
        return Contribution(kind, self._tables.vocabulary.names(kind)[index], score)
