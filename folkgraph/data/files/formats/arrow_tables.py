"""Tables with typed columns: Parquet files, and the data frames of pandas, Polars and Arrow."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from folkgraph.data import limits
from folkgraph.data.columns import RowError, to_arrow
from folkgraph.data.files.headers import Purpose, choose_columns
from folkgraph.data.files.options import Frame, ReadOptions
from folkgraph.data.files.sources import Source
from folkgraph.data.files.table import LIST_MARK, NAME_KEYS, Table
from folkgraph.errors import InputError

_ROWS_FREELY = 2_000_000


def read_table(source: Source, purpose: Purpose, options: ReadOptions) -> Table:
    import pyarrow.parquet

    try:
        schema = pyarrow.parquet.read_schema(source.path)
        layout = choose_columns(source.name, schema.names, len(schema.names), purpose, options)
        wanted = {name: schema.names[at] for name, at in layout.positions.items()}
        repeating = [column for name, column in wanted.items() if name not in ("time", "date")]
        flat = [name for name in repeating if not pa.types.is_nested(schema.field(name).type)]
        with pyarrow.parquet.ParquetFile(source.path, read_dictionary=flat) as file:
            groups = [file.metadata.row_group(group) for group in range(file.num_row_groups)]
            if sum(group.total_byte_size for group in groups) > limits.UNPACKED_BYTES:
                raise InputError(f"{source.name}: unpacks to more than {limits.UNPACKED_BYTES >> 30} GiB. Split it.")
            if file.metadata.num_rows > max(_ROWS_FREELY, limits.UNPACKED_RATIO * source.path.stat().st_size):
                rows = f"{file.metadata.num_rows:,} rows, far more than its size can tell apart"
                raise InputError(f"{source.name}: unpacks to {rows}. Remove the repeated ones.")
            cells = file.read(sorted(set(wanted.values())))
        columns = {name: cells[column] for name, column in wanted.items()}
        listed = _mark_lists(columns)
    except (pa.ArrowException, KeyError) as error:
        raise InputError(f"{source.name}: cannot be read as Parquet ({error}). Write it again.") from None
    return Table(source, "parquet", columns, _numbers, layout, unit="row", has_marked_lists=listed)


def frame_table(frame: Frame, purpose: Purpose, options: ReadOptions) -> Table:
    source = Source("the data frame", Path(os.devnull))
    names, column = _columns_of(frame)
    layout = choose_columns(source.name, names, len(names), purpose, options)
    try:
        columns = {name: _plain(to_arrow(column(at))) for name, at in layout.positions.items()}
        listed = _mark_lists(columns)
    except RowError as error:
        raise InputError(f"{source.name}, row {error.row + 1}: {error.problem}") from None
    except pa.ArrowException as error:
        raise InputError(f"{source.name}: its tags cannot be read ({error}). Give text, or lists of text.") from None
    return Table(source, "frame", columns, _numbers, layout, unit="row", has_marked_lists=listed)


def _columns_of(frame: Any) -> tuple[list[str], Callable[[int], Any]]:
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):  # pandas, where a column that is not wanted may be mixed
        levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
        frame = frame.reset_index(levels) if levels else frame
        return list(map(str, frame.columns)), lambda at: frame.iloc[:, at]
    try:
        table = pa.table(frame)
    except (pa.ArrowException, TypeError, ValueError):
        raise InputError(f"A {type(frame).__name__} is not a table. Give a data frame or a file's path.") from None
    return table.column_names, table.column


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Without the string views of Polars, which few of Arrow's functions take."""
    if pa.types.is_dictionary(column.type) and pa.types.is_string_view(column.type.value_type):
        chunks = [chunk.dictionary.cast(pa.large_string()).take(chunk.indices) for chunk in column.chunks]
        return pa.chunked_array(chunks, pa.large_string())
    return column.cast(pa.large_string()) if pa.types.is_string_view(column.type) else column


def _numbers(rows: Sequence[int]) -> list[int]:
    return [row + 1 for row in rows]


def _mark_lists(columns: dict[str, pa.ChunkedArray]) -> bool:
    if listed := "tag" in columns and hasattr(columns["tag"].type, "value_field"):
        columns["tag"] = pa.chunked_array(map(marked_lists, columns["tag"].chunks), pa.large_string())
    return listed


def marked_lists(lists: pa.Array) -> pa.Array:
    lists = lists.cast(pa.large_list(lists.type.value_field))
    tags = lists.values
    if pa.types.is_struct(tags.type) and (keys := [key for key in NAME_KEYS if key in tags.type.names]):
        tags = tags.field(keys[0])
    tags = _plain(pa.chunked_array([tags])).cast(pa.large_string()).combine_chunks()
    tags = pc.replace_substring(tags.fill_null(""), LIST_MARK, " ")
    mark, nothing = pa.scalar(LIST_MARK, tags.type), pa.scalar("", tags.type)
    joined = pc.binary_join(pa.LargeListArray.from_arrays(lists.offsets, tags), mark)
    return pc.binary_join_element_wise(nothing, joined, mark)
