import json
import os
import socket
import subprocess
import sys
import time
from dataclasses import replace

import psutil
import pytest
from neo4j.exceptions import AuthError

from folkgraph.errors import ServerError
from folkgraph.localdb import ManagedServer, processes, server
from tests.servers import RELEASE, ask

START = """import sys; from pathlib import Path; from folkgraph.localdb import ManagedServer
server = ManagedServer(Path(sys.argv[1]), release=sys.argv[2]); print(server.start().uri, server.status().pid)"""


def start_elsewhere(managed):
    command = [sys.executable, "-c", START, managed.folder.parent, RELEASE.version]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def edit_state(managed, **changes):
    path = managed.folder / "server.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_racing_and_killed_starts_leave_one_private_server(managed):
    with start_elsewhere(managed) as killed:
        while not (pid := managed.status().pid):
            assert killed.poll() is None
            time.sleep(0.02)
        killed.kill()
    racers = [start_elsewhere(managed) for _ in range(2)]
    address = managed.start()
    assert [racer.communicate()[0].split() for racer in racers] == [[address.uri, str(pid)]] * 2

    process = psutil.Process(pid)
    listening = {socket.laddr.ip for socket in process.net_connections() if socket.status == psutil.CONN_LISTEN}
    assert {ip.removeprefix("::ffff:") for ip in listening} == {"127.0.0.1"}
    switches = "SHOW SETTINGS 'dbms.usage_report.enabled', 'client.allow_telemetry' YIELD value"
    assert ask(address, switches) == ["false", "false"]
    with pytest.raises(AuthError):
        ask(replace(address, password="neo4j"), "RETURN 1")
    logs = [log.read_text("utf-8", "replace") for log in managed.logs.iterdir()]
    assert address.password not in str([address, managed.status(), process.cmdline(), process.environ(), logs])
    if os.name != "nt":
        assert (managed.folder / "server.json").stat().st_mode & 0o777 == 0o600


def test_data_and_address_outlive_a_crash_a_reused_pid_and_growth(managed, monkeypatch):
    monkeypatch.setattr(server, "machine_memory_mb", lambda: 16_384)
    address = managed.start(assignments=1000)
    ask(address, "CREATE (:Kept {n: 7})")
    first = managed.status()
    assert first.heap_mb == 512
    managed.start(assignments=100_000)
    assert managed.status() == first

    crashed = psutil.Process(first.pid)
    crashed.kill()
    processes.end(crashed, patience=30)
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        edit_state(managed, pid=bystander.pid)
        assert not managed.status().running
        assert not managed.stop()
        assert managed.start() == address
        assert bystander.poll() is None
        bystander.communicate(b"\n")

    assert managed.start(assignments=2_000_000) == address
    grown = managed.status()
    assert grown.heap_mb == 1024
    managed.start(assignments=10)
    assert managed.status() == grown
    assert ask(address, "MATCH (k:Kept) RETURN k.n") == [7]

    (managed.folder / "server.json").unlink()
    renewed = managed.start()
    assert renewed.password != address.password
    assert ask(renewed, "MATCH (k:Kept) RETURN k.n") == [7]
    assert managed.stop()
    assert not managed.status().running


def test_a_taken_port_is_left_and_a_failed_start_shows_the_cause(managed, caplog):
    before = managed.address()
    too_small = ManagedServer(managed.folder.parent, release=RELEASE.version, heap_mb=1)
    taken = socket.create_server(("127.0.0.1", int(before.uri.rpartition(":")[2])))
    with taken, pytest.raises(ServerError, match=r"(?s)did not start.*heap"):
        too_small.start()
    after = managed.address()
    assert after.uri != before.uri
    assert after.password == before.password
    assert "folkgraph db env" in caplog.text


def test_looking_and_stopping_create_nothing(managed):
    assert not managed.status().running
    assert not managed.stop()
    assert managed.holds_no_database()
    assert not managed.folder.parent.exists()


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"format": 2}, "newer folkgraph"), ({"format": None}, "damaged"), ({"release": "4.4.0"}, r"Neo4j 4\.4\.0")],
)
def test_a_home_that_is_not_understood_is_refused(managed, changes, message):
    managed.address()
    edit_state(managed, **changes)
    with pytest.raises(ServerError, match=message):
        managed.start()
    assert managed.holds_no_database()


def test_a_home_that_cannot_be_made_names_the_setting(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ServerError, match="FOLKGRAPH_HOME"):
        ManagedServer(tmp_path / "file").start()
