"""A model belongs to the database or file that it was trained on."""

import gzip
from pathlib import Path

import pytest
from typer.testing import CliRunner

import folkgraph
from folkgraph.cli.app import app
from folkgraph.data import write
from folkgraph.graph import GraphSource
from tests.cli.running import run, run_json
from tests.methods.habits import drifting_rows, from_rows
from tests.store.stores import cypher, driver  # noqa: F401
from tests.web.serving import eventually, get, serving

ASK = ("recommend", "--user", "user-3", "--resource", "item-14", "--method", "learned", "--time", "2020-10-01")
FIELDS = {"user": "user-3", "resource": "item-14", "method": "learned", "time": "2020-10-01"}
# Saved by e612948, from drifting_rows(users=12). The other files are too small for trees, which is quick.
FORMAT_1 = gzip.decompress(Path(__file__).with_name("model-format-1.json.gz").read_bytes())


@pytest.fixture
def file(tmp_path):
    write(from_rows(drifting_rows(users=4, posts=6)), tmp_path / "tags.csv")
    return tmp_path / "tags.csv"


@pytest.fixture
def other(tmp_path):
    write(from_rows(drifting_rows(users=4, posts=6, seed=1)), tmp_path / "other.csv")
    return tmp_path / "other.csv"


def has_no_model(*options):
    return "no model yet" in run(*ASK, *options, exit_code=1).stderr


def test_a_file_keeps_its_own_model_under_any_spelling_and_as_it_grows(file, other, monkeypatch):
    Path(run_json("train", "--data", file)["model"]).write_bytes(FORMAT_1)
    first = run_json(*ASK, "--data", file)
    assert has_no_model("--data", other)
    run("train", "--data", other)
    monkeypatch.chdir(file.parent)
    assert run_json(*ASK, "--data", file.name) == first
    write(from_rows(drifting_rows(users=5, posts=6)), file)
    assert run_json(*ASK, "--data", file)["tags"]


def test_piped_data_goes_by_its_content(file, other):
    def piped(source, *arguments):
        return CliRunner().invoke(app, [*arguments, "--data", "-"], input=source.read_bytes())

    assert piped(file, "train").exit_code == 0
    assert piped(file, *ASK).exit_code == 0
    assert "no model yet" in piped(other, *ASK).stderr


def test_a_named_model_serves_any_data_and_never_replaces_another_file(file, other, tmp_path):
    named = "--model", tmp_path / "mine.json"
    assert has_no_model("--data", file, *named)
    for _ in range(2):
        assert run_json("train", "--data", file, *named)["model"] == str(named[1])
    assert run_json(*ASK, "--data", other, *named)["tags"]
    assert has_no_model("--data", file)
    before = file.read_bytes()
    assert "is no model" in run("train", "--data", file, "--model", file, exit_code=1).stderr
    assert file.read_bytes() == before
    assert "damaged" in run("serve", "--port", 0, "--model", file, exit_code=1).stderr
    run("recommend", "--user", "user-3", "--data", file, *named, exit_code=2)


def test_a_databases_model_from_train_to_clear(database, file, other):
    run("load", file, "--no-rank")
    assert run_json("status")["model"] is None
    with folkgraph.connect() as graph, serving(GraphSource(graph)) as client:
        path = run_json("train")["model"]
        assert run_json("status")["model"]["path"] == path
        assert path in run("status").stdout
        first = get(client, "recommend", **FIELDS)["tags"]
        assert first == run_json(*ASK)["tags"]
        theirs = run_json("train", "--data", other)["model"]
        Path(theirs).write_bytes(FORMAT_1)
        assert get(client, "recommend", **FIELDS)["tags"] == first
        with serving(GraphSource(graph, theirs)) as second:
            assert get(second, "recommend", **FIELDS)["tags"] == run_json(*ASK, "--model", theirs)["tags"] != first
        run("clear", "--dry-run")
        assert Path(path).exists()
        run("clear", "--yes")
        assert (Path(path).exists(), Path(theirs).exists()) == (False, True)
        run("load", file, "--no-rank")
        assert has_no_model()
        eventually(lambda: client.get("/api/recommend", params=FIELDS).status_code == 422)


def test_a_model_does_not_outlive_a_clear_from_another_machine(database, file, tmp_path, monkeypatch):
    run("load", file, "--no-rank")
    run("train")
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("FOLKGRAPH_HOME", str(tmp_path / "elsewhere"))
        run("clear", "--yes")
        run("load", file, "--no-rank")
    assert has_no_model()


@pytest.mark.slow
def test_a_restore_finds_the_model_of_its_own_store_and_no_other(file, other, tmp_path):
    run("load", file, "--no-rank")
    path = Path(run_json("train")["model"])
    run("db", "backup", tmp_path / "first.dump")
    kept = path.read_bytes()
    run("clear", "--yes")
    run("load", other, "--no-rank")
    run("train")
    run("db", "restore", tmp_path / "first.dump", "--yes")
    assert has_no_model()
    path.write_bytes(kept)
    assert run_json("status")["model"]["path"] == str(path)


def test_the_one_model_of_an_older_home(cypher, file, isolated_settings):  # noqa: F811
    (isolated_settings / "models").mkdir()
    (old := isolated_settings / "models" / "learned.json").write_bytes(FORMAT_1)
    assert str(old) in run(*ASK, "--data", file, exit_code=1).stderr
    expected = run_json(*ASK, "--data", file, "--model", old)
    run("load", file, "--no-rank")
    assert has_no_model()
    cypher("MATCH (state:FolkGraph) REMOVE state.birth")  # as in a store of that time
    assert run_json(*ASK) == expected
    assert run_json("status")["model"]["path"] == str(old)
    assert run_json("train")["model"] == run_json("status")["model"]["path"] != str(old)
    run("clear", "--yes")
    run("load", file, "--no-rank")
    assert has_no_model()
    assert old.read_bytes() == FORMAT_1
