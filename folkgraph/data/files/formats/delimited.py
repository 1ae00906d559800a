"""Text with a delimiter. Arrow parses a regular file; the csv module takes one that is ragged or oddly quoted."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from folkgraph.data import limits
from folkgraph.data.files.formats.grid import HEAD_ROWS, Row, find_layout, grid_table, header_score, note_start
from folkgraph.data.files.headers import ColumnMap, Purpose
from folkgraph.data.files.options import ReadOptions
from folkgraph.data.files.sources import Source
from folkgraph.data.files.table import Slot, Table
from folkgraph.errors import InputError

_BLOCK = 1 << 20
_AT_ONCE = 256 << 20  # a larger file is streamed, and its repeated names are dropped after each such amount
_QUOTE = ord('"')


@dataclass(frozen=True)
class Dialect:
    name: str
    delimiter: str
    quoted: bool = True
    order: Mapping[str, str] | None = None  # of the columns, where the format has no header


DIALECTS = {
    dialect.name: dialect
    for dialect in (
        Dialect("colons", "::", quoted=False, order={"user": "1", "resource": "2", "tag": "3", "time": "4"}),
        Dialect("tsv", "\t"),
        Dialect("csv", ","),
        Dialect("semicolons", ";"),
        Dialect("pipes", "|"),
    )
}
TAGREC = Dialect("tagrec", ";", order={"user": "1", "resource": "2", "time": "3", "tag": "4"})


def sniff(source: Source, purpose: Purpose, options: ReadOptions) -> Dialect:
    """The delimiter that reveals a header, or else the one that splits most lines alike."""
    lines = [line[:10_000] for line in islice(filter(str.strip, source.lines()), HEAD_ROWS)]

    def merit(dialect: Dialect) -> tuple[int, int]:
        unquoted = (re.sub(r'"[^"]*"', "", line) if dialect.quoted else line for line in lines)
        widths = Counter(line.count(dialect.delimiter) for line in unquoted)
        alike = max((count for width, count in widths.items() if width), default=0)
        named = max((header_score(line.split(dialect.delimiter), purpose, options) for line in lines), default=0)
        if dialect.delimiter == "::":  # its tags may hold the delimiter, so rows need not be alike
            alike = sum(count for width, count in widths.items() if width >= len(purpose.required) - 1)
        return named if named > 1 else 0, alike

    start = "".join(lines)
    present = [dialect for dialect in DIALECTS.values() if dialect.delimiter in start]
    if all(dialect.name == "csv" for dialect in present):
        return DIALECTS["csv"]
    merits = [(merit(dialect), dialect) for dialect in present]
    return max((pair for pair in merits if any(pair[0])), key=lambda pair: pair[0], default=(0, DIALECTS["csv"]))[1]


def read_delimited(source: Source, purpose: Purpose, options: ReadOptions, dialect: Dialect) -> Table:
    quotes = _count_quotes(source, dialect) if dialect.quoted else 0
    # Quoting is rare with tabs. Unless every quote is in a proper place, they are all part of the text.
    if dialect.delimiter == "\t" and (quotes is None or source.file_name.endswith(".dat")):
        dialect, quotes = replace(dialect, quoted=False), 0
    head = list(islice(_rows(source, dialect), HEAD_ROWS))
    fixed = dialect.order if "tag" in purpose.required else None
    if dialect.name == "colons" and head and len(head[-1][1]) < 4:
        fixed = None
    layout, skip = find_layout(source.name, head, purpose, options, fixed)
    widths = Counter(len(cells) for _, cells in head[skip:] or head)
    width = (
        len(layout.header) if layout.header else max(widths.most_common(1)[0][0], 1 + max(layout.positions.values()))
    )
    if dialect.name == "tagrec":  # its optional last columns vary from row to row
        width = 4
        rows = ((line, cells[:width]) for line, cells in islice(_rows(source, dialect), skip, None))
        return replace(grid_table(source, dialect.name, rows, layout, width, purpose), tag_separator=",")
    table = None
    if skip < len(head) and dialect.delimiter == "::":
        width = len(fixed) if fixed and not layout.header and not options.columns else width
        table = _read_colons(source, layout, width, first_line=head[skip][0])
    elif skip < len(head) and quotes is not None and source.content is None:
        table = _read_regular(source, replace(dialect, quoted=quotes > 0), layout, width, first_line=head[skip][0])
    if table is None:
        every = head if len(head) < HEAD_ROWS else _rows(source, dialect)
        table = grid_table(source, dialect.name, islice(every, skip, None), layout, width, purpose)
    if dialect.name == "colons" and layout.header is None:
        table.tag_separator = "none"
    elif dialect.name != "colons":
        table.slots = partial(_slots, dialect, table.lines, table.length, layout.positions.get("tag", 0))
    note_start(table, head, skip, options)
    return table


def _slots(
    dialect: Dialect, lines: Callable[[Sequence[int]], Sequence[int]], rows: int, column: int, text: str
) -> list[Slot | None]:
    """Rows start where the parser found them. Padding is no part of a slot."""
    mark = re.escape(dialect.delimiter)
    cell = (r'(?>"(?:[^"]++|"")*+")|' if dialect.quoted else "") + rf"[^{mark}\r\n]*?"
    cells = re.compile(rf" *+({cell}) *+(?:({mark})|(?=[\r\n]|\x1a?\Z))")
    starts = [0, *(end.end() for end in re.finditer(r"\r\n?|\n", text))]

    def encode(cell: str, *, is_quoted: bool = False) -> str | None:
        if not (is_quoted or re.search(rf'[{mark}\r\n"]' if dialect.quoted else rf"[{mark}\r\n]", cell)):
            return cell
        return '"' + cell.replace('"', '""') + '"' if dialect.quoted else None

    def slot(line: int) -> Slot | None:
        start = starts[line - 1]
        for at in range(column + 1):
            if not (found := cells.match(text, start)):
                return None
            if at == column:
                return Slot(*found.span(1), partial(encode, is_quoted=dialect.quoted and found[1].startswith('"')))
            if not found[2]:
                break
            start = found.end()
        return None

    return list(map(slot, lines(range(rows)))) if rows else []


def _rows(source: Source, dialect: Dialect, *, empty_too: bool = False) -> Iterator[Row]:
    rows = enumerate((line.rstrip("\r\n").split(dialect.delimiter) for line in source.lines()), 1)
    for line, cells in _quoted_rows(source, dialect) if dialect.quoted else rows:
        if empty_too or "".join(cells).strip(" \t\xa0\x1a"):
            yield line, cells


def _quoted_rows(source: Source, dialect: Dialect) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.ROW_BYTES))
    padding = re.compile(rf'(?<!")((?:"")*+") +(?={re.escape(dialect.delimiter)}|\r?$)')  # after a closing quote
    lines = (padding.sub(r"\1", line) if '" ' in line else line for line in source.lines())
    reader = csv.reader(lines, delimiter=dialect.delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        remedy = 'Put the whole cell in quotes and double the quotes inside it, as in """so bad"" it is good".'
        raise InputError(f"{source.name}:{line}: a quoted cell does not end properly ({error}). {remedy}") from None


