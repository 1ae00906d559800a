"""Posts on their way into Neo4j: their keys, batches that never split one, and the statements that write them."""

from collections.abc import Iterator, Mapping
from itertools import repeat
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from folkgraph.data import NO_TIME, Folksonomy
from folkgraph.data.names import Ids
from folkgraph.settings import Kind
from folkgraph.store import journal
from folkgraph.store.database import Transaction, unlogged
from folkgraph.store.exports import NodeIds
from folkgraph.store.statements import statement

Rows = NDArray[np.int64]  # positions of assignments in a Folksonomy, ascending


def post_keys(data: Folksonomy, user_ids: Ids, resource_ids: Ids) -> pa.LargeStringArray:
    """In Cypher, `size(user) + ':' + user + ':' + resource`. The length says where the user's name ends."""
    users = data.users.array.take(user_ids)
    lengths = pc.utf8_length(users).cast(pa.large_string())
    colon = pa.scalar(":", pa.large_string())
    return pc.binary_join_element_wise(lengths, users, data.resources.array.take(resource_ids), colon)


def batches(data: Folksonomy, rows: Rows, size: int) -> Iterator[Rows]:
    """Runs of `size` of the rows, each extended to the end of its last post."""
    start = 0
    while start < len(rows):
        last_row = rows[min(start + size, len(rows)) - 1]
        end_of_post = data.post_starts[np.searchsorted(data.post_starts, last_row, side="right")]
        end = int(np.searchsorted(rows, end_of_post))
        yield rows[start:end]
        start = end


def batch_parameters(data: Folksonomy, rows: Rows, nodes: Mapping[Kind, NodeIds] | None = None) -> dict[str, Any]:
    """What `merge_posts.cypher` takes, and with the node id of each name, what `create_posts.cypher` does."""
    _, starts = np.unique(data.posts_of(rows), return_index=True)
    user_ids, resource_ids = data.user_ids[rows[starts]], data.resource_ids[rows[starts]]
    users, post_users = np.unique(user_ids, return_inverse=True)
    resources, post_resources = np.unique(resource_ids, return_inverse=True)
    tags, assigned_tags = np.unique(data.tag_ids[rows], return_inverse=True)
    times = np.empty(0, np.int64) if data.times is None else data.times[rows]  # past a list's end, Cypher reads null
    distinct = np.unique(times[times != NO_TIME])
    seconds, microseconds = np.divmod(distinct, 1_000_000)
    ids = [nodes["user"][users], nodes["tag"][tags], nodes["resource"][resources]] if nodes else []
    return {
        "ids": [id_ for some in ids for id_ in some.tolist()],
        "users": data.users.take(users),
        "tags": data.tags.take(tags),
        "resources": data.resources.take(resources),
        "keys": post_keys(data, user_ids, resource_ids).to_pylist(),
        "postUsers": post_users.tolist(),
        "postResources": post_resources.tolist(),
        "starts": [*starts.tolist(), len(rows)],
        "assignedTags": assigned_tags.tolist(),
        "assignedTimes": np.ma.array(distinct.searchsorted(times), mask=times == NO_TIME).tolist(),
        "seconds": seconds.tolist(),
        "nanoseconds": (microseconds * 1000).tolist(),
    }


def create_posts(transaction: Transaction, parameters: dict[str, Any]) -> bool:
    """False, with nothing written, if one of the names has lost its node."""
    if not transaction.run(statement("native/load/create_posts"), unlogged(parameters)).value():
        return False
    users, resources = parameters["ids"], parameters["ids"][-len(parameters["resources"]) :]
    journal.note(
        map(users.__getitem__, parameters["postUsers"]), map(resources.__getitem__, parameters["postResources"])
    )
    return True


def merge_posts(transaction: Transaction, parameters: dict[str, Any], *, retime: bool = False) -> list[int]:
    """Returns, for each post, the number of assignments that were not there before."""
    (merged,) = transaction.run(statement("native/load/merge_posts"), unlogged(parameters), retime=retime)
    journal.note(merged["users"], merged["resources"])
    return list(merged["added"])


def write_descriptions(transaction: Transaction, parameters: dict[str, Any]) -> None:
    (described,) = transaction.run(statement("native/load/write_descriptions"), unlogged(parameters))
    journal.note(repeat(journal.NO_USER), described["resources"])


def description_parameters(data: Folksonomy, resources: Rows) -> dict[str, Any]:
    """What `write_descriptions.cypher` takes."""
    columns = {"names": data.resources.array, "titles": data.titles, "texts": data.texts}
    return {name: [] if some is None else some.take(resources).to_pylist() for name, some in columns.items()}
