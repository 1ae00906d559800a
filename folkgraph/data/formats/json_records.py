"""JSON and JSON Lines, and the bookmark exports of Pinboard, linkding and Karakeep."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from folkgraph.data import limits
from folkgraph.data.layout import Purpose, choose_columns, header_key
from folkgraph.data.options import ReadOptions
from folkgraph.data.sources import Source
from folkgraph.data.table import Collected, Record, Table
from folkgraph.errors import InputError

_PINBOARD_KEYS = {"shared", "toread", "extended", "description", "hash", "time"}
_ENVELOPES = ("bookmarks", "results", "posts", "data", "items", "records", "rows")


def read_table(source: Source, purpose: Purpose, options: ReadOptions) -> Table:
    by_line = options.format == "jsonl" or (options.format is None and _is_json_lines(source))
    records = _lines(source) if by_line else _document(source)
    if not (head := list(islice(records, 1))):
        raise InputError(f"{source.name}: holds no records. Check that it was exported completely.")
    first = head[0][1]
    pinboard = "href" in first and "tags" in first and bool(first.keys() & _PINBOARD_KEYS)
    named = {header_key(column) for column in options.columns.values()}
    collected = Collected(
        ((line, _flattened(record, pinboard)) for line, record in chain(head, records)),
        lambda key: header_key(key) in purpose.field_of or header_key(key) in named or any(map(str.isdecimal, named)),
    )
    keys = list(collected.keys)
    layout = choose_columns(source.name, keys, len(keys), purpose, options.columns)
    return collected.table(
        source,
        "jsonl" if by_line else "json",
        layout,
        {name: keys[at] for name, at in layout.positions.items()},
        unit="line" if by_line else "record",
        tag_separator="space" if pinboard else None,
    )


def _flattened(record: Any, pinboard: bool) -> Any:
    """Give the bookmark services' own spellings the usual keys."""
    if "shared" in record:  # Pinboard and linkding
        is_shared = str(record["shared"]).strip().lower() in ("yes", "true", "1")
        record["private"] = record.get("private") or not is_shared
    if pinboard:
        record.setdefault("title", record.pop("description", None))
    if isinstance(content := record.get("content"), dict):  # Karakeep
        del record["content"]
        record.setdefault("url", content.get("url"))
        record["title"] = record.get("title") or content.get("title")
        record.pop("userId", None)
    return record


def _is_json_lines(source: Source) -> bool:
    """Whether the first line is a whole record, rather than the start of a document or an envelope of records."""
    with source.path.open(encoding="utf-8-sig") as file:
        line = next(filter(str.strip, iter(lambda: file.readline(limits.ROW_BYTES), "")), "")
    try:
        first = json.loads(line)
    except (ValueError, RecursionError):
        return False
    return isinstance(first, dict) and _enveloped(first) is None


def _enveloped(value: dict[str, Any]) -> list[Any] | None:
    keys = [key for key in _ENVELOPES if isinstance(value.get(key), list)]
    if not keys and not any("tag" in header_key(key) or header_key(key) == "user" for key in value):
        keys = [key for key, item in value.items() if isinstance(item, list) and item and isinstance(item[0], dict)]
    return value[keys[0]] if len(keys) == 1 else None


def _lines(source: Source) -> Iterator[Record]:
    for number, line in enumerate(source.lines(), 1):
        if line.strip():
            yield number, _record(_parse(line, source, number), f"{source.name}:{number}")


def _document(source: Source) -> Iterator[Record]:
    value = _parse(source.path.read_text(encoding="utf-8-sig"), source, 1)
    if isinstance(value, dict) and (records := _enveloped(value)) is not None:
        owner = {"user": value["user"]} if isinstance(value.get("user"), str) else {}
        value = [owner | record if isinstance(record, dict) else record for record in records] if owner else records
    for number, record in enumerate(value if isinstance(value, list) else [value], 1):
        yield number, _record(record, f"{source.name}, record {number}")


def _record(value: Any, place: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f'{place}: is not an object. Write each record as {{"user": …, "resource": …, "tags": […]}}.')
    return value


def _parse(text: str, source: Source, first_line: int) -> Any:
    try:
        value = json.loads(text)
        if text.count("[") + text.count("{") <= limits.NESTING or not _is_too_deep(value):
            return value
    except ValueError as error:
        line = first_line + min(getattr(error, "lineno", 1) - 1, text.rstrip().count("\n"))
        problem = getattr(error, "msg", "a number is too long")
        raise InputError(f"{source.name}:{line}: is not valid JSON ({problem}). Correct or export it again.") from None
    except RecursionError:
        pass
    raise InputError(f"{source.name}:{first_line}: is nested more than {limits.NESTING} deep. Flatten the records.")


def _is_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(limits.NESTING):
        inside = chain.from_iterable(item.values() if type(item) is dict else item for item in level)
        level = [item for item in inside if type(item) in (dict, list)]
    return bool(level)
