import importlib.metadata
import socket

import pytest
from distributed import Client

from folkgraph import FolkGraphError, FolkRank, cluster, evaluate
from folkgraph.cluster import clients
from folkgraph.methods.stored_lists import node_lists
from tests.clusters import kill_a_worker, local_cluster
from tests.folksonomies import folksonomy, lopsided

RANKER = FolkRank(folksonomy(lopsided()), variant="per-kind")
PAIRS = [(user, resource) for user, _, resource in lopsided()] + [("new", "r1")]


@pytest.mark.parametrize("fast", [False, True])
def test_workers_give_the_answers_of_one_process(client, fast):
    assert RANKER.recommend_many(PAIRS, fast=fast, client=client) == RANKER.recommend_many(PAIRS, fast=fast)
    on_cluster = node_lists(RANKER, {"user": range(20)}, 7, fast=fast, client=client)
    assert list(on_cluster) == list(node_lists(RANKER, {"user": range(20)}, 7, fast=fast))
    assert not any(client.run(lambda dask_worker: [n for n in dask_worker.plugins if "folkgraph" in n]).values())


def test_each_worker_receives_the_shared_object_once(client):
    def whereabouts(shared, item):
        import os
        import time

        time.sleep(0.05)
        shared.append(item)
        return os.getpid(), len(shared)

    seen = list(cluster.map_in_order(client, whereabouts, [], range(40)))
    assert len({pid for pid, _ in seen}) == 2
    assert sum(max(count for of, count in seen if of == pid) for pid in {pid for pid, _ in seen}) >= 40


def test_a_worker_killed_midway_loses_nothing(client):
    answers = []
    for answer in RANKER.recommend_many(iter(PAIRS * 4), client=client):
        answers.append(answer)
        if len(answers) == 20:
            kill_a_worker(client)
    assert answers == RANKER.recommend_many(PAIRS * 4)


def test_an_error_on_a_worker_is_the_callers_error(client):
    with pytest.raises(FolkGraphError, match="text or a whole number"):
        RANKER.recommend_many([(1.5, "r1")], client=client)


def test_a_worker_with_another_version_is_named(client, tmp_path):
    (info := tmp_path / "folkgraph-0.0.1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: folkgraph\nVersion: 0.0.1\n")
    worker = min(client.nthreads())
    client.run(lambda: __import__("sys").path.insert(0, str(tmp_path)), workers=[worker])
    try:
        ours = importlib.metadata.version("folkgraph")
        with pytest.raises(FolkGraphError, match=f"{worker} has folkgraph 0.0.1, and this process has {ours}"):
            RANKER.recommend_many(PAIRS, client=client)
    finally:
        client.run(lambda: __import__("sys").path.remove(str(tmp_path)), workers=[worker])


def test_a_cluster_that_cannot_work_says_why(monkeypatch):
    monkeypatch.setattr(clients, "CONNECT_SECONDS", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(FolkGraphError, match="Cannot reach a Dask scheduler"), cluster.client_of(address):
            pass
    empty = pytest.raises(FolkGraphError, match="no workers")
    with local_cluster(0) as scheduler, Client(scheduler, set_as_default=False) as client, empty:
        RANKER.recommend_many(PAIRS, client=client)
    with pytest.raises(FolkGraphError, match="Client, not str"):
        RANKER.recommend_many(PAIRS, client=address)
    monkeypatch.setitem(__import__("sys").modules, "distributed", None)
    with pytest.raises(FolkGraphError, match=r"\.\[cluster\]"), cluster.client_of(address):
        pass


def test_an_evaluation_sends_its_graph_once_and_leaves_nothing_behind(client, monkeypatch):
    sent, register = [], client.register_plugin
    monkeypatch.setattr(client, "register_plugin", lambda plugin, name: sent.append(register(plugin, name=name)))
    methods = ["folkrank", "folkrank-per-kind", "adapted-pagerank"]
    there, here = (evaluate(folksonomy(lopsided()), methods, client=where).methods for where in (client, None))
    assert [there[name]["map"] for name in methods] == [here[name]["map"] for name in methods]
    assert len(sent) == 1
    plugins = client.run(lambda dask_worker: [name for name in dask_worker.plugins if "folkgraph" in name])
    assert not any(plugins.values())
