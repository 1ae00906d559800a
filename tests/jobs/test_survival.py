"""Kills, a full disk and backups. They need a server of their own, which they share."""

import itertools
import random
import subprocess
import sys
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import neo4j
import psutil
import pytest

import folkgraph
from folkgraph.errors import DatabaseError
from folkgraph.jobs import managed
from folkgraph.localdb import ManagedServer, processes
from folkgraph.store.native.editing import removal
from folkgraph.store.native.loading import load
from tests import servers
from tests.cli.running import run, run_json
from tests.folksonomies import folksonomy
from tests.jobs.applications import MAPPING, add_bookmarks
from tests.store.stores import many_triples, stored_triples

LOADED = sorted(set(many_triples(6000)))
MERGED = sorted({(user, "t3" if tag in ("t1", "t2") else tag, resource) for user, tag, resource in LOADED})
# For each job: the store before and after, and the step whose reports time the kill.
JOBS = {"load": ([], LOADED, "Writing posts"), "merge": (LOADED, MERGED, "Merging tags")}
CLIENT = """import sys; from tests.jobs.test_survival import *
load.BATCH_SIZE, removal.BATCH_SIZE, removal.atomic_limit = 100, 30, lambda database: 30
work(sys.argv[1], lambda label, done, total: print(label, flush=True))"""


def work(job, progress=lambda *report: None):
    with folkgraph.connect(progress=progress) as graph:
        return graph.load(folksonomy(LOADED)) if job == "load" else graph.merge_tags(["t1", "t2"], "t3")


def by_post(triples):
    posts = defaultdict(list)
    for user, tag, resource in triples:
        posts[user, resource].append(tag)
    return posts


def assert_whole_posts(stored, job):
    now, old, new = map(by_post, (stored, *JOBS[job][:2]))
    assert [post for post in {*now, *new} if now[post] not in (old[post], new[post])] == []


def assert_finishes(job, cypher, beside=()):
    work(job)
    assert stored_triples(cypher) == sorted([*JOBS[job][1], *beside])
    with folkgraph.connect() as graph:
        assert graph.check().problems == ()


@pytest.mark.parametrize("job", JOBS)
def test_a_killed_client_leaves_whole_posts_and_blocks_nobody(cypher, job):
    before, after, step = JOBS[job]
    if before:
        work("load")
    draw = random.Random(job)
    for _ in range(2):
        with subprocess.Popen([sys.executable, "-c", CLIENT, job], stdout=subprocess.PIPE, text=True) as client:
            reports = (line for line in client.stdout if line.strip() == step)
            next(itertools.islice(reports, draw.randrange(4), None))
            time.sleep(draw.uniform(0, 0.02))
            client.kill()
        stored = stored_triples(cypher)
        assert stored not in (before, after)
        assert_whole_posts(stored, job)
    assert_finishes(job, cypher)


@pytest.fixture(scope="module")
def _own_server(tmp_path_factory):
    server = ManagedServer(tmp_path_factory.mktemp("Zoë's home, (1)"), release=servers.RELEASE.version)
    yield server
    server.stop()


@pytest.fixture
def own(_own_server, monkeypatch):
    """A managed server that is empty and running, with the settings pointing at it."""
    monkeypatch.setenv("FOLKGRAPH_HOME", str(_own_server.folder.parent))
    monkeypatch.setattr(managed, "ManagedServer", lambda home, progress: _own_server)
    for name, value in _own_server.start().environment().items():
        monkeypatch.setenv(name, value)
    with driver_of(_own_server) as driver:
        servers.empty(driver)
    return _own_server


def driver_of(server):
    address = server.address()
    return neo4j.GraphDatabase.driver(address.uri, auth=(address.username, address.password))


def cypher_of(server):
    def cypher(query):
        with driver_of(server) as driver:
            return [tuple(row) for row in driver.execute_query(query).records]

    return cypher


