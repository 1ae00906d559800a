"""Reading tagging data from files."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from os import PathLike
from pathlib import Path, PurePath

import pyarrow as pa
import pyarrow.compute as pc

from folkgraph.data.files.assemble import PRIVATE, Lookup, assemble
from folkgraph.data.files.cells import take_ids, take_text
from folkgraph.data.files.collection import Collection, Part, find_parts
from folkgraph.data.files.formats import read_table
from folkgraph.data.files.headers import (
    ASSIGNMENTS,
    TAG_NAMES,
    TITLES,
    ForeignFileError,
    Purpose,
    header_key,
    parse_columns,
)
from folkgraph.data.files.options import Frame, ReadOptions, StrPath
from folkgraph.data.files.sources import Source, Workspace, explained
from folkgraph.data.files.table import Table, joined
from folkgraph.data.folksonomy import Folksonomy
from folkgraph.data.names import Names
from folkgraph.data.posts import refuse_crowded_posts
from folkgraph.data.report import FileReport, Origin, ReadReport
from folkgraph.errors import EmptyFileError, InputError

Readable = StrPath | Frame
Result = tuple[Folksonomy, FileReport, Names]

# Each table has a fixed cost, so the small ones among many files are joined first.
_MANY_FILES, _FEW_ROWS = 100, 1_000


def read(
    paths: Readable | Iterable[Readable],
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
    allow_empty: bool = False,
) -> Folksonomy:
    """Read files, folders, archives, standard input (`-`) or data frames. The result's `report` says how.

    `format`, `encoding`, `header`, `sheet`, `tag_separator` and `time_format` override what the content suggests.
    `columns` places fields by header or by number from 1: `"user=who,tag=2"` or `{"user": "who", "tag": 2}`.
    `user` owns the files that have no user; it is `me` unless `require_user` makes its absence an error.
    `tag_names` and `titles` are files that map ids to text: None finds a research set's own, and False uses none.
    With `allow_empty`, files whose entries are all private or untagged give no assignments rather than an error.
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
    is_one = isinstance(paths, str | bytes | PathLike | Frame) or not isinstance(paths, Iterable)
    if not (given := [paths] if is_one else list(paths)):  # type: ignore[arg-type]
        raise InputError("There is no file to read. Name at least one.")
    with closing(Workspace()) as workspace:
        reader = _Reader(replace(options, has_several=len(given) > 1), workspace)
        results = _with_sites_apart([result for one in given for result in reader.read(one)])
    if not results:
        raise reader.empty[0]
    parts, files, named = zip(*results, strict=True)
    data = Folksonomy.concat(parts)
    users = Names.encode(pa.concat_arrays([names.array for names in named]))[0] if named[1:] else named[0]
    report = ReadReport(files, len(data), (*reader.gaps, *reader.missing_pages()), users=users)
    if not len(data) and not (allow_empty and (report.private or report.untagged)):
        raise _nothing_read(report)
    refuse_crowded_posts(data)
    pa.default_memory_pool().release_unused()
    if len(given) == 1 and isinstance(given[0], str | PathLike):
        path = Path(given[0]).expanduser()
        lasting = str(path) != "-" and (path.is_file() or path.is_dir())
        report = replace(report, origin=Origin(str(path.resolve()) if lasting else None, sheet))
    return replace(data, report=report)


def as_folksonomy(given: Folksonomy | Readable) -> Folksonomy:
    """A file or a frame is read with the default options."""
    return given if isinstance(given, Folksonomy) else read(given)


