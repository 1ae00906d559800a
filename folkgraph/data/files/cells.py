"""From a table's cells to names and times. Tagging files, name files and queries share these rules."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from folkgraph.data.columns import Column, is_text
from folkgraph.data.files.headers import MARKS, TIME_PARTS
from folkgraph.data.files.spreadsheet import unescape_cells
from folkgraph.data.files.table import Table
from folkgraph.data.names import Mask, as_mask, normalise_all
from folkgraph.data.texts import without_markup
from folkgraph.data.times import NO_TIME, Times, implausible, parse_times, placeholders, times_from_parts

_WHOLE = r"^(-?\d+\.0+)?$"
# R writes the id 100000 as 1e+05, which is exact. Spreadsheets round from 1E+11 on.
_SHORT_EXPONENT = r"^\d(\.\d+)?[eE]\+(0\d|10)$"
# Whatever is not a plain "no" counts as private, and as not shared unless it is a plain "yes": a wrong guess the
# other way would publish it. Spreadsheets translate TRUE and FALSE.
_NO = r"(?i)^\s*(0|0\.0|false|f|no|n|off|public|falsch|faux|falso|onwaar|nein|non|)\s*$"
_YES = r"(?i)^\s*([1-9]\d*(\.0)?|true|t|yes|y|on|public|shared|wahr|vrai|verdadero|vero|waar|ja|oui)\s*$"
_RESTRICTED = r"(?i)private|hidden|secret|unlisted|friends|followers|internal|protected|restricted|only"


def take_text(table: Table, name: str) -> Column:
    """A column as it was before `export` escaped it. It leaves the table, which frees its memory."""
    return _unescaped(table, Column.of(table.columns.pop(name)))


def _fields(table: Table, *names: str) -> list[str]:
    return [field for field in table.columns if field.partition(" ")[0] in names]


def take_private(table: Table) -> Mask:
    """The rows that any of their columns marks as private."""
    private = np.zeros(table.length, bool)
    for field in _fields(table, *MARKS):
        present, marks = as_mask(table.columns[field].is_valid()), take_text(table, field)
        if field.startswith("shared"):
            private |= present & ~marks.matches(_YES)
        else:
            private |= ~marks.matches(_NO) if field.startswith("private") else marks.matches(_RESTRICTED)
    return private


def take_prose(table: Table, name: str, groups: NDArray[np.integer], count: int) -> pa.Array | None:
    """The title or the text of each of `count` groups of rows, from the best column that has one. Group -1 has none."""
    found = []
    for field in _fields(table, name):
        if pa.types.is_nested(table.columns[field].type):
            del table.columns[field]
            continue
        found.append(take_text(table, field).trimmed().first_for(groups, count))
    if not found:
        return None
    prose = pc.coalesce(*found)
    if table.layout.is_export or prose.null_count == len(prose):
        return prose
    return normalise_all(without_markup(prose, all_html=table.markup) if name == "text" else prose, "resource")


def take_ids(table: Table, name: str) -> Column:
    """A column of users, resources or keys, normalised. If it is wholly like `12.0`, it holds integers."""
    cells = table.columns.pop(name)
    for field in _fields(table, name):  # which stand in for an empty cell
        cells = cells.cast(pa.large_string()).fill_null("")
        cells = pc.if_else(pc.equal(cells, ""), table.columns.pop(field).cast(pa.large_string()), cells)
    if pa.types.is_floating(cells.type) and (pc.max(pc.abs(cells)).as_py() or 0) >= 2**53:  # digits are lost
        numbers = cells.to_pylist()
        cells = [None if n is None or n != n else f"{n:.15E}" if abs(n) >= 2**53 else f"{n:.0f}" for n in numbers]
    column = Column.of(cells, whole_numbers=True).normalised("resource")
    if table.is_grid and not table.layout.is_export and pc.starts_with(column.values, '="').true_count:
        column = column.with_values(pc.replace_substring_regex(column.values, '^="(.*)"$', r"\1"))  # keeps 007 in Excel
    values = column.values
    if table.is_grid and not table.layout.is_export and pc.match_substring(values, "+").true_count:
        short = pc.match_substring_regex(values, _SHORT_EXPONENT)
        numbers = pa.array([f"{float(text):.15g}" for text in values.filter(short).to_pylist()], values.type)
        values = pc.replace_with_mask(values, short, numbers)
        column = column.with_values(values)
    if (table.is_grid or not table.layout.is_export) and _all_whole(values[:10]) and _all_whole(values):
        column = column.with_values(pc.replace_substring_regex(values, r"\.0+$", ""))
    return _unescaped(table, column)


def _all_whole(values: pa.Array) -> bool:
    return not pc.match_substring_regex(values, _WHOLE).false_count


def _unescaped(table: Table, column: Column) -> Column:
    return column.with_values(unescape_cells(column.values)) if table.is_grid and table.layout.is_export else column


def take_times(table: Table, time_format: str | None, wanted: Mask) -> Times | None:
    """The times of all rows. What stands in rows that are not wanted is not looked at."""
    times = _times(table, time_format, wanted)
    if times is None or table.layout.is_export or not (far := implausible(times)).any():
        return times
    unset = placeholders(times)
    for rows, told in (
        (unset, "that stand for 'never' as missing"),
        (far & ~unset, "that are centuries away as written"),
    ):
        if rows.any():
            table.warnings.append(
                f"took {int(rows.sum()):,} times {told}, the first at {table.place(int(rows.argmax()))}"
            )
    return np.where(unset, NO_TIME, times)


def _times(table: Table, time_format: str | None, wanted: Mask) -> Times | None:
    def take(name: str) -> pa.ChunkedArray:
        column = table.columns.pop(name)
        if pa.types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        return column if wanted.all() else pc.if_else(pa.array(wanted), column, None)

    if "year" in table.columns:
        return times_from_parts({part: take(part) for part in TIME_PARTS if part in table.columns})
    if "time" not in table.columns:
        return None
    times = take("time")
    if "date" in table.columns and (is_text(times.type) or pa.types.is_time(times.type)):
        clocks = times.cast(pa.large_string()).fill_null("")
        if pc.all(pc.match_substring_regex(clocks, r"^\s*(\d\d?:\d\d|$)")).as_py():
            dates = take("date").cast(pa.large_string())
            times = pc.binary_join_element_wise(dates, clocks, pa.scalar(" ", pa.large_string()))
    return parse_times(times, time_format)


def _folded(column: Column) -> Column:
    """Trimmed and in lower case, by working on the rows or on the distinct values, whichever are fewer."""
    if len(column) < len(column.values):
        column = Column(column.values.take(column.codes), np.arange(len(column), dtype=np.int32))
    return column.with_values(pc.utf8_lower(pc.utf8_trim(column.values, " \t\ufeff")))


def filler_rows(table: Table, columns: dict[str, Column]) -> Mask:
    """Rows of a grid that are no data: empty ones, rules of dashes, and the header again where files were joined."""
    filler = np.zeros(table.length, bool)
    if not table.is_grid:
        return filler
    shortest, *_ = sorted(columns.values(), key=lambda column: len(column.values))
    headers = {name: table.layout.origins[name].lower() for name in columns}
    first = pc.utf8_lower(pc.utf8_trim(shortest.values, " \t\ufeff"))
    suspects = pc.or_(pc.is_in(first, pa.array(["", *headers.values()], first.type)), pc.match_substring(first, "---"))
    rows = np.flatnonzero(shortest.where(suspects))
    if not len(rows):
        return filler
    cells = {name: _folded(column.take(rows)) for name, column in columns.items()}
    filler[rows] = np.all([text.matches(r"^(:?-{3,}:?)?$") for text in cells.values()], axis=0)
    for other in table.columns.values():  # a row with only a title or a time is data, and gets counted as skipped
        if pa.types.is_nested(other.type):
            continue
        filler[rows] &= ~as_mask(pc.match_substring_regex(other.take(rows).cast(pa.large_string()), r"[^\s:-]"))
    if table.layout.header is not None and len(columns) > 2:
        repeats = np.all([text.equals(headers[name]) for name, text in cells.items()], axis=0)
        # Export never repeats its header, and a user may well be called "user".
        if repeats.any() and not table.layout.is_export:
            filler[rows[repeats]] = True
            table.warnings.append(f"passed over {int(repeats.sum()):,} repeats of the header")
    return filler
