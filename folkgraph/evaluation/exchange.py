"""The files through which a program in another language takes part."""

import json
from contextlib import closing
from pathlib import Path

import numpy as np

from folkgraph.atomic_files import replacing
from folkgraph.data import write
from folkgraph.data.columns import RowError, quote
from folkgraph.data.files.cells import take_ids, take_text
from folkgraph.data.files.formats import read_table
from folkgraph.data.files.headers import ASSIGNMENTS, Purpose
from folkgraph.data.files.options import ReadOptions, StrPath
from folkgraph.data.files.sources import Workspace, explained
from folkgraph.data.files.table import Table
from folkgraph.data.files.tag_lists import split_tags
from folkgraph.data.posts import to_datetime
from folkgraph.data.splits import HeldOut
from folkgraph.errors import InputError

PREDICTIONS = Purpose(
    {
        **{name: ASSIGNMENTS.tiers[name] for name in ("user", "resource")},
        "tag": [*ASSIGNMENTS.tiers["tag"], "top10"],
        "position": ["position", "rank"],
        "score": ["score"],
    },
    required=("user", "resource", "tag"),
    remedy='Write a line {"user": …, "resource": …, "tags": […]} for each test post.',
)


def training_path(split_path: StrPath) -> Path:
    path = Path(split_path)
    return path.parent / f"{path.stem}.training.csv"


def save_split(split: HeldOut, path: StrPath) -> None:
    """The test posts without their tags, as JSON Lines, and the training assignments beside them."""
    times = (time and time.isoformat() for time in map(to_datetime, split.times.tolist()))
    posts = zip(split.users, split.resources, times, split.titles, split.texts, strict=True)
    records = (dict(zip(("user", "resource", "time", "title", "text"), post, strict=True)) for post in posts)
    write_text(path, "".join(json.dumps(record) + "\n" for record in records))
    write(split.training, training_path(path))


def write_text(path: StrPath, text: str) -> None:
    try:
        with replacing(Path(path).expanduser()) as file:
            file.write(text.encode(errors="replace"))
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror or error}). Choose another place.") from None


def read_predictions(path: StrPath, split: HeldOut) -> list[list[str] | None]:
    """A list for each test post, or None where the file has none."""
    place_of = {post: place for place, post in enumerate(zip(split.users, split.resources, strict=True))}
    lists: list[list[str] | None] = [None] * len(split)
    with closing(Workspace()) as workspace, explained(str(path)):
        table = read_table(workspace.open_one(path), PREDICTIONS, ReadOptions(), workspace)
        with table.located():
            for row, post, tags in _rows(table, split.training.keep_case):
                if (place := place_of.get(post)) is None:
                    remedy = "Evaluate with the split that the predictions were made for, as --held-out FILE."
                    raise RowError(row, f"user {quote(post[0])} on {quote(post[1])} is no test post. {remedy}")
                lists[place] = (lists[place] or []) + tags
    return lists


def _rows(table: Table, keep_case: bool) -> list[tuple[int, tuple[str, str], list[str]]]:
    """Each row's number, post and tags, with the better ones of a post first."""
    users, resources = (
        column.values.take(column.codes).to_pylist()
        for column in (take_ids(table, "user"), take_ids(table, "resource"))
    )
    tags, sources = split_tags(take_text(table, "tag"), table, None)
    tags = tags.normalised("tag", keep_case=keep_case)
    lists: list[list[str]] = [[] for _ in users]
    names = tags.values.take(tags.codes).to_pylist()
    for row, name in zip(range(len(names)) if sources is None else sources.tolist(), names, strict=True):
        lists[row] += [name] if name else []
    filled = [row for row in range(len(users)) if users[row] or resources[row] or lists[row]]
    return [(row, (users[row], resources[row]), lists[row]) for row in _in_order(table, filled)]


def _in_order(table: Table, rows: list[int]) -> list[int]:
    """By position, or else by falling score, or else as in the file."""
    name = next((name for name in ("position", "score") if name in table.columns), None)
    if name is None:
        return rows
    column = take_text(table, name)
    cells, keys = column.values.take(column.codes).to_pylist(), {}
    for row in rows:
        try:
            keys[row] = float(cells[row])
        except ValueError:
            keys[row] = np.nan
        if np.isnan(keys[row]):
            raise RowError(row, f"the {name} {quote(cells[row])} is no number. Write it as in 3 or 0.25.")
    return sorted(rows, key=keys.__getitem__, reverse=name == "score")
