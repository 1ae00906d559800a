"""JSON and JSON Lines. One rule finds the records wherever they are nested, so no service needs a reader of its own."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import Any

from folkgraph.data import limits
from folkgraph.data.files.exporters import exporter_of
from folkgraph.data.files.formats.json_columns import FlatRecords
from folkgraph.data.files.formats.json_places import Places
from folkgraph.data.files.headers import LINKS, ForeignFileError, Purpose, choose_columns, header_key
from folkgraph.data.files.options import ReadOptions
from folkgraph.data.files.sources import Source
from folkgraph.data.files.table import LIST_MARK, Collected, Record, Slot, Table
from folkgraph.errors import EmptyFileError, InputError

Object = dict[str, Any]
Decode = Callable[[str], Any]

_ENVELOPES = {"bookmarks", "results", "posts", "data", "items", "records", "rows", "list", "links", "entries"}
_COPIES = {"pinnedLinks"}  # Linkwarden repeats links there, away from their collection's private mark
_MARKS = ("private", "shared", "visibility")
_OTHER_PAGES = {"next", "previous", "nextcursor", "nextpagecursor", "nextpage", "nextpagetoken", "hasmore"}
_TOTALS = ("count", "total", "totalcount")
_FOLDERS = "\0folders"
# How much an object looks like a record.
_NOTHING, _LINK, _TAGGED_ID, _TAGGED = range(4)
_decode = json.JSONDecoder(strict=False).decode  # some exporters leave tabs and line breaks in strings


def read_table(source: Source, purpose: Purpose, options: ReadOptions) -> Table:
    finder = _Finder(purpose, options)
    by_line = options.format == "jsonl" or (options.format is None and _is_json_lines(source))
    named = {header_key(column) for column in options.columns.values()} | {"key", "resolvedurl"}
    collected = Collected(
        () if by_line else _document(source, finder),
        lambda key: (
            header_key(key) in purpose.field_of
            or header_key(key) in named
            or any(map(str.isdecimal, named))
            or key == _FOLDERS
        ),
    )
    if by_line:
        _collect_lines(source, finder, collected)
    if not (keys := [key for key in collected.keys if key != _FOLDERS]):
        error = InputError if finder.page or len(collected) else EmptyFileError
        raise error(f"{source.name}: holds no records. Check that it was exported completely.")
    # A browser leaves the key out until something has a tag.
    if "tags" not in keys and (options.folders_as_tags or exporter_of(list(map(header_key, keys))).name):
        keys += [] if finder.has("tag", keys) else ["tags"]
    layout = choose_columns(source.name, keys, len(keys), purpose, options)
    fields = {name: keys[at] for name, at in layout.positions.items()}
    fields |= {"folders": _FOLDERS} if _FOLDERS in collected.keys else {}
    table = collected.table(
        source, "jsonl" if by_line else "json", layout, fields, unit="line" if by_line else "record"
    )
    table.page = finder.page
    table.slots = partial(_slots, source, _Finder(purpose, options), fields.get("tag", ""), by_line)
    if len(finder.holders) > 1:
        table.warnings.append(f"took records from several keys: {', '.join(map(ascii, list(finder.holders)[:5]))}")
    return table


def _slots(source: Source, finder: "_Finder", key: str, by_line: bool, text: str) -> list[Slot | None]:
    """The same records are found again, by a slower decoder that notes where everything stands."""
    places = Places(text, source.encoding or "utf-8")
    decode = places.decode
    records = (
        _lines(source, finder, enumerate(source.lines(), 1), decode) if by_line else _document(source, finder, decode)
    )
    return [places.slot(record, key) for _, record in records]


@dataclass
class _Finder:
    """Records are the objects under each key that holds a tagged resource.

    They inherit an owner and private marks from the objects around them.
    """

    purpose: Purpose
    options: ReadOptions
    page: tuple[int | None, str] | None = None  # as in `Table`
    has_pages: bool | None = None  # whether each line of JSON Lines holds a page of records. The first one shows
    holders: dict[str, None] = field(default_factory=dict)
    _merits: dict[tuple[str, ...], int] = field(default_factory=dict)

    def has(self, name: str, keys: Any) -> bool:
        return any(self._field(key) == name for key in keys)

    def _field(self, key: str) -> str | None:
        key = header_key(key)
        named = (name for name, column in self.options.columns.items() if header_key(column) == key)
        return next(named, self.purpose.field_of.get(key, (None,))[0])

    def merit(self, value: Object) -> int:
        if (merit := self._merits.get(keys := tuple(value))) is None:
            resources = {header_key(key) for key in keys if self._field(key) == "resource" or key == "content"}
            if resources and (self.has("tag", keys) or (self.has("user", keys) and "tag" not in self.purpose.required)):
                merit = _TAGGED_ID if resources == {"id"} else _TAGGED
            else:
                merit = _LINK if resources.intersection(LINKS) else _NOTHING
            self._merits[keys] = merit
        return merit

    def records(self, document: Any) -> list[Any]:
        items = document if isinstance(document, list) else [document]
        first = items[0] if items else None
        if not isinstance(first, dict | list) or (isinstance(first, dict) and self._is_record(first)):
            return items
        groups: dict[str, list[tuple[int, Object, Object]]] = {}
        for item in items:
            self._gather(item, "", {}, groups)
        best = max((merit for group in groups.values() for merit, _, _ in group), default=_NOTHING)
        chosen = {key: group for key, group in groups.items() if any(merit == best for merit, _, _ in group)}
        if best == _NOTHING:  # then the keys of the likeliest list make the best message
            chosen = {key: group for key, group in groups.items() if key in _ENVELOPES}
        emptied = isinstance(first, dict) and any(first[key] in ([], {}) for key in _ENVELOPES & first.keys())
        if chosen.keys() <= {""} and not (emptied and best < _TAGGED_ID):
            return items
        self.holders |= dict.fromkeys(chosen)
        # Folders and separators stand among the bookmarks, with neither a link nor tags.
        found = [
            (one, above) for group in chosen.values() for merit, one, above in group if merit or not _is_folder(one)
        ]
        self._note_pages([item for item in items if isinstance(item, dict)], len(found))
        # One owner of everything is a guess, which --user overrides.
        key = "user" if len({above.get("user") for _, above in found}) > 1 else "owner"
        key = "user" if any("user" in one for one, _ in found) else key
        for one, above in found:
            for name, value in above.items():
                one.setdefault(key if name == "user" else name, value)
        return [one for one, _ in found]

    def _is_record(self, value: Object) -> bool:
        return self.merit(value) == _TAGGED and not any(
            isinstance(inner := value[key], list)
            and inner
            and isinstance(inner[0], dict)
            and self.merit(inner[0]) == _TAGGED
            for key in _ENVELOPES & value.keys()
        )

    def _gather(self, value: Any, key: str, above: Object, groups: dict[str, list[tuple[int, Object, Object]]]) -> None:
        if isinstance(value, list):
            for item in value:
                self._gather(item, key, above, groups)
        if not isinstance(value, dict) or not value:
            return
        merit = self.merit(value)
        if not merit and all(type(item) is dict for item in value.values()) and not _ENVELOPES & value.keys():
            self._gather(list(value.values()), key or "/", above, groups)  # keyed by id, as in Pocket's API
            return
        groups.setdefault(key, []).append((merit, value, above))
        if merit in (_LINK, _TAGGED) and key:
            return
        above = self._inherited(value, above, is_root=not key)
        for name, inner in value.items():
            if isinstance(inner, dict | list) and name not in _COPIES and self._field(name) != "tag":
                self._gather(inner, name, above, groups)

    def _inherited(self, value: Object, above: Object, *, is_root: bool) -> Object:
        above = dict(above)
        for key, item in value.items():
            if header_key(key) in ("user", "username") and isinstance(item, str) and item:
                above["user"] = item
            elif self._field(key) in _MARKS and not is_root and item is not None:  # the root's is about the account
                above[key] = item
        name = value.get("title") or value.get("name")
        is_own = is_root or "root" in value or value.get("folderType")
        if self.options.folders_as_tags and isinstance(name, str) and not is_own:
            above[_FOLDERS] = f"{above.get(_FOLDERS, '')}{LIST_MARK}{name}"
        return above

    def _note_pages(self, envelopes: list[Object], count: int) -> None:
        for envelope in envelopes:
            inner = (
                envelope[key] for key in ("data", "meta", "pagination", "links") if type(envelope.get(key)) is dict
            )
            facts = {header_key(key): item for part in (envelope, *inner) for key, item in part.items()}
            totals = [int(facts[key]) for key in _TOTALS if str(facts.get(key)).isdecimal()]
            links = [str(facts[key]) for key in sorted(_OTHER_PAGES) if facts.get(key)]
            if links or (totals and max(totals) > count):
                total = max(totals) if totals and max(totals) > count // len(envelopes) else None
                self.page = (total, " ".join([*links, str(facts.get("page", ""))]).strip())


def _is_folder(value: Object) -> bool:
    return "children" in value or any(word in str(value.get("type")) for word in ("folder", "container", "separator"))


def _no_record(value: Any, place: str) -> Object:
    if value != {}:
        remedy = 'Write each record as {"user": …, "resource": …, "tags": […]}.'
        raise ForeignFileError(f"{place}: is not an object. {remedy}")
    return {}


def _flattened(record: Any) -> Object | None:
    """Give the bookmark services' own spellings the usual keys."""
    if not isinstance(record, dict):
        return None
    if record.get("shared", True) is None:
        record["shared"] = False
    if isinstance(content := record.get("content"), dict):  # Karakeep
        del record["content"]
        record.setdefault("url", content.get("url"))
        record |= {key: record.get(key) or content.get(key) for key in ("title", "description")}
        record.pop("userId", None)
    if "name" in record and "url" in record:
        record.setdefault("title", record["name"])
    return record


