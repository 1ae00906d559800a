"""Two ways to tell that the data has not changed: a cheap one that is often unsure, and an exact one."""

import hashlib

import numpy as np

from folkgraph.data import Folksonomy
from folkgraph.settings import KINDS
from folkgraph.store.database import Database
from folkgraph.store.statements import statement


def fingerprint(data: Folksonomy, of_assignments: int | None = None) -> str:
    """Equal for equal sets of assignments, whatever their times, titles and node ids.

    `of_assignments` is their `Triples.digest`, for when `data` has only the names.
    """
    digest = hashlib.sha256(b"%d " % (data.triples.digest() if of_assignments is None else of_assignments))
    for kind in KINDS:
        offsets, text = data.names(kind).buffers
        digest.update(np.array(len(offsets) - 1, "<i8").data)
        digest.update(np.diff(offsets).astype("<i8").data)
        digest.update(text[offsets[0] :].data)
    return digest.hexdigest()


def database_id(database: Database) -> str:
    return str(database.read(statement("identify"))[0]["id"])


def moment(database: Database) -> str | None:
    """A value that stays the same while nothing commits. Take it before the read that it vouches for.

    None where the server will not say when it started: a restored backup repeats bookmarks.
    """
    started, bookmark = database.position()
    return None if started is None else f"{started} {bookmark}"
