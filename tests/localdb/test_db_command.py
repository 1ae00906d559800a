import json
import shlex

from folkgraph.localdb import Address, ManagedServer
from tests.cli.running import run
from tests.servers import ask


def db(*arguments):
    return run("db", *arguments).stdout


def test_start_env_and_stop(monkeypatch):
    assert not json.loads(db("status", "--json"))["running"]
    started = db("start")
    settings = json.loads(db("env", "--json"))
    address = Address(*(settings[f"NEO4J_{name}"] for name in ("URI", "USERNAME", "PASSWORD")))
    assert ask(address, "RETURN 1") == [1]
    assert address.uri in started
    assert address.password not in started + db("status", "--json")
    assert dict(shlex.split(line)[1].split("=") for line in db("env").splitlines()) == settings

    monkeypatch.setenv("NEO4J_URI", address.uri)
    assert db("start") == started
    assert "is stopped" in db("stop")


def test_with_a_server_of_ones_own_nothing_is_downloaded_or_started(database, isolated_settings, monkeypatch, tmp_path):
    monkeypatch.setenv("FOLKGRAPH_CACHE", str(tmp_path / "cache"))
    assert "NEO4J_URI" in run("db", "start", exit_code=1).stderr
    db("env")
    assert not ManagedServer(isolated_settings).status().running
    assert not (tmp_path / "cache").exists()
