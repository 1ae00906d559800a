"""Cells that hold several tags."""

import ast
import json
import re
import warnings
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from folkgraph.data import limits
from folkgraph.data.columns import Column, RowError, quote
from folkgraph.data.files.table import LIST_MARK, Table, as_cell

_NAMED = {"space": " ", "tab": "\t", "\\t": "\t", "newline": "\n", "\\n": "\n", "comma": ","}
# As JSON, Python, NumPy, PostgreSQL and Spark write a list, with quotes or without.
_BRACKETS = r"""(?s)^\s*([\[{(]\s*(u?["'{].*["'}]\s*,?\s*)?[\]})]|\[[^\[\]]*\]|\{[^{}]*\})\s*$"""
_ANGLES = r"^\s*(<[^<>]+>)+\s*$"  # as Stack Exchange does
_PHRASE = r'(^|\s)"[^"\s][^"]*\s[^"]*"(\s|$)'  # one tag among others that spaces separate
_ENOUGH_ROWS = 5


def split_tags(
    cells: Column, table: Table, separator: str | None, has_whole_posts: Callable[[], bool] = lambda: False
) -> tuple[Column, NDArray[np.int64] | None]:
    """Every tag, and the row that it came from. The rows are None where each cell is one tag.

    `has_whole_posts` says whether each post has one row only, as it does where cells are lists.
    The table keeps the separator that was used.
    """
    marked = pc.and_(pc.starts_with(cells.values, LIST_MARK), table.has_marked_lists)
    text = cells.with_values(pc.if_else(marked, "", cells.values)) if marked.true_count else cells
    lists = _mark_lists(text, table, separator or table.tag_separator, has_whole_posts)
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


def _mark_lists(cells: Column, table: Table, separator: str | None, whole: Callable[[], bool]) -> pa.Array | None:
    """The values with `LIST_MARK` between tags, or None if each is one tag."""
    if separator == "none" or (separator is None and table.layout.is_export):
        return None
    if not (filled := ~cells.equals("")).any():
        return None
    plural = table.layout.has_tag_lists
    if separator is None and not table.layout.has_single_tags and cells.matches(_ANGLES)[filled].all():
        return pc.replace_substring_regex(cells.values, "[<>]+", LIST_MARK)
    bracketed = pc.match_substring_regex(cells.values, _BRACKETS)
    # A rare `[live]` among single tags is a tag.
    if not (bracketed.true_count and (plural or separator or cells.where(bracketed).sum() * 2 > filled.sum())):
        return _separated(cells, table, separator, whole)
    rest = cells.with_values(pc.if_else(bracketed, "", cells.values))
    lists = _separated(rest, table, separator, whole)
    inside = cells.with_values(pc.if_else(bracketed, pc.utf8_trim_whitespace(cells.values), ""))
    return pc.replace_with_mask(rest.values if lists is None else lists, bracketed, _unbracketed(inside, separator))


def _separated(cells: Column, table: Table, separator: str | None, whole: Callable[[], bool]) -> pa.Array | None:
    separator = separator or table.layout.exporter.separator or _evident_separator(cells, table, whole)
    if separator is None:
        return None
    table.tag_separator = separator = _NAMED.get(separator, separator)
    table.notes.append(f"tags are separated by {quote(separator)}")
    values = pc.replace_substring(cells.values, LIST_MARK, " ")
    if separator != " ":
        return pc.replace_substring(values, separator, LIST_MARK)
    phrased = pc.match_substring_regex(values, _PHRASE)
    words = (re.findall(r'(?<!\S)"([^"]*\s[^"]*)"(?!\S)|(\S+)', cell) for cell in values.filter(phrased).to_pylist())
    phrases = pa.array([LIST_MARK.join(map("".join, found)) for found in words], values.type)
    return pc.replace_with_mask(pc.replace_substring_regex(values, r"[\s\p{Z}]+", LIST_MARK), phrased, phrases)


def _evident_separator(cells: Column, table: Table, whole: Callable[[], bool]) -> str | None:
    """Bars under a plural header separate tags. Commas and spaces also occur inside tags, so they are not guessed."""
    layout, filled = table.layout, int((~cells.equals("")).sum())
    holding = {
        separator: cells.matches(rf"\S\s*[{_NAMED.get(separator, separator)}]\s*\S")
        for separator in (",", ";", "|", "newline", "space")
        if separator != "space" or not layout.has_single_tags
    }
    counts = {separator: int(rows.sum()) for separator, rows in holding.items()}
    if layout.has_tag_lists and (bars := int(cells.matches(r"\|").sum())):
        rivals = max(counts[","], counts[";"])
        if bars > 3 * rivals and 3 * bars >= counts["space"]:
            return "|"
    for separator, count in counts.items():
        if count and (layout.has_tag_lists or _looks_listed(cells, table, separator, count / filled, filled, whole)):
            row = int(holding[separator].argmax())
            remedy = f"Split it with --tag-separator '{separator}', or keep it whole with --tag-separator none."
            raise RowError(row, f"{quote(cells[row])} may be one tag or several. {remedy}")
    return None


def _looks_listed(
    cells: Column, table: Table, separator: str, share: float, filled: int, whole: Callable[[], bool]
) -> bool:
    """For a column whose header does not say that it holds lists."""
    if separator in ",;|" and share > 0.5 and filled >= _ENOUGH_ROWS:
        return True
    if separator == "newline" or not whole():
        return False
    if not table.layout.has_single_tags and (separator != "space" or share >= 0.5):
        return True
    # Pieces of a list are tags, so some of them also stand alone.
    separator, values = _NAMED.get(separator, separator), pc.utf8_trim_whitespace(cells.values)
    pieces = pc.split_pattern(values.filter(pc.match_substring(values, separator)), separator).flatten()
    pieces = pc.utf8_trim_whitespace(pieces)
    return bool(pc.is_in(pieces.filter(pc.not_equal(pieces, "")), values).true_count * 4 >= len(pieces) > 0)


def _unbracketed(cells: Column, separator: str | None) -> pa.Array:
    """The marked form of each value that is not empty."""
    if separator is None and cells.matches(",").any():
        separator = ","
    lists = []
    for code, text in enumerate(cells.values.to_pylist()):
        try:
            lists += [_list_in(text, separator and _NAMED.get(separator, separator)).encode().decode()] if text else []
        except ValueError as error:
            problem = "is not a valid list of tags. Correct it." if isinstance(error, UnicodeError) else error
            raise RowError(int((cells.codes == code).argmax()), f"{quote(text)} {problem}") from None
    return pa.array(lists, pa.large_string())


def _list_in(text: str, separator: str | None) -> str:
    inside = text[1:-1].strip().replace(LIST_MARK, " ")
    if re.match(r"""u?["'{]""", inside):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                # NumPy prints a list with no commas, which Python would join into one string.
                items = inside if parse is json.loads else re.sub(r"""(?<=[^,\s]["'])\s+(?=["'])""", ",", inside)
                return as_cell(parse(f"[{items}]")) or ""
    if separator is None and re.search(r"[\s;|]", inside) and not re.fullmatch('"[^"]*"', inside):
        found = next((mark for mark in ";|" if mark in inside), "space")
        remedy = f"Split it with --tag-separator '{found}', or keep it as one tag with --tag-separator ','."
        raise ValueError(f"may be one tag or several. {remedy}")
    between = re.escape(separator or ",")
    pieces = re.findall(rf"""\s*+(?:"([^"]*)"\s*?|'([^']*)'\s*?|(.+?))(?:{between}|$)""", inside)
    return LIST_MARK.join(map("".join, pieces))
