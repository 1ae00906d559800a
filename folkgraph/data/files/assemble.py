"""From one file's table to a folksonomy, counting every row that is left out."""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from folkgraph.data import limits
from folkgraph.data.columns import Column, quote
from folkgraph.data.files.cells import filler_rows, take_ids, take_private, take_prose, take_text, take_times
from folkgraph.data.files.options import ReadOptions
from folkgraph.data.files.table import LIST_MARK, Table
from folkgraph.data.files.tag_lists import split_tags
from folkgraph.data.folksonomy import Folksonomy, for_each_kind
from folkgraph.data.names import Mask, Names
from folkgraph.data.report import FileReport, SkipKind, Skipped
from folkgraph.data.texts import fitted
from folkgraph.errors import InputError
from folkgraph.settings import Kind

PRIVATE = "private (--include-private reads them)"
DEFAULT_USER = "me"
_FIRST_LINES = 3
_ROUNDED = r"^\d([.,]\d+)?[eE]\+\d\d$"
_SAMPLED_POSTS = 100_000


@dataclass(frozen=True)
class Lookup:
    """A file that maps ids to tag names, or resources to titles."""

    name: str
    keys: pa.Array
    values: pa.Array

    def __call__(self, keys: pa.Array) -> pa.Array:
        return self.values.take(pc.index_in(keys, self.keys))


class KeptRows:
    """Which rows are still in, and why the others are out."""

    def __init__(self, filler: Mask) -> None:
        self.kept = ~filler
        self.rows = int(self.kept.sum())
        self.private_tags = 0
        self.withheld = np.zeros(len(filler), bool)  # as private or untagged
        self._reasons: list[tuple[str, int, list[int], SkipKind]] = []

    def skip(self, reason: str, rows: Mask, kind: SkipKind) -> None:
        if len(found := np.flatnonzero(rows & self.kept)):
            self._reasons.append((reason, len(found), found[:_FIRST_LINES].tolist(), kind))
            self.kept[found] = False
            self.withheld[found] = kind in ("private", "untagged")

    def skipped(self, table: Table) -> tuple[Skipped, ...]:
        rows = [row for _, _, first, _ in self._reasons for row in first]
        line = dict(zip(rows, table.lines(rows), strict=True)) if rows else {}
        return tuple(
            Skipped(
                reason,
                count,
                tuple(map(line.__getitem__, first)),
                kind,
                table.file_of(first[0]) if table.file_of else None,
            )
            for reason, count, first, kind in self._reasons
        )


def assemble(
    table: Table, options: ReadOptions, tag_names: Lookup | None, titles: Lookup | None
) -> tuple[Folksonomy, FileReport, Names]:
    """The third part is everyone who has an entry, be it private or untagged."""
    with table.located():
        users, cells, resources, tally = usable_rows(table, options, has_tag_ids=bool(tag_names))
        split = split_tags(
            cells, table, options.tag_separator, cache(partial(has_whole_posts, users, resources, tally))
        )
        tags, rows = _tags(table, options, tally, *split, tag_names)
        times = take_times(table, options.time_format, tally.kept)
    own_titles, texts, cut = _described(table, resources, tally.kept)
    found = [each for each in (titles and titles(resources.values), own_titles) if each is not None]
    data = Folksonomy.from_ids(
        *(users.values, tags.values, resources.values),
        *(users.codes[rows], tags.codes, resources.codes[rows]),
        times=None if times is None else times[rows],
        titles=pc.coalesce(*found) if found else None,
        keep_case=options.keep_case,
        texts=texts,
    )
    for name, lookup in (("tag names", tag_names), ("titles", titles)):
        table.notes += [f"{name} from {lookup.name}"] if lookup else []
    everyone = data.users
    if tally.withheld.any():
        named = (tally.kept | tally.withheld) & ~users.equals("") & ~users.too_long()
        everyone = Names.used(users.values, users.codes[named])[0]
    return data, file_report(table, tally, len(tags), cut), everyone


