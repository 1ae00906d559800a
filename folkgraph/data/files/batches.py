"""Reading a table of posts to suggest tags for."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from folkgraph.data.columns import Column
from folkgraph.data.files.assemble import sole_user
from folkgraph.data.files.cells import filler_rows, take_ids, take_private, take_prose, take_text, take_times
from folkgraph.data.files.formats import read_table
from folkgraph.data.files.headers import QUERIES, parse_columns
from folkgraph.data.files.options import ReadOptions, StrPath
from folkgraph.data.files.sources import Workspace, explained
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
    user: str | None = None,
    include_private: bool = False,
) -> Queries:
    """Rows of `user`, `resource` and optionally `time`, `title` and `text`. Rows with nothing in them are passed over.

    A file with no users, such as a bookmark export, gives a query of `user` (or `me`) for each entry, tagged or not.
    Its private entries, bookmarklets and entries with no link are passed over too.
    """
    options = ReadOptions(columns=parse_columns(columns), format=format, encoding=encoding, header=header, user=user)
    with closing(Workspace()) as workspace, explained(str(path)):
        table = read_table(workspace.open_one(path), QUERIES, options, workspace)
        with table.located():
            names: dict[str, Column] = {
                name: take_ids(table, name) for name in ("user", "resource") if name in table.columns
            }
            kept, resources = ~filler_rows(table, names), names["resource"]
            users = names["user"] if "user" in names else sole_user(table, options)
            if "skip" in table.columns:
                kept &= take_text(table, "skip").equals("")
            if "user" not in names or table.layout.exporter.name or "tag" in table.columns:
                kept &= include_private | ~take_private(table)
                kept &= ~(resources.equals("") & table.layout.has_links) & ~resources.too_long()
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
