"""The options of every command that takes a file, declared once."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from folkgraph.cli.options import with_option_group
from folkgraph.cli.output import counted, note
from folkgraph.cli.process import import_without_pandas
from folkgraph.cli.reporting import showing_progress

if TYPE_CHECKING:
    from folkgraph.data import FileReport, Folksonomy, Queries, ReadReport


def _option(name: str, help: str, metavar: str | None = None) -> Any:
    return typer.Option(name, help=help, metavar=metavar, rich_help_panel="Reading files", show_default=False)


_FORMATS = (
    "csv, tsv, semicolons, pipes, colons, excel, parquet, json, jsonl, netscape, pinboard, stackexchange, "
    "bibsonomy, tagrec"
)
_TIME_FORMATS = "day-first, month-first, seconds, milliseconds, microseconds, spreadsheet"


@dataclass(frozen=True)
class Reading:
    """Each field is an option."""

    columns: Annotated[
        str | None,
        _option("--columns", "Fields by header or number: user=A,tag=2,resource=C,time=D.", "FIELD=COLUMN,…"),
    ] = None
    user: Annotated[str | None, _option("--user", "The owner of files that have no user.", "NAME")] = None
    tag_separator: Annotated[
        str | None, _option("--tag-separator", "What divides a cell's tags: such as ',', space or none.", "TEXT")
    ] = None
    tag_names: Annotated[Path | None, _option("--tag-names", "A table of tag ids and names.", "FILE")] = None
    no_tag_names: Annotated[bool, _option("--no-tag-names", "Keep a research set's tag ids.")] = False
    titles: Annotated[Path | None, _option("--titles", "A table of resources and titles.", "FILE")] = None
    keep_case: Annotated[bool, _option("--keep-case", "Do not lower-case tags.")] = False
    include_private: Annotated[bool, _option("--include-private", "Also read private bookmarks.")] = False
    folders_as_tags: Annotated[bool, _option("--folders-as-tags", "Tag bookmarks with their folders' names.")] = False
    format: Annotated[str | None, _option("--format", f"One of {_FORMATS}.", "NAME")] = None
    encoding: Annotated[str | None, _option("--encoding", "Unless UTF-8, UTF-16 or Windows-1252.", "NAME")] = None
    header: Annotated[bool | None, _option("--header/--no-header", "Whether a table has a header row.")] = None
    sheet: Annotated[str | None, _option("--sheet", "The sheet of a workbook.", "NAME")] = None
    time_format: Annotated[str | None, _option("--time-format", f"One of {_TIME_FORMATS}.", "NAME")] = None

    def read(
        self,
        paths: str | Path | Iterable[str | Path],
        *,
        keep_case: bool | None = None,
        require_user: bool = False,
        allow_empty: bool = False,
    ) -> "Folksonomy":
        """Read, and note on standard error what was left out. `keep_case` overrides the option."""
        import_without_pandas()
        from folkgraph.data import read

        options: dict[str, Any] = vars(self) | {"keep_case": self.keep_case if keep_case is None else keep_case}
        if options.pop("no_tag_names"):
            if self.tag_names:
                raise typer.BadParameter("Give either --tag-names or --no-tag-names.")
            options["tag_names"] = False
        with showing_progress("Reading the files", bar=False):  # which may be typed into the terminal
            data = read(paths, require_user=require_user, allow_empty=allow_empty, **options)
        for file in data.report.files if data.report else ():
            for line in left_out(file):
                note(f"{file.name}: {line}")
        for gap in data.report.gaps if data.report else ():
            note(gap)
        return data

    def read_queries(self, path: str | Path, *, user: str | None = None) -> "Queries":
        """Read posts to ask about. The other options describe the tagging file, which may be laid out differently."""
        from folkgraph.data import read_queries

        return read_queries(
            path,
            encoding=self.encoding,
            time_format=self.time_format,
            user=self.user if user is None else user,
            include_private=self.include_private,
        )


with_reading_options = with_option_group("reading", Reading)


def describe(report: "ReadReport") -> list[str]:
    """How each file was understood, for `load --dry-run`."""
    lines = []
    for file in report.files:
        details = [f"{name}: {origin}" for name, origin in file.columns.items()]
        details += [*file.notes, f"{counted(file.rows, 'row')} read", *left_out(file)]
        lines.append(f"{file.name}: {file.format}" + (f", {file.encoding}" if file.encoding else ""))
        lines += [f"  {detail}" for detail in details]
    return [
        *lines,
        *report.gaps,
        f"{counted(report.assignments, 'assignment')}, and {counted(report.duplicates, 'duplicate')}",
    ]


def left_out(file: "FileReport") -> list[str]:
    lines = list(file.warnings)
    if file.texts_cut:
        from folkgraph.data.limits import TEXT_CHARACTERS

        lines.append(f"cut {counted(file.texts_cut, 'text')} to {TEXT_CHARACTERS:,} characters")
    if file.private_tags:
        lines.append(
            f"left out {counted(file.private_tags, 'tag')} that a dot marks as private (--include-private reads them)"
        )
    for skipped in file.skipped:
        first = ", ".join(map(str, skipped.first_lines)) + (", …" if skipped.count > len(skipped.first_lines) else "")
        unit = file.unit + ("s" if skipped.count > 1 else "")
        if skipped.first_file:
            unit, first = file.unit, f"{skipped.first_lines[0]} of {skipped.first_file}" + ", …" * (skipped.count > 1)
        lines.append(f"skipped {counted(skipped.count, 'row')} at {unit} {first}: {skipped.reason}")
    return lines
