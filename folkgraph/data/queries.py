"""Reading a table of posts to suggest tags for."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from folkgraph.data.cells import filler_rows, take_ids, take_prose, take_times
from folkgraph.data.columns import Column
from folkgraph.data.formats import read_table
from folkgraph.data.layout import QUERIES, parse_columns
from folkgraph.data.options import ReadOptions, StrPath
from folkgraph.data.sources import Workspace, explained
from folkgraph.data.texts import fitted
from folkgraph.data.times import Times


@dataclass(frozen=True)
class Queries:
    """Parallel columns in the file's order. Names are normalised, and are empty where the file has none."""

    users: list[str]
    resources: list[str]
    times: Times | None = None  # microseconds since 1970 UTC, or NO_TIME
    titles: list[str] | None = None
    texts: list[str] | None = None

    def __len__(self) -> int:
        return len(self.users)

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return list(zip(self.users, self.resources, strict=True))


def read_queries(
    path: StrPath,
    *,
    columns: str | Mapping[str, str | int | None] | None = None,
    format: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    time_format: str | None = None,
) -> Queries:
    """Rows of `user`, `resource` and optionally `time` and `title`. Only rows with nothing in them are passed over."""
    options = ReadOptions(columns=parse_columns(columns), format=format, encoding=encoding, header=header)
    with closing(Workspace()) as workspace, explained(str(path)):
        table = read_table(workspace.open_one(path), QUERIES, options, workspace)
        with table.located():
            users, resources = take_ids(table, "user"), take_ids(table, "resource")
            kept = ~filler_rows(table, {"user": users, "resource": resources})
            times = take_times(table, time_format, kept)
            groups = np.where(kept, np.cumsum(kept) - 1, -1)
            titles, texts = (take_prose(table, name, groups, int(kept.sum())) for name in ("title", "text"))

    def listed(column: Column) -> list[str]:
        return list(column.values.take(column.codes[kept]).to_pylist())

    return Queries(
        listed(users),
        listed(resources),
        None if times is None else times[kept],
        None if titles is None else titles.fill_null("").to_pylist(),
        None if texts is None else fitted(texts)[0].fill_null("").to_pylist(),
    )
