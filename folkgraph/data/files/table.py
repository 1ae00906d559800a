"""What every format's reader returns: the wanted columns as they stand in the file, and where each row came from."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from folkgraph.data.columns import RowError, quote
from folkgraph.data.files.exporters import Exporter
from folkgraph.data.files.headers import ColumnMap
from folkgraph.data.files.sources import Source
from folkgraph.errors import InputError

# A list of tags is held as one cell with this mark before each tag. In a tag it would be white space, so none is lost.
LIST_MARK = "\x1f"
_BATCH = 20_000
# Where a tag or a user that is an object keeps its name.
NAME_KEYS = (
    "name",
    "label",
    "tag",
    "username",
    "login",
    "user_id",
    "title",
    "value",
    "text",
    "slug",
    "id",
    "$id",
    "$oid",
)

Record = tuple[int, Mapping[str, Any]]  # a line number and the values on it


class Item(NamedTuple):
    """One element of a JSON array or member of an object, and its place in the file's text."""

    name: str
    value: Any
    start: int
    end: int


@dataclass(frozen=True)
class Slot:
    """Where a row's tags stand in the file's text, or would stand."""

    start: int
    end: int
    # From a cell's text to what the file has for it, or None if it cannot have that.
    encode: Callable[[str], str | None]
    lead: str = ""  # what must come first where the row lacks the field
    items: tuple[Item, ...] = ()
    record: Mapping[str, Any] = field(default_factory=dict)  # in JSON


@dataclass
class Table:
    source: Source
    format: str
    columns: dict[str, pa.ChunkedArray]  # by field. `skip` and `broken` hold a reason to leave the row out
    lines: Callable[[Sequence[int]], Sequence[int]]  # where rows start
    layout: ColumnMap
    unit: str = "line"
    is_grid: bool = False  # cells have no types, rows may be empty and the header may recur
    has_marked_lists: bool = False
    tag_separator: str | None = None  # what the format itself prescribes
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)  # sentences that say what the file lacks
    markup: bool = False  # whether the format says that texts are HTML
    page: tuple[int | None, str] | None = None  # of an API's answer: the records on all pages, and which page it is
    file_of: Callable[[int], str] | None = None  # a row's file, where the table joins several
    slots: Callable[[str], list[Slot | None]] | None = None  # of every row, given the text of the source

    def __post_init__(self) -> None:
        self.length = len(next(iter(self.columns.values())))

    def place(self, row: int) -> str:
        line = self.lines([row])[0]
        name = self.file_of(row) if self.file_of else self.source.name
        return f"{name}:{line}" if self.unit == "line" else f"{name}, {self.unit} {line}"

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
        self._wanted = wanted
        self._lines = [np.zeros(0, np.int64)]
        self.add(records)

    @property
    def kept_keys(self) -> list[str]:
        return list(self._chunks)

    def add(self, records: Iterable[Record]) -> None:
        records = iter(records)
        while batch := list(islice(records, _BATCH)):
            for key in dict.fromkeys(chain.from_iterable(values for _, values in batch)):
                if key not in self.keys and self._wanted(key):
                    self._chunks[key] = [pa.nulls(self._count, pa.large_string())]
                self.keys[key] = None
            cells = {key: self._pack(key, [values.get(key) for _, values in batch]) for key in self._chunks}
            self.add_cells(np.array([line for line, _ in batch]), cells)

    def add_cells(self, lines: NDArray[np.int64], cells: Mapping[str, pa.Array]) -> None:
        """For each of the `kept_keys`. A key may have lists only if a record has had one for it."""
        for key, chunks in self._chunks.items():
            chunks.append(cells[key])
        self._lines.append(lines)
        self._count += len(lines)

    def __len__(self) -> int:
        return self._count

    def table(self, source: Source, format: str, layout: ColumnMap, keys: Mapping[str, str], **traits: Any) -> Table:
        """`keys` gives each field's key in the records."""
        absent = [pa.nulls(self._count, pa.large_string())]
        columns = {name: pa.chunked_array(self._chunks.get(key, absent)) for name, key in keys.items()}
        lines, listed = np.concatenate(self._lines), keys.get("tag") in self._first_list
        table = Table(source, format, columns, lambda rows: lines[list(rows)].tolist(), layout, **traits)
        table.has_marked_lists = listed
        with table.located():
            for name, key in keys.items():
                if name.startswith(("title", "text")):  # these are no reason to refuse a file
                    if key in self._first_list:
                        columns[name] = pc.if_else(pc.starts_with(columns[name], LIST_MARK), None, columns[name])
                    continue
                if key in self._faults:
                    raise self._faults[key]
                if key in self._first_list and name != "tag":
                    remedy = f"Give one {name} in each record, or choose another key with --columns."
                    remedy += " If these are one person's tags, pass --user NAME." * (name == "user")
                    raise RowError(self._first_list[key], f"the {name} is a list. {remedy}")
        return table

    def _pack(self, key: str, values: list[Any]) -> pa.Array:
        kinds = set(map(type, values))
        if dict in kinds:
            values = [list(value) if is_keyed_by_tags(value) else value for value in values]
            kinds = set(map(type, values))
        if list in kinds:
            self._first_list.setdefault(key, self._count + [type(value) for value in values].index(list))
        try:
            plain = kinds <= {str, type(None)}
            return pa.array(values if plain else list(map(as_cell, values)), pa.large_string())
        except ValueError:
            row = next(row for row, value in enumerate(values) if _fault(value))
            self._faults.setdefault(key, RowError(self._count + row, f"{quote(key)} {_fault(values[row])}"))
            return pa.array([None if _fault(value) else as_cell(value) for value in values], pa.large_string())


