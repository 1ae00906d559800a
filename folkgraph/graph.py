"""A folksonomy in Neo4j, as Python code uses it."""

import os
from typing import Any

import neo4j

from folkgraph.errors import InputError
from folkgraph.jobs.editing import Editing
from folkgraph.jobs.managed import Managed
from folkgraph.jobs.ranks import Ranks
from folkgraph.progress import Progress, silent
from folkgraph.settings import home
from folkgraph.store.database import Database
from folkgraph.store.failures import FROM_ENVIRONMENT


class Graph(Editing, Ranks):
    """Made by `connect()`. Close it, or use it in a `with` block."""


def connect(
    uri: str | None = None,
    *,
    auth: Any = None,
    database: str | None = None,
    driver: neo4j.Driver | None = None,
    progress: Progress = silent,
) -> Graph:
    """The store on your own driver, at `uri`, at `NEO4J_URI`, or else in the managed Neo4j, which starts on first use.

    The other `NEO4J_*` settings apply only along with `NEO4J_URI`, so that its password never goes to another server.
    """
    if driver is not None:
        if uri is not None or auth is not None:
            raise InputError("A driver already has its URI and login. Give either driver=, or a URI and auth=.")
        return Graph(Database(driver, database), progress)
    if uri is None and (uri := os.environ.get("NEO4J_URI", "").strip() or None):
        database = database or os.environ.get("NEO4J_DATABASE") or None
        if auth is None and (password := os.environ.get("NEO4J_PASSWORD")):
            auth = (os.environ.get("NEO4J_USERNAME") or "neo4j", password)
        return Graph(Database.open(uri, auth, database, FROM_ENVIRONMENT), progress)
    if uri is not None:
        return Graph(Database.open(uri, auth, database), progress)
    if auth is not None or database is not None:
        raise InputError("auth= and database= are for a server of your own. Give its URI too, or set NEO4J_URI.")
    return Graph(Managed(home(), progress), progress)
