"""Adding assignments over Bolt. Each transaction holds whole posts, and running it again adds only what is missing."""

from collections.abc import Callable, Sequence

import numpy as np

from folkgraph.data import Folksonomy
from folkgraph.progress import Progress, silent
from folkgraph.settings import KINDS, Kind
from folkgraph.store.aliases import follow_aliases, read_aliases
from folkgraph.store.database import Database, in_parallel
from folkgraph.store.difference import Difference, compare, titled
from folkgraph.store.export import export
from folkgraph.store.failures import AlreadyExistsError
from folkgraph.store.merging import merge_tags
from folkgraph.store.posts import Rows, batch_parameters, batches, merge_posts
from folkgraph.store.state import count, prepare
from folkgraph.store.statements import statement

BATCH_SIZE = 2_500  # assignments or names in a transaction; with more, the server spends longer collecting garbage
# Reading a stored assignment costs a small part of merging one, so comparing pays up to this ratio of sizes.
_COMPARE_UP_TO = 10


def load(database: Database, data: Folksonomy, progress: Progress = silent) -> int:
    """Returns the number of assignments that were not there before."""
    prepare(database, keep_case=data.keep_case)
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
        for kind in KINDS:
            _merge_names(database, data, kind, difference, progress)

    def create(rows: Rows) -> int:
        try:
            database.write(statement("create_posts"), **batch_parameters(data, rows))
        except AlreadyExistsError:  # another writer made one of these posts first
            return merge(rows)
        return len(rows)

    def merge(rows: Rows) -> int:
        parameters = batch_parameters(data, rows)
        return database.transact(lambda transaction: merge_posts(transaction, parameters, retime=retime), write=True)

    added = _write("Writing posts", create, list(batches(data, new, BATCH_SIZE)), progress)
    added += _write("Merging posts", merge, list(batches(data, changed, BATCH_SIZE)), progress)
    _write_titles(database, data, np.flatnonzero(difference.retitled), progress)
    return added


def _difference(database: Database, data: Folksonomy, progress: Progress) -> Difference:
    stored = count(database).assignments
    if 0 < stored <= _COMPARE_UP_TO * len(data):
        wanted = {"times": data.times is not None, "titles": data.titles is not None}
        return compare(data, export(database, keep_case=data.keep_case, progress=progress, **wanted).data)
    return Difference(np.full(len(data), stored == 0), np.full(len(data), stored > 0), titled(data))


def _merge_names(database: Database, data: Folksonomy, kind: Kind, difference: Difference, progress: Progress) -> None:
    def merge(ids: Rows) -> int:
        database.write(statement("merge_names", kind), names=data.names(kind).take(ids))
        return len(ids)

    used = np.flatnonzero(np.bincount(data.ids(kind)[difference.new | difference.changed]))
    _write(f"Writing {kind}s", merge, _chunks(used), progress)


def _write_titles(database: Database, data: Folksonomy, resources: Rows, progress: Progress) -> None:
    if (titles := data.titles) is None:
        return

    def write(ids: Rows) -> int:
        database.write(
            statement("write_titles"), names=data.resources.take(ids), titles=titles.take(ids).to_pylist(), texts=[]
        )
        return len(ids)

    _write("Writing titles", write, _chunks(resources), progress)


def _chunks(ids: Rows) -> list[Rows]:
    return [ids[start : start + BATCH_SIZE] for start in range(0, len(ids), BATCH_SIZE)]


def _write(label: str, write: Callable[[Rows], int], work: Sequence[Rows], progress: Progress) -> int:
    total = 0
    for done, written in enumerate(in_parallel(write, work), 1):
        total += written
        progress(label, done, len(work))
    return total
