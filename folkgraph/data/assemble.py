"""From one file's table to a folksonomy, counting every row that is left out."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from folkgraph.data import limits
from folkgraph.data.cells import filler_rows, take_ids, take_prose, take_text, take_times
from folkgraph.data.columns import Column, RowError, quote
from folkgraph.data.folksonomy import Folksonomy, for_each_kind
from folkgraph.data.names import Mask
from folkgraph.data.options import ReadOptions
from folkgraph.data.report import FileReport, SkipKind, Skipped
from folkgraph.data.table import Table
from folkgraph.data.tag_lists import split_tags
from folkgraph.data.texts import fitted
from folkgraph.errors import InputError
from folkgraph.settings import Kind

PRIVATE = "private (--include-private reads them)"
DEFAULT_USER = "me"
_FIRST_LINES = 3


@dataclass(frozen=True)
class Lookup:
    """A file that maps ids to tag names, or resources to titles."""

    name: str
    keys: pa.Array
    values: pa.Array

    def __call__(self, keys: pa.Array) -> pa.Array:
        return self.values.take(pc.index_in(keys, self.keys))


class _Tally:
    """Which rows are still in, and why the others are out."""

    def __init__(self, filler: Mask) -> None:
        self.kept = ~filler
        self.rows = int(self.kept.sum())
        self._reasons: list[tuple[str, int, list[int], SkipKind]] = []

    def skip(self, reason: str, rows: Mask, kind: SkipKind) -> None:
        if len(found := np.flatnonzero(rows & self.kept)):
            self._reasons.append((reason, len(found), found[:_FIRST_LINES].tolist(), kind))
            self.kept[found] = False

    def skipped(self, table: Table) -> tuple[Skipped, ...]:
        rows = [row for _, _, first, _ in self._reasons for row in first]
        line = dict(zip(rows, table.lines(rows), strict=True)) if rows else {}
        return tuple(
            Skipped(reason, count, tuple(line[row] for row in first), kind)
            for reason, count, first, kind in self._reasons
        )


def assemble(
    table: Table, options: ReadOptions, tag_names: Lookup | None, titles: Lookup | None
) -> tuple[Folksonomy, FileReport]:
    origins = table.layout.origins

    def names(kind: Kind) -> Column:
        if kind not in table.columns:
            return _sole_user(table, options)
        return take_ids(table, kind) if kind != "tag" or tag_names else take_text(table, kind)

    with table.located():
        columns = for_each_kind(names, table.length)
        users, cells, resources = columns.values()
        tally = _Tally(filler_rows(table, {kind: column for kind, column in columns.items() if kind in origins}))
        _skip_unusable(table, options, tally, users, resources)
        tags, rows = _tags(table, options, tally, cells, tag_names)
        times = take_times(table, options.time_format, tally.kept)
    # Rows that are left out give no title or text, since they may be private.
    groups = np.where(tally.kept, resources.codes, -1)
    own_titles, texts = (take_prose(table, name, groups, len(resources.values)) for name in ("title", "text"))
    texts, cut = (None, 0) if texts is None else fitted(texts)
    found = [each for each in (titles and titles(resources.values), own_titles) if each is not None]
    data = Folksonomy.from_ids(
        users.values,
        tags.values,
        resources.values,
        users.codes[rows],
        tags.codes,
        resources.codes[rows],
        None if times is None else times[rows],
        pc.coalesce(*found) if found else None,
        options.keep_case,
        texts,
    )
    for name, lookup in (("tag names", tag_names), ("titles", titles)):
        table.notes += [f"{name} from {lookup.name}"] if lookup else []
    return data, FileReport(
        name=table.source.name,
        format=table.format,
        encoding=table.source.encoding,
        columns=origins,
        notes=tuple(table.notes),
        warnings=tuple(table.warnings),
        rows=tally.rows,
        assignments=len(tags),
        skipped=tally.skipped(table),
        unit=table.unit,
        texts_cut=cut,
    )


def _sole_user(table: Table, options: ReadOptions) -> Column:
    if options.user is None and (options.require_user or not table.layout.is_one_persons):
        remedy = "Say whose tags these are with --user NAME, or name the column with --columns user=COLUMN."
        raise InputError(f"{table.source.name}: has no user column. {remedy}")
    user = Column.constant(DEFAULT_USER if options.user is None else options.user, table.length).normalised("user")
    if not (name := user.values[0].as_py()):
        raise InputError("--user is blank. Give it a name.")
    table.notes.append(f"has no user, so everything belongs to {quote(name)}")
    return user


def _skip_unusable(table: Table, options: ReadOptions, tally: _Tally, users: Column, resources: Column) -> None:
    if "skip" in table.columns:
        reasons = take_text(table, "skip")
        for reason in filter(None, reasons.values.to_pylist()):
            tally.skip(reason, reasons.equals(reason), "foreign")
    if "private" in table.columns and not options.include_private:
        # Anything but a plain "no" counts as private: a wrong guess the other way would publish it.
        tally.skip(
            PRIVATE, ~take_text(table, "private").matches(r"(?i)^\s*(0|0\.0|false|f|no|n|public|)\s*$"), "private"
        )
    tally.skip("no user", users.equals(""), "broken")
    tally.skip("no resource", resources.equals(""), "broken")
    for kind, column in (("user", users), ("resource", resources)):
        tally.skip(f"the {kind} is longer than {limits.NAME_BYTES:,} bytes", column.too_long(), "broken")


def _tags(
    table: Table, options: ReadOptions, tally: _Tally, cells: Column, tag_names: Lookup | None
) -> tuple[Column, Mask | NDArray[np.int64] | slice]:
    """The tag of each assignment, and an index that gives each assignment its row."""
    tags, rows = split_tags(cells, table, options.tag_separator)
    if tag_names:
        ids = tags.trimmed()
        tags = ids.with_values(tag_names(ids.values))
        unnamed = np.flatnonzero(tags.equals("") & ~ids.equals(""))
        rows_unnamed = np.zeros(table.length, bool)
        rows_unnamed[unnamed if rows is None else rows[unnamed]] = True
        tally.skip(f"tag id has no name in {tag_names.name}", rows_unnamed, "broken")
    tags = tags.normalised("tag", keep_case=options.keep_case)
    good = ~tags.equals("") & (tally.kept if rows is None else tally.kept[rows])
    try:
        tags.refuse_long("tag", good)
    except RowError as error:
        raise RowError(error.row if rows is None else rows[error.row], error.problem) from None
    if rows is None:
        tally.skip("no tag", ~good, "untagged")
        return (tags, slice(None)) if good.all() else (tags.take(good), good)
    tally.skip("no tag", np.bincount(rows[good], minlength=table.length) == 0, "untagged")
    return tags.take(good), rows[good]


def refuse_crowded_posts(data: Folksonomy) -> None:
    step = limits.TAGS_IN_POST
    crowded = (data.user_ids[step:] == data.user_ids[:-step]) & (data.resource_ids[step:] == data.resource_ids[:-step])
    if crowded.any():
        row = crowded.argmax()
        post = f"{quote(data.users[data.user_ids[row]])} on {quote(data.resources[data.resource_ids[row]])}"
        raise InputError(f"The post of {post} has more than {step:,} tags. Check --columns, or remove some.")
