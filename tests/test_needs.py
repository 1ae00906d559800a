import subprocess
import sys
from pathlib import Path

SAMPLE = """
import pytest
from folkgraph import localdb

@pytest.fixture
def indirect(database): pass

@pytest.fixture
def workers(): local_cluster(2)

def test_plain(tmp_path): pass
def test_through_another_fixture(indirect): assert False
def test_on_a_cluster(workers): assert False
def test_with_its_own_server(): assert not localdb.ManagedServer
def test_asking_late(request): request.getfixturevalue("database")
def test_starting_on_demand(isolated_settings): getattr(localdb, "Managed" + "Server")(isolated_settings).start()
"""


def test_quick_runs_only_what_needs_nothing(tmp_path):
    (tmp_path / "test_sample.py").write_text(SAMPLE)
    command = [sys.executable, "-m", "pytest", "-p", "tests.conftest", "--quick", "-q", f"--rootdir={tmp_path}"]
    run = subprocess.run([*command, tmp_path], cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert "1 passed, 2 skipped, 3 deselected" in run.stdout
