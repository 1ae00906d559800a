"""Writing a folksonomy to a file that `read` turns back into the same one."""

import gzip
import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from folkgraph.atomic_files import replacing
from folkgraph.data.files.headers import EXPORT_HEADER
from folkgraph.data.files.options import StrPath
from folkgraph.data.files.spreadsheet import escape_cells
from folkgraph.data.folksonomy import Folksonomy
from folkgraph.data.times import NO_TIME
from folkgraph.errors import InputError
from folkgraph.settings import KINDS

_ROWS = 65_536
_SUFFIXES = {"": "csv", ".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".parquet": "parquet"}
_ROWS_WITH_TEXT = 4_096


def write(data: Folksonomy, path: StrPath, format: str | None = None) -> None:
    """Write CSV, JSON Lines or Parquet, by default as the suffix says. `.gz` compresses; `-` is standard output.

    The file appears whole or not at all.
    """
    target = Path(path).expanduser()
    compressed = target.suffix.lower() == ".gz"
    format = format.lower() if format else _SUFFIXES.get((Path(target.stem) if compressed else target).suffix.lower())
    if format not in _WRITERS:
        remedy = "End the name in .csv, .jsonl or .parquet, or pass --format csv, jsonl or parquet."
        raise InputError(f"{path}: cannot write that format. {remedy}")
    if str(path) == "-":
        _WRITERS[format](data, sys.stdout.buffer)
        return
    try:
        with replacing(target) as file:
            if compressed:
                with gzip.GzipFile(target.stem, "wb", 6, file) as packed:
                    _WRITERS[format](data, packed)
            else:
                _WRITERS[format](data, file)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror or error}). Choose another place.") from None


def _tables(data: Folksonomy, encode: Callable[[pa.Array], pa.Array] = lambda names: names) -> Iterator[pa.Table]:
    """The rows, some at a time. Each distinct name is encoded once."""
    names = {kind: encode(data.names(kind).array) for kind in KINDS}
    titles = pa.nulls(len(data.resources), pa.large_string()) if data.titles is None else encode(data.titles)
    described, step = ([titles], _ROWS) if data.texts is None else ([titles, encode(data.texts)], _ROWS_WITH_TEXT)
    for start in range(0, max(len(data), 1), step):
        rows = slice(start, start + step)
        columns = [names[kind].take(data.ids(kind)[rows]) for kind in KINDS]
        times = np.full(len(columns[0]), NO_TIME) if data.times is None else data.times[rows]
        stamps = pa.array(times, pa.timestamp("us", "UTC"), mask=times == NO_TIME)
        columns += [stamps, *(values.take(data.resource_ids[rows]) for values in described)]
        yield pa.table(columns, names=_header(data))


def _header(data: Folksonomy) -> tuple[str, ...]:
    """Version 2 adds the column `text`. Data with no text is written as version 1."""
    return EXPORT_HEADER if data.texts is None else (*EXPORT_HEADER, "text")


def _iso(stamps: pa.ChunkedArray) -> pa.ChunkedArray:
    text = pc.replace_substring(stamps.cast(pa.timestamp("us")).cast(pa.large_string()), " ", "T")
    return _joined(pc.replace_substring(text, ".000000", ""), "Z")


def _joined(*pieces: Any) -> pa.ChunkedArray:
    cells = [pa.scalar(piece, pa.large_string()) if isinstance(piece, str) else piece for piece in (*pieces, "")]
    return pc.binary_join_element_wise(*cells)


def _write_lines(lines: pa.ChunkedArray, file: Any) -> None:
    for chunk in lines.chunks:
        whole = pa.LargeListArray.from_arrays([0, len(chunk)], chunk)
        file.write(pc.binary_join(whole, pa.scalar("", chunk.type))[0].as_buffer())


def _csv_cells(names: pa.Array) -> pa.Array:
    # Arrow's writer quotes every string, which makes the file larger and slower to read back.
    cells = escape_cells(names)
    quoted = _joined('"', pc.replace_substring(cells, '"', '""'), '"')
    return pc.if_else(pc.match_substring_regex(cells, r'[",;\t\r\n]'), quoted, cells)


def _write_csv(data: Folksonomy, file: Any) -> None:
    file.write(",".join(_header(data)).encode() + b"\n")
    for table in _tables(data, _csv_cells):
        user, tag, resource, time, *described = table.columns
        optional = (piece for column in (_iso(time), *described) for piece in (",", column.fill_null("")))
        _write_lines(_joined(user, ",", tag, ",", resource, *optional, "\n"), file)


def _json_strings(names: pa.Array) -> pa.Array:
    special = pc.match_substring_regex(names, r'["\\\x00-\x1f]').fill_null(False)
    escaped = [json.dumps(name, ensure_ascii=False) for name in names.filter(special).to_pylist()]
    return pc.replace_with_mask(_joined('"', names, '"'), special, pa.array(escaped, pa.large_string()))


def _write_jsonl(data: Folksonomy, file: Any) -> None:
    for table in _tables(data, _json_strings):
        user, tag, resource, time, *described = table.columns
        keyed = zip(table.column_names[3:], (_joined('"', _iso(time), '"'), *described), strict=True)
        optional = (piece for key, column in keyed for piece in (f', "{key}": ', column.fill_null("null")))
        names = ('{"user": ', user, ', "tag": ', tag, ', "resource": ', resource)
        _write_lines(_joined(*names, *optional, "}\n"), file)


def _write_parquet(data: Folksonomy, file: Any) -> None:
    from pyarrow.parquet import ParquetWriter

    schema = next(_tables(data)).schema.with_metadata({"folkgraph.format": "1" if data.texts is None else "2"})
    with ParquetWriter(file, schema, compression="zstd") as writer:
        for table in _tables(data):
            writer.write_table(table)


_WRITERS = {"csv": _write_csv, "jsonl": _write_jsonl, "parquet": _write_parquet}