def usable_rows(
    table: Table, options: ReadOptions, *, has_tag_ids: bool = False
) -> tuple[Column, Column, Column, KeptRows]:
    """The users, the cells of tags and the resources, and which rows are entries, be they tagged or not."""
    origins = table.layout.origins
    is_catalogue = not ("user" in origins or table.layout.is_one_persons) and _is_catalogue(table)

    def names(kind: Kind) -> Column:
        if kind not in origins:
            return sole_user(table, options, is_catalogue=is_catalogue)
        return take_ids(table, kind) if kind != "tag" or has_tag_ids else take_text(table, kind)

    columns = for_each_kind(names, table.length)
    users, cells, resources = columns.values()
    tally = KeptRows(filler_rows(table, {kind: column for kind, column in columns.items() if kind in origins}))
    _check_users(table, options, users, resources, tally.kept)
    _skip_unusable(table, options, tally, users, resources)
    return users, cells, resources, tally


def has_whole_posts(users: Column, resources: Column, tally: KeptRows) -> bool:
    """Whether no post has a second row."""
    return bool(_posts(users, resources, tally.kept) == min(tally.kept.sum(), _SAMPLED_POSTS))


def _described(table: Table, resources: Column, kept: Mask) -> tuple[pa.Array | None, pa.Array | None, int]:
    """Titles, texts, and how many texts were cut. Rows that are left out give neither, since they may be private."""
    if not any(field.startswith(("title", "text")) for field in table.columns):
        return None, None, 0
    groups = np.where(kept, resources.codes, -1)
    titles, texts = (take_prose(table, name, groups, len(resources.values)) for name in ("title", "text"))
    texts, cut = (None, 0) if texts is None else fitted(texts)
    return titles, texts, cut


def file_report(table: Table, tally: KeptRows, assignments: int, cut: int) -> FileReport:
    columns: dict[str, str] = {}
    for field, origin in table.layout.origins.items():
        name = field.partition(" ")[0]
        columns[name] = f"{columns[name]}, or else {origin}" if name in columns else origin
    exporter = table.layout.exporter.name
    return FileReport(
        name=table.source.name,
        format=table.format,
        encoding=table.source.encoding,
        columns=columns,
        notes=(*([f"laid out as {exporter} exports it"] if exporter else []), *table.notes),
        warnings=tuple(table.warnings),
        rows=tally.rows,
        assignments=assignments,
        skipped=tally.skipped(table),
        unit=table.unit,
        texts_cut=cut,
        private_tags=tally.private_tags,
    )


def _is_catalogue(table: Table) -> bool:
    """Whether each resource has one row, which lists its tags. Such a table needs no user."""
    resources = Column.of(table.columns["resource"])
    return table.layout.has_tag_lists and not (np.bincount(resources.codes[~resources.equals("")]) > 1).any()


def sole_user(table: Table, options: ReadOptions, *, is_catalogue: bool = False) -> Column:
    """The user of a table that names none."""
    if options.user is None and (options.require_user or not (table.layout.is_one_persons or is_catalogue)):
        remedy = "Say whose tags these are with --user NAME, or name the column with --columns user=COLUMN."
        raise InputError(f"{table.source.name}: has no user column. {remedy}")
    user = Column.constant(DEFAULT_USER if options.user is None else options.user, table.length).normalised("user")
    if not (name := user.values[0].as_py()):
        raise InputError("--user is blank. Give it a name.")
    table.notes.append(f"has no user, so everything belongs to {quote(name)}")
    if is_catalogue and options.user is None:
        remedy = "if a column says who tagged, pass --columns user=COLUMN"
        table.warnings.append(f"found no user column, and gave everything to {quote(name)}; {remedy}")
    if passed := table.layout.passed_user:
        remedy = f"if that column says who tagged, pass --columns {quote(f'user={passed}')}"
        table.warnings.append(f"gave everything to {quote(name)}, not to those in {quote(passed)}; {remedy}")
    return user


def _posts(users: Column, resources: Column, rows: Mask) -> int:
    """How many posts the first of some rows make."""
    first = np.flatnonzero(rows)[:_SAMPLED_POSTS]
    return len(np.unique(users.codes[first].astype(np.int64) << 32 | resources.codes[first]))


