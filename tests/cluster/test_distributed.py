from itertools import count

import numpy as np
import pytest

from folkgraph.cluster.graph import distribute
from folkgraph.ranking.ranker import Ranker
from tests.clusters import kill_a_worker
from tests.folksonomies import SHAPES, folksonomy, lopsided
from tests.oracle import KINDS, Oracle, distance


def spread_out(client, rows):
    """With a name that no assignment uses, and a repeated post, as a database can have."""
    data = folksonomy([*rows, ("~", "~", "~")])
    posts = np.repeat(np.arange(len(data.post_starts) - 1), np.diff(data.post_starts))[:-1]
    triples = data.triples.select(slice(-1))

    def read_slice(index, slices):
        return triples.select((posts % slices == index) | (posts == 0))

    graph = distribute(client, {kind: data.names(kind) for kind in KINDS}, read_slice, keep_case=False)
    return graph, Ranker(graph, 0.7, "paper", 1e-6)


@pytest.mark.parametrize("shape", ["lopsided", "disconnected", "single assignment", "one user"])
def test_a_spread_graph_agrees_with_the_oracle(client, shape):
    rows = SHAPES[shape]
    graph, ranker = spread_out(client, rows)
    user, _, resource = rows[-1]
    expected = Oracle(rows).topic({("user", user): 1, ("resource", resource): 1})
    assert distance(ranker.rank(), Oracle(rows).rank()) <= 1e-6
    assert distance(ranker.topic(users=[user], resources=[resource]), expected) <= 1e-6
    assert (graph.assignments, graph.fingerprint) == (len(set(rows)), folksonomy(rows).fingerprint())


def test_each_worker_holds_its_share_of_the_edges_and_one_may_die(client):
    rows = [row for seed in range(6) for row in lopsided(seed, prefix=str(seed))]
    _, ranker = spread_out(client, rows)
    before = ranker.rank()

    def edges_held(dask_worker):
        held = [value for value in dask_worker.data.values() if type(value).__name__ in ("Shard", "Triples", "Piece")]
        return [sum(part.entries for part in shard.rows.values()) for shard in held]

    (first,), (second,) = client.run(edges_held).values()
    assert first + second == np.count_nonzero(Oracle(rows).adjacency) // 2
    assert 0.4 < first / (first + second) < 0.6
    kill_a_worker(client)
    assert ranker.rank().top("tag") == before.top("tag")


def test_a_worker_killed_in_the_middle_of_a_solve_loses_nothing(client, monkeypatch):
    rows = lopsided()
    graph, ranker = spread_out(client, rows)
    relay, sweeps = graph.products.relay, count(1)

    def relay_with_a_death(*arguments):
        if next(sweeps) == 3:
            kill_a_worker(client)
        relay(*arguments)

    monkeypatch.setattr(graph.products, "relay", relay_with_a_death)
    ranking = ranker.rank()
    assert ranking.sweeps > 3
    assert distance(ranking, Oracle(rows).rank()) <= 1e-6
