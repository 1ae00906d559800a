"""Results as data frames, as tables in a notebook, and as numbers with only the digits that are right."""

from collections.abc import Mapping, Sequence
from html import escape
from importlib.util import find_spec
from math import floor, log10
from typing import TYPE_CHECKING

from folkgraph.errors import FolkGraphError

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

Columns = Mapping[str, Sequence[object]]

SHOWN_ROWS = 10
_LONGEST_CELL = 100


def frame(table: "pa.Table | Columns") -> "pd.DataFrame":
    if find_spec("pandas") is None:
        raise FolkGraphError("to_pandas needs pandas. Run: pip install pandas")
    import pandas as pd

    return pd.DataFrame(table) if isinstance(table, Mapping) else table.to_pandas()


def html_table(caption: str, columns: Columns) -> str:
    def cell(value: object) -> str:
        text = "" if value is None else str(value)
        return f"<td>{escape(text[:_LONGEST_CELL])}{'…' * (len(text) > _LONGEST_CELL)}</td>"

    head = "".join(f"<th>{escape(name)}</th>" for name in columns)
    rows = "".join(f"<tr>{''.join(map(cell, row))}</tr>" for row in zip(*columns.values(), strict=True))
    return f"<table><caption>{escape(caption)}</caption><tr>{head}</tr>{rows}</table>"


def right_digits(score: float, error_bound: float = 0.0) -> str:
    """Up to six decimals, or four digits of a small score: as many as every value within the bound rounds to.

    Where the bound proves no digit, it gives two after a tilde.
    """
    small = 0 < abs(score) < 1e-4
    fewest = 0 if small or not score else max(0, -floor(log10(abs(score))))
    for digits in range(3 if small else 6, fewest - 1, -1):
        low, high = (f"{score + error:.{digits}{'e' if small else 'f'}}" for error in (-error_bound, error_bound))
        if float(low) == float(high):
            return high
    return f"~{score:.2g}"
