"""Making stored posts exactly those of a file, by writing the difference. A post changes in one transaction."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from folkgraph.data import Folksonomy
from folkgraph.data.names import as_mask
from folkgraph.progress import Progress
from folkgraph.store.database import Database, Transaction
from folkgraph.store.exports import Details
from folkgraph.store.native.editing import removal
from folkgraph.store.native.editing.deletion import Removed, trim_posts
from folkgraph.store.native.editing.merges import follow_aliases, read_aliases
from folkgraph.store.native.export import export, export_users
from folkgraph.store.native.loading.difference import Comparison, compare
from folkgraph.store.native.loading.load import write_difference
from folkgraph.store.native.posts import Rows, batch_parameters, merge_posts, post_keys
from folkgraph.store.state import count
from folkgraph.store.statements import statement

# Reading by name is many times slower than an export, so it pays only for a small part of the store.
_BY_USER_BELOW = 1 / 30


@dataclass(frozen=True)
class SyncPlan:
    data: Folksonomy
    stored: Folksonomy
    difference: Comparison
    surplus: Rows  # of `stored`, to be removed
    in_scope: int  # stored assignments that the data is to stand for


def plan_sync(
    database: Database, data: Folksonomy, users: pa.Array, progress: Progress, *, sync: bool, everyone: bool
) -> SyncPlan:
    """Reads only. The data stands for all that `users` have, or `everyone`. Without `sync`, it only adds."""
    sizes, data = count(database), follow_aliases(data, read_aliases(database))
    if everyone or len(data) >= _BY_USER_BELOW * sizes.assignments or len(users) > _BY_USER_BELOW * sizes.assignments:
        stored = export(database, Details.of(data), progress, keep_case=data.keep_case).data
    else:
        stored = export_users(database, users, keep_case=data.keep_case)
    difference = compare(data, stored, retime=sync)
    in_scope = (as_mask(pc.is_in(stored.users.array, users))[stored.user_ids] | everyone) & sync
    return SyncPlan(data, stored, difference, np.flatnonzero(difference.surplus & in_scope), int(in_scope.sum()))


def apply_sync(database: Database, plan: SyncPlan, progress: Progress) -> tuple[int, Removed]:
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
    _, batch_starts = np.unique(np.cumsum(losses + gains) // removal.BATCH_SIZE, return_index=True)
    removed = Removed()
    for done, rows in enumerate(np.split(plan.surplus, starts[batch_starts])[1:], 1):
        gained = changed[np.isin(changed_posts, difference.posts[rows])]
        more, fewer = database.transact(partial(_rewrite, plan, gained, rows), write=True)
        added, removed = added + more, removed + fewer
        progress("Removing assignments", done, len(batch_starts))
    return added, removed


def _rewrite(plan: SyncPlan, gained: Rows, lost: Rows, transaction: Transaction) -> tuple[int, Removed]:
    stored = plan.stored
    added = merge_posts(transaction, batch_parameters(plan.data, gained), retime=True) if len(gained) else []
    _, starts = np.unique(stored.posts_of(lost), return_index=True)
    keys = post_keys(stored, stored.user_ids[lost[starts]], stored.resource_ids[lost[starts]]).to_pylist()
    names, bounds = stored.tags.take(stored.tag_ids[lost]), [*starts, len(lost)]
    found = list(transaction.run(statement("native/load/read_posts"), keys=keys))
    tags = [names[bounds[position] : bounds[position + 1]] for position, *_ in found]
    return sum(added), trim_posts(transaction, [post for _, post, *_ in found], tags)
