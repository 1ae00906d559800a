"""Writing tags into one text, in the notation that the file's other entries show."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from folkgraph.data.columns import Column, RowError
from folkgraph.data.files.rewriting.entries import FileEntry
from folkgraph.data.files.spreadsheet import formula_safe
from folkgraph.data.files.table import Slot, Table
from folkgraph.data.files.tag_lists import split_tags


class Notation(NamedTuple):
    """What stands around the tags. For `['a', 'b']` it is `['`, `', '` and `']`."""

    before: str
    between: str | None  # None if unknown
    after: str

    @classmethod
    def of(cls, entry: FileEntry) -> "Notation | None":
        gaps, rest = [], entry.cell.strip()
        for tag in entry.listed:
            gap, found, rest = rest.partition(tag)
            if not found:  # it is escaped
                return None
            gaps.append(gap)
        return cls(gaps[0], gaps[1] if gaps[1:] else None, rest) if gaps else None

    @classmethod
    def commonest(cls, seen: Sequence["Notation"], between: str | None) -> "Notation":
        """`between` is for a file in which no entry has two tags."""
        before, after = max(
            ends := Counter((one.before, one.after) for one in seen), key=ends.__getitem__, default=("", "")
        )
        gaps = Counter(one.between for one in seen if (one.before, one.after) == (before, after) and one.between)
        if before[:1] in ("[", "{", "(", "<"):
            between = after + before if before == "<" else f"{after[:-1]}{between or ','}{before[1:]}"
        return cls(before, max(gaps, key=gaps.__getitem__, default=between), after)

    def join(self, pieces: Sequence[str]) -> str:
        return f"{self.before}{(self.between or '').join(pieces)}{self.after}"


class TextCells:
    def __init__(self, table: Table, entries: Sequence[FileEntry], separator: str | None, text: str) -> None:
        self._table, self._separator, self._text = table, separator, text
        between = None if "none" in (separator, table.tag_separator) else table.tag_separator
        self.notation = Notation.commonest(list(filter(None, map(Notation.of, entries))), between)
        self._firsts = {entry.listed[0] for entry in entries if entry.listed}
        self._piece = cache(self._spelled)

    def written(self, entry: FileEntry, slot: Slot, tags: Sequence[str]) -> str | None:
        """What takes the slot's place, or None if the file has no way to say it."""
        notation, own, had = self.notation, Notation.of(entry), len(entry.listed)
        grows = own is not None and own[::2] == notation[::2] and tuple(tags[:had]) == entry.listed
        pieces = [piece for tag in tags[had * grows :] if (piece := self._piece(tag)) is not None]
        if len(pieces) < len(tags) - had * grows or (tags[1:] and notation.between is None):
            return None
        if not grows:
            cell = notation.join(pieces)
            is_formula = self._table.is_grid and formula_safe(cell) != cell and tags[0] not in self._firsts
            return None if is_formula else slot.encode(cell)
        more = "".join(f"{notation.between}{piece}" for piece in pieces)
        raw, tail = self._text[slot.start : slot.end], slot.encode(more)
        if tail and not notation.after and not self._table.is_grid and raw[0] == raw[-1] == tail[0]:
            return raw[:-1] + tail[1:]  # which keeps the old tags' escapes
        return slot.encode(entry.cell.strip().removesuffix(notation.after) + more + notation.after)

    def _spelled(self, tag: str) -> str | None:
        """A form of the tag that the reader gives back as it is."""
        quotes = set(self.notation.before) & set("\"'")
        if quotes and (quotes | {"\\"}) & set(tag):
            return None
        companies = ([], ["x"]) if self.notation.between else ([],)
        for piece in (tag,) if quotes else (tag, f'"{tag}"'):
            if all(self._read([piece, *others]) == [tag, *others] for others in companies):
                return piece
        return None

    def _read(self, pieces: Sequence[str]) -> list[str] | None:
        try:
            found, _ = split_tags(Column.of([self.notation.join(pieces)]), self._table, self._separator)
        except RowError:
            return None
        return [name.strip() for name in found.values.take(found.codes).to_pylist()]
