"""The application's query: its checks, and what an export can tell from its last RETURN."""

import re
from collections.abc import Mapping, Sequence

from folkgraph.errors import InputError
from folkgraph.settings import KINDS, Kind
from folkgraph.store.database import Database
from folkgraph.store.mapped.columns import EXAMPLE, check_columns, find_text_kinds, node_spread
from folkgraph.store.queries import read_only_columns
from folkgraph.store.scores import LIST_KEYS
from folkgraph.store.state import SavedMapping

_LONGEST_KEY = 200
_UNION = re.compile(r"\bUNION\b", re.IGNORECASE)
_QUOTED_OR_COMMENT = re.compile(r"""('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`)|//[^\r\n]*|/\*.*?\*/""", re.DOTALL)


def mapping_for(database: Database, query: str, key: str, names: dict[Kind, str] | None) -> SavedMapping:
    """Check that the query only reads, and see which of its columns are nodes."""
    check_key(key)
    if key in (names or {}).values() or key in LIST_KEYS or key.startswith("folkrank_"):
        raise InputError(f"The property {key!r} holds names, suggestions or a topic. Choose another for the ranks.")
    if not (isinstance(query, str) and (query := bare(query))):
        raise InputError(f"The query is empty. {EXAMPLE}")
    columns = read_only_columns(database, query)
    check_columns(columns)
    return SavedMapping(query, key, names, columns, find_text_kinds(database, query, columns))


def name_properties(given: Mapping[str, str] | None) -> dict[Kind, str]:
    """`name` for each kind that is left out."""
    given = given or {}
    if unknown := given.keys() - set(KINDS):
        raise InputError(f"There is no kind {min(unknown)!r} to name. Choose from: {', '.join(KINDS)}.")
    for key in given.values():
        check_key(key)
    return {kind: given.get(kind, "name") for kind in KINDS}


def check_key(key: str) -> None:
    if not (isinstance(key, str) and 0 < len(key) <= _LONGEST_KEY and key.isprintable() and key == key.strip()):
        raise InputError(
            f"{key!r} cannot be a property's name. Give 1 to {_LONGEST_KEY} printable characters, "
            "with no space at either end."
        )


def bare(query: str) -> str:
    """With no comments and no last semicolon, so that it can be a subquery. Lines keep their numbers."""
    return _QUOTED_OR_COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n") or " ", query).rstrip(
        "; \t\r\n"
    )


def returned(query: str) -> tuple[int, dict[str, str]]:
    """Where the last RETURN starts, and each column's expression. No columns unless that clause is a plain list."""
    found = re.search(r"(?<![\w.:$])RETURN\s+(?:DISTINCT\s+)?([\w\s.,()*]*)\Z", query, re.IGNORECASE)
    if not found or re.search(r"\b(LIMIT|SKIP|OFFSET|UNION|NEXT|RETURN)\b", found[1], re.IGNORECASE):
        return 0, {}
    items, nested = re.split(r"(?i)\sORDER\s+BY\s", found[1])[0], 1
    while nested:
        items, nested = re.subn(r"\([^()]*\)", "?", items)
    parts = (re.split(r"\s+AS\s+", item.strip(), flags=re.IGNORECASE) for item in items.split(","))
    return found.start(), {part[-1]: part[0] for part in parts}


def for_one_share(query: str, wanted: Sequence[str] = KINDS, spread_by: Kind = "user") -> str:
    """The query with the export's filter on nodes before its RETURN, and only the wanted columns, where that is safe.

    Neo4j moves no filter into a subquery, but from there it moves it to the start, so that shares split the work.
    It would also compute the columns that nobody reads, and hold all rows for a DISTINCT or an ORDER BY.
    """
    start, columns = returned(query)
    if not columns.get(spread_by, "").isidentifier() or re.search(
        r"\b(NEXT\s|THEN\s+(MATCH|RETURN|WITH|UNWIND|CALL|OPTIONAL)\b)", query, re.IGNORECASE
    ):
        return query
    ending = query[start:]
    if all(re.fullmatch(r"[\w.]+", columns.get(name, "")) for name in wanted) and not _UNION.search(query):
        ending = "RETURN " + ", ".join(f"{columns[name]} AS {name}" for name in wanted)
    return f"{query[:start]} WITH * WHERE {node_spread(columns[spread_by])} % $shares = $share {ending}"


def resource_property(query: str, column: str) -> str | None:
    """The resource's property that the query returns in a column such as `title`, where it is that plain."""
    _, columns = returned(query)
    node, _, key = columns.get(column, "").partition(".")
    plain = key.isidentifier() and node == columns.get("resource") and not _UNION.search(query)
    return key if plain else None
