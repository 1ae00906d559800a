"""Results go to standard output; notes go to standard error. Names stay text in both."""

import json
import re
import sys
from collections.abc import Iterable, Sequence

import typer

from folkgraph.errors import InputError

# What a terminal acts on instead of showing: controls, line separators and changes of writing direction.
_CONTROLS = "\x00-\x09\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
_CONTROL = re.compile(f"[{_CONTROLS}]")
_CONTROL_OR_NEWLINE = re.compile(f"[\n{_CONTROLS}]")


def visible(text: str, *, keep_newlines: bool = False) -> str:
    """The text with its control characters spelled out, as in a Python string."""
    pattern = _CONTROL if keep_newlines else _CONTROL_OR_NEWLINE
    return pattern.sub(lambda match: ascii(match[0])[1:-1], text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def note(text: str) -> None:
    print(visible(text, keep_newlines=True), file=sys.stderr)


def print_json(value: object) -> None:
    """One document on one line. ASCII escapes keep it safe in any terminal and encoding."""
    print(json.dumps(value, allow_nan=False))


class _Figure(str):
    """A number that is already written out."""


def figures(scores: Iterable[float], error_bound: float) -> list[str]:
    """A column for `print_table`: only the digits that are right, with the decimal points in line."""
    from folkgraph.data.display import right_digits

    written = [_without_exponent(right_digits(score, error_bound)) for score in scores]
    decimals = [len(text.lstrip("~-").lstrip("0123456789")) for text in written]
    return [_Figure(text + " " * (max(decimals) - own)) for text, own in zip(written, decimals, strict=True)]


def _without_exponent(number: str) -> str:
    """9e-05 reads better as 0.00009, which has the same digits and fits a column of six decimals."""
    if not (parts := re.fullmatch(r"(-?)(\d)\.?(\d*)e-(\d+)", number)) or int(parts[4]) + len(parts[3]) > 6:
        return number
    return f"{parts[1]}0.{'0' * (int(parts[4]) - 1)}{parts[2]}{parts[3]}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns, numbers to the right, one line for each row and nothing cut off."""
    from rich.cells import cell_len

    values = list(rows)
    lines = [[visible(_text(value)) for value in row] for row in [header, *values]]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    numeric = [bool(values) and all(_is_number(row[i]) for row in values) for i in range(len(header))]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        cells = []
        for text, width, to_the_right in zip(line, widths, numeric, strict=True):
            padding = " " * (width - cell_len(text))
            cells.append(padding + text if to_the_right else text + padding)
        print("  ".join(cells).rstrip(" "))


def _is_number(value: object) -> bool:
    return value is None or (isinstance(value, int | float | _Figure) and not isinstance(value, bool))


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.6f}" if abs(value) >= 1e-4 or value == 0 else f"{value:.3e}"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, bool | list | dict) else str(value)


def confirm(consequence: str) -> None:
    """Only a terminal is asked: what a pipe holds is no answer, and a script must not wait for one."""
    if not _has_terminal():
        raise InputError(f"{consequence} Nothing was changed. To go ahead, add --yes.")
    if not typer.confirm(f"{visible(consequence)} Go ahead?", err=True):
        raise InputError("Nothing was changed.")


def _has_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())
