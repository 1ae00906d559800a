"""Conjugate gradients on a `System`, with a proven bound on the error after every sweep."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from folkgraph.errors import ConvergenceError
from folkgraph.ranking.solver.kernels import vectors
from folkgraph.ranking.solver.kernels.lanes import LANES, Floats, zeros
from folkgraph.ranking.solver.kernels.vectors import ABSOLUTES, GOING, NUMBERS, SQUARES
from folkgraph.ranking.solver.layout import INNER_KINDS
from folkgraph.ranking.solver.system import EPSILON, Over, Preference, System, for_each_query

Flags = NDArray[np.bool_]

MOST_SWEEPS = 20_000


@dataclass(frozen=True)
class Solution:
    weights: Floats  # by node
    error_bound: float  # on the L1 distance to the exact weights
    sweeps: int


class Begun(NamedTuple):
    """Where an iteration for one query stands."""

    levels: Floats
    residual: Floats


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

    def __init__(
        self,
        system: System,
        preferences: Sequence[Preference],
        start: Floats | None = None,
        head_start: Callable[[Over], Begun] | None = None,
    ) -> None:
        """`head_start` gives a solve for an even preference of 1, from which that part of each query goes on."""
        self._system, self.rounding, self.sweeps = system, system.rounding, 0
        inner, users, lanes = system.layout.inner, system.layout.users, () if len(preferences) == 1 else (LANES,)
        # One allocation, which malloc keeps for the next solve. Several would be given back, and fault in again.
        memory = zeros((4 * inner + 2 * users + len(NUMBERS), *lanes))
        self.levels, self.residual = memory[:inner], memory[inner : 2 * inner]
        self._step, self._product, rest = (
            memory[2 * inner : 3 * inner],
            memory[3 * inner : 4 * inner],
            memory[4 * inner :],
        )
        # On tags, the direction is the step itself.
        self._user_direction, self._passed, self._numbers = rest[:users], rest[users : 2 * users], rest[2 * users :]
        self._squares, self._residual_norm = self._numbers[SQUARES:][:1], self._numbers[ABSOLUTES:][:1]
        system.add_seeds(preferences, self.residual)
        self._add_even_parts(preferences, head_start)
        if start is not None:
            self._start_from(start)
        for kind in INNER_KINDS:
            span, means = system.layout.span(kind), system.mean_levels(preferences, kind)
            vectors.set_means(system.degrees[span], means, self.levels[span], self.residual[span])
        self._advance()

    def run(self, is_proven: Callable[[], Flags], tolerance: float) -> None:
        """Sweep until `is_proven` has held for every query. A query stays as it is from then on, as if run alone."""
        flags, norms = self._numbers[GOING:][:1].ravel(), self._residual_norm.ravel()
        going = [True] * len(flags)  # lists, since NumPy takes far longer over so few numbers
        while any(going := [was and not now for was, now in zip(going, is_proven().ravel().tolist(), strict=True)]):
            if self.sweeps >= MOST_SWEEPS or not all(norm > EPSILON / 16 for norm in compress(norms.tolist(), going)):
                raise ConvergenceError(
                    f"After {self.sweeps} sweeps at damping {self._system.damping}, the proven error is "
                    f"{self.total_error().max():.2g}, above the tolerance of {tolerance:g}. "
                    "Ask for a larger tolerance or a smaller damping."
                )
            flags[:] = going
            self._turn()
            self._multiply()
            self._advance()

    def tag_levels(self) -> Floats:
        """Closer than `levels`, by a plain step along the residual. On tags, that takes no pass over the edges."""
        tags = self._system.tags
        return self.levels[tags] + self.residual[tags]

    def total_error(self) -> Floats:
        """A bound on the L1 error of all weights: ‖(I − d W D⁻¹)⁻¹‖₁ = 1 / (1 − d)."""
        return self._residual_norm / (1 - self._system.damping) + self.rounding

    def node_error(self) -> Floats:
        """A bound on the error of any one weight, by `levels` or by `tag_levels`.

        It is the residual's positive or negative half, times the most that a walk visits one node. A walk picks between
        two kinds at every step, so it is back on its own with discounted chance d² / (2 − d).
        """
        damping = self._system.damping
        return self._residual_norm * (0.5 / (1 - damping**2 / (2 - damping))) + self.rounding

    def error_by_echo(self) -> Floats:
        """Times √echo, a bound on a weight's error by `tag_levels`, before rounding. For a difference, add two echoes.

        With I − N for the preconditioned system, that error is N (I − N)⁻¹ times the residual. The bound is
        Cauchy-Schwarz in the inner product of N, whose entries are not negative and whose diagonal the `echoes` bound.
        """
        damping = self._system.damping
        largest = 2.62 * (damping / 2) ** 2 / ((1 - damping) * (1 + damping / 2))  # eigenvalue of N (I − N)⁻¹
        return np.sqrt(self._squares * (largest * (1 + largest)))

    def _add_even_parts(self, preferences: Sequence[Preference], head_start: Callable[[Over], Begun] | None) -> None:
        for over in {preference.over for preference in preferences if preference.evenly}:
            factors = for_each_query([preference.evenly * (preference.over == over) for preference in preferences])
            if head_start is None:
                vectors.add_multiple(self._system.even_side(over), factors, self.residual)
            else:
                levels, residual = head_start(over)
                vectors.add_multiple(levels, factors, self.levels)
                vectors.add_multiple(residual, factors, self.residual)

    def _turn(self) -> None:
        system = self._system
        vectors.turn(self.residual, self._step, self._user_direction, self._numbers)
        system.products.gather("user", system.damping, self._step[system.tags], self._step[system.users])

    def _multiply(self) -> None:
        """Apply the system to the direction, in one pass over the edges, and find the curvature along it."""
        system, step, product = self._system, self._step, self._product
        tags, users = system.tags, system.users
        system.products.relay(-(system.damping**2), step, product)
        vectors.finish_product(system.degrees[users], self._user_direction, product[users], self._numbers)
        system.products.scatter(
            "user", system.damping, np.subtract(product[users], step[users], self._passed), product[tags]
        )
        vectors.finish_product(system.degrees[tags], step[tags], product[tags], self._numbers)
        self.sweeps += 1

    def _advance(self) -> None:
        system, state = self._system, (self._step, self._product, self.levels, self.residual)
        # The true residual is Kᵀ times ours, which passes d / 2 of a user's on to its tags.
        vectors.advance(system.degrees, system.layout.tags, 1 + system.damping / 2, *state, self._numbers)

    def _start_from(self, weights: Floats) -> None:
        system = self._system
        self._step[:] = weights / system.degrees
        self._user_direction[:] = self._step[system.users]
        system.products.gather("user", -system.damping, self._step[system.tags], self._user_direction)
        self._multiply()
        self.levels += self._step
        self.residual -= self._product


def echoes(damping: float, of_users: Floats, of_resources: Floats) -> Floats:
    """For each tag, a bound on how much of its own degree one sweep hands back to it. It is less than that degree.

    The arguments are Σ weight² / degree over the tag's neighbours of each kind. Neither is above degree / 4.
    """
    return damping**2 * (of_users + (np.sqrt(of_resources) + damping / 2 * np.sqrt(of_users)) ** 2)
