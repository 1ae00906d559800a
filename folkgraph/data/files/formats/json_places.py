"""Where the values of a JSON file stand in its text. The standard library's decoder is watched as it works."""

import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from json import decoder, scanner
from typing import Any

from folkgraph.data.files.table import Item, Slot, as_cell, is_keyed_by_tags

Scan = Callable[[str, int], tuple[Any, int]]

_GAP = re.compile(r"[\s,]*")


class Places:
    def __init__(self, text: str, encoding: str) -> None:
        self._text, self._offset, self._end = text, 0, 0
        self._is_ascii = text.isascii() or not encoding.startswith("utf")
        # By id: an object or an array, which is held so that the id stays its own, its items, and their values' starts.
        self._found: dict[int, tuple[Any, list[Item], list[int]]] = {}
        watched: Any = json.JSONDecoder(strict=False)
        watched.parse_object, watched.parse_array = self._object, self._array
        watched.scan_once = scanner.py_make_scanner(watched)  # type: ignore[attr-defined]
        self._decoder = watched

    def decode(self, part: str) -> Any:
        """The whole text, or one line after another."""
        self._offset = self._text.index(part, self._end)
        self._end = self._offset + len(part)
        return self._decoder.decode(part)

    def slot(self, record: Mapping[str, Any], key: str) -> Slot | None:
        _, members, starts = self._found.get(id(record), (None, [], []))
        if not members:
            return None
        at = max((at for at, member in enumerate(members) if member.name == key), default=None)
        if at is None:
            text, last = self._text, members[-1]
            gap = text[members[-2].end : last.start] if members[1:] else ", "
            colon = text[text.rindex('"', 0, starts[-1]) + 1 : starts[-1]]
            return Slot(last.end, last.end, self._string, f"{gap}{self._string(key)}{colon}", record=record)
        value, items = members[at].value, []
        if type(value) is list or is_keyed_by_tags(value):
            items = self._found[id(value)][1]
        elif not isinstance(value, str | None):
            return None
        return Slot(starts[at], members[at].end, self._string, items=tuple(items), record=record)

    def _string(self, cell: str) -> str:
        return json.dumps(cell, ensure_ascii=self._is_ascii)

    def _object(self, place: tuple[str, int], strict: bool, scan: Scan, *hooks: Any) -> tuple[Any, int]:
        spans: list[tuple[int, int]] = []
        pairs, end = decoder.JSONObject(place, strict, self._watched(scan, spans), None, list)  # type: ignore[attr-defined]
        members, after = [], self._offset + place[1]
        for (key, value), (_, stop) in zip(pairs, spans, strict=True):
            gap = _GAP.match(self._text, after)
            members.append(Item(key, value, gap.end() if gap else after, stop))
            after = stop
        found = dict(pairs)
        self._found[id(found)] = found, members, [start for start, _ in spans]
        return found, end

    def _array(self, place: tuple[str, int], scan: Scan) -> tuple[Any, int]:
        spans: list[tuple[int, int]] = []
        found, end = decoder.JSONArray(place, self._watched(scan, spans))  # type: ignore[attr-defined]
        items = [Item(_name(value), value, *span) for value, span in zip(found, spans, strict=True)]
        self._found[id(found)] = found, items, []
        return found, end

    def _watched(self, scan: Scan, spans: list[tuple[int, int]]) -> Scan:
        def watched(text: str, start: int) -> tuple[Any, int]:
            value, end = scan(text, start)
            spans.append((self._offset + start, self._offset + end))
            return value, end

        return watched


def _name(value: Any) -> str:
    with suppress(ValueError):  # an array that is no list of tags
        return as_cell(value) or ""
    return ""
