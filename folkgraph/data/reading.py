"""Reading tagging data from files."""

from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import replace
from os import PathLike

import pyarrow as pa

from folkgraph.data.assemble import PRIVATE, Lookup, assemble, refuse_crowded_posts
from folkgraph.data.cells import take_ids, take_text
from folkgraph.data.collection import Part, find_parts
from folkgraph.data.folksonomy import Folksonomy
from folkgraph.data.formats import read_table
from folkgraph.data.layout import ASSIGNMENTS, TAG_NAMES, TITLES, Purpose, header_key, parse_columns
from folkgraph.data.options import ReadOptions, StrPath
from folkgraph.data.report import FileReport, ReadReport
from folkgraph.data.sources import Source, Workspace, explained
from folkgraph.errors import EmptyFileError, InputError


def read(
    paths: StrPath | Iterable[StrPath],
    *,
    columns: str | Mapping[str, str | int | None] | None = None,
    format: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    user: str | None = None,
    require_user: bool = False,
    tag_separator: str | None = None,
    time_format: str | None = None,
    tag_names: StrPath | bool | None = None,
    titles: StrPath | bool | None = None,
    folders_as_tags: bool = False,
    include_private: bool = False,
    keep_case: bool = False,
) -> Folksonomy:
    """Read files, folders, archives or standard input (`-`). The result's `report` says how they were understood.

    `format`, `encoding`, `header`, `sheet`, `tag_separator` and `time_format` override what the content suggests.
    `columns` places fields by header or by number from 1: `"user=who,tag=2"` or `{"user": "who", "tag": 2}`.
    `user` owns the files that have no user; it is `me` unless `require_user` makes its absence an error.
    `tag_names` and `titles` are files that map ids to text: None finds a research set's own, and False uses none.
    """
    options = ReadOptions(
        columns=parse_columns(columns),
        format=format and format.lower(),
        encoding=encoding,
        header=header,
        sheet=sheet,
        user=user,
        require_user=require_user,
        tag_separator=tag_separator or None,
        time_format=time_format,
        tag_names=tag_names,
        titles=titles,
        folders_as_tags=folders_as_tags,
        include_private=include_private,
        keep_case=keep_case,
    )
    paths = [paths] if isinstance(paths, str | PathLike) else list(paths)
    if not paths:
        raise InputError("There is no file to read. Name at least one.")
    results, gaps, empty = [], [], []
    with closing(Workspace()) as workspace:
        for part in (part for path in paths for part in find_parts(path, workspace)):
            try:
                results.append(_read_part(part, options, workspace, gaps))
            except EmptyFileError as error:
                empty.append(error)
                gaps.append(f"{part.source.name} is empty.")
    if not results:
        raise empty[0]
    data = Folksonomy.concat(data for data, _ in results)
    report = ReadReport(tuple(report for _, report in results), len(data), tuple(gaps))
    if not len(data):
        raise _nothing_read(report)
    refuse_crowded_posts(data)
    pa.default_memory_pool().release_unused()
    return replace(data, report=report)


def _read_part(
    part: Part, options: ReadOptions, workspace: Workspace, gaps: list[str]
) -> tuple[Folksonomy, FileReport]:
    with explained(part.source.name):
        table = read_table(part.source, ASSIGNMENTS, options, workspace)
        if table.format == "bibsonomy":
            from folkgraph.data.formats.bibsonomy import join_resources

            join_resources(table, part.beside, workspace, options)
    table.notes += [f"passed over {name}" for name in part.unread]
    gaps += table.gaps
    has_tag_ids = header_key(table.layout.origins["tag"]) == "tagid"
    tag_names = _lookup(options.tag_names, part.companion(0) if has_tag_ids else None, TAG_NAMES, options, workspace)
    titles = _lookup(options.titles, part.companion(1), TITLES, options, workspace)
    with explained(part.source.name):
        return assemble(table, options, tag_names, titles)


def _lookup(
    choice: StrPath | bool | None, found: Source | None, purpose: Purpose, options: ReadOptions, workspace: Workspace
) -> Lookup | None:
    if choice is not None and not isinstance(choice, bool):
        found = workspace.open_one(choice)
    if choice is False or found is None:
        return None
    # HetRec's files differ in encoding, so --encoding does not reach a file that was found rather than named.
    own = ReadOptions(encoding=None if choice in (None, True) else options.encoding)
    with explained(found.name):
        try:
            table = read_table(found, purpose, own, workspace)
        except EmptyFileError as error:  # which must not pass for tagging data with no rows
            raise InputError(str(error)) from None
        keys, values = take_ids(table, "key"), take_text(table, "value").trimmed()
    return Lookup(found.name, keys.values, values.first_for(keys.codes, len(keys.values)))


def _nothing_read(report: ReadReport) -> InputError:
    names = ", ".join(file.name for file in report.files)
    skipped = [skipped for file in report.files for skipped in file.skipped]
    if not skipped and report.gaps:
        return InputError(f"{names}: holds no assignments. {' '.join(report.gaps)}")
    if not skipped:
        return EmptyFileError(f"{names}: holds no assignments. Check that it was saved or exported completely.")
    remedy = "Check the file and --columns."
    if any(skip.reason == PRIVATE for skip in skipped):
        remedy = "Pass --include-private to use private bookmarks; they then shape everyone's answers."
    elif any(file.format == "netscape" for file in report.files):
        remedy = "Pass --folders-as-tags to use the names of its folders as tags."
    reasons = "; ".join(f"{skip.count:,} {skip.reason}" for skip in skipped)
    return InputError(f"{names}: every row was skipped: {reasons}. {remedy}")
