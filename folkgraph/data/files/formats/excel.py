"""Workbooks: .xlsx, .xlsb, .xls and .ods."""

import re
import zipfile
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from folkgraph.data import limits
from folkgraph.data.columns import quote
from folkgraph.data.files.archives import zip_members
from folkgraph.data.files.formats.grid import HEAD_ROWS, Row, find_layout, grid_table, note_start
from folkgraph.data.files.headers import Purpose
from folkgraph.data.files.options import ReadOptions
from folkgraph.data.files.sources import Source, refuse_swollen
from folkgraph.data.files.table import Table
from folkgraph.errors import EmptyFileError, InputError


def read_table(source: Source, purpose: Purpose, options: ReadOptions) -> Table:
    if zipfile.is_zipfile(source.path):
        with zipfile.ZipFile(source.path) as archive:
            members = zip_members(source.name, archive)
            refuse_swollen(source.name, source.path.stat().st_size, sum(member.file_size for member in members))
            for member in members:
                _refuse_sparse(source, archive, member)
    try:
        with source.path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            return _from_workbook(source, workbook, purpose, options)
    except CalamineError as error:
        raise InputError(f"{source.name}: cannot be read as a workbook ({error}). Save it again, or as CSV.") from None


def _refuse_sparse(source: Source, archive: zipfile.ZipFile, sheet: zipfile.ZipInfo) -> None:
    """Calamine allocates a sheet's whole rectangle, so one far cell in a tiny file could take all memory."""
    is_ods = sheet.filename == "content.xml"
    if not is_ods and not re.fullmatch(r"xl/worksheets/[^/]*\.xml", sheet.filename):
        return
    # A filled cell takes some twenty bytes, so a rectangle of more cells than bytes is nearly all empty.
    allowed = min(limits.SHEET_CELLS, max(limits.SPARSE_SHEET_CELLS, sheet.file_size))
    with archive.open(sheet) as stream:
        if (_ods_area(stream.read()) if is_ods else _xlsx_area(stream)) > allowed:
            remedy = "Delete stray cells far from the table, or save it as CSV."
            raise InputError(f"{source.name}: a sheet spans more than {allowed:,} cells. {remedy}")


def _xlsx_area(sheet: IO[bytes]) -> int:
    rows = columns = 0
    while block := sheet.read(1 << 20):
        filled = set(re.findall(rb'c r="([A-Z]{1,3})\d+"[^>/]*>', block))
        columns = max([columns, *(sum((c - 64) * 26**at for at, c in enumerate(name[::-1])) for name in filled)])
        # Each match runs on to the end of its row. Rows that have only formatting take no room.
        rows = max([rows, *map(int, re.findall(rb'c r="[A-Z]{1,3}(\d{1,9})"[^>/]*>[^w]*', block))])
    return rows * columns


def _ods_area(content: bytes) -> int:
    area = 0
    for sheet in content.split(b"<table:table "):
        above = columns = 0
        for row in sheet.split(b"<table:table-row")[1:]:
            above += sum(map(int, re.findall(rb'rows-repeated="(\d{1,9})"', row))) or 1
            if (last := row.rfind(b"office:value-type")) >= 0:
                repeats = re.findall(rb'columns-repeated="(\d{1,9})"', row[: row.find(b">", last)])
                columns = max(columns, row.count(b"<table:table-cell", 0, last) + sum(map(int, repeats)))
                area = max(area, above * columns)
    return area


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
    """A workbook stores 12 as a float, and keeps only 15 digits of any number."""
    if isinstance(value, float) and abs(value) >= 1e15:
        return f"{value:.15E}"
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
