"""Kills, routing and TLS. They need a server of their own, which they share."""

import logging
import os
import random
import shutil
import subprocess
import sys
import threading
import traceback

import neo4j
import psutil
import pytest

import folkgraph
from folkgraph.errors import DatabaseError
from folkgraph.jobs import precompute
from folkgraph.localdb import ManagedServer, config
from folkgraph.store import scores
from tests import servers
from tests.folksonomies import folksonomy, lopsided
from tests.jobs.stored_lists import LISTS
from tests.store.stores import stored_ranks, stored_triples

BATCH = 8
# Both jobs at once, in small batches. Each says when it is that many batches in, and writes on until it is killed.
BOTH_JOBS = f"""
import os, sys, threading, folkgraph
from folkgraph.jobs import precompute
from folkgraph.store import scores
precompute.BATCH_SIZE = scores.BATCH_SIZE = {BATCH}
meeting = threading.Barrier(2, lambda: print(flush=True))
def progress(label, done, total):
    if (label, done) in (("Writing ranks", int(sys.argv[1])), ("Storing suggestions", {BATCH} * int(sys.argv[1]))):
        meeting.wait(120)
    if label in ("Writing ranks", "Storing suggestions") and total - done < {BATCH} + 1:
        threading.Event().wait(120)
graph = folkgraph.connect(progress=progress)
threading.Thread(target=graph.rank, daemon=True).start()
graph.precompute(k=5)
"""


@pytest.fixture(scope="module")
def own_server(tmp_path_factory):
    """It also speaks TLS, with a certificate in the folder `tls` beside its own."""
    if not shutil.which("openssl"):
        pytest.skip("openssl, which makes the certificate, is not installed")
    home = tmp_path_factory.mktemp("killed")
    (keys := home / "tls").mkdir()
    request = "req -x509 -newkey rsa:2048 -nodes -days 2 -keyout private.key -out public.crt -subj /CN=127.0.0.1"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(["openssl", *request.split(), *names], cwd=keys, check=True, capture_output=True)
    policy = {"enabled": "true", "base_directory": keys.as_posix(), "client_auth": "NONE"}
    tls = {"server.bolt.tls_level": "OPTIONAL"} | {f"dbms.ssl.policy.bolt.{key}": policy[key] for key in policy}
    server = ManagedServer(home, release=servers.RELEASE.version, heap_mb=servers.HEAP_MB)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(config, "common_settings", lambda release, usual=config.common_settings: usual(release) | tls)
        try:
            yield server
        finally:
            server.stop()


@pytest.fixture
def address(own_server, monkeypatch):
    """Of the running server, which holds the data, ranked."""
    address = own_server.start()
    for name, value in address.environment().items():
        monkeypatch.setenv(name, value)
    with folkgraph.connect() as graph:
        graph.load(folksonomy(lopsided()))
        graph.rank()
    return address


def contents(address):
    with neo4j.GraphDatabase.driver(address.uri, auth=(address.username, address.password)) as driver:

        def cypher(query):
            return [tuple(row) for row in driver.execute_query(query).records]

        return stored_triples(cypher), stored_ranks(cypher), cypher(LISTS)


@pytest.mark.parametrize("victim", ["client", pytest.param("server", marks=pytest.mark.slow)])
def test_kill_9_in_rank_and_precompute(own_server, address, monkeypatch, victim):
    for module in (scores, precompute):
        monkeypatch.setattr(module, "BATCH_SIZE", BATCH)
    with folkgraph.connect() as graph:
        graph.precompute(k=5)
        clean = contents(address)
        graph.rank(damping=0.3)
        graph.precompute(k=2)

    chance = random.Random(victim)
    with subprocess.Popen([sys.executable, "-c", BOTH_JOBS, str(chance.randint(1, 3))], stdout=subprocess.PIPE) as jobs:
        try:
            assert jobs.stdout.readline()
            threading.Event().wait(chance.uniform(0, 0.03))
            if victim == "server":
                (process := psutil.Process(own_server.status().pid)).kill()
                process.wait(60)
        finally:
            jobs.kill()
    address = own_server.start()
    with folkgraph.connect(address.uri, auth=(address.username, address.password)) as graph:
        status = graph.status()
        assert status.stale and status.ranking.partly_overwritten and status.suggestions.stale
        graph.rank()
        assert graph.precompute(k=5).already_done >= status.suggestions.done >= BATCH
        assert not graph.status().stale
    assert contents(address) == clean


@pytest.mark.parametrize("scheme", ["neo4j", "bolt+ssc", "neo4j+s"])
def test_routing_and_tls_work_and_log_no_password(own_server, address, monkeypatch, caplog, scheme):
    monkeypatch.setenv("NEO4J_URI", address.uri.replace("bolt", scheme))
    if scheme.endswith("+s"):
        with pytest.raises(DatabaseError, match="Cannot reach"):
            folkgraph.connect()
        monkeypatch.setenv("SSL_CERT_FILE", str(own_server.folder.parent / "tls" / "public.crt"))
    query = "MATCH (user:User)-->(post)-[:ON]->(resource), (post)-->(tag:Tag) RETURN user, tag, resource"
    with caplog.at_level(logging.DEBUG), folkgraph.connect() as graph:
        assert graph.rank().assignments == graph.rank(query=query, property="score").assignments
        graph.precompute(k=len(scheme))
        assert graph.query("suggest_tags", user="u1") and not graph.status().stale
    assert "LOGON" in caplog.text and address.password not in caplog.text


def test_no_password_shows_in_a_traceback_a_log_file_or_the_process_list(own_server, address, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", wrong := f"{address.password}x")
    with pytest.raises(DatabaseError) as raised:
        folkgraph.connect()
    ours = [psutil.Process(own_server.status().pid), psutil.Process(os.getpid())]
    texts = [*traceback.format_exception(raised.value), repr(address), *(" ".join(p.cmdline()) for p in ours)]
    logs = [path.read_text(errors="replace") for path in own_server.logs.iterdir()]
    assert any(logs) and not [text for text in texts + logs if wrong[:-1] in text]
