"""Parquet files."""

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from folkgraph.data import limits
from folkgraph.data.layout import Purpose, choose_columns
from folkgraph.data.options import ReadOptions
from folkgraph.data.sources import Source
from folkgraph.data.table import LIST_MARK, Table
from folkgraph.errors import InputError


def read_table(source: Source, purpose: Purpose, options: ReadOptions) -> Table:
    try:
        schema = pyarrow.parquet.read_schema(source.path)
        layout = choose_columns(source.name, schema.names, len(schema.names), purpose, options.columns)
        wanted = {name: schema.names[at] for name, at in layout.positions.items()}
        repeating = [column for name, column in wanted.items() if name not in ("time", "date")]
        with pyarrow.parquet.ParquetFile(source.path, read_dictionary=_flat(schema, repeating)) as file:
            groups = [file.metadata.row_group(group) for group in range(file.num_row_groups)]
            if sum(group.total_byte_size for group in groups) > limits.UNPACKED_BYTES:
                raise InputError(f"{source.name}: unpacks to more than {limits.UNPACKED_BYTES >> 30} GiB. Split it.")
            cells = file.read(sorted(set(wanted.values())))
        columns = {name: cells[column] for name, column in wanted.items()}
        listed = "tag" in columns and hasattr(columns["tag"].type, "value_field")
        if listed:
            columns["tag"] = pa.chunked_array(map(_marked, columns["tag"].chunks), pa.large_string())
    except (pa.ArrowException, KeyError) as error:
        raise InputError(f"{source.name}: cannot be read as Parquet ({error}). Write it again.") from None
    lines = lambda rows: [row + 1 for row in rows]  # noqa: E731
    return Table(source, "parquet", columns, lines, layout, unit="row", has_marked_lists=listed)


def _flat(schema: pa.Schema, names: list[str]) -> list[str]:
    return [name for name in names if not pa.types.is_nested(schema.field(name).type)]


def _marked(lists: pa.Array) -> pa.Array:
    lists = lists.cast(pa.large_list(pa.large_string()))
    tags = pc.replace_substring(lists.values.fill_null(""), LIST_MARK, " ")
    mark, nothing = pa.scalar(LIST_MARK, tags.type), pa.scalar("", tags.type)
    joined = pc.binary_join(pa.LargeListArray.from_arrays(lists.offsets, tags), mark)
    return pc.binary_join_element_wise(nothing, joined, mark)
