"""Adding assignments over Bolt. Each transaction holds whole posts, and running it again adds only what is missing."""

from contextlib import suppress
from functools import partial

import numpy as np

from folkgraph.data import Folksonomy
from folkgraph.progress import Progress, silent
from folkgraph.settings import KINDS, Kind
from folkgraph.store.database import Database, each_in_parallel
from folkgraph.store.exports import Details, NodeIds
from folkgraph.store.failures import AlreadyExistsError
from folkgraph.store.native.editing.merges import follow_aliases, merge_tags, read_aliases
from folkgraph.store.native.export import export
from folkgraph.store.native.loading.difference import Difference, compare, described
from folkgraph.store.native.posts import (
    Rows,
    batch_parameters,
    batches,
    create_posts,
    description_parameters,
    merge_posts,
    write_descriptions,
)
from folkgraph.store.state import count
from folkgraph.store.statements import statement

BATCH_SIZE = 2_500  # assignments or names in a transaction; with more, the server spends longer collecting garbage
# Reading a stored assignment costs a small part of merging one, so comparing pays up to this ratio of sizes.
_COMPARE_UP_TO = 10


def load(database: Database, data: Folksonomy, progress: Progress = silent) -> int:
    """Into a prepared store. Returns the number of assignments that were not there before."""
    aliases = read_aliases(database)
    data = follow_aliases(data, aliases)
    added = write_difference(database, data, _difference(database, data, progress), progress)
    for alias, tag in read_aliases(database).items() - aliases.items():  # merged while we wrote under the old name
        merge_tags(database, [alias], tag, progress)
    return added


def write_difference(
    database: Database, data: Folksonomy, difference: Difference, progress: Progress, *, retime: bool = False
) -> int:
    new, changed = np.flatnonzero(difference.new), np.flatnonzero(difference.changed)
    if len(new) + len(changed) > BATCH_SIZE:
        # Up front, or the threads would wait for each other to commit the names that their batches share.
        nodes = {kind: _merge_names(database, data, kind, difference, progress) for kind in KINDS}
    else:
        nodes = {}

    def create(rows: Rows) -> int:
        if nodes:
            work = partial(create_posts, parameters=batch_parameters(data, rows, nodes))
            with suppress(AlreadyExistsError):  # another writer made one of these posts first
                if database.transact(work, write=True):
                    return len(rows)
        return merge(rows)

    def merge(rows: Rows) -> int:
        work = partial(merge_posts, parameters=batch_parameters(data, rows), retime=retime)
        return sum(database.transact(work, write=True))

    added = sum(each_in_parallel(create, list(batches(data, new, BATCH_SIZE)), "Writing posts", progress))
    added += sum(each_in_parallel(merge, list(batches(data, changed, BATCH_SIZE)), "Merging posts", progress))
    _write_descriptions(database, data, np.flatnonzero(difference.described), progress)
    return added


def _difference(database: Database, data: Folksonomy, progress: Progress) -> Difference:
    stored = count(database).assignments
    if 0 < stored <= _COMPARE_UP_TO * len(data):
        return compare(data, export(database, Details.of(data), progress, keep_case=data.keep_case).data)
    return Difference(np.full(len(data), stored == 0), np.full(len(data), stored > 0), described(data))


def _merge_names(
    database: Database, data: Folksonomy, kind: Kind, difference: Difference, progress: Progress
) -> NodeIds:
    """Returns the node id of each name that is to be written."""
    nodes = np.full(len(data.names(kind)), -1, np.int64)

    def merge(ids: Rows) -> None:
        nodes[ids] = database.write(statement("native/load/merge_names", kind), names=data.names(kind).take(ids))[0][0]

    used = np.flatnonzero(np.bincount(data.ids(kind)[difference.new | difference.changed]))
    each_in_parallel(merge, _chunks(used, BATCH_SIZE), f"Writing {kind}s", progress)
    return nodes


def _write_descriptions(database: Database, data: Folksonomy, resources: Rows, progress: Progress) -> None:
    def write(ids: Rows) -> None:
        database.transact(partial(write_descriptions, parameters=description_parameters(data, ids)), write=True)

    size = BATCH_SIZE if data.texts is None else BATCH_SIZE // 5 + 1  # a text may be a thousand times a name's length
    each_in_parallel(write, _chunks(resources, size), "Writing titles and texts", progress)


def _chunks(ids: Rows, size: int) -> list[Rows]:
    return [ids[start : start + size] for start in range(0, len(ids), size)]
