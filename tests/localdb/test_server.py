import json
import os
import shutil
import socket
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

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


@pytest.mark.slow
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


@pytest.mark.slow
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

    assert managed.start(assignments=1_000_000) == address
    grown = managed.status()
    assert grown.heap_mb == 1024
    managed.start(assignments=10)
    assert managed.status() == grown
    assert ask(address, "MATCH (k:Kept) RETURN k.n") == [7]

    ask(address, "CREATE USER ann SET PASSWORD 'her own password' CHANGE NOT REQUIRED")
    (managed.folder / "server.json").unlink()
    assert managed.start() == address
    assert ask(replace(address, username="ann", password="her own password"), "RETURN 1") == [1]

    for record in ("server.json", "data/server.json"):
        (managed.folder / record).unlink()
    renewed = managed.start()
    assert renewed.password != address.password
    assert ask(renewed, "MATCH (k:Kept) RETURN k.n") == [7]
    assert managed.stop()
    assert not managed.status().running


@pytest.mark.slow
def test_deleting_the_data_folder_keeps_the_password_in_force(managed):
    address = managed.start()
    managed.stop()
    shutil.rmtree(managed.folder / "data")
    assert managed.start() == address
    assert ask(address, "RETURN 1") == [1]


@pytest.mark.slow
def test_where_each_stop_is_a_kill_a_dump_holds_the_last_write(managed, monkeypatch, tmp_path):
    monkeypatch.setattr(psutil.Process, "terminate", psutil.Process.kill)  # as on Windows
    listened = []

    def look_for_a_way_in(label, done, total):
        if label == "Stopping Neo4j" and not done:
            sockets = psutil.Process(managed.status().pid).net_connections()
            listened.append(any(socket.status == psutil.CONN_LISTEN for socket in sockets))

    watched = ManagedServer(managed.folder.parent, release=RELEASE.version, progress=look_for_a_way_in)
    address = watched.start()
    ask(address, "CREATE INDEX FOR (k:Kept) ON (k.n)")
    ask(address, "CREATE (:Kept {n: 7})")
    with watched.dumped() as dump:
        backup = Path(shutil.copy(dump, tmp_path))
    assert listened == [True, False]

    ask(address, "MATCH (k:Kept) SET k.n = 8")
    with backup.open("rb") as file:
        managed.restore(file, lambda trial: None)
    assert ask(address, "MATCH (k:Kept) WHERE k.n > 0 RETURN k.n") == [7]


def test_a_stop_ends_a_launcher_and_the_process_that_it_started(managed):
    managed.address()
    waiting = [sys.executable, "-c", "print(flush=True); input()", f"--home-dir={managed.folder}"]
    launching = [sys.executable, "-c", "import subprocess, sys; subprocess.run(sys.argv[1:])", *waiting]
    with subprocess.Popen(launching, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as launcher:
        launcher.stdout.readline()
        family = [psutil.Process(launcher.pid), *psutil.Process(launcher.pid).children(recursive=True)]
        assert len(family) > 1
        assert managed.stop()
        assert not any(map(processes.is_alive, family))


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_a_folder_that_was_copied_with_open_permissions_is_closed(managed):
    managed.folder.mkdir(parents=True)
    managed.folder.chmod(0o755)
    managed.address()
    assert managed.folder.stat().st_mode & 0o777 == 0o700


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
