"""Rows of cells, as text tables and workbooks have them: where the table starts, and whether it has a header."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from folkgraph.data.files.headers import ColumnMap, Purpose, choose_columns, header_key
from folkgraph.data.files.options import ReadOptions
from folkgraph.data.files.sources import Source
from folkgraph.data.files.table import Collected, Record, Table
from folkgraph.errors import EmptyFileError, InputError

Row = tuple[int, list[str]]  # a line number and its cells

HEAD_ROWS = 100
_NUMBER = re.compile(r"\s*-?\d+(\.\d+)?\s*")
_DATE = re.compile(r"\s*\d+[-/.]\d+[-/.]\d+")


def header_score(cells: Sequence[str], purpose: Purpose, options: ReadOptions) -> int:
    """How many fields a row names."""
    keys = set(map(header_key, cells))
    named = {name for name, column in options.columns.items() if not column.isdecimal() and header_key(column) in keys}
    return len(named | {purpose.field_of[key][0] for key in keys if key in purpose.field_of})


def find_layout(
    name: str, head: Sequence[Row], purpose: Purpose, options: ReadOptions, fixed: Mapping[str, str] | None = None
) -> tuple[ColumnMap, int]:
    """The layout of a table from its first rows that are not empty, and how many of them come before the data."""
    if not head:
        raise EmptyFileError(f"{name}: is empty. Check that it was saved or exported completely.")
    first = next((at for at, (_, cells) in enumerate(head) if sum(bool(cell.strip()) for cell in cells) > 1), 0)
    numbered = {field: column for field, column in options.columns.items() if column.isdecimal()}
    by_position = bool(fixed or purpose.usual_order) or all(field in numbered for field in purpose.required)
    # Where positions suffice, a later row that happens to look like a header is data.
    candidates = [first] if by_position else range(len(head))
    at = max(candidates, key=lambda at: header_score(head[at][1], purpose, options))
    has_header = header_score(head[at][1], purpose, options) > 1
    if not has_header:
        at = first
        named = any(not column.isdecimal() and column.lower() != "none" for column in options.columns.values())
        has_header = named or not by_position or _stands_out(head[at][1], [cells for _, cells in head[at + 1 :]])
    if options.header is not None:
        has_header, at = options.header, at if options.header else first
    line, cells = head[at]
    width = len(cells) if has_header else max(len(cells) for _, cells in head)
    usual = {field: column for field, column in (fixed or purpose.usual_order).items() if int(column) <= width}
    if has_header and header_score(cells, purpose, options) > 1:
        usual = {}
    layout = choose_columns(f"{name}:{line}", cells if has_header else None, width, purpose, options, usual)
    return layout, at + has_header


def _stands_out(row: list[str], below: list[list[str]]) -> bool:
    """Whether a row has a word above a column of numbers or dates, as a header of unknown names does."""
    for at, cell in enumerate(row):
        cells = [cells[at] for cells in below if at < len(cells) and cells[at].strip()]
        if cells and cell.strip() and not any(character.isdigit() for character in cell):
            times = all(_DATE.match(cell) or (_NUMBER.fullmatch(cell) and len(cell) > 8) for cell in cells)
            if times or (len(cells) > 4 and all(map(_NUMBER.fullmatch, cells))):
                return True
    return False


def grid_table(
    source: Source, format: str, rows: Iterable[Row], layout: ColumnMap, width: int, purpose: Purpose
) -> Table:
    """For rows of cells. A row may lack optional cells at its end, or have empty ones to spare."""
    needed = 1 + max((at for name, at in layout.positions.items() if name in (*purpose.required, "user")), default=0)
    used = 1 + max(layout.positions.values())
    padded: list[int] = []

    def records() -> Iterator[Record]:
        for line, cells in rows:
            if len(cells) < needed or any(cell.strip() for cell in cells[width:]):
                remedy = "Fill in or remove the row" if len(cells) < needed else "Quote any cell that has the delimiter"
                problem = f"found {len(cells)} {'column' if len(cells) == 1 else 'columns'}, but the table has {width}"
                raise InputError(f"{source.name}:{line}: {problem}. {remedy}.")
            if len(cells) < width:
                padded.append(line)
                cells += [""] * (used - len(cells))
            yield line, {name: cells[at] for name, at in layout.positions.items()}

    table = Collected(records()).table(source, format, layout, {name: name for name in layout.positions}, is_grid=True)
    if padded:
        table.warnings.append(f"took the missing last cells of {len(padded):,} short rows as empty (line {padded[0]})")
    return table


def note_start(table: Table, head: Sequence[Row], skip: int, options: ReadOptions) -> None:
    """Say so when rows before the table were passed over, or when its first row could be a header of unknown names."""
    if table.layout.header is None and options.header is None:
        line, cells = head[skip]
        if all(cell.strip().replace("_", "").replace(" ", "").isalpha() for cell in cells):
            table.warnings.append(f"took {table.unit} {line} as data; if it is a header, pass --header")
    above = head[:skip]
    if above := above[:-1] if table.layout.header is not None else above:
        told = table.notes if table.layout.header is not None else table.warnings
        told.append(f"passed over the text above the table, up to {table.unit} {above[-1][0]}")
