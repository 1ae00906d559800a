"""Workbooks: .xlsx, .xlsb, .xls and .ods."""

import re
import zipfile
from collections.abc import Iterator
from itertools import chain, islice

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from folkgraph.data import limits
from folkgraph.data.columns import quote
from folkgraph.data.layout import HEAD_ROWS, Purpose, Row, find_layout
from folkgraph.data.options import ReadOptions
from folkgraph.data.sources import Source, checked_members
from folkgraph.data.table import Table, grid_table, note_start
from folkgraph.errors import EmptyFileError, InputError


def read_table(source: Source, purpose: Purpose, options: ReadOptions) -> Table:
    if zipfile.is_zipfile(source.path):
        with zipfile.ZipFile(source.path) as archive:
            for member in checked_members(source, archive):
                if member.filename.startswith("xl/worksheets/") and _area(archive, member) > limits.SHEET_CELLS:
                    remedy = "Delete stray cells far from the table, or save it as CSV."
                    raise InputError(f"{source.name}: a sheet spans more than {limits.SHEET_CELLS:,} cells. {remedy}")
    try:
        with source.path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            return _from_workbook(source, workbook, purpose, options)
    except CalamineError as error:
        raise InputError(f"{source.name}: cannot be read as a workbook ({error}). Save it again, or as CSV.") from None


def _area(archive: zipfile.ZipFile, sheet: zipfile.ZipInfo) -> int:
    """Calamine allocates a sheet's whole rectangle, so one far cell in a tiny file could take all memory."""
    rows = columns = 0
    with archive.open(sheet) as stream:
        while block := stream.read(1 << 20):
            rows = max([rows, *map(int, re.findall(rb'row r="(\d{1,9})"', block))])
            for letters in set(re.findall(rb'c r="([A-Z]{2,3})\d+"[^>/]*>', block)):
                columns = max(columns, sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1])))
    return rows * columns


def _from_workbook(source: Source, workbook: CalamineWorkbook, purpose: Purpose, options: ReadOptions) -> Table:
    names = workbook.sheet_names
    if options.sheet is not None and options.sheet not in names:
        known = ", ".join(map(quote, names))
        raise InputError(f"{source.name}: has no sheet {quote(options.sheet)}. Give --sheet one of {known}.")
    usable, faults = {}, []
    for name in names if options.sheet is None else [options.sheet]:
        rows = _rows(workbook.get_sheet_by_name(name, load_merged_cells=False))
        if head := list(islice(rows, HEAD_ROWS)):
            try:
                usable[name] = (*find_layout(source.name, head, purpose, options), head, rows)
            except InputError as error:
                faults.append(error)
    if not usable:
        raise faults[0] if faults else EmptyFileError(f"{source.name}: is empty. Check that it was saved completely.")
    if len(usable) > 1:
        sheets = " and ".join(map(quote, usable))
        raise InputError(f"{source.name}: the sheets {sheets} each hold such a table. Choose one with --sheet.")
    name, (layout, skip, head, rows) = usable.popitem()
    table = grid_table(source, "excel", chain(head[skip:], rows), layout, len(head[0][1]), purpose)
    table.unit = "row"
    table.notes.append(f"sheet {quote(name)}")
    if faults:
        table.warnings.append(f"read only the sheet {quote(name)}; the others lack the columns")
    note_start(table, head, skip, options)
    return table


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    if sheet.start is None:
        return
    for number, values in enumerate(sheet.iter_rows(), 1):
        cells = [value if type(value) is str else _shown(value) for value in values]
        if "".join(cells).strip():
            yield number, cells


def _shown(value: object) -> str:
    """A workbook stores 12 as a float."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
