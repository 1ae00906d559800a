"""Writing tags as a JSON array, or as an object with a key for each, in the way that the file's other entries show."""

import json
import re
from collections.abc import Sequence

from folkgraph.data.files.headers import header_key
from folkgraph.data.files.rewriting.text_cells import Notation
from folkgraph.data.files.table import NAME_KEYS, Item, Slot


class JsonLists:
    """A tag that is an object is copied from an entry that has it, so it keeps its id."""

    def __init__(self, slots: Sequence[Slot], text: str) -> None:
        self._text = text
        self._usual = Notation.commonest(list(map(self._notation, slots)), None)
        if not any(slot.items[1:] for slot in slots):
            self._usual = self._usual._replace(between="," + self._usual.before[1:])
        self._known: dict[str, dict[str, tuple[Item, Slot]]] = {}  # by opening bracket and tag
        for slot in slots:
            for item in slot.items:
                self._known.setdefault(text[slot.start], {}).setdefault(item.name.strip(), (item, slot))

    def written(self, slot: Slot, tags: Sequence[str]) -> str:
        notation = self._notation(slot) if slot.items else self._usual
        if notation.between is None:
            is_usual = notation.before == self._usual.before
            notation = notation._replace(between=self._usual.between if is_usual else "," + notation.before[1:])
        own = {item.name.strip(): self._text[item.start : item.end] for item in slot.items}
        return notation.join([own.get(tag) or self._piece(tag, slot, notation.before[0]) for tag in tags])

    def _notation(self, slot: Slot) -> Notation:
        text, items = self._text, slot.items
        between = text[items[0].end : items[1].start] if items[1:] else None
        return Notation(text[slot.start : items[0].start], between, text[items[-1].end : slot.end])

    def _piece(self, tag: str, slot: Slot, bracket: str) -> str:
        known = self._known[bracket]
        item, donor = known.get(tag) or next(iter(known.values()))
        fields = item.value if isinstance(item.value, dict) else {}
        # Pocket repeats an entry's id in each of its tags.
        links = {
            key: slot.record.get(key)
            for key, value in fields.items()
            if header_key(key).endswith("id") and key not in NAME_KEYS and donor.record.get(key, ()) == value
        }
        if tag in known:
            piece = self._text[item.start : item.end]
            for key, value in links.items():
                pattern = rf"({re.escape(json.dumps(key))}\s*:\s*){re.escape(json.dumps(fields[key]))}"
                piece = re.sub(pattern, r"\g<1>" + json.dumps(value).replace("\\", r"\\"), piece, count=1)
            return piece
        name = f"{slot.encode(tag)}"
        if not isinstance(item.value, dict):
            return name
        members = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in links.items()]
        members += [f'"{key}": {name}' for key in NAME_KEYS if fields.get(key) == item.name][:1]
        return (f"{name}: " if bracket == "{" else "") + f"{{{', '.join(members)}}}"
