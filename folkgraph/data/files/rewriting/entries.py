"""A table's rows as entries, tagged or not, with their tags as they are spelled."""

from functools import cache, partial
from typing import NamedTuple

import numpy as np

from folkgraph.data import limits
from folkgraph.data.files.assemble import file_report, has_whole_posts, usable_rows
from folkgraph.data.files.cells import take_prose, take_times
from folkgraph.data.files.options import ReadOptions
from folkgraph.data.files.table import Table
from folkgraph.data.files.tag_lists import split_tags
from folkgraph.data.report import FileReport
from folkgraph.data.texts import fitted
from folkgraph.data.times import NO_TIME


class FileEntry(NamedTuple):
    row: int
    user: str
    resource: str
    time: int  # microseconds since 1970 UTC, or NO_TIME
    title: str | None
    text: str | None
    cell: str  # that holds the tags
    listed: tuple[str, ...]  # all that the cell lists
    tags: tuple[str, ...]  # without what an exporter writes among them


def entries_of(table: Table, options: ReadOptions) -> tuple[list[FileEntry], FileReport]:
    """It uses up the table's columns."""
    with table.located():
        users, cells, resources, tally = usable_rows(table, options)
        tags, rows = split_tags(
            cells, table, options.tag_separator, cache(partial(has_whole_posts, users, resources, tally))
        )
        rows, tags = np.arange(table.length) if rows is None else rows, tags.trimmed()
        long = np.bincount(rows[tags.too_long()], minlength=table.length) > 0
        tally.skip(f"a tag is longer than {limits.NAME_BYTES:,} bytes", long, "broken")
        times = take_times(table, options.time_format, tally.kept)
    kept = np.flatnonzero(tally.kept)
    groups = np.where(tally.kept, np.cumsum(tally.kept) - 1, -1)
    titles, texts = (take_prose(table, name, groups, len(kept)) for name in ("title", "text"))
    listed: list[list[str]] = [[] for _ in range(table.length)]
    for row, tag in zip(rows.tolist(), tags.values.take(tags.codes).to_pylist(), strict=True):
        listed[row] += [tag] if tag.strip() else []
    placeholders, nothing = table.layout.exporter.placeholders, [None] * len(kept)
    columns = (
        kept.tolist(),
        *(column.values.take(column.codes[kept]).to_pylist() for column in (users, resources)),
        [NO_TIME] * len(kept) if times is None else times[kept].tolist(),
        nothing if titles is None else titles.to_pylist(),
        nothing if texts is None else fitted(texts)[0].to_pylist(),
        cells.values.take(cells.codes[kept]).to_pylist(),
        [tuple(listed[row]) for row in kept],
        [tuple(tag for tag in listed[row] if tag.lower() not in placeholders) for row in kept],
    )
    entries = list(map(FileEntry._make, zip(*columns, strict=True)))
    return entries, file_report(table, tally, sum(len(entry.tags) for entry in entries), 0)
