"""PageRank as users would get it today, each peer set to the least work that still reaches the tolerance."""

import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

import igraph
import numpy as np
from fast_pagerank import pagerank_power
from scipy import sparse
from sknetwork.ranking import PageRank

from folkgraph import Folksonomy
from folkgraph.settings import DAMPING, TOLERANCE

Solve = Callable[[np.ndarray], np.ndarray]  # from a preference that sums to 1, to weights

SCIPY = "SciPy loop"
LONG = 2.0  # seconds. A call that takes longer varies little, so it is timed once.
LIBRARIES = ("scikit-network", "fast-pagerank", "igraph")


class Trial(NamedTuple):
    """One call of a peer."""

    solve: Solve
    seconds: float
    error: float  # L1


def coo_adjacency(data: Folksonomy) -> sparse.csr_matrix:
    """W over users, tags and resources, by SciPy's usual route."""
    users, tags = data.user_ids, data.tag_ids + len(data.users)
    resources = data.resource_ids + len(data.users) + len(data.tags)
    rows = np.concatenate([users, tags, users, resources, tags, resources])
    columns = np.concatenate([tags, users, resources, users, resources, tags])
    return sparse.coo_matrix((np.ones(len(rows)), (rows, columns))).tocsr()


class Peers:
    def __init__(self, data: Folksonomy, damping: float = DAMPING) -> None:
        self.data, self.damping = data, damping
        self.adjacency = coo_adjacency(data)
        self.size = self.adjacency.shape[0]
        self.transition = (self.adjacency @ sparse.diags(1 / self.adjacency.sum(axis=1).A1)).tocsr()

    def power_steps(self, preference: np.ndarray, steps: int) -> np.ndarray:
        weights, restart = preference, (1 - self.damping) * preference
        for _ in range(steps):
            weights = self.damping * (self.transition @ weights) + restart
        return weights

    def exact(self, preference: np.ndarray) -> np.ndarray:
        """Within a hundredth of the tolerance: the error is at most d / (1 − d) times the last step's change."""
        weights, restart, change = preference, (1 - self.damping) * preference, np.inf
        while change * self.damping / (1 - self.damping) > TOLERANCE / 100:
            weights, before = self.damping * (self.transition @ weights) + restart, weights
            change = np.abs(weights - before).sum()
        return weights

    def preference(self, user: int, resource: int) -> np.ndarray:
        preference = np.ones(self.size)
        preference[user] += len(self.data.users)
        preference[resource - len(self.data.resources)] += len(self.data.resources)
        return preference / preference.sum()

    def calibrated(self, preference: np.ndarray, *, libraries: bool = True) -> dict[str, Solve]:
        trials = self.trials(preference, self.exact(preference), LIBRARIES if libraries else ())
        return {name: trial.solve for name, trial in trials.items()}

    def trials(self, preference: np.ndarray, exact: np.ndarray, libraries: Iterable[str]) -> dict[str, Trial]:
        """Each peer, told in advance how few steps suffice for this preference. No real caller knows that."""

        def tried(solve: Solve) -> Trial:
            start = time.perf_counter()
            weights = solve(preference)
            return Trial(solve, time.perf_counter() - start, np.abs(weights - exact).sum())

        weights, restart, steps = preference, (1 - self.damping) * preference, 0
        while np.abs(weights - exact).sum() > TOLERANCE:
            weights = self.damping * (self.transition @ weights) + restart
            steps += 1
        trials = {SCIPY: tried(lambda p: self.power_steps(p, steps))}
        # These libraries take the loop's very steps from its very start, so fewer would not do for them either.
        with_steps = {"scikit-network": self._sknetwork, "fast-pagerank": self._fast_pagerank}
        for name in libraries:
            candidates = [self._igraph()] if name == "igraph" else map(with_steps[name], range(steps, 4 * steps))
            trials[name] = next(trial for trial in map(tried, candidates) if trial.error <= TOLERANCE)
        return trials

    def _sknetwork(self, steps: int) -> Solve:
        ranker = PageRank(damping_factor=self.damping, solver="piteration", n_iter=steps, tol=0)
        return lambda preference: ranker.fit_predict(self.adjacency, weights=preference)

    def _fast_pagerank(self, steps: int) -> Solve:
        return lambda p: pagerank_power(self.adjacency, p=self.damping, max_iter=steps, tol=0, personalize=p)

    def _igraph(self) -> Solve:
        """PRPACK has no accuracy setting."""
        upper = sparse.triu(self.adjacency).tocoo()
        graph = igraph.Graph(n=self.size, edges=np.column_stack([upper.row, upper.col]))
        weights = upper.data.tolist()
        return lambda p: np.array(graph.personalized_pagerank(damping=self.damping, reset=p.tolist(), weights=weights))
