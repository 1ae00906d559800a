"""The columns `user`, `tag` and `resource` of an application's query, each of which holds either nodes or text."""

from collections.abc import Sequence

from folkgraph.errors import InputError
from folkgraph.settings import KINDS, Kind
from folkgraph.store.database import Database
from folkgraph.store.state import SavedMapping
from folkgraph.store.statements import statement

EXAMPLE = "End it like: RETURN person AS user, keyword AS tag, article AS resource"
_KNOWN = (*KINDS, "at", "title", "text")
_TEXT_TYPES = ("STRING", "INTEGER")


def check_columns(columns: Sequence[str]) -> None:
    if missing := [kind for kind in ("tag", "resource") if kind not in columns]:
        raise InputError(f"The query returns {', '.join(columns) or 'nothing'}, but no {missing[0]}. {EXAMPLE}")
    if "user" not in columns and (unknown := [column for column in columns if column not in _KNOWN]):
        raise InputError(
            f"The query returns no user, and a column {unknown[0]} that has no meaning here. "
            "If that is who tagged, return it AS user. If the data has no users, leave it out."
        )


def find_text_kinds(database: Database, query: str, columns: Sequence[str]) -> list[Kind]:
    """By the first row. With no rows it is all of them, since anything can be read as text."""
    for record in database.read(statement("mapped/read_first_row", query=query, columns=_three(columns))):
        for kind in KINDS:
            if not record[kind].startswith(("NODE", *_TEXT_TYPES)):
                raise wrong_type(kind, record[kind])
        return [kind for kind in KINDS if not record[kind].startswith("NODE")]
    return list(KINDS)


def wrong_type(kind: str, found: str) -> InputError:
    """`found` is the `valueType` of a value that the column cannot hold."""
    found = found.replace(" NOT NULL", "")
    if found.startswith("LIST"):
        return InputError(
            f"The query's {kind} is a list, but a row holds one {kind}. "
            f"Give each its own row, as in: UNWIND item.{kind}s AS {kind} RETURN {kind}, ..."
        )
    if found in ("NODE", *_TEXT_TYPES):
        now, before = ("a node", "text") if found == "NODE" else ("text", "a node")
        return InputError(
            f"The query's {kind} is {now} in some rows, but was {before} in its first row when the mapping was made. "
            "Return only nodes there, or only text, such as each node's name. A saved mapping then needs --save again."
        )
    return InputError(
        f"The query's {kind} is of type {found}, but it must be a node, text or a whole number. "
        "Return one of its properties, or convert it with toString()."
    )


def key_of(mapping: SavedMapping, kind: Kind) -> str:
    """Cypher for a node's id, or for the text. Any other value gives its type in a list, so it is never passed over."""
    types, key = ("STRING | INTEGER", "toStringOrNull") if kind in mapping.text_kinds else ("NODE", "id")
    return f"CASE WHEN {kind} IS :: {types} THEN {key}({kind}) ELSE [valueType({kind})] END"


def node_spread(variable: str) -> str:
    """Cypher for a number that spreads nodes over the shares of an export. Other values go to the first."""
    return f"CASE WHEN {variable} IS :: NODE THEN id({variable}) ELSE 0 END"


def spread_of(mapping: SavedMapping, kind: Kind) -> str:
    """Cypher has no hash of text, so that is made from its length and its last characters."""
    if kind not in mapping.text_kinds:
        return node_spread(kind)
    text, code = f"coalesce(toStringOrNull({kind}), '')", "size(split('0123456789abcdefghijklmnopqrstuvwxyz', c)[0])"
    return f"reduce(hash = size({text}), c IN split(right({text}, 4), '') | hash * 37 + {code})"


def row_parts(mapping: SavedMapping, spread_by: Kind) -> dict[str, str]:
    """For the statements that read assignments."""
    keys: dict[str, str] = {kind: key_of(mapping, kind) for kind in KINDS}
    return {**keys, "columns": _three(mapping.columns), "spread": spread_of(mapping, spread_by)}


def _three(columns: Sequence[str]) -> str:
    if "user" in columns:
        return "user, tag, resource"
    from folkgraph.data.files.assemble import DEFAULT_USER  # the readers of files are slow to import

    return f"'{DEFAULT_USER}' AS user, tag, resource"
