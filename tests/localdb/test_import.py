import itertools
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from folkgraph.errors import ServerError
from folkgraph.localdb import ManagedServer, processes
from folkgraph.localdb.staging import Staging, database_folders
from tests.servers import RELEASE, ask

NAMES = "MATCH (n) RETURN n.name ORDER BY n.name"
IMPORT = """import sys; from pathlib import Path; from folkgraph.localdb import ManagedServer
ManagedServer(Path(sys.argv[1]), release=sys.argv[2]).bulk_import({"Item": [Path(sys.argv[3])]}, {})"""


def files(managed, first, second):
    folder = managed.folder.parent / first
    folder.mkdir(parents=True, exist_ok=True)
    texts = {"header.csv": "name:ID", "nodes.csv": f"{first}\n{second}", "edges.csv": f":START_ID,:END_ID\n{first},b"}
    for name, text in texts.items():
        (folder / name).write_text(text + "\n")
    return {"Item": [folder / "header.csv", folder / "nodes.csv"]}, {"LINK": [folder / "edges.csv"]}


def is_empty(managed):
    return ask(managed.start(), NAMES) == []


def test_after_a_killed_and_a_failed_import_one_of_two_at_once_wins(managed):
    header = files(managed, "a", "b")[0]["Item"][0]
    with subprocess.Popen([sys.executable, "-c", IMPORT, managed.folder.parent, RELEASE.version, header]) as killed:
        while not (orphan := processes.find(f"-Dfolkgraph.staging={managed.folder / 'staging'}")):
            assert killed.poll() is None
            time.sleep(0.02)
        killed.kill()
    with pytest.raises(ServerError, match=r"(?s)database is unchanged.*missing"):
        managed.bulk_import(*files(managed, "a", "not-b"))
    assert not processes.is_alive(orphan)
    assert managed.holds_no_database()

    def load(name):
        own = ManagedServer(managed.folder.parent, release=RELEASE.version)
        return own.bulk_import(*files(own, name, "b"), still_empty=lambda: is_empty(own))

    with ThreadPoolExecutor() as pool:
        results = dict(zip(pool.map(load, "xy"), "xy", strict=True))
    assert set(results) == {True, False}
    assert ask(managed.address(), "MATCH (a:Item)-[:LINK]->(b:Item) RETURN a.name + b.name") == [results[True] + "b"]
    assert not managed.bulk_import(*files(managed, "z", "b"))
    assert ask(managed.address(), NAMES) == ["b", results[True]]


@pytest.mark.slow
def test_a_write_just_before_the_stop_is_kept_and_an_empty_database_is_replaced(managed):
    def write_at_the_last_moment(label, done, total):
        if label == "Stopping Neo4j" and not done:
            ask(managed.address(), "CREATE ({name: 'late'})")

    raced = ManagedServer(managed.folder.parent, release=RELEASE.version, progress=write_at_the_last_moment)
    address = managed.start()
    assert not raced.bulk_import(*files(managed, "a", "b"), still_empty=lambda: is_empty(managed))
    assert ask(address, NAMES) == ["late"]

    ask(address, "MATCH (n) DELETE n")
    assert managed.bulk_import(*files(managed, "a", "b"), still_empty=lambda: is_empty(managed))
    ask(address, "CREATE ({name: 'c'})")
    assert ask(address, NAMES) == ["a", "b", "c"]
    assert not list(managed.folder.glob("stag*"))


class Killed(BaseException):
    pass


def test_a_swap_that_dies_at_any_step_leaves_all_of_one_database(tmp_path):
    outcomes = []
    for fatal_step in itertools.count():
        home = tmp_path / str(fatal_step)
        for place, content in ((home, "old"), (home / "staging", "new")):
            for folder in database_folders(place):
                folder.mkdir(parents=True)
                (folder / content).touch()
        steps = itertools.count()

        def dying(action, steps=steps, fatal_step=fatal_step):
            def step(*arguments):
                if next(steps) == fatal_step:
                    raise Killed
                return action(*arguments)

            return step

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Path, "rename", dying(Path.rename))
            patch.setattr(shutil, "rmtree", dying(shutil.rmtree))
            try:
                Staging(home).accept()
                break
            except Killed:
                pass
        Staging(home).discard()
        Staging(home).finish_swap()
        outcomes.append([file.name for folder in database_folders(home) for file in folder.iterdir()])
    assert outcomes == [["old", "old"]] + [["new", "new"]] * 5
