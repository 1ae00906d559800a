"""Which files of a folder or an archive hold assignments, and which only name their tags and resources."""

import re
from dataclasses import dataclass
from pathlib import Path

from folkgraph.data.options import StrPath
from folkgraph.data.sources import Source, Workspace, explained, files_in
from folkgraph.errors import InputError

# A published set's tagging file, with the files of its tag names and its titles. The first that is present is read.
_RESEARCH_SETS: dict[str, tuple[str | None, str | None]] = {
    **{
        f"user_tagged{things}{variant}.dat": ("tags.dat", f"{things}.dat")  # HetRec 2011
        for things in ("artists", "bookmarks", "movies")
        for variant in ("", "-timestamps")
    },
    "tags.csv": (None, "movies.csv"),  # MovieLens
    "tags.dat": (None, "movies.dat"),
    "tas": (None, None),  # BibSonomy
    "posts.xml": (None, None),  # Stack Exchange
}
_NOT_DATA = re.compile(r"(readme|licen[cs]e|manifest|thumbs\.db|desktop\.ini|_success).*|.*\.(md|pdf|png|jpe?g|crc)")


@dataclass(frozen=True)
class Part:
    source: Source
    beside: dict[str, Source]  # the files of the same folder, by `file_name`
    unread: tuple[str, ...] = ()

    def companion(self, which: int) -> Source | None:
        """The set's file of tag names (0) or of titles (1)."""
        return self.beside.get(_RESEARCH_SETS.get(self.source.file_name, (None, None))[which] or "")


def find_parts(path: StrPath, workspace: Workspace) -> list[Part]:
    sources = workspace.open(path)
    if len(sources) == 1 and sources[0].name == str(path):
        beside = []
        if sources[0].file_name in _RESEARCH_SETS:
            with explained(str(path)):
                beside = files_in(Source(str(Path(path).parent), Path(path).expanduser().parent))
        return [Part(sources[0], {source.file_name: source for source in beside})]
    by_name = {source.file_name: source for source in sources}
    for name, (_, titles) in _RESEARCH_SETS.items():
        # Anyone's folder may have a tags.csv among its parts; only its companion makes it MovieLens.
        if name in by_name and (titles in by_name or not name.startswith("tags.")):
            return [Part(by_name[name], by_name)]
    data = [source for source in sources if not _NOT_DATA.fullmatch(source.file_name)]
    if not data:
        raise InputError(f"{path}: holds no file of tagging data. Name the file itself.")
    unread = tuple(source.name for source in sources if source not in data)
    return [Part(source, {}, unread if source is data[0] else ()) for source in data]
