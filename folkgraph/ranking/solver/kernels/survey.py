"""What one pass over some rows tells about a graph, whatever the query and the damping."""

import numpy as np

from folkgraph.compiler import inlined, kernel
from folkgraph.ranking.solver.kernels.building import Nodes
from folkgraph.ranking.solver.kernels.lanes import Floats
from folkgraph.ranking.solver.kernels.rows import Columns, Offsets, Weights


@kernel
def add_squares(starts: Offsets, columns: Columns, weights: Weights, degrees: Floats, into: Floats) -> None:
    """into += the diagonal of Wᵀ D⁻¹ W"""
    for row in range(len(degrees)):
        share = 1.0 / degrees[row]
        for entry in range(starts[row], starts[row + 1]):
            weight = float(weights[entry])
            into[columns[entry]] += weight * weight * share


@inlined
def _root(parents: Nodes, node: np.uint32) -> np.uint32:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@kernel
def join(starts: Offsets, columns: Columns, first: int, most: int, parents: Nodes) -> None:
    """Unite the set of node `first` + row with those of its first `most` columns.

    Each node then points to the lowest of its set.
    """
    for row in range(len(starts) - 1):
        root = _root(parents, np.uint32(first + row))
        for entry in range(starts[row], min(starts[row + 1], starts[row] + np.uint64(most))):
            if parents[columns[entry]] != root:
                other = _root(parents, columns[entry])
                parents[max(root, other)] = min(root, other)
                root = min(root, other)
    for node in range(len(parents)):
        parents[node] = parents[parents[node]]
