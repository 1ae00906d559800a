"""Cells that hold several tags."""

import ast
import json
import warnings
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from folkgraph.data import limits
from folkgraph.data.columns import Column, RowError, quote
from folkgraph.data.table import LIST_MARK, Table

_NAMED = {"space": " ", "tab": "\t", "\\t": "\t", "newline": "\n", "\\n": "\n", "comma": ","}
_BRACKETS = r"""^\s*\[\s*(["'].*["']\s*)?\]\s*$"""  # as JSON and pandas write a list
_ANGLES = r"^\s*(<[^<>]+>)+\s*$"  # as Stack Exchange does
_ENOUGH_ROWS = 5


def split_tags(cells: Column, table: Table, separator: str | None) -> tuple[Column, NDArray[np.int64] | None]:
    """Every tag, and the row that it came from. The rows are None where each cell is one tag."""
    marked = pc.and_(pc.starts_with(cells.values, LIST_MARK), table.has_marked_lists)
    text = cells.with_values(pc.if_else(marked, "", cells.values)) if marked.true_count else cells
    lists = _mark_lists(text, table, separator or table.tag_separator)
    if lists is None and not marked.true_count:
        return cells, None
    if lists is None:
        lists = pc.replace_substring(text.values, LIST_MARK, " ")
    lists = pc.if_else(marked, cells.values, lists)
    lists = pc.utf8_trim(lists, LIST_MARK)
    if (crowded := cells.where(pc.greater_equal(pc.count_substring(lists, LIST_MARK), limits.TAGS_IN_POST))).any():
        raise RowError(int(crowded.argmax()), f"the post has more than {limits.TAGS_IN_POST:,} tags. Remove some.")
    split = pc.split_pattern(lists, LIST_MARK)
    tags, offsets = Column.of(split.values), split.offsets.to_numpy().astype(np.int64)
    counts = np.diff(offsets)[cells.codes]
    rows = np.repeat(np.arange(len(cells)), counts)
    return tags.take(np.arange(len(rows)) + (offsets[cells.codes] - (np.cumsum(counts) - counts))[rows]), rows


def _mark_lists(cells: Column, table: Table, separator: str | None) -> pa.Array | None:
    """The values with `LIST_MARK` between tags, or None if each is one tag."""
    if separator == "none" or not (filled := ~cells.equals("")).any():
        return None
    if separator is None and table.layout.has_tag_lists:
        if cells.matches(_ANGLES)[filled].all():
            return pc.replace_substring_regex(cells.values, "[<>]+", LIST_MARK)
        if cells.matches(_BRACKETS)[filled].all():
            return pa.array([_from_brackets(cells, code) for code in range(len(cells.values))], pa.large_string())
    if separator is None and (separator := _evident_separator(cells, table, int(filled.sum()))) is None:
        return None
    separator = _NAMED.get(separator, separator)
    table.notes.append(f"tags are separated by {quote(separator)}")
    values = pc.replace_substring(cells.values, LIST_MARK, " ")
    if separator == " ":
        return pc.replace_substring_regex(values, r"[\s\p{Z}]+", LIST_MARK)
    return pc.replace_substring(values, separator, LIST_MARK)


def _evident_separator(cells: Column, table: Table, filled: int) -> str | None:
    """Bars under a plural header separate tags. Commas and spaces also occur inside tags, so they are not guessed."""
    plural = table.layout.has_tag_lists
    if table.layout.is_export or (not plural and filled < _ENOUGH_ROWS):
        return None
    if plural and cells.matches(r"\|").any():
        return "|"
    for separator in (",", ";", "newline", "space") if plural else (",", ";", "|"):
        holding = cells.matches(rf"\S\s*[{_NAMED.get(separator, separator)}]\s*\S")
        if holding.sum() > (0 if plural else filled / 2):
            row = int(holding.argmax())
            remedy = f"Split it with --tag-separator '{separator}', or keep it whole with --tag-separator none."
            raise RowError(row, f"{quote(cells[row])} may be one tag or several. {remedy}")
    return None


def _from_brackets(cells: Column, code: int) -> str:
    text = cells.values[code].as_py().strip() or "[]"
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            # NumPy prints a list with no commas, which Python would join into one string.
            tags = parse(text if parse is json.loads else text.replace("' '", "', '"))
            return LIST_MARK.join(str.replace(tag, LIST_MARK, " ") for tag in tags).encode().decode()
    raise RowError(int((cells.codes == code).argmax()), f"{quote(text)} is not a valid list of tags. Correct it.")