def is_keyed_by_tags(value: Any) -> bool:
    return type(value) is dict and all(type(item) is dict for item in value.values())


def as_cell(value: Any) -> str | None:
    if type(value) is list:
        return "".join([LIST_MARK + (_as_text(item) or "").replace(LIST_MARK, " ") for item in value])
    return _as_text(value)


def _as_text(value: Any) -> str | None:
    if type(value) is str:
        return value
    if isinstance(value, dict):
        value = next((value[key] for key in NAME_KEYS if key in value), value)
    if isinstance(value, dict | list):
        raise ValueError("is nested too deeply to be a name. Flatten it, or choose another key with --columns.")
    if isinstance(value, bool):
        return str(value).lower()
    return None if value is None or value != value else str(value)


def _fault(value: Any) -> str | None:
    try:
        (as_cell(value) or "").encode()
    except UnicodeError:
        return "has a lone surrogate, which is not valid Unicode. Remove it."
    except ValueError as error:
        return str(error)
    return None


def joined(tables: Sequence[Table]) -> Table:
    """Tables of one layout as one."""
    first, starts = tables[0], np.cumsum([0, *(table.length for table in tables)])

    def within(row: int) -> tuple[Table, int]:
        number = int(starts.searchsorted(row, "right")) - 1
        return tables[number], row - int(starts[number])

    return replace(
        first,
        source=replace(first.source, name=f"{first.source.name} and {len(tables) - 1:,} more files"),
        columns={
            name: pa.chunked_array([pa.concat_arrays([chunk for one in tables for chunk in one.columns[name].chunks])])
            for name in first.columns
        },
        lines=lambda rows: [table.lines([row])[0] for table, row in map(within, rows)],
        file_of=lambda row: within(row)[0].source.name,
        has_marked_lists=any(table.has_marked_lists for table in tables),
        warnings=[f"{table.source.name}: {warning}" for table in tables for warning in table.warnings],
    )


def fixed_layout(origins: dict[str, str], exporter: Exporter | None = None) -> ColumnMap:
    """For a format that says what is what. `origins` tells the user where each field came from."""
    return ColumnMap({name: at for at, name in enumerate(origins)}, list(origins.values()), exporter or Exporter())
