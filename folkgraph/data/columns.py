"""A column of text as its distinct values and a code for each row, so that text is handled once per value."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from folkgraph.data import limits
from folkgraph.data.names import Ids, Mask, as_mask, normalise_all
from folkgraph.errors import InputError
from folkgraph.settings import Kind


class RowError(InputError):
    """A fault in one row of a column. A reader turns the row into a file and a line."""

    def __init__(self, row: int, problem: str) -> None:
        super().__init__(f"Row {row} (counting from 0): {problem}")
        self.row, self.problem = int(row), problem


def quote(value: object) -> str:
    """A user's value for a message: short, and with control characters escaped."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind))


def to_arrow(values: Any) -> pa.ChunkedArray:
    """A list, an array or a series. Values of mixed types become text."""
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise InputError(f"A column must be a list, an array or a series, but got {quote(values)}.")
    if not isinstance(values, pa.Array | pa.ChunkedArray):
        values = values if hasattr(values, "__array__") else list(values)
        try:
            values = pa.array(values, from_pandas=True)
        except (pa.ArrowException, OverflowError, UnicodeError, TypeError):
            values = pa.array([_text(value, row) for row, value in enumerate(values)], pa.large_string())
    return values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])


def _text(value: object, row: int) -> str | None:
    if value is None or (isinstance(value, float) and np.isnan(value)):
        return None
    if isinstance(value, list | tuple | set | dict | np.ndarray):
        raise RowError(row, f"{quote(value)} is not a single value. Give one assignment in each row.")
    try:
        return str(value).encode().decode()
    except UnicodeError:
        raise RowError(row, f"{quote(value)} has a lone surrogate, which is not valid Unicode. Remove it.") from None


def _as_text(values: pa.Array, whole_numbers: bool) -> pa.LargeStringArray:
    if pa.types.is_nested(values.type):
        raise InputError(f"A column holds {values.type}, but names must be text or numbers. Choose another column.")
    if pa.types.is_floating(values.type) or isinstance(values.type, pa.BaseExtensionType):
        items = [None if item != item else item for item in values.to_pylist()]
        if whole_numbers and all(isinstance(item, float) and item.is_integer() for item in items if item is not None):
            items = [None if item is None else int(item) for item in items]
        values = pa.array([None if item is None else str(item) for item in items], pa.large_string())
    try:
        return values.cast(pa.large_string()).fill_null("")
    except pa.ArrowException:
        raise InputError("A column holds bytes that are not UTF-8 text. Convert it to text first.") from None


def _encode(column: pa.ChunkedArray) -> tuple[pa.Array, Ids]:
    if not len(column) or pa.types.is_null(column.type):
        return pa.array([""]), np.zeros(len(column), np.int32)
    if pa.types.is_nested(column.type) or isinstance(column.type, pa.BaseExtensionType):
        return column.combine_chunks(), np.arange(len(column), dtype=np.int32)
    if pa.types.is_dictionary(column.type):
        return _merge_dictionaries(column.chunks)
    chunks = pc.dictionary_encode(column, null_encoding="encode").chunks  # these share one dictionary
    return chunks[-1].dictionary, np.concatenate([chunk.indices.to_numpy() for chunk in chunks])


def _merge_dictionaries(chunks: list[pa.DictionaryArray]) -> tuple[pa.Array, Ids]:
    missing = pa.nulls(1, chunks[0].dictionary.type)
    values, merged = _encode(pa.chunked_array([*(chunk.dictionary for chunk in chunks), missing]))
    codes, start = [], 0
    for chunk in chunks:
        codes.append(merged[start:][chunk.indices.cast(pa.int32()).fill_null(-1).to_numpy()])
        start += len(chunk.dictionary)
    return values, np.concatenate(codes)


@dataclass(frozen=True)
class Column:
    """Row i holds `values[codes[i]]`. A missing value is the empty string. Values may repeat or be unused."""

    values: pa.LargeStringArray
    codes: Ids

    @classmethod
    def of(cls, column: Any, *, whole_numbers: bool = False) -> "Column":
        """With `whole_numbers`, a column of floats that are all whole holds integers."""
        values, codes = _encode(to_arrow(column))
        return cls(_as_text(values, whole_numbers), codes)

    @classmethod
    def constant(cls, value: str, length: int) -> "Column":
        return cls(cls.of([value]).values, np.zeros(length, np.int32))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> str:
        value: str = self.values[int(self.codes[row])].as_py()
        return value

    def with_values(self, values: pa.Array) -> "Column":
        return Column(values.cast(pa.large_string()).fill_null(""), self.codes)

    def take(self, rows: Mask | NDArray[np.integer]) -> "Column":
        return Column(self.values, self.codes[rows])

    def where(self, flags: pa.BooleanArray) -> Mask:
        """The rows whose value is flagged."""
        return as_mask(flags)[self.codes] if flags.true_count else np.zeros(len(self), bool)

    def equals(self, value: str) -> Mask:
        return self.where(pc.equal(self.values, value))

    def matches(self, pattern: str) -> Mask:
        return self.where(pc.match_substring_regex(self.values, pattern))

    def trimmed(self) -> "Column":
        return self.with_values(pc.utf8_trim_whitespace(self.values))

    def normalised(self, kind: Kind, *, keep_case: bool = False) -> "Column":
        return Column(normalise_all(self.values, kind, keep_case=keep_case), self.codes)

    def too_long(self) -> Mask:
        return self.where(pc.greater(pc.binary_length(self.values), limits.NAME_BYTES))

    def refuse_long(self, kind: Kind, among: Mask | bool = True) -> None:
        if (long := self.too_long() & among).any():
            row = int(long.argmax())
            size = f"{len(self[row].encode()):,} bytes, but a name may have at most {limits.NAME_BYTES:,}"
            raise RowError(row, f"the {kind} {quote(self[row])} has {size}. Shorten or remove it.")

    def first_for(self, groups: NDArray[np.integer], count: int) -> pa.LargeStringArray:
        """For each of `count` groups of rows, its first value that is not empty, or null. Group -1 is left out."""
        rows = np.flatnonzero(~self.equals("") & (groups >= 0))
        first = np.full(count, len(self), np.int64)
        np.minimum.at(first, groups[rows], rows)
        return self.values.take(pa.array(np.append(self.codes, 0)[first], mask=first == len(self)))
