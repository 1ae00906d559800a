"""evaluate, train and recommend --method."""

import json

import pytest

from folkgraph.data import write
from folkgraph.methods.catalogue import METHODS, USING_TIMES
from tests.cli.running import run, run_json
from tests.methods.habits import drifting_rows, from_rows

POST = ("--user", "user-3", "--resource", "item-14")


@pytest.fixture
def file(tmp_path):
    write(from_rows(drifting_rows(users=30)), tmp_path / "tags.csv")
    return tmp_path / "tags.csv"


def test_evaluate_compares_every_method_and_writes_a_page(file, tmp_path):
    document = run_json("evaluate", file, "--report", tmp_path / "report.html")
    assert list(document["methods"]) == list(METHODS)
    assert (document["settings"]["split"], document["settings"]["test_posts"]) == ("latest", 30)
    assert f"<td>{document['methods']['mix']['f1@5']:.3f}</td>" in (tmp_path / "report.html").read_text()
    table = run("evaluate", file, "--method", "popular", "--method", "mix").stdout
    assert [line.split()[0] for line in table.splitlines()[2:]] == ["mix", "popular"]


@pytest.mark.parametrize("form", [["--json"], []])
def test_recommend_can_take_part_as_another_program(file, tmp_path, form):
    split, lists = tmp_path / "split.jsonl", tmp_path / "lists.txt"
    first = run_json("evaluate", file, "--method", "bll", "--split", "random", "--save-split", split)["methods"]
    training = tmp_path / "split.training.csv"
    lists.write_text(run("recommend", "--data", training, "--method", "bll", "--batch", split, "-k", 10, *form).stdout)
    second = run_json("evaluate", file, "--method", "bll", "--held-out", split, "--predictions", lists)["methods"]
    assert first["bll"]["ndcg"] == second["bll"]["ndcg"] == second["lists"]["ndcg"]


def test_train_on_the_database_then_recommend_with_every_method(file, database):
    run("load", file, "--no-rank")
    assert "folkgraph train" in run("recommend", *POST, "--method", "learned", exit_code=1).stderr
    assert run_json("train")["training_posts"] == run_json("train", "--data", file)["training_posts"] > 100
    for method in METHODS:
        asking = ("recommend", *POST, "--method", method, "--time", "2020-10-01")
        found = run_json(*asking, "--data", file)
        assert found["tags"]
        if method in USING_TIMES:
            assert run_json(*asking) == found


def test_train_says_when_the_data_is_too_small(tmp_path):
    (tmp_path / "tiny.csv").write_text("user,tag,resource\nann,jazz,a\nann,jazz,b\n")
    assert "too small" in run("train", "--data", tmp_path / "tiny.csv").stderr
    assert "needs times" in run("evaluate", tmp_path / "tiny.csv", "--split", "latest", exit_code=1).stderr


def test_bad_input(file, tmp_path):
    (tmp_path / "held.jsonl").write_text(json.dumps({"user": "user-1", "resource": "absent"}))
    assert "'absent' is not in" in run("evaluate", file, "--held-out", tmp_path / "held.jsonl", exit_code=1).stderr
    assert "is empty" in run("evaluate", file, "--core", 99, exit_code=1).stderr
    assert "would replace" in run("evaluate", file, "--save-split", file, exit_code=1).stderr
    assert "cannot be written" in run("evaluate", file, "--report", tmp_path / "no" / "r.html", exit_code=1).stderr
    run("evaluate", file, "--method", "best", exit_code=2)
    for wrong in (["--method", "best"], ["--method", "mix", "--explain"], ["--time", "some day"]):
        run("recommend", *POST, "--data", file, *wrong, exit_code=2)
