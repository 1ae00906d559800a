"""Making stored posts exactly those of a file, by writing the difference. A post changes in one transaction."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa

from folkgraph.data import NO_TIME, Folksonomy
from folkgraph.progress import Progress
from folkgraph.settings import KINDS
from folkgraph.store import selections
from folkgraph.store.database import Database, Transaction
from folkgraph.store.difference import Comparison, compare
from folkgraph.store.export import export
from folkgraph.store.load import write_difference
from folkgraph.store.posts import Rows, batch_parameters, merge_posts, post_keys
from folkgraph.store.state import count
from folkgraph.store.statements import statement
from folkgraph.store.trimming import Removed, trim_posts

# Reading by name is many times slower than an export, so it pays only for a small part of the store.
_BY_USER_BELOW = 1 / 30
_USERS_AT_ONCE = 1_000
_ROW = pa.schema({**dict.fromkeys([*KINDS, "title"], pa.large_string()), "time": pa.int64()})


@dataclass(frozen=True)
class Plan:
    data: Folksonomy
    stored: Folksonomy
    difference: Comparison
    surplus: Rows  # of `stored`, to be removed
    in_scope: int  # stored assignments that the data is to stand for


def plan(database: Database, data: Folksonomy, progress: Progress, *, sync: bool, everyone: bool) -> Plan:
    """Reads only. Without `sync`, it is the plan of a load that only adds."""
    if everyone or len(data) >= _BY_USER_BELOW * count(database).assignments:
        wanted = {"times": data.times is not None, "titles": data.titles is not None}
        stored = export(database, keep_case=data.keep_case, progress=progress, **wanted).data
    else:
        stored = _read_users(database, data)
    difference = compare(data, stored, retime=sync)
    in_scope = (difference.in_scope | everyone) & sync
    return Plan(data, stored, difference, np.flatnonzero(difference.surplus & in_scope), int(in_scope.sum()))


def apply(database: Database, plan: Plan, progress: Progress) -> tuple[int, Removed]:
    """Additions go first, so that a name which only moves to another post keeps its node."""
    data, stored, difference = plan.data, plan.stored, plan.difference
    changed = np.flatnonzero(difference.changed)
    changed_posts = data.posts_of(changed)
    # A post that gains and loses tags does both at once.
    later = np.isin(changed_posts, difference.posts[plan.surplus])
    first = difference.changed.copy()
    first[changed[later]] = False
    added = write_difference(database, data, replace(difference, changed=first), progress, retime=True)

    _, starts, losses = np.unique(stored.posts_of(plan.surplus), return_index=True, return_counts=True)
    posts = difference.posts[plan.surplus[starts]]
    gains = np.searchsorted(changed_posts, posts, side="right") - np.searchsorted(changed_posts, posts)
    _, batch_starts = np.unique(np.cumsum(losses + gains) // selections.BATCH_SIZE, return_index=True)
    removed = Removed()
    for done, rows in enumerate(np.split(plan.surplus, starts[batch_starts])[1:], 1):
        gained = changed[np.isin(changed_posts, difference.posts[rows])]
        more, fewer = database.transact(partial(_rewrite, plan, gained, rows), write=True)
        added, removed = added + more, removed + fewer
        progress("Removing assignments", done, len(batch_starts))
    return added, removed


def _rewrite(plan: Plan, gained: Rows, lost: Rows, transaction: Transaction) -> tuple[int, Removed]:
    stored = plan.stored
    added = merge_posts(transaction, batch_parameters(plan.data, gained), retime=True) if len(gained) else 0
    _, starts = np.unique(stored.posts_of(lost), return_index=True)
    keys = post_keys(stored, stored.user_ids[lost[starts]], stored.resource_ids[lost[starts]]).to_pylist()
    names, bounds = stored.tags.take(stored.tag_ids[lost]), [*starts, len(lost)]
    found = list(transaction.run(statement("find_posts"), keys=keys))
    tags = [names[bounds[position] : bounds[position + 1]] for position, _ in found]
    return added, trim_posts(transaction, [post for _, post in found], tags)


def _read_users(database: Database, data: Folksonomy) -> Folksonomy:
    parts = [_ROW.empty_table()]
    for start in range(0, len(data.users), _USERS_AT_ONCE):
        users = data.users.array[start : start + _USERS_AT_ONCE].to_pylist()
        rows = database.read(statement("read_assignments_of"), users=users, noTime=int(NO_TIME))
        parts.append(pa.Table.from_pylist(list(map(dict, rows)), _ROW))
    table = pa.concat_tables(parts)
    users, tags, resources, titles, times = (column.combine_chunks() for column in table.columns)
    each = np.arange(len(table))
    return Folksonomy.from_ids(users, tags, resources, each, each, each, times.to_numpy(), titles, data.keep_case)