def _check_users(table: Table, options: ReadOptions, users: Column, resources: Column, kept: Mask) -> None:
    layout = table.layout
    if (origin := layout.origins.get("user")) is None:
        return
    if options.user is not None and not options.has_several and not users.equals(options.user)[kept].all():
        remedy = f"to give everything to {quote(options.user)}, add --columns user=none"
        table.warnings.append(f"took the users from {quote(origin)}, not from --user; {remedy}")
    if not layout.has_byline:
        return
    # A resource has one author, but many taggers. A bare table of assignments has no reason to name authors.
    named = kept & ~resources.equals("")
    is_shared = _posts(users, resources, named) > 1.1 * _posts(resources, resources, named)
    if not is_shared and not (layout.has_single_tags and "title" not in layout.origins):
        remedy = f"Say whose tags these are with --user NAME, or pass --columns {quote(f'user={origin}')}."
        raise InputError(f"{table.source.name}: {quote(origin)} may be who wrote a resource or who tagged it. {remedy}")


def _skip_unusable(table: Table, options: ReadOptions, tally: KeptRows, users: Column, resources: Column) -> None:
    fields: dict[str, SkipKind] = {"skip": "foreign", "broken": "broken"}
    for field, kind in fields.items():
        if field in table.columns:
            reasons = take_text(table, field)
            for reason in filter(None, reasons.values.to_pylist()):
                tally.skip(reason, reasons.equals(reason), kind)
    if not options.include_private:
        tally.skip(PRIVATE, take_private(table), "private")
    tally.skip("no user", users.equals(""), "broken")
    if table.format in ("json", "jsonl") and table.layout.has_links:
        tally.skip("no link, as in a note or an image", resources.equals(""), "foreign")
    tally.skip("no resource", resources.equals(""), "broken")
    for name, column in (("user", users), ("resource", resources)):
        tally.skip(f"the {name} is longer than {limits.NAME_BYTES:,} bytes", column.too_long(), "broken")
        if not table.layout.is_export and (rounded := column.matches(_ROUNDED)).any():
            cause = "a spreadsheet or a float has rounded the id, so different ones look alike; export ids as text"
            tally.skip(f"the {name} is like {quote(column[int(rounded.argmax())])}: {cause}", rounded, "broken")


def _tags(
    table: Table,
    options: ReadOptions,
    tally: KeptRows,
    tags: Column,
    rows: NDArray[np.int64] | None,
    tag_names: Lookup | None,
) -> tuple[Column, Mask | NDArray[np.int64] | slice]:
    """The tag of each assignment, and an index that gives each assignment its row."""

    def rows_with(flagged: Mask) -> Mask:
        return flagged if rows is None else np.bincount(rows[flagged], minlength=table.length) > 0

    def kept() -> Mask:
        return tally.kept if rows is None else tally.kept[rows]

    if tag_names:
        ids = tags.trimmed()
        tags = ids.with_values(tag_names(ids.values))
        tally.skip(f"tag id has no name in {tag_names.name}", rows_with(tags.equals("") & ~ids.equals("")), "broken")
    if "folders" in table.columns:
        tags, rows = _with_folders(table, tags, rows)
    tags, exporter = tags.normalised("tag", keep_case=options.keep_case), table.layout.exporter
    good = ~tags.where(pc.is_in(tags.values, pa.array(["", *exporter.placeholders], tags.values.type)))
    if (long := tags.too_long()).any():
        tally.skip(f"a tag is longer than {limits.NAME_BYTES:,} bytes", rows_with(long), "broken")
    if exporter.hides_dotted_tags and not options.include_private:
        hidden = tags.matches(r"^\.") & kept()
        good &= ~hidden
        tally.skip(PRIVATE, rows_with(hidden) & ~rows_with(good), "private")
        tally.private_tags = int((hidden & kept()).sum())
    good &= kept()
    tally.skip("no tag", ~rows_with(good), "untagged")
    if rows is None:
        return (tags, slice(None)) if good.all() else (tags.take(good), good)
    return tags.take(good), rows[good]


def _with_folders(table: Table, tags: Column, rows: NDArray[np.int64] | None) -> tuple[Column, NDArray[np.int64]]:
    folders = pc.split_pattern(table.columns.pop("folders").combine_chunks().fill_null(""), LIST_MARK)
    names = Column.of(folders.flatten())
    both = Column(pa.concat_arrays([tags.values, names.values]), np.append(tags.codes, names.codes + len(tags.values)))
    return both, np.append(np.arange(table.length) if rows is None else rows, folders.value_parent_indices())
