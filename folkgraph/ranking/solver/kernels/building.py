"""Kernels that turn assignments, sorted by user and resource, into CSR rows without sorting them again."""

import numpy as np
from numpy.typing import NDArray

from folkgraph.compiler import kernel
from folkgraph.data.names import Ids
from folkgraph.ranking.solver.kernels.lanes import prefetch
from folkgraph.ranking.solver.kernels.rows import Offsets as Offsets
from folkgraph.ranking.solver.kernels.rows import Rows

Counts = NDArray[np.int32]
Nodes = NDArray[np.uint32]

# Writes land all over arrays that no cache holds, so each loop fetches a cursor far ahead, and then where it points.
_FAR, _NEAR = 48, 24


@kernel
def count(users: Ids, tags: Ids, resources: Ids, of_user: Counts, of_tag: Counts, of_resource: Counts) -> None:
    """Count each node's assignments. `of_resource` has a second column for its posts."""
    last, pairs = len(users) - 1, of_resource.reshape(-1)
    for row in range(len(users)):
        prefetch(of_tag, tags[min(row + _FAR, last)])
        prefetch(pairs, 2 * resources[min(row + _FAR, last)])
        of_user[users[row]] += 1
        of_tag[tags[row]] += 1
        of_resource[resources[row], 0] += 1
        of_resource[resources[row], 1] += row == 0 or (users[row] != users[row - 1]) | (
            resources[row] != resources[row - 1]
        )


@kernel
def list_by_resource(
    users: Ids, tags: Nodes, resources: Ids, first_user: int, cursors: Offsets, columns: Nodes
) -> None:
    """Write each post at its resource's cursor: the user's node, then the nodes of its tags."""
    one, last = np.uint64(1), len(users) - 1
    for row in range(len(users)):
        prefetch(cursors, resources[min(row + _FAR, last)])
        prefetch(columns, cursors[resources[min(row + _NEAR, last)]])
        cursor = cursors[resources[row]]
        columns[cursor] = first_user + users[row]
        cursor += np.uint64(row == 0 or (users[row] != users[row - 1]) | (resources[row] != resources[row - 1]))
        columns[cursor] = tags[row]
        cursors[resources[row]] = cursor + one


@kernel
def merge_repeats(starts: Offsets, columns: Nodes, weights: Counts, tags: int, entry_of: NDArray[np.int64]) -> None:
    """Shorten each row in place to distinct columns with weights. A user weighs as many as the tags after it.

    `entry_of` is scratch space for every column, filled with −1.
    """
    end = 0
    for row in range(len(starts) - 1):
        listed = range(starts[row], starts[row + 1])
        start = end
        starts[row] = start
        user = -1
        for position in listed:
            column = columns[position]
            if column >= tags:
                user = end
                columns[end], weights[end] = column, 0
                end += 1
                continue
            if user >= 0:
                weights[user] += 1
            if entry_of[column] < start:
                entry_of[column] = end
                columns[end], weights[end] = column, 0
                end += 1
            weights[entry_of[column]] += 1
    starts[-1] = end


@kernel
def count_columns(rows: Rows, counts: Offsets) -> None:
    for column in rows.columns:
        counts[column] += np.uint64(1)


@kernel
def copy_rows(rows: Rows, row_ids: Ids, column_ids: Ids, cursors: Offsets, columns: Ids, weights: Counts) -> None:
    """Append each row to the row `row_ids[row]` of another matrix, whose columns are numbered by `column_ids`."""
    last = len(row_ids) - 1
    for row in range(len(row_ids)):
        prefetch(cursors, row_ids[min(row + _NEAR, last)])
        soon = cursors[row_ids[min(row + _NEAR // 2, last)]]
        prefetch(columns, soon)
        prefetch(weights, soon)
        cursor = cursors[row_ids[row]]
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            columns[cursor], weights[cursor] = column_ids[rows.columns[entry]], rows.weights[entry]
            cursor += np.uint64(1)


@kernel
def copy_columns(rows: Rows, row_ids: Ids, cursors: Offsets, columns: Ids, weights: Counts) -> None:
    """Append each column to another matrix at `cursors[column]`, with the rows numbered by `row_ids`."""
    last = len(rows.columns) - 1
    for row in range(len(row_ids)):
        for entry in range(np.int64(rows.starts[row]), np.int64(rows.starts[row + 1])):
            prefetch(cursors, rows.columns[min(entry + _FAR, last)])
            soon = cursors[rows.columns[min(entry + _NEAR, last)]]
            prefetch(columns, soon)
            prefetch(weights, soon)
            cursor = cursors[rows.columns[entry]]
            columns[cursor], weights[cursor] = row_ids[row], rows.weights[entry]
            cursors[rows.columns[entry]] = cursor + np.uint64(1)
