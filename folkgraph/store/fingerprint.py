"""Which database this is, and a cheap way to tell that it has not changed."""

from folkgraph.store.database import Database
from folkgraph.store.statements import statement


def database_id(database: Database) -> str:
    return str(database.read(statement("identify"))[0]["id"])


def moment(database: Database) -> str | None:
    """A value that stays the same while nothing commits. Take it before the read that it vouches for.

    None where the server will not say when it started: a restored backup repeats bookmarks.
    """
    started, bookmark = database.position()
    return None if started is None else f"{started} {bookmark}"