def _needs_flattening(keys: Mapping[str, None], block: bytes) -> bool:
    """Whether `_flattened` might change a record with no object inside. Columns do not tell null from absent."""
    return {"name", "url"} <= keys.keys() or ("shared" in keys and b"null" in block)


def _is_json_lines(source: Source) -> bool:
    """Whether the first line is a whole object, and more follows it."""
    with source.decoding("utf-8-sig") as file:
        lines = filter(str.strip, iter(lambda: file.readline(limits.ROW_BYTES), ""))
        first, second = next(lines, ""), next(lines, "")
    try:
        return isinstance(value := _decode(first), dict) and (bool(second) or not _has_lists(value))
    except (ValueError, RecursionError):
        return False


def _has_lists(value: Object) -> bool:
    """Whether an object may hold records, rather than be one."""
    return any(
        type(item) is dict or (type(item) is list and (not item or type(item[0]) is dict)) for item in value.values()
    )


def _collect_lines(source: Source, finder: _Finder, collected: Collected) -> None:
    flat, first = FlatRecords(), 1
    for block in source.blocks():
        if not _needs_flattening(collected.keys, block) and (found := flat.read(block, collected.kept_keys)):
            collected.add_cells(found[0] + first, found[1])
            first += block.count(b"\n")
            continue
        collected.add(records := list(_lines(source, finder, enumerate(source.lines(block, first), first))))
        if not finder.has_pages:
            flat.learn(record for _, record in records)
        first += len(block.splitlines())


def _lines(
    source: Source, finder: _Finder, lines: Iterable[tuple[int, str]], decode: Decode = _decode
) -> Iterator[Record]:
    for number, line in lines:
        if line.strip():
            value = _parse(line, source, number, decode)
            if finder.has_pages is None:
                found = finder.records(value)
                finder.has_pages = len(found) != 1 or found[0] is not value
            for record in finder.records(value) if finder.has_pages else (value,):
                yield number, _flattened(record) or _no_record(record, f"{source.name}:{number}")


def _document(source: Source, finder: _Finder, decode: Decode = _decode) -> Iterator[Record]:
    for number, record in enumerate(finder.records(_parse(source.text(), source, 1, decode)), 1):
        yield number, _flattened(record) or _no_record(record, f"{source.name}, record {number}")


def _parse(text: str, source: Source, first_line: int, decode: Decode) -> Any:
    try:
        value = decode(text)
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
