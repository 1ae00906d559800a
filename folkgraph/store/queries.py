"""Queries that only read: a user's, and those of `cypher/library`."""

import re
from dataclasses import dataclass
from typing import Any

from folkgraph.errors import InputError
from folkgraph.settings import KINDS, Kind
from folkgraph.store.database import Database, Transaction
from folkgraph.store.statements import CYPHER, filled

Records = list[dict[str, Any]]


@dataclass(frozen=True)
class LibraryQuery:
    name: str
    text: str

    @property
    def summary(self) -> str:
        return self.text.partition("\n")[0].removeprefix("// ")

    @property
    def parameters(self) -> list[str]:
        return list(dict.fromkeys(re.findall(r"\$(\w+)", self.text)))

    @property
    def best_of(self) -> Kind | None:
        """The kind whose best nodes it lists, by rank or in a topic."""
        return next((kind for kind in KINDS if self.name in (f"top_{kind}s", f"topic_{kind}s")), None)

    def with_topic(self, topic: str | None) -> str:
        """The name goes into the text, since a key given as a parameter would use no index."""
        return self.text if topic is None else filled(self.text, topic=topic)


def library() -> dict[str, LibraryQuery]:
    paths = sorted((CYPHER / "library").glob("*.cypher"))
    return {path.stem: LibraryQuery(path.stem, path.read_text(encoding="utf-8")) for path in paths}


def run_read_only(database: Database, query: str, parameters: dict[str, Any]) -> Records:
    def work(transaction: Transaction) -> Records:
        _columns(transaction, query, parameters)
        return transaction.run(query, parameters).data()

    return database.transact(work, write=False)


def read_only_columns(database: Database, query: str) -> list[str]:
    """Without running the query. It is refused if it does more than read."""
    return database.transact(lambda transaction: _columns(transaction, query, {}), write=False)


def _columns(transaction: Transaction, query: str, parameters: dict[str, Any]) -> list[str]:
    # A read transaction stops writes to the graph, but not commands and procedures that act on the server.
    result = transaction.run(f"EXPLAIN\n{query}", parameters)
    columns, explained = list(result.keys()), result.consume()
    if explained.query_type != "r" or _terminates(explained.plan or {}):
        raise InputError("This query does more than read, so it was not run. Use cypher-shell or a driver for it.")
    return columns


def _terminates(plan: dict[str, Any]) -> bool:
    """Neo4j counts TERMINATE TRANSACTIONS as a read."""
    return plan.get("operatorType", "").startswith("Terminate") or any(map(_terminates, plan.get("children", [])))
