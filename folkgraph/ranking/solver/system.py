"""The linear system behind every ranking, reduced to the inner nodes.

With levels y = w / degree, the fixed point of w = d W D⁻¹ w + (1 − d) p solves the symmetric positive definite system
(D − d W) y = (1 − d) p. No edge joins two resources, so their levels follow from those of the inner nodes and are
eliminated. What is left is multiplied by K⁻ᵀ, for K = D − d · (the users' rows): half a symmetric Gauss-Seidel sweep.
"""

import math
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field

import numpy as np

from folkgraph.ranking.solver.kernels.lanes import LANES, Floats, by_lane
from folkgraph.ranking.solver.kernels.leaders import NOISE_BITS, to_scores
from folkgraph.ranking.solver.layout import Layout
from folkgraph.ranking.solver.products import Products
from folkgraph.settings import KINDS, Kind

Over = tuple[Kind, ...] | None
EPSILON = float(np.finfo(np.float64).eps)
_USUAL_SIZE = 0.1


@dataclass(frozen=True)
class Preference:
    """p = seeds + evenly · (uniform on the kinds in `over`) + by_degree · degree / total degree.

    Any of them may be negative, so the difference of two rankings is one solve.
    """

    seeds: Mapping[int, float] = field(default_factory=dict)  # by node
    evenly: float = 0.0
    over: Over = None  # equal shares for these kinds; None is an equal share for every node
    by_degree: float = 0.0

    def enlarged(self) -> tuple["Preference", float]:
        """One of a usual size, and the factor that leads back. Tiny scores would else all be within the tolerance."""
        size = max(sum(self.seeds.values()), abs(self.evenly), abs(self.by_degree))
        if not 0 < size < _USUAL_SIZE:
            return self, 1.0
        factor = size / _USUAL_SIZE
        seeds = {node: weight / factor for node, weight in self.seeds.items()}
        return Preference(seeds, self.evenly / factor, self.over, self.by_degree / factor), factor


class System:
    """Set up once for a graph and a damping; it holds nothing of a query, so threads can share it."""

    def __init__(self, layout: Layout, products: Products, damping: float) -> None:
        self.layout, self.products, self.damping = layout, products, float(damping)
        self.tags, self.users = layout.span("tag"), layout.span("user")
        self.degrees = layout.degrees[: layout.inner]
        self.degree_of_a_kind = float(layout.degrees[self.users].sum())  # every kind has a third of all degree
        # What every bound allows for rounding.
        self.rounding = EPSILON * ((1 << NOISE_BITS) + (8 + math.sqrt(self.degrees.max())) / (1 - self.damping))
        self._even_sides: dict[Over, Floats] = {}

    def through(self, products: Products) -> "System":
        """The same system, with its products taken another way."""
        twin = copy(self)
        twin.products = products
        return twin

    def add_seeds(self, preferences: Sequence[Preference], side: Floats) -> None:
        """Fill a vector or block of zeros with the seeds' part of the right side."""
        if any(preference.seeds for preference in preferences):
            for lane, preference in zip(by_lane(side).T, preferences, strict=False):
                self._add_seeds(preference, lane)
            self._sweep_forward(side)

    def even_side(self, over: Over) -> Floats:
        """The right side for an even preference of 1."""
        if over not in self._even_sides:
            each = {kind: (1 - self.damping) * self._even_share(over, kind) for kind in KINDS}
            side = np.empty(self.layout.inner)
            side[self.tags], side[self.users] = each["tag"], each["user"]
            levels = each["resource"] / self.layout.degrees[self.layout.span("resource")]
            self.products.scatter("resource", self.damping, levels, side)
            self._sweep_forward(side)
            self._even_sides[over] = side
        return self._even_sides[over]

    def total_weight(self, preference: Preference, kind: Kind) -> float:
        """A kind's total weight has a closed form, since every node sends half of its weight to each other kind."""
        span, half = self.layout.span(kind), self.damping / 2
        seeded = sum(weight for node, weight in preference.seeds.items() if span.start <= node < span.stop)
        own = seeded + preference.evenly * self._share(preference.over, kind)
        everywhere = sum(preference.seeds.values()) + preference.evenly
        return ((1 - self.damping) * own + half * everywhere) / (1 + half) + preference.by_degree / len(KINDS)

    def mean_levels(self, preferences: Sequence[Preference], kind: Kind) -> Floats:
        return for_each_query([self.total_weight(each, kind) / self.degree_of_a_kind for each in preferences])

    def weights(self, preference: Preference, inner_levels: Floats) -> Floats:
        """w on all nodes, from the levels of the inner ones."""
        resources = self.layout.span("resource")
        degrees = self.layout.degrees
        levels = np.empty(len(degrees))
        levels[: resources.start] = inner_levels
        even = preference.evenly * self._even_share(preference.over, "resource")
        np.divide((1 - self.damping) * even, degrees[resources], out=levels[resources])
        if preference.by_degree:
            levels[resources] += (1 - self.damping) * preference.by_degree / (len(KINDS) * self.degree_of_a_kind)
        for node, weight in preference.seeds.items():
            if node >= resources.start:
                levels[node] += (1 - self.damping) * weight / degrees[node]
        self.products.gather("resource", self.damping, inner_levels, levels[resources])
        to_scores(degrees, levels)
        return levels

    def value(self, preference: Preference, kind: Kind, node: int) -> float:
        """p at one node."""
        by_degree = preference.by_degree * float(self.layout.degrees[node]) / (len(KINDS) * self.degree_of_a_kind)
        return preference.seeds.get(node, 0) + preference.evenly * self._even_share(preference.over, kind) + by_degree

    def _even_share(self, over: Over, kind: Kind) -> float:
        """What one node of a kind gets of an even preference."""
        return self._share(over, kind) / self.layout.count(kind)

    def _share(self, over: Over, kind: Kind) -> float:
        if over is None:
            return self.layout.count(kind) / len(self.layout.degrees)
        return (kind in over) / len(over)

    def _add_seeds(self, preference: Preference, side: Floats) -> None:
        for node, weight in preference.seeds.items():
            restart = (1 - self.damping) * weight
            if node < self.layout.inner:
                side[node] += restart
            else:
                columns, weights = self.products.resource_row(node - self.layout.inner)
                side[columns.astype(np.intp)] += self.damping * restart / self.layout.degrees[node] * weights

    def _sweep_forward(self, side: Floats) -> None:
        """side = K⁻ᵀ side"""
        by_lane(side)[self.users] /= self.degrees[self.users, None]
        self.products.scatter("user", self.damping, side[self.users], side[self.tags])
        by_lane(side)[self.tags] /= self.degrees[self.tags, None]


def for_each_query(numbers: Sequence[float]) -> Floats:
    """One row of a vector or block; unused lanes get 0."""
    return np.array(numbers if len(numbers) == 1 else [[*numbers, *[0] * (LANES - len(numbers))]], np.float64)
