"""Keeping users' text from running as a formula when a CSV file is opened in a spreadsheet."""

import re

import pyarrow as pa
import pyarrow.compute as pc

# A cell that would already look escaped is escaped too, so that `'=x` and `=x` stay apart and `'80s` stays as it is.
_FORMULA = r"[=+\-@\t\r]"
# `12.0` is no formula, but a column of such names would be read back as integers.
_ESCAPED = rf"'*(?:{_FORMULA}|\d+\.0+$)"


def formula_safe(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run."""
    return f"'{cell}" if re.match(f"'*{_FORMULA}", cell) else cell


def escape_cells(cells: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(cells, f"^({_ESCAPED})", r"'\1")


def unescape_cells(cells: pa.Array) -> pa.Array:
    """The exact inverse of `escape_cells`."""
    if not pc.starts_with(cells, "'").true_count:
        return cells
    return pc.replace_substring_regex(cells, f"^'({_ESCAPED})", r"\1")
