"""Every command that takes `--cluster`, on a real Neo4j and real workers."""

import pytest

import folkgraph
from folkgraph import FolkRank
from folkgraph.data import write
from tests.cli.running import run, run_json
from tests.folksonomies import folksonomy, lopsided
from tests.oracle import KINDS, Oracle
from tests.store.stores import cypher, driver, graph  # noqa: F401

ROWS = lopsided() + lopsided(1, prefix="x")
DATA = folksonomy(ROWS, times=range(10**9, 10**9 + len(ROWS)), titles=[f"About {resource}" for *_, resource in ROWS])


def scores(document):
    return {(kind, entry["name"]): entry["score"] for kind in KINDS for entry in document[f"{kind}s"]}


def test_workers_export_and_rank_what_one_process_would(client, graph, driver, monkeypatch):  # noqa: F811
    monkeypatch.setattr("folkgraph.store.native.export._ROWS_PER_SLICE", 50)
    cluster = "--cluster", client.scheduler.address
    graph.load(DATA)
    driver.execute_query("CREATE (:Tag {name: 'orphan', rank: 1.0})")

    assert run_json("rank", *cluster)["assignments"] == len(DATA)
    assert scores(run_json("top", "-k", 999)) == pytest.approx(Oracle(ROWS).rank(), abs=1e-6)
    assert not graph.status().stale

    topic = run_json("topic", "--tag", "t3", "--resource", "About r2", "-k", 999, "--save", "both", *cluster)
    expected = pytest.approx(Oracle(ROWS).topic({("tag", "t3"): 1, ("resource", "r2"): 1}), abs=1e-6)
    assert scores(topic) == expected == scores(run_json("top", "--topic", "both", "-k", 999))

    lists = "MATCH (n:User|Resource) RETURN n.name, n.suggestedTags, n.suggestedScores ORDER BY n.name"
    run("precompute", *cluster)
    from_workers = graph.query(lists)
    graph.precompute(k=3)
    graph.precompute()
    assert from_workers == graph.query(lists)


def test_a_driver_cannot_be_shared_with_workers(client, graph, driver):  # noqa: F811
    graph.load(DATA)
    with pytest.raises(folkgraph.FolkGraphError, match="Connect with a URI"):
        folkgraph.connect(driver=driver).rank(client=client)


def test_batches_and_evaluations_are_those_of_one_process(client, tmp_path):
    write(DATA, file := tmp_path / "tags.csv")
    cluster = "--cluster", client.scheduler.address
    batch = "recommend", "--batch", file, "--data", file
    assert run(*batch, *cluster).stdout == run(*batch).stdout
    evaluation = "evaluate", file, "--method", "folkrank-per-kind"
    here, there = (run_json(*evaluation, *where)["methods"]["folkrank-per-kind"] for where in ((), cluster))
    assert here["f1@5"] == there["f1@5"] > 0


def test_the_learned_method_runs_on_workers(client, real_data, tmp_path):
    ranker = folkgraph.FolkRank(folkgraph.read(real_data / "ml-latest-small"))
    ranker.train()
    method = FolkRank(ranker.data, method="learned", model=ranker.model)
    pairs = [(user, "1") for user in ranker.data.users.take(range(40))]
    assert method.model.load().trees
    assert list(method.recommend_many(pairs, client=client)) == list(method.recommend_many(pairs))
