"""What every format's reader returns: the wanted columns as they stand in the file, and where each row came from."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa

from folkgraph.data.columns import RowError, quote
from folkgraph.data.layout import Layout, Purpose, Row
from folkgraph.data.options import ReadOptions
from folkgraph.data.sources import Source
from folkgraph.errors import InputError

# A list of tags is held as one cell with this mark before each tag. In a tag it would be white space, so none is lost.
LIST_MARK = "\x1f"
_BATCH = 20_000

Record = tuple[int, Mapping[str, Any]]  # a line number and the values on it


@dataclass
class Table:
    source: Source
    format: str
    columns: dict[str, pa.ChunkedArray]  # by field. `skip` holds a reason to leave the row out
    lines: Callable[[Sequence[int]], Sequence[int]]  # where rows start
    layout: Layout
    unit: str = "line"
    is_grid: bool = False  # cells have no types, rows may be empty and the header may recur
    has_marked_lists: bool = False
    tag_separator: str | None = None  # what the format itself prescribes
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)  # sentences that say what the file lacks
    markup: bool | None = None  # whether texts are HTML, if the format says

    def __post_init__(self) -> None:
        self.length = len(next(iter(self.columns.values())))

    def place(self, row: int) -> str:
        line = self.lines([row])[0]
        return f"{self.source.name}:{line}" if self.unit == "line" else f"{self.source.name}, {self.unit} {line}"

    @contextmanager
    def located(self) -> Iterator[None]:
        try:
            yield
        except RowError as error:
            raise InputError(f"{self.place(error.row)}: {error.problem}") from None


class Collected:
    """Records from a parser that runs in Python, packed into columns of text a batch at a time."""

    def __init__(self, records: Iterable[Record], wanted: Callable[[str], bool] = lambda key: True) -> None:
        self.keys: dict[str, None] = {}
        self._chunks: dict[str, list[pa.Array]] = {}
        self._faults: dict[str, RowError] = {}  # raised only if the column is used
        self._first_list: dict[str, int] = {}
        self._count = 0
        lines = [np.zeros(0, np.int64)]
        records = iter(records)
        while batch := list(islice(records, _BATCH)):
            lines.append(np.array([line for line, _ in batch]))
            for key in dict.fromkeys(chain.from_iterable(values for _, values in batch)):
                if key not in self.keys and wanted(key):
                    self._chunks[key] = [pa.nulls(self._count, pa.large_string())]
                self.keys[key] = None
            for key, chunks in self._chunks.items():
                chunks.append(self._pack(key, [values.get(key) for _, values in batch]))
            self._count += len(batch)
        self._lines = np.concatenate(lines)

    def table(self, source: Source, format: str, layout: Layout, keys: Mapping[str, str], **traits: Any) -> Table:
        """`keys` gives each field's key in the records."""
        absent = [pa.nulls(self._count, pa.large_string())]
        columns = {name: pa.chunked_array(self._chunks.get(key, absent)) for name, key in keys.items()}
        lines, listed = self._lines, keys.get("tag") in self._first_list
        table = Table(source, format, columns, lambda rows: lines[list(rows)].tolist(), layout, **traits)
        table.has_marked_lists = listed
        with table.located():
            for name, key in keys.items():
                if name.startswith("text") and (key in self._faults or key in self._first_list):
                    del columns[name]  # notes that are kept as objects are no text
                    continue
                if key in self._faults:
                    raise self._faults[key]
                if key in self._first_list and name != "tag":
                    raise RowError(self._first_list[key], f"the {name} is a list. Give one {name} in each record.")
        return table

    def _pack(self, key: str, values: list[Any]) -> pa.Array:
        kinds = set(map(type, values))
        if list in kinds:
            self._first_list.setdefault(key, self._count + [type(value) for value in values].index(list))
        try:
            plain = kinds <= {str, type(None)}
            return pa.array(values if plain else list(map(_as_cell, values)), pa.large_string())
        except ValueError:
            row = next(row for row, value in enumerate(values) if _fault(value))
            self._faults.setdefault(key, RowError(self._count + row, f"{quote(key)} {_fault(values[row])}"))
            return pa.nulls(len(values), pa.large_string())


def _as_cell(value: Any) -> str | None:
    if type(value) is list:
        return "".join([LIST_MARK + (_as_text(item) or "").replace(LIST_MARK, " ") for item in value])
    return _as_text(value)


def _as_text(value: Any) -> str | None:
    if isinstance(value, dict) and "name" in value:
        value = value["name"]
    if isinstance(value, dict | list):
        raise ValueError("is nested too deeply to be a name. Flatten it, or choose another key with --columns.")
    if isinstance(value, bool):
        return str(value).lower()
    return None if value is None or value != value else str(value)


def _fault(value: Any) -> str | None:
    try:
        (_as_cell(value) or "").encode()
    except UnicodeError:
        return "has a lone surrogate, which is not valid Unicode. Remove it."
    except ValueError as error:
        return str(error)
    return None


def fixed_table(source: Source, format: str, records: Iterable[Record], origins: dict[str, str]) -> Table:
    """For a format whose records are keyed by field already. `origins` tells the user where each came from."""
    layout = Layout({name: at for at, name in enumerate(origins)}, list(origins.values()))
    keys = {name: name for name in [*origins, "skip"]}
    return Collected(records).table(source, format, layout, keys, tag_separator="none")


def grid_table(source: Source, format: str, rows: Iterable[Row], layout: Layout, width: int, purpose: Purpose) -> Table:
    """For rows of cells. A row may lack optional cells at its end, or have empty ones to spare."""
    needed = 1 + max(at for name, at in layout.positions.items() if name in (*purpose.required, "user"))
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
