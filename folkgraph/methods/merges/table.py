"""The table of merges, which people edit: a row for each `tag`, with the tag that it goes `into`."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeVar

from folkgraph.atomic_files import replacing
from folkgraph.data.columns import Column, RowError, quote
from folkgraph.data.files.formats import read_table
from folkgraph.data.files.headers import Purpose
from folkgraph.data.files.options import ReadOptions, StrPath
from folkgraph.data.files.sources import Workspace, explained
from folkgraph.data.files.spreadsheet import formula_safe
from folkgraph.data.files.table import Table
from folkgraph.errors import InputError

Report = TypeVar("Report")

MERGES = Purpose(
    {"tag": ["tag", "alias old oldtag from"], "into": ["into", "mergeinto new newtag to target"]},
    required=("tag", "into"),
    remedy="Start it with the header tag,into, as `folkgraph tags similar --output FILE` does.",
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
# A spreadsheet takes 007, 9/11 and "may 2008" for numbers or dates, and saves them as other names.
_CONVERTED = re.compile(rf"'*(?:true|false|(?=.*\d)(?:[\d\s.,:/%$€£()e+-]|{_MONTH}|[ap]m)++)", re.I)


def write_merges(pairs: Iterable[tuple[str, str]], path: StrPath) -> None:
    """As CSV. A name that a spreadsheet would run or convert gets an apostrophe, which reading takes off again."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([("tag", "into"), *(map(_escaped, pair) for pair in pairs)])
    try:
        with replacing(Path(path).expanduser()) as file:
            # Excel reads UTF-8 only after a byte-order mark.
            file.write(text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror or error}). Choose another place.") from None


def read_merges(path: StrPath, *, keep_case: bool = False) -> dict[str, str]:
    """From each tag to the one that it ends up in, with chains followed. A row with no `into` is passed over."""
    with _opened(path) as table:
        return _checked(table, keep_case)[0]


def apply_merges(path: StrPath, merge: Callable[..., Report], *, keep_case: bool, dry_run: bool) -> list[Report]:
    """Call `merge(tags, into, dry_run=)` for each tag that stays, once a dry run of them all has found no fault."""
    groups: dict[str, list[str]] = {}
    trials = []
    with _opened(path) as table:
        merges, rows = _checked(table, keep_case)
        for tag, into in merges.items():
            groups.setdefault(into, []).append(tag)
        for into, tags in groups.items():
            try:
                trials.append(merge(tags, into, dry_run=True))
            except InputError as error:
                row = next((rows[tag] for tag in tags if quote(tag) in str(error)), rows[tags[0]])
                raise type(error)(f"{table.place(row)}: {error} Nothing was merged.") from None
    return trials if dry_run else [merge(tags, into, dry_run=False) for into, tags in groups.items()]


@contextmanager
def _opened(path: StrPath) -> Iterator[Table]:
    with closing(Workspace()) as workspace:
        with explained(str(path)):
            table = read_table(workspace.open_one(path), MERGES, ReadOptions(), workspace)
        with table.located():
            yield table


def _checked(table: Table, keep_case: bool) -> tuple[dict[str, str], dict[str, int]]:
    """The merges, and the row of each."""
    merges: dict[str, str] = {}
    rows: dict[str, int] = {}
    header = tuple(table.layout.origins[field].lower() for field in MERGES.required)
    for row, (tag, into) in enumerate(
        zip(*(_names(table, field, keep_case) for field in MERGES.required), strict=True)
    ):
        if into and not tag:
            raise RowError(row, f"there is no tag to merge into {quote(into)}. Fill it in, or remove the row.")
        if not into or tag == into or (tag.lower(), into.lower()) == header:  # again, where tables were joined
            continue
        if merges.setdefault(tag, into) != into:
            earlier = f"{table.place(rows[tag])} merges it into {quote(merges[tag])}"
            raise RowError(row, f"{quote(tag)} goes into {quote(into)}, but {earlier}. Remove one of the rows.")
        rows.setdefault(tag, row)
    for first in merges:
        chain, tag = {first: None}, merges[first]
        while tag in merges:
            if tag in chain:
                circle = " into ".join(map(quote, [*list(chain)[list(chain).index(tag) :][:5], tag]))
                raise RowError(rows[tag], f"the merges go in a circle: {circle}. Remove the row of the tag that stays.")
            chain[tag], tag = None, merges[tag]
        merges.update(dict.fromkeys(chain, tag))
    return merges, rows


def _names(table: Table, field: str, keep_case: bool) -> list[str]:
    column = Column.of(table.columns[field], whole_numbers=True).normalised("tag", keep_case=keep_case)
    column.refuse_long("tag")
    names = column.values.take(column.codes).to_pylist()
    return [name[1:] if table.is_grid and name and _escaped(name[1:]) == name else name or "" for name in names]


def _escaped(name: str) -> str:
    return f"'{name}" if _CONVERTED.fullmatch(name) else formula_safe(name)