def _count_quotes(source: Source, dialect: Dialect) -> int | None:
    """None unless each quote opens a cell, closes one or is doubled. Arrow would misread the others in silence."""
    beside = np.zeros(256, bool)
    beside[list(b'"\r\n' + dialect.delimiter.encode())] = True
    count, before = 0, b"\n"
    with source.open() as file:
        file.seek(3 if source.head(3) == b"\xef\xbb\xbf" else 0)
        while block := file.read(_BLOCK):
            if b'"' in block:
                text = np.frombuffer(before + block + (file.peek(1)[:1] or b"\n"), np.uint8)
                quotes = np.flatnonzero(text[1:-1] == _QUOTE)
                opening, closing = quotes[count % 2 :: 2], quotes[1 - count % 2 :: 2]
                if not (beside[text[opening]].all() and beside[text[closing + 2]].all()):
                    return None
                count += len(quotes)
            before = block[-1:]
    return None if count % 2 else count


def _read_regular(source: Source, dialect: Dialect, layout: ColumnMap, width: int, first_line: int) -> Table | None:
    """None if some row has another width."""
    wanted = sorted({str(at) for at in layout.positions.values()})
    settings = {
        "read_options": pyarrow.csv.ReadOptions(
            column_names=[str(at) for at in range(width)], skip_rows=first_line - 1, block_size=limits.ROW_BYTES
        ),
        "parse_options": pyarrow.csv.ParseOptions(
            delimiter=dialect.delimiter,
            quote_char=dialect.quoted and '"',
            newlines_in_values=dialect.quoted,
            ignore_empty_lines=False,
        ),
        "convert_options": pyarrow.csv.ConvertOptions(
            include_columns=wanted, column_types=dict.fromkeys(wanted, pa.large_string())
        ),
    }

    def lines(rows: Sequence[int]) -> Sequence[int]:
        if not dialect.quoted:
            return [first_line + row for row in rows]
        starts = (line for line, _ in _rows(source, dialect, empty_too=True) if line >= first_line)
        found = {row: line for row, line in enumerate(islice(starts, max(rows) + 1)) if row in rows}
        return [found[row] for row in rows]

    with suppress(pa.ArrowInvalid), pa.OSFile(str(source.path)) as file:
        if file.size() <= _AT_ONCE:
            cells = pyarrow.csv.read_csv(file, **settings)
        else:
            times = str(layout.positions.get("time"))
            cells = pa.concat_tables(_compacted(pyarrow.csv.open_csv(file, **settings), but=times))
        columns = {name: cells[str(at)] for name, at in layout.positions.items()}
        return Table(source, dialect.name, columns, lines, layout, is_grid=True)
    return None


def _compacted(batches: Iterator[pa.RecordBatch], but: str) -> Iterator[pa.Table]:
    while group := list(islice(batches, max(1, _AT_ONCE // limits.ROW_BYTES // 2))):
        table = pa.Table.from_batches(group)
        names = table.column_names
        yield pa.table({n: table[n] if n == but else pc.dictionary_encode(table[n]).combine_chunks() for n in names})


def _read_colons(source: Source, layout: ColumnMap, width: int, first_line: int) -> Table | None:
    """There is no quoting, so the one column of free text takes any colons that are left over."""
    free = layout.positions.get("tag", layout.positions.get("value"))
    cells = "::".join(f"(?P<c{at}>.*)" if at == free else f"(?P<c{at}>.*?)" for at in range(width))
    chunks = []
    lines = islice(source.lines(), first_line - 1, None)
    while batch := list(islice(lines, 100_000)):
        text = pc.utf8_trim_whitespace(pa.array(batch, pa.large_string()))
        chunks.append(pc.extract_regex(text, f"^{cells}$"))
        if pc.and_(chunks[-1].is_null(), pc.not_equal(text, "")).true_count:
            return None
    split = pa.chunked_array(chunks).flatten()
    columns = {name: split[at] for name, at in layout.positions.items()}
    return Table(source, "colons", columns, lambda rows: [first_line + row for row in rows], layout, is_grid=True)
