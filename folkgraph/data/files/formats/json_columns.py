"""Blocks of JSON Lines whose records are flat and like the ones before, read by Arrow with no Python object for each.

A block that is in any other way is left to Python's decoder, which has the last word and gives every message.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json
from numpy.typing import NDArray

from folkgraph.data import limits
from folkgraph.data.files.formats.arrow_tables import marked_lists

_TEXT = pa.large_string()
_TYPES = {str: _TEXT, int: pa.int64(), float: pa.float64(), bool: pa.bool_(), list: pa.list_(_TEXT)}
_IN_PARTS = pyarrow.json.ReadOptions(block_size=1 << 19)
_MOST_KEYS = 200


class FlatRecords:
    def __init__(self) -> None:
        self._kinds: dict[str, type | None] = {}  # None while a key has only had null
        self._possible = True

    def learn(self, records: Iterable[Mapping[str, Any]]) -> None:
        if not self._possible:
            return
        for key, kind in {(key, type(value)) for record in records for key, value in record.items()}:
            known = self._kinds.setdefault(key, None)
            if kind is not type(None):
                self._possible &= kind in _TYPES and (known in (None, kind) or {known, kind} == {int, float})
                self._kinds[key] = float if known is float else kind
        self._possible &= len(self._kinds) <= _MOST_KEYS

    def read(self, block: bytes, wanted: Iterable[str]) -> tuple[NDArray[np.int64], dict[str, pa.Array]] | None:
        """Which lines of the block hold a record, from 0, and the cells of the wanted keys."""
        if not (self._possible and self._kinds) or float in map(self._kinds.get, wanted):  # Python spells those
            return None
        if (lines := _lines_of_objects(block)) is None:
            return None
        try:
            schema = pa.schema({key: _TYPES[kind or str] for key, kind in self._kinds.items()})
            options = pyarrow.json.ParseOptions(schema, unexpected_field_behavior="error")
            table = pyarrow.json.read_json(pa.BufferReader(block), _IN_PARTS, options)
            table.validate(full=True)  # for bytes that are not UTF-8, and lone surrogates
        except (pa.ArrowException, UnicodeError):
            return None
        floats = (column for column in table.columns if pa.types.is_floating(column.type))
        if len(table) != len(lines) or any(pc.all(pc.is_finite(column)).as_py() is False for column in floats):
            return None
        return lines, {key: _cells(table[key].combine_chunks()) for key in wanted}


def _lines_of_objects(block: bytes) -> NDArray[np.int64] | None:
    """The lines that are not empty, if each is within braces. Arrow would not mind where a line ends."""
    text = np.frombuffer(block + b"\n", np.uint8)
    ends = np.flatnonzero(text == ord("\n"))
    starts = np.append(0, ends[:-1] + 1)
    if (ends - starts).max() >= limits.ROW_BYTES:
        return None
    if b"\r" in block:
        if block.count(b"\r") != block.count(b"\r\n"):
            return None
        ends -= text[ends - 1] == ord("\r")
    lines = np.flatnonzero(ends > starts)
    return lines if ((text[starts[lines]] == ord("{")) & (text[ends[lines] - 1] == ord("}"))).all() else None


def _cells(values: pa.Array) -> pa.Array:
    if not pa.types.is_list(values.type):
        return values.cast(_TEXT)
    return pc.if_else(pc.equal(pc.list_value_length(values), 0), pa.scalar("", _TEXT), marked_lists(values))
