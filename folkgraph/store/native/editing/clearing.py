"""The bulk of a large `clear`: whatever no application has touched goes without a look at its neighbours.

What is left, such as one post of each name that has to stay, is for the usual removal.
"""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from folkgraph.progress import Progress
from folkgraph.settings import KINDS, Kind
from folkgraph.store.database import Database, Transaction, each_in_parallel, in_parallel, unlogged
from folkgraph.store.failures import LostRace
from folkgraph.store.native.editing.deletion import OUR_KEYS, Removed, note_deleted
from folkgraph.store.statements import label, statement

_TYPES: dict[Kind, str] = {"user": "POSTED", "tag": "TAGGED", "resource": "ON"}
_READ_AT_ONCE = 100_000


def clear_unshared(database: Database, size: int, progress: Progress) -> Removed:
    """In transactions of about `size` assignments or names. The caller holds ids from reuse."""
    keys = database.property_keys()
    ours = {kind: [key for key in keys if re.fullmatch(OUR_KEYS[label(kind)], key)] for kind in KINDS}

    def read_shared(kind: Kind) -> list[int]:
        query = statement("native/clearing/read_shared", kind)
        return list(database.read(query, ours=ours[kind], type=_TYPES[kind])[0]["posts"])

    spared = [post for some in in_parallel(read_shared, KINDS) for post in some]
    posts = [partial(_delete_posts, ids) for ids in _batches(database, spared, 2 * size)]
    names = [
        partial(_delete_names, kind, ours[kind], first, last)
        for kind in KINDS
        for first, last in database.read(statement("native/export/read_slices", kind), width=size)
    ]
    write = partial(database.transact, write=True)
    removed = each_in_parallel(write, posts, "Clearing posts", progress)
    return sum(removed + each_in_parallel(write, names, "Clearing names", progress), Removed())


def _batches(database: Database, spared: list[int], edges: int) -> Iterator[np.ndarray]:
    for span in database.read(statement("native/export/read_slices", label="Post"), width=_READ_AT_ONCE):
        ids, sizes = map(np.array, database.read(statement("native/clearing/read_sizes"), **span)[0])
        ids, sizes = ids[free := ~np.isin(ids, spared)], sizes[free]
        yield from np.split(ids, np.flatnonzero(np.diff(np.cumsum(sizes + 1) // edges)) + 1)


def _delete_posts(ids: np.ndarray, transaction: Transaction) -> Removed:
    result = transaction.run(statement("native/clearing/delete_posts"), unlogged({"ids": ids.tolist()}))
    (went,) = result
    if result.consume().counters.relationships_deleted > went["edges"]:
        raise LostRace("Another writer keeps adding to the posts. Stop it, and run this again.")
    return Removed(went["assignments"], went["affected"], went["posts"])


def _delete_names(kind: Kind, ours: list[str], first: int, last: int, transaction: Transaction) -> Removed:
    query = statement("native/clearing/delete_names", kind)
    ((names,),) = transaction.run(query, ours=ours, first=first, last=last)
    return note_deleted(transaction, {other: names if other == kind else [] for other in KINDS})
