"""What each test needs beyond Python, read from its code and its fixtures. It decides `--quick` and the order."""

import inspect
from enum import Enum

import pytest

from folkgraph.localdb import server


class Need(Enum):
    """Each value is roughly the seconds that such a test takes."""

    NOTHING = 0.1
    SHARED_SERVER = 2
    MORE = 8  # a server of its own, a browser or a cluster
    REAL_DATA = 40


_STARTERS = {"ManagedServer", "local_cluster", "LocalCluster", "sync_playwright"}


def _names_used(item):
    definitions = item._fixtureinfo.name2fixturedefs.values()
    functions = [item.function, *(each.func for overrides in definitions for each in overrides)]
    return {name for function in functions for name in inspect.unwrap(function).__code__.co_names}


def bare_database(item):
    """Whether the test must find no index of the store's. An application's database has none."""
    return bool(item.get_closest_marker("bare")) or "add_bookmarks" in _names_used(item)


def need_of(item):
    if "real_data" in item.fixturenames:
        return Need.REAL_DATA
    if _names_used(item) & _STARTERS:
        return Need.MORE
    return Need.SHARED_SERVER if "server" in item.fixturenames else Need.NOTHING


def slow_files_first(items):
    """So that no process is left with a long file when the others are done. A file's tests keep their order."""
    weights = {}
    for item in items:
        weights[item.path] = weights.get(item.path, 0) + need_of(item).value * (not item.get_closest_marker("skip"))
    return sorted(items, key=lambda item: -weights[item.path])


def skip_whatever_starts_a_server(patch):
    """For the tests whose server starts on demand, which their code does not show."""
    patch.setattr(server, "prepare_runtime", lambda *arguments: pytest.skip("--quick starts no server"))
