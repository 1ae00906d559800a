"""Fixtures for every test. None of them can reach the user's own server or home."""

import os
import tempfile
from pathlib import Path

import pandas  # noqa: F401, or a command that runs in this process would hide it from Arrow and the driver
import pytest
from hypothesis import HealthCheck, settings

from tests import needs, servers

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("quick")

SUMMARY = pytest.StashKey[list[str]]()


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="only what needs no server, browser, cluster or real data")
    parser.addoption("--slow", action="store_true", help="also the tests that are marked slow")


def pytest_configure(config):
    config.addinivalue_line("markers", "bare: the database starts without the store's constraints and indexes")
    config.addinivalue_line("markers", "slow: too long for CI, so it runs only with --slow")
    # A worker of pytest-xdist hands its `workeroutput` to the process that prints.
    config.stash[SUMMARY] = getattr(config, "workeroutput", {}).setdefault("summary", [])
    # Fixtures of a wider scope run before `isolated_settings`.
    for name in _neo4j_settings():
        del os.environ[name]
    # The tests' servers are gone before Java's optimising compiler would have paid for itself.
    os.environ.setdefault("JAVA_TOOL_OPTIONS", servers.QUICK_JAVA)
    # LightGBM's threads would spin while they wait, on cores that other test processes need.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    # Or what a command prints would depend on the machine's speed.
    os.environ["FOLKGRAPH_PROGRESS_SECONDS"] = "0"


def pytest_collection_modifyitems(config, items):
    for item in items:
        if item.get_closest_marker("slow") and not config.getoption("slow"):
            item.add_marker(pytest.mark.skip(reason="it runs with --slow"))
    if config.getoption("quick"):
        slow = {item for item in items if needs.need_of(item) is not needs.Need.NOTHING}
        config.hook.pytest_deselected(items=list(slow))
        items[:] = [item for item in items if item not in slow]
    if hasattr(config, "workerinput"):
        items[:] = needs.slow_files_first(items)


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node):
    node.config.stash[SUMMARY].extend(getattr(node, "workeroutput", {}).get("summary", []))


def pytest_terminal_summary(terminalreporter, config):
    for line in dict.fromkeys(config.stash[SUMMARY]):
        terminalreporter.write_line(line)


def _neo4j_settings():
    return [name for name in os.environ if name.startswith("NEO4J_")]


@pytest.fixture(scope="session", autouse=True)
def _isolated_session(pytestconfig, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FOLKGRAPH_HOME", str(tmp_path_factory.mktemp("session-home")))
        if pytestconfig.getoption("quick"):
            needs.skip_whatever_starts_a_server(patch)
        yield


@pytest.fixture(autouse=True)
def isolated_settings(monkeypatch, tmp_path_factory):
    """No NEO4J_* setting, and an empty FOLKGRAPH_HOME, whose server is stopped if the test started one."""
    for name in _neo4j_settings():
        monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("FOLKGRAPH_HOME", str(home))
    yield home
    servers.stop_any_in(home)


@pytest.fixture(scope="session")
def server(request, tmp_path_factory):
    """The Address of the Neo4j that all tests share."""
    if request.config.getoption("quick"):  # asked for while the test runs
        pytest.skip("--quick starts no server")
    summary = request.config.stash[SUMMARY]
    with servers.running_server(tmp_path_factory.mktemp("server")) as running:
        summary.append(f"Database tests ran on {running.description}.")
        yield running.address
        if request.session.testsfailed:
            folder = Path(tempfile.mkdtemp(prefix="folkgraph-server-logs-"))
            running.save_logs(folder)
            summary.append(f"The server's logs are in {folder}.")


@pytest.fixture(scope="session")
def _server_driver(server):
    from neo4j import GraphDatabase

    with GraphDatabase.driver(server.uri, auth=(server.username, server.password)) as driver:
        yield driver


@pytest.fixture
def database(request, server, _server_driver, isolated_settings, monkeypatch):
    """The shared server's Address, with NEO4J_* set to it. It has no nodes, and the store's indexes unless `bare`."""
    servers.empty(_server_driver, bare=needs.bare_database(request.node))
    for name, value in server.environment().items():
        monkeypatch.setenv(name, value)
    return server


@pytest.fixture(scope="session")
def real_data():
    """The folder of the real data sets, which the repository does not hold."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data sets are not in ../shared/data")
    return folder
