import numpy as np
import pytest
from scipy import sparse

import folkgraph
from tests.store.stores import l1, stored_ranks, stored_triples

DATA_SETS = {
    "lastfm/user_taggedartists.dat": (1_892, 9_743, 12_523, 186_477, 71_064),
    "ml-10m/tags.dat": (4_009, 15_234, 7_601, 95_574, 55_484),
    "ml-latest-small/tags.csv": (58, 1_475, 1_572, 3_683, 1_775),
}


def power_iteration(triples):
    """Adapted PageRank in float64, to an error of 2 · 0.7¹⁰⁰."""
    index = {}
    kinds = ("user", "tag", "resource")
    ends = np.array([[index.setdefault(node, len(index)) for node in zip(kinds, row, strict=True)] for row in triples])
    edges = sparse.coo_array((np.ones(ends.size), (ends.ravel(), np.roll(ends, 1, 1).ravel())), (len(index),) * 2)
    adjacency = (edges + edges.T).tocsr()
    ranks = preference = np.full(len(index), 1 / len(index))
    for _ in range(100):
        ranks = 0.7 * adjacency @ (ranks / adjacency.sum(axis=0)) + 0.3 * preference
    return dict(zip(index, ranks, strict=True))


@pytest.mark.parametrize("file", DATA_SETS)
def test_counts(real_data, file):
    data = folkgraph.read(real_data / file)
    assert (len(data.users), len(data.tags), len(data.resources), len(data), len(data.post_starts) - 1) == DATA_SETS[
        file
    ]


@pytest.mark.parametrize(
    "file", [pytest.param(file, marks=[pytest.mark.slow] * (sizes[3] > 50_000)) for file, sizes in DATA_SETS.items()]
)
def test_counts_and_ranks(graph, cypher, real_data, file):
    data = folkgraph.read(real_data / file)
    graph.load(data)
    graph.rank()
    status = graph.status()
    assert (status.users, status.tags, status.resources, status.assignments, status.posts) == DATA_SETS[file]
    assert not status.stale
    assert l1(stored_ranks(cypher), power_iteration(stored_triples(cypher))) <= 1e-6
    assert graph.export() == data
