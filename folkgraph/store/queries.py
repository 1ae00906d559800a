"""Queries that only read."""

from collections.abc import Sequence
from typing import Any

from folkgraph.errors import InputError
from folkgraph.store.database import Database, Transaction
from folkgraph.store.statements import statement


def run_read_only(database: Database, query: str, parameters: dict[str, Any]) -> list[dict[str, Any]]:
    def work(transaction: Transaction) -> list[dict[str, Any]]:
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


def read_titles(database: Database, resources: Sequence[str]) -> dict[str, str]:
    found = database.read_living(statement("read_titles_by_name"), names=list(resources))
    return {record["name"]: record["title"] for record in found}
