"""What merged tags are called now: one `(:FolkGraphAlias {name, tag})` for each."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from folkgraph.data import Folksonomy
from folkgraph.store.database import Database, Transaction
from folkgraph.store.statements import statement


def read_aliases(database: Database) -> dict[str, str]:
    """From each alias to its tag, with chains followed to their end."""
    stored = {record["name"]: record["tag"] for record in database.read_living(statement("read_aliases"))}
    ends = {alias: _end_of_chain(alias, stored) for alias in stored}
    return {alias: tag for alias, tag in ends.items() if tag not in stored}


def _end_of_chain(name: str, stored: Mapping[str, str]) -> str:
    seen = set()
    while name in stored and name not in seen:  # a merge makes no loop, but plain Cypher can
        seen.add(name)
        name = stored[name]
    return name


def find_aliases(transaction: Transaction, tags: Sequence[str]) -> dict[str, str]:
    """Those of the tags that are aliases. A merge keeps every alias one step from its tag."""
    return {record["name"]: record["tag"] for record in transaction.run(statement("find_aliases"), names=tags)}


def follow_aliases(data: Folksonomy, aliases: Mapping[str, str]) -> Folksonomy:
    """The data with each alias replaced by its tag."""
    if not aliases:
        return data
    old, new = (pa.array(list(names), pa.large_string()) for names in (aliases, aliases.values()))
    targets = new.take(pc.index_in(data.tags.array, old))
    if targets.null_count == len(targets):
        return data
    names = data.users.array, pc.coalesce(targets, data.tags.array), data.resources.array
    ids = data.user_ids, data.tag_ids, data.resource_ids
    return replace(
        Folksonomy.from_ids(*names, *ids, data.times, data.titles, data.keep_case, data.texts), report=data.report
    )
