"""What is worked out once for a graph, so that each of its exact lists takes less. Any list can do without it."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from folkgraph.data.names import Arrays
from folkgraph.ranking.solver.components import Components
from folkgraph.ranking.solver.edges import Cache, Edges, no_cache
from folkgraph.ranking.solver.iteration import Begun, Iteration, echoes
from folkgraph.ranking.solver.kernels import survey
from folkgraph.ranking.solver.kernels.lanes import Floats
from folkgraph.ranking.solver.kernels.rows import Rows
from folkgraph.ranking.solver.products import ThreadedProducts
from folkgraph.ranking.solver.system import Over, Preference, System
from folkgraph.settings import KINDS
from folkgraph.threads import THREADS, run_together

# Entries. In a larger graph, an even preference is spread too thin to hold up a proof, and a sweep waits for memory
# more than for the end of a row.
SMALL = 500_000
HEAD_START_SWEEPS = 2


class Background(NamedTuple):
    """The solve for an even preference, as far as it was taken."""

    begun: Begun
    tag_levels: Floats
    error_bound: float  # on each tag's weight


class Shortcuts:
    """Threads that race for a missing background each make an equal one."""

    def __init__(self, edges: Edges, system: System, tolerance: float, cache: Cache = no_cache) -> None:
        self._accuracy, self._cache = tolerance / 20, cache
        layout = edges.layout
        of_users, of_resources = np.zeros((2, layout.inner))

        def look_at_users() -> Components | None:
            survey.add_squares(*edges.user_rows, of_users)
            # Islands are solved to a twentieth of the tolerance, which rounding must allow.
            return Components.of(edges, cache) if self._accuracy > 8 * system.rounding else None

        _, self._components = run_together(
            partial(survey.add_squares, *edges.resource_rows, of_resources), look_at_users
        )
        self.echoes = echoes(system.damping, of_users[system.tags], of_resources[system.tags])
        is_small = edges.user_rows.entries + edges.resource_rows.entries <= SMALL
        self.head_start = self._begun if is_small or self._components else None
        relayed = _by_length(edges.resource_rows) if is_small else None
        self.system, self.serial_system = (
            system.through(ThreadedProducts(edges, threads, relayed)) for threads in (THREADS, 1)
        )
        self._backgrounds: dict[Over, Background] = {}

    def on_islands(self, preference: Preference) -> tuple[Floats, float] | None:
        """All tags' levels and a bound on each weight's error, if the seeds' components are small.

        No walk leaves them, so everywhere else the background is all that there is.
        """
        if self._components is None or (island := self._components.around(preference.seeds)) is None:
            return None
        whole = self.system
        system = System(island.edges.layout, ThreadedProducts(island.edges, 1), whole.damping)
        seeds = dict(
            zip(island.nodes.searchsorted(list(preference.seeds)).tolist(), preference.seeds.values(), strict=True)
        )
        iteration = Iteration(system, [Preference(seeds)])
        iteration.run(lambda: iteration.node_error() <= self._accuracy, self._accuracy)
        background = self._background(preference.over)
        levels = preference.evenly * background.tag_levels
        if preference.by_degree:
            levels += preference.by_degree / (len(KINDS) * whole.degree_of_a_kind)
        levels[island.nodes[system.tags]] += iteration.tag_levels()
        return levels, iteration.node_error().item() + abs(preference.evenly) * background.error_bound

    def _begun(self, over: Over) -> Begun:
        return self._background(over).begun

    def _background(self, over: Over) -> Background:
        if over not in self._backgrounds:
            cache = self._cache if self._components else no_cache  # a head start is made sooner than it is read
            name = f"background-{'-'.join(over or ['all'])}-{self.system.damping!r}-{self._accuracy!r}"
            levels, residual, tag_levels, error = cache(name, partial(self._solve_background, over))
            self._backgrounds[over] = Background(Begun(levels, residual), tag_levels, error.item())
        return self._backgrounds[over]

    def _solve_background(self, over: Over) -> Arrays:
        iteration = Iteration(self.serial_system, [Preference(evenly=1.0, over=over)])  # the same bits for any caller
        largest, enough = math.sqrt(self.echoes.max()), math.inf if self._components else HEAD_START_SWEEPS

        def error() -> Floats:
            return np.minimum(iteration.node_error(), largest * iteration.error_by_echo() + iteration.rounding)

        iteration.run(lambda: (error() <= self._accuracy) | (iteration.sweeps >= enough), self._accuracy)
        return iteration.levels.copy(), iteration.residual.copy(), iteration.tag_levels(), error()


def _by_length(rows: Rows) -> Rows | None:
    """A graph is numbered before its rows' exact lengths are known. None if their order is close enough even so."""
    lengths = np.diff(rows.starts.view(np.int64)).astype(np.uint16)  # 16-bit keys get a radix sort
    surprises = np.count_nonzero(lengths[1:] != lengths[:-1])
    return rows.take(np.argsort(~lengths, kind="stable")) if surprises > rows.entries / 50 else None
