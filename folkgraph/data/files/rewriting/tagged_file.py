"""One file of bookmarks: its entries, and a copy in which some have other tags."""

from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace

from folkgraph.data.files.formats import read_table
from folkgraph.data.files.headers import ASSIGNMENTS
from folkgraph.data.files.options import ReadOptions, StrPath
from folkgraph.data.files.rewriting.entries import FileEntry, entries_of
from folkgraph.data.files.rewriting.json_lists import JsonLists
from folkgraph.data.files.rewriting.text_cells import TextCells
from folkgraph.data.files.sources import Source, Workspace, explained
from folkgraph.data.files.table import Table
from folkgraph.errors import InputError

_MEANS_UNTAGGED = ("no_tag", "system:unfiled")


class TaggedFile:
    """Private entries are read too."""

    def __init__(self, path: StrPath, options: ReadOptions) -> None:
        options = replace(options, include_private=True)
        with closing(Workspace()) as workspace, explained(str(path)):
            source = workspace.open_one(path)
            table = read_table(source, ASSIGNMENTS, options, workspace)
            if table.slots is None:
                remedy = "Export the entries as bookmark HTML, CSV or JSON."
                raise InputError(
                    f"{source.name}: tags cannot be written into a file of the format {table.format}. {remedy}"
                )
            self.entries, self.report = entries_of(table, options)
            if not self.entries:
                raise InputError(f"{source.name}: holds no entries. Check that it was exported completely.")
            self._text, self._source = table.source.text(), source
            self._slots = table.slots(self._text)
            self._order_mark, self._codec = _encoding(source, self._text, table.source.encoding)
        self._options = replace(options, tag_separator=options.tag_separator or table.tag_separator)
        tagged = [(entry, slot) for entry in self.entries if entry.listed and (slot := self._slots[entry.row])]
        lists = [slot for _, slot in tagged if slot.items]
        self._lists, self._prefers_lists = JsonLists(lists, self._text), 2 * len(lists) > len(tagged)
        texts = [entry for entry, slot in tagged if not slot.items]
        self._cells = TextCells(table, texts, options.tag_separator, self._text)
        if texts and not lists and self._cells.notation.between is None:
            _refuse_assignments(table, self.entries)

    def can_hold(self, entry: FileEntry, tags: Sequence[str]) -> bool:
        """Whether the file has a way to give the entry these tags."""
        return self._written(entry, tags) is not None

    def copy(self, changes: Mapping[FileEntry, Sequence[str]]) -> bytes:
        """The file with some entries' tags replaced by tags that it can hold. It has been read back."""
        edits = [
            (slot, self._written(entry, tags)) for entry, tags in changes.items() if (slot := self._slots[entry.row])
        ]
        pieces, done = [], 0
        for slot, written in sorted(edits, key=lambda edit: edit[0].start):
            pieces += [self._text[done : slot.start], written or ""]
            done = slot.end
        content = self._order_mark + "".join([*pieces, self._text[done:]]).encode(self._codec)
        if changes:
            self._check(content, changes)
        return content

    def _written(self, entry: FileEntry, tags: Sequence[str]) -> str | None:
        if (slot := self._slots[entry.row]) is None:
            return None
        kept = [tag for tag in entry.listed if tag.lower() not in _MEANS_UNTAGGED]
        if tuple(tags[: len(entry.tags)]) == entry.tags:
            listed = [*kept, *tags[len(entry.tags) :]]
        else:
            listed = [*tags, *(mark for mark in kept if mark not in entry.tags)]
        written: str | None
        if slot.items or (self._prefers_lists and not entry.listed):
            written = self._lists.written(slot, listed)
        elif (written := self._cells.written(entry, slot, listed)) is None:
            return None
        with suppress(UnicodeError):
            written.encode(self._codec)
            return slot.lead + written
        return None

    def _check(self, content: bytes, changes: Mapping[FileEntry, Sequence[str]]) -> None:
        def meant(entry: FileEntry, tags: Sequence[str]) -> tuple[object, ...]:
            return entry.user, entry.resource, entry.time, entry.title, entry.text, set(tags)

        with closing(Workspace()) as workspace:
            table = read_table(replace(self._source, content=content), ASSIGNMENTS, self._options, workspace)
            found = [meant(entry, entry.tags) for entry in entries_of(table, self._options)[0]]
        if found != [meant(entry, changes.get(entry, entry.tags)) for entry in self.entries]:
            remedy = "Name its separator with --tag-separator, or export it in another format."
            raise InputError(f"{self._source.name}: a copy with more tags would not read back as it should. {remedy}")


def _encoding(source: Source, text: str, encoding: str | None) -> tuple[bytes, str]:
    """The byte-order mark and the codec that give the file's bytes again."""
    original = source.head(-1)
    for codec in (f"{encoding}-le", f"{encoding}-be") if encoding in ("utf-16", "utf-32") else (str(encoding),):
        with suppress(UnicodeError):
            if original.endswith(body := text.encode(codec)):
                return original[: len(original) - len(body)], codec
    raise InputError(f"{source.name}: cannot be written again in {encoding} byte for byte. Save it as UTF-8.")


def _refuse_assignments(table: Table, entries: Sequence[FileEntry]) -> None:
    """For a table with one tag in each cell. A few bookmarks may well be saved twice."""
    posts = len({(entry.user, entry.resource) for entry in entries})
    if table.layout.is_export or posts < (1 if table.layout.has_single_tags else 0.9) * len(entries):
        problem = "has a row for each tag, so an entry's tags cannot change without adding rows"
        remedy = "Give each entry one row with all its tags, or get suggestions with `folkgraph recommend --batch`."
        raise InputError(f"{table.source.name}: {problem}. {remedy}")
