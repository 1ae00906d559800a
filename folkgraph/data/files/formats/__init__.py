"""One reader for each format, and the choice among them by content."""

import re
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module

import pyarrow as pa

from folkgraph.data.columns import quote
from folkgraph.data.files.formats.delimited import DIALECTS, TAGREC, read_delimited, sniff
from folkgraph.data.files.headers import EXPORT_HEADER, ForeignFileError, Purpose
from folkgraph.data.files.options import ReadOptions
from folkgraph.data.files.sources import Source, Workspace
from folkgraph.data.files.table import Table
from folkgraph.errors import InputError

# Each module has a function `read_table`, and is imported only when its format turns up.
_MODULES = {
    "excel": "excel",
    "parquet": "arrow_tables",
    "json": "json_records",
    "jsonl": "json_records",
    "netscape": "bookmark_html",
    "stackexchange": "xml_posts",
    "pinboard": "xml_posts",
    "bibsonomy": "bibsonomy",
}
FORMATS = (*DIALECTS, TAGREC.name, *_MODULES)

_MAGIC = {b"PAR1\x15": "parquet", b"PK\x03\x04": "excel", b"\xd0\xcf\x11\xe0": "excel"}
_OPENINGS = {
    "netscape": r"(?is)\s*(?=<).*?(NETSCAPE-Bookmark-file|<DT>\s*<(A|H3)\b|<A\s[^<>]*\s(TIME_ADDED|TAGS)=)",
    "stackexchange": r"(?s)\s*(?=<).*?(<posts\b|<!DOCTYPE posts\b)",
    "json": r'\s*+(?:(?:```|//|#)[^\n]*\n\s*+)*(\[\s*[\[\]{]|\{\s*["}])',
    "bibsonomy": r"\s*-?\d+\t[^\t\n]*\t\d+\t[12]\t\d{4}-\d\d-\d\d \d\d:\d\d:\d\d[\r\n]",
    "tagrec": r'\s*"[^"\n]*";"[^"\n]*";"\d+";"(?!\d{9})[^\n]*"',
}


def read_table(source: Source, purpose: Purpose, options: ReadOptions, workspace: Workspace) -> Table:
    if options.format not in (None, *FORMATS):
        raise InputError(f"{quote(options.format)} is not a format. Choose from {', '.join(FORMATS)}.")
    table = _read(
        source, purpose, replace(options, partition=source.partition) if "=" in source.inside else options, workspace
    )
    table.warnings += filter(None, [table.source.warning])
    for name, (_, value) in table.layout.partition.items():
        table.columns[name] = pa.chunked_array([pa.repeat(value, table.length)])
    return table


def _read(source: Source, purpose: Purpose, options: ReadOptions, workspace: Workspace) -> Table:
    head = source.head(8)
    format = options.format or next((name for magic, name in _MAGIC.items() if head.startswith(magic)), None)
    if format not in _MAGIC.values():
        _refuse_binary(source, options)
        source = workspace.as_utf8(source, options.encoding)
        format = format or _recognise(source, options) or sniff(source, purpose, options).name
    if format not in _MODULES:
        return read_delimited(source, purpose, options, DIALECTS.get(format or "", TAGREC))
    reader: Callable[..., Table] = import_module(f"{__name__}.{_MODULES[format]}").read_table
    return reader(source, purpose, options)


def _refuse_binary(source: Source, options: ReadOptions) -> None:
    head = source.head(512)
    known_text = (b"\xff\xfe", b"\xfe\xff", ",".join(EXPORT_HEADER).encode())
    if b"\0" in head and not options.encoding and not head.startswith(known_text):
        problem = "has NUL bytes, so it is not plain text, and it is no known archive, workbook or Parquet file"
        remedy = "Unpack or convert it first; for UTF-16 with no byte-order mark, pass --encoding utf-16-le."
        raise ForeignFileError(f"{source.name}: {problem}. {remedy}")


def _recognise(source: Source, options: ReadOptions) -> str | None:
    head = source.head().decode("utf-8-sig", "ignore")
    for name, opening in _OPENINGS.items():
        if re.match(opening, head) and not (options.columns and name in ("bibsonomy", "tagrec")):
            return name
    if re.match(r"(?i)\s*<(\?xml|!doctype|html)", head):
        known = "bookmarks nor Stack Exchange's Posts.xml"
        raise ForeignFileError(
            f"{source.name}: is HTML or XML, but neither {known}. Convert it to CSV, or pass --format."
        )
    return None