class _Reader:
    """Reads one path after another, and notes what they lack."""

    def __init__(self, options: ReadOptions, workspace: Workspace) -> None:
        self._options, self._workspace = options, workspace
        self.gaps: list[str] = []
        self.empty: list[EmptyFileError] = []
        self._pages: dict[int | None, dict[str, tuple[str, int]]] = {}  # files and their records, by total and page

    def read(self, given: object) -> list[Result]:
        if isinstance(given, Frame):
            from folkgraph.data.files.formats.arrow_tables import frame_table

            table = frame_table(given, ASSIGNMENTS, self._options)
            return [self._assemble(Part(table.source), table, self._options)]
        if not isinstance(given, str | PathLike):
            raise InputError(f"A {type(given).__name__} cannot be read. Give a file's path or a data frame.")
        collection = find_parts(given, self._workspace)
        options = replace(self._options, has_several=self._options.has_several or len(collection.parts) > 1)
        results: list[Result] = []
        small: dict[object, list[Table]] = {}
        for part, table in self._tables(collection, options):
            if len(collection.parts) > _MANY_FILES and 0 < table.length < _FEW_ROWS and not part.beside:
                kinds = tuple((name, column.type) for name, column in table.columns.items())
                header, layout = tuple(table.layout.header or ()), table.layout
                small.setdefault((table.format, header, kinds, layout.exporter.hides_dotted_tags), []).append(table)
            else:
                results.append(self._assemble(part, table, options))
        for tables in small.values():
            results.append(self._assemble(Part(tables[0].source), joined(tables) if tables[1:] else tables[0], options))
        if results and collection.passed_over:
            data, first, users = results[0]
            notes = (*first.notes, *(f"passed over {name}" for name in collection.passed_over))
            results[0] = data, replace(first, notes=notes), users
        return results

    def _tables(self, collection: Collection, options: ReadOptions) -> Iterator[tuple[Part, Table]]:
        foreign, found = [], False
        for part in collection.parts:
            try:
                table = self._table(part, options)
            except EmptyFileError as error:
                self.empty.append(error)
                self.gaps.append(f"{part.source.name} is empty.")
            except ForeignFileError as error:
                foreign.append((part.source.name, error))
            else:
                found = True
                yield part, table
        if foreign and not found:
            raise foreign[0][1]
        if collection.is_research_set:  # which is known to be whole
            collection.passed_over.extend(name for name, _ in foreign)
        else:
            self.gaps += [f"Left out {error}" for _, error in foreign]

    def _table(self, part: Part, options: ReadOptions) -> Table:
        with explained(part.source.name):
            table = read_table(part.source, ASSIGNMENTS, options, self._workspace)
            if table.format == "bibsonomy":
                from folkgraph.data.files.formats.bibsonomy import join_resources

                join_resources(table, part.beside, self._workspace, options)
        self.gaps += table.gaps
        if table.page:
            total, which = table.page
            self._pages.setdefault(total, {})[which or part.source.name] = (part.source.name, table.length)
        return table

    def _assemble(self, part: Part, table: Table, options: ReadOptions) -> Result:
        has_tag_ids = header_key(table.layout.origins["tag"]) == "tagid"
        tag_names = _lookup(
            options.tag_names, part.tag_names if has_tag_ids else None, TAG_NAMES, options, self._workspace
        )
        titles = _lookup(options.titles, part.titles, TITLES, options, self._workspace)
        with explained(part.source.name):
            return assemble(table, options, tag_names, titles)

    def missing_pages(self) -> Iterator[str]:
        for total, pages in self._pages.items():
            (name, _), count = next(iter(pages.values())), sum(records for _, records in pages.values())
            if total is None or count < total:
                extent = "it points to other pages" if total is None else f"{count:,} of {total:,} records were read"
                yield f"{name} is partial: it is a page of an API's answer, and {extent}."


def _with_sites_apart(results: list[Result]) -> list[Result]:
    """Every Stack Exchange site numbers its questions and users from 1, so ids that clash get the site's name."""
    sites = [data.resources.array for data, report, _ in results if report.format == "stackexchange"]
    if len(sites) < 2 or len(pc.unique(pa.concat_arrays(sites))) == sum(map(len, sites)):
        return results
    paths = {report.name: PurePath(report.name) for _, report, _ in results if report.format == "stackexchange"}
    names = {name: path.parent.name.removesuffix(".7z") for name, path in paths.items()}
    names = names if len({*names.values()} - {""}) == len(names) else {name: name for name in names}

    def apart(data: Folksonomy, report: FileReport, named: Names) -> Result:
        prefix = f"{names[report.name]}/"
        users, resources, named = (
            Names(pc.utf8_replace_slice(own.array, 0, 0, prefix)) for own in (data.users, data.resources, named)
        )
        warning = f"its ids also occur in another site's file, so its users and resources start with {prefix!r}"
        report = replace(report, warnings=(*report.warnings, warning))
        return replace(data, users=users, resources=resources), report, named

    return [apart(*result) if result[1].name in names else result for result in results]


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
    elif any(file.format in ("netscape", "json") for file in report.files) and all(
        skip.kind != "broken" for skip in skipped
    ):
        remedy = "Pass --folders-as-tags to use the names of its folders as tags."
    reasons = "; ".join(f"{skip.count:,} {skip.reason}" for skip in skipped)
    return InputError(f"{names}: every row was skipped: {reasons}. {remedy}")
