"""BibSonomy's dumps: MySQL's tab-separated text, in which a backslash escapes a tab or a line break."""

import csv
import re
from collections.abc import Iterator, Mapping

import pyarrow as pa
import pyarrow.compute as pc

from folkgraph.data import limits
from folkgraph.data.files.formats.grid import Row, grid_table
from folkgraph.data.files.headers import ColumnMap, Purpose
from folkgraph.data.files.options import ReadOptions
from folkgraph.data.files.sources import Source, Workspace
from folkgraph.data.files.table import Collected, Table
from folkgraph.errors import InputError

_TAS = {"user": 0, "tag": 1, "resource": 2, "time": 4}
# The columns of the hash that all posts of one resource share, of the title, and of the description or abstract.
_CONTENTS = {"bookmark": (1, 3, 4), "bibtex": (28, 31, 26)}
_NULL = re.compile(r"(?<![^\t])\\N(?![^\t\r\n])")


def read_table(source: Source, purpose: Purpose, options: ReadOptions) -> Table:
    table = grid_table(source, "bibsonomy", _rows(source), ColumnMap(_TAS, None), 5, purpose)
    table.tag_separator = "none"
    return table


def join_resources(table: Table, beside: Mapping[str, Source], workspace: Workspace, options: ReadOptions) -> None:
    """A content id belongs to one post. The files `bookmark` and `bibtex` say which posts share a resource."""
    files = {name: beside[name] for name in _CONTENTS if name in beside}
    if not files:
        posts = pa.table({name: table.columns[name] for name in ("user", "resource")})
        if posts.group_by(["user", "resource"]).aggregate([]).num_rows == len(pc.unique(posts["resource"])):
            problem = "its ids number posts, not resources, so no two users would ever share a resource"
            if options.format is None:
                remedy = "Put the dump's files bookmark and bibtex beside it, or pass --format bibsonomy to go on."
                raise InputError(f"{table.source.name}: {problem}. {remedy}")
            table.warnings.append(f"found no file bookmark or bibtex beside it; {problem}")
        return
    records = (
        (line, {"id": cells[0], "resource": cells[shared], "title": _cell(cells, title), "text": _cell(cells, text)})
        for name, (shared, title, text) in _CONTENTS.items()
        if name in files
        for line, cells in _rows(workspace.as_utf8(files[name], options.encoding))
        if shared < len(cells)
    )
    keys = {name: name for name in ("id", "resource", "title", "text")}
    contents = Collected(records).table(table.source, table.format, table.layout, keys).columns
    found = pc.index_in(table.columns["resource"], contents["id"].combine_chunks())
    table.columns |= {name: contents[name].take(found) for name in ("resource", "title", "text")}
    table.columns["broken"] = pc.if_else(found.is_null(), pa.scalar("content id is not in bookmark or bibtex"), None)
    table.notes.append(f"resources and titles from {' and '.join(source.name for source in files.values())}")


def _cell(cells: list[str], at: int) -> str | None:
    return cells[at] if at < len(cells) else None


def _rows(source: Source) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.ROW_BYTES))
    bare_return_is_text = b"\n" in source.head()
    # MySQL escapes the \n of a \r\n inside a value, but not the \r.
    lines = (line[:-1] + "\\\r" if line.endswith("\r") and bare_return_is_text else line for line in source.lines())
    lines = (_NULL.sub("", line) if "\\N" in line else line for line in lines)
    reader = csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE, escapechar="\\")
    line = 1
    try:
        for cells in reader:
            if "".join(cells).strip():
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{source.name}:{line}: is not a row of a BibSonomy dump ({error}). Correct it.") from None
