"""Conjugate gradients on a `System`, with a proven bound on the error after every sweep."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from folkgraph.errors import ConvergenceError
from folkgraph.ranking.solver.kernels import vectors
from folkgraph.ranking.solver.kernels.lanes import LANES, Floats, zeros
from folkgraph.ranking.solver.kernels.leaders import NOISE_BITS
from folkgraph.ranking.solver.layout import INNER_KINDS
from folkgraph.ranking.solver.system import Preference, System

Flags = NDArray[np.bool_]

EPSILON = float(np.finfo(np.float64).eps)
MOST_SWEEPS = 20_000


@dataclass(frozen=True)
class Solution:
    weights: Floats  # by node
    error_bound: float  # on the L1 distance to the exact weights
    sweeps: int


def solve(system: System, preference: Preference, *, tolerance: float, start: Floats | None = None) -> Solution:
    """Solve w = d W D⁻¹ w + (1 − d) p, optionally from a guess `start` at the inner nodes' weights.

    Returns once the L1 residual is at most (1 − d) · tolerance, which bounds the L1 error by `tolerance`.
    """
    preference, factor = preference.enlarged()
    iteration = Iteration(system, [preference], None if start is None else start / factor)
    iteration.run(lambda: iteration.total_error() <= tolerance, tolerance)
    weights = system.weights(preference, iteration.levels)
    if factor != 1:
        weights *= factor
    return Solution(weights, factor * iteration.total_error().item(), iteration.sweeps)


class Iteration:
    """Up to `LANES` solves in step. The preconditioner is symmetric Gauss-Seidel, which Eisenstat's form makes free.

    The mean level of each kind is set exactly at the start. That removes the slowest error modes, and leaves a residual
    that sums to 0. Numbers that differ by query have the shape of one row of `levels`.
    """

    def __init__(self, system: System, preferences: Sequence[Preference], start: Floats | None = None) -> None:
        self._system = system
        shape = (system.layout.inner,) if len(preferences) == 1 else (system.layout.inner, LANES)
        # One allocation, which malloc keeps for the next solve. Four would be given back, and fault in again.
        self.levels, self._residual, self._step, self._product = zeros((4, *shape))
        system.add_right_side(preferences, self._residual)
        self._user_direction = zeros(self._step[system.users].shape)  # on tags, the direction is the step itself
        self._nothing = np.zeros((1, *shape[1:]))
        self.sweeps = 0
        damping = system.damping
        self.rounding = EPSILON * ((1 << NOISE_BITS) + (8 + math.sqrt(system.longest_sum)) / (1 - damping))
        # A walk picks between two kinds at every step, so it is back on its own with discounted chance d² / (2 − d).
        self._visits = 1 / (1 - damping**2 / (2 - damping))  # to one node, at most
        if start is not None:
            self._start_from(start)
        for kind in INNER_KINDS:
            span = system.layout.span(kind)
            vectors.set_mean(system.degrees[span], system.mean_levels(preferences, kind), self.levels[span])
            vectors.set_mean(system.degrees[span], self._nothing, self._residual[span])
        self._advance(self._nothing)

    def run(self, is_proven: Callable[[], Flags], tolerance: float) -> None:
        """Sweep until `is_proven` has held for every query. A query stays as it is from then on, as if run alone."""
        keep = self._nothing
        going = ~is_proven()
        while going.any():
            if self.sweeps >= MOST_SWEEPS or not (self._residual_norm[going] > EPSILON / 16).all():
                raise ConvergenceError(
                    f"After {self.sweeps} sweeps at damping {self._system.damping}, the proven error is "
                    f"{self.total_error().max():.2g}, above the tolerance of {tolerance:g}. "
                    "Ask for a larger tolerance or a smaller damping."
                )
            self._turn(keep)
            before = self._squares
            self._advance(np.divide(before, self._multiply(), out=self._nothing.copy(), where=going))
            going &= ~is_proven()
            keep = np.divide(self._squares, before, out=self._nothing.copy(), where=going)

    def total_error(self) -> Floats:
        """A bound on the L1 error of all weights: ‖(I − d W D⁻¹)⁻¹‖₁ = 1 / (1 − d)."""
        return self._residual_norm / (1 - self._system.damping) + self.rounding

    def node_error(self) -> Floats:
        """A bound on the error of any one weight: the residual's positive or negative half, times `_visits`."""
        return self._residual_norm * (self._visits / 2) + self.rounding

    def error_by_degree(self) -> Floats:
        """Times √degree, a bound on one weight's error before rounding; times √(two degrees' sum), on a difference's.

        By Cauchy-Schwarz it is the error's energy norm times √`_visits`. The squared energy norm is at most the
        preconditioned residual's, over the least eigenvalue of the preconditioned system.
        """
        damping = self._system.damping
        over_least_eigenvalue = 1 + 2.62 * (damping / 2) ** 2 / ((1 - damping) * (1 + damping / 2))
        return np.sqrt(self._squares * (self._visits * over_least_eigenvalue))

    def _turn(self, keep: Floats) -> None:
        system, users = self._system, self._system.users
        vectors.turn(keep, self._residual, self._step, self._user_direction)
        system.products.gather("user", system.damping, self._step[system.tags], self._step[users])

    def _multiply(self) -> Floats:
        """Apply the system to the direction, in one pass over the edges. Returns the curvature along it."""
        system, step, product = self._system, self._step, self._product
        tags, users = system.tags, system.users
        curvature = self._nothing.copy()
        system.products.relay(-(system.damping**2), step, product)
        passed = vectors.finish_users(
            system.degrees[users], self._user_direction, product[users], curvature, step[users]
        )
        system.products.scatter("user", system.damping, passed, product[tags])
        vectors.finish_product(system.degrees[tags], step[tags], product[tags], curvature)
        self.sweeps += 1
        return curvature

    def _advance(self, length: Floats) -> None:
        system, norms = self._system, np.empty((2, *self.levels.shape[1:]))
        state = self._step, self._product, self.levels, self._residual
        # The true residual is Kᵀ times ours, which passes d / 2 of a user's on to its tags.
        vectors.advance(system.degrees, system.layout.tags, 1 + system.damping / 2, length, *state, norms)
        self._squares: Floats = norms[:1]
        self._residual_norm: Floats = norms[1:]

    def _start_from(self, weights: Floats) -> None:
        system = self._system
        self._step[:] = weights / system.degrees
        self._user_direction[:] = self._step[system.users]
        system.products.gather("user", -system.damping, self._step[system.tags], self._user_direction)
        self._multiply()
        self._advance(np.ones(1))