@pytest.mark.parametrize("job", [pytest.param(job, marks=[pytest.mark.slow] * (job == "load")) for job in JOBS])
def test_a_killed_server_loses_no_acknowledged_post(own, monkeypatch, job):
    before, after, step = JOBS[job]
    if before:
        work("load")
    monkeypatch.setattr(load, "BATCH_SIZE", 100)
    monkeypatch.setattr(removal, "BATCH_SIZE", 30)
    monkeypatch.setattr(removal, "atomic_limit", lambda database: 30)
    draw, process, acknowledged = random.Random(job), psutil.Process(own.status().pid), []
    moment, kill = draw.randrange(1, 8), threading.Timer(draw.uniform(0, 0.02), process.kill)

    def progress(label, done, total):
        if (label, done) == (step, moment):
            kill.start()

    def keep_adding(graph):
        with pytest.raises(DatabaseError):
            for number in itertools.count(1):
                acknowledged.append(graph.add("live", f"page {number}", ["a", "b"]).resource)

    with folkgraph.connect() as graph, ThreadPoolExecutor(1) as pool:
        acknowledged.append(graph.add("live", "page 0", ["a", "b"]).resource)
        adding = pool.submit(keep_adding, graph)
        try:
            with pytest.raises(DatabaseError, match="run this again"):
                work(job, progress)
        finally:
            processes.end(process, patience=0)
        adding.result()
    own.start()
    stored = stored_triples(cypher_of(own))
    live = [row for row in stored if row[0] == "live"]
    assert {resource for _, _, resource in live} >= set(acknowledged)
    assert all(tags == ["a", "b"] for tags in by_post(live).values())
    stored = [row for row in stored if row[0] != "live"]
    assert stored not in (before, after)
    assert_whole_posts(stored, job)
    monkeypatch.setattr(removal, "BATCH_SIZE", 5000)
    assert_finishes(job, cypher_of(own), live)


@pytest.mark.skipif(sys.platform != "linux", reason="it limits the file size of a running process")
@pytest.mark.slow
def test_a_full_disk_is_a_clear_error_and_loses_nothing(own, monkeypatch):
    """Under a limit on file size, the server's writes fail as they do on a full disk."""
    with folkgraph.connect() as graph:
        graph.add("live", "page", "a")
    monkeypatch.setattr(load, "BATCH_SIZE", 500)
    log = max((own.folder / "data" / "transactions" / "neo4j").glob("neostore.transaction.db.*"))
    room = log.stat().st_size + 600_000
    psutil.Process(own.status().pid).rlimit(psutil.RLIMIT_FSIZE, (room, room))
    for _ in range(2):
        with pytest.raises(DatabaseError, match=r"disk[\s\S]*db stop"):
            work("load")
    own.stop()
    own.start()
    assert_whole_posts([row for row in stored_triples(cypher_of(own)) if row[0] != "live"], "load")
    assert_finishes("load", cypher_of(own), [("live", "a", "page")])


@pytest.mark.slow
def test_a_backup_is_restored_and_a_bad_one_replaces_nothing(own, tmp_path, monkeypatch):
    cypher, dump = cypher_of(own), tmp_path / "last night's, (1).dump"
    work("load")
    work("merge")
    assert run_json("db", "backup", dump)["assignments"] == len(MERGED)
    assert (list(tmp_path.iterdir()), dump.stat().st_mode & 0o077) == ([dump], 0)
    assert "--overwrite" in run("db", "backup", dump, exit_code=1).stderr
    run("remove", "--user", "u1", "--yes")
    changed = stored_triples(cypher)

    assert f"{len(changed):,} assignments" in run("db", "restore", dump, exit_code=1).stderr
    (cut := tmp_path / "cut.dump").write_bytes(dump.read_bytes()[:20_000])
    assert "unchanged" in run("db", "restore", cut, "--yes", exit_code=1).stderr
    cypher("MATCH (state:FolkGraph) SET state.formatVersion = 2")
    for command in (["backup", tmp_path / "new.dump"], ["restore", dump, "--yes"]):
        assert "format version 2" in run("db", *command, exit_code=1).stderr
    cypher("MATCH (state:FolkGraph) SET state.formatVersion = 0")
    with monkeypatch.context() as older:  # to which the dump's format is the newer one
        older.setattr("folkgraph.store.state.FORMAT_VERSION", 0)
        assert "was not restored" in run("db", "restore", dump, "--yes", exit_code=1).stderr
    cypher("MATCH (state:FolkGraph) SET state.formatVersion = 1")
    assert stored_triples(cypher) == changed

    run("db", "restore", dump, "--yes")
    assert stored_triples(cypher) == MERGED
    assert run_json("tags", "aliases") == {"t1": "t3", "t2": "t3"}
    assert not (own.folder / "staging").exists()


@pytest.mark.slow
def test_a_backup_of_a_mapped_graph_counts_the_querys_assignments(own, tmp_path):
    dump, triples = tmp_path / "mapped.dump", LOADED[:50]
    with driver_of(own) as driver, folkgraph.connect() as graph:
        add_bookmarks(driver.execute_query, triples)
        graph.rank(**MAPPING)
    assert "with 50 assignments" in run("db", "backup", dump).stdout
    assert "50 assignments" in run("db", "restore", dump, exit_code=1).stderr
    assert run_json("db", "restore", dump, "--yes")["users"] == len({user for user, _, _ in triples})


def test_only_the_managed_server_is_backed_up(database, tmp_path):
    for command in ("backup", "restore"):
        assert "a server of your own" in run("db", command, tmp_path / "x.dump", exit_code=1).stderr
