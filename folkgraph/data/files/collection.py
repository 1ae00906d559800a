"""Which files of a folder or an archive hold assignments, and which only name their tags and resources."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from folkgraph.data.files.options import StrPath
from folkgraph.data.files.sources import Source, Workspace, explained, file_name
from folkgraph.errors import InputError


@dataclass(frozen=True)
class ResearchSet:
    """The files that are published beside a tagging file."""

    others: str  # a pattern of all of them
    tag_names: str = ""
    titles: str = ""


_MOVIELENS = r"(movies|ratings|links|users|genome-\w+)\.(csv|dat)"
_STACK_EXCHANGE = r"(badges|comments|posthistory|postlinks|tags|users|votes)\.xml"
# By tagging file. Of those in one folder, the first is read.
_RESEARCH_SETS = {
    **{
        f"user_tagged{things}{variant}.dat": ResearchSet(r".*\.dat", "tags.dat", f"{things}.dat")  # HetRec 2011
        for things in ("artists", "bookmarks", "movies")
        for variant in ("", "-timestamps")
    },
    "tags.csv": ResearchSet(_MOVIELENS, titles="movies.csv"),
    "tags.dat": ResearchSet(_MOVIELENS, titles="movies.dat"),
    "tas": ResearchSet("bookmark|bibtex|relation"),  # BibSonomy
    "posts.xml": ResearchSet(_STACK_EXCHANGE),
}
_NOT_DATA = re.compile(
    r"(readme|licen[cs]e|copying|manifest)([-_ ]\w+)?(\.(txt|html?|rst))?|manifest\.json|thumbs\.db|desktop\.ini"
    r"|_(success|metadata|common_metadata|(started|committed)_\d+)"
    r"|.*\.(md|pdf|png|jpe?g|gif|svg|ico|webp|css|crc|md5|sh|pl|py|ipynb)"
)


@dataclass(frozen=True)
class Part:
    source: Source
    beside: dict[str, Source] = field(default_factory=dict)  # the rest of its research set, by `file_name`

    @property
    def tag_names(self) -> Source | None:
        return self.beside.get(_RESEARCH_SETS[self.source.file_name].tag_names) if self.beside else None

    @property
    def titles(self) -> Source | None:
        return self.beside.get(_RESEARCH_SETS[self.source.file_name].titles) if self.beside else None


@dataclass(frozen=True)
class Collection:
    """What one path holds."""

    parts: list[Part]
    passed_over: list[str] = field(default_factory=list)  # files that are known to hold no assignments
    is_research_set: bool = False


def find_parts(path: StrPath, workspace: Workspace) -> Collection:
    sources = workspace.open(path, _needed)
    if len(sources) == 1 and not sources[0].inside:
        return Collection([Part(sources[0], _beside(path, sources[0], workspace))])
    wanted = set(_needed([source.inside for source in sources]))
    folders: dict[str, list[Source]] = {}
    for source in sources:
        if source.inside in wanted:
            folders.setdefault(source.inside.rpartition("/")[0], []).append(source)
    parts, known = [], False
    for files in folders.values():
        main = _tagging_file({source.file_name for source in files})
        beside = {source.file_name: source for source in files if _belongs(source.file_name, main)}
        parts += [Part(one, beside if one.file_name == main else {}) for one in files if one.file_name not in beside]
        known |= bool(beside)
    if not parts:
        raise InputError(f"{path}: holds no file of tagging data. Name the file itself.")
    used = {source.name for part in parts for source in (part.source, *part.beside.values()) if source.inside in wanted}
    return Collection(parts, [source.name for source in sources if source.name not in used], known)


def _tagging_file(names: set[str]) -> str | None:
    # Anyone's folder may have a tags.csv among its parts; only its titles make it MovieLens.
    known = (name for name in _RESEARCH_SETS if name in names)
    return next((name for name in known if not name.startswith("tags.") or _RESEARCH_SETS[name].titles in names), None)


def _belongs(name: str, main: str | None) -> bool:
    return main is not None and name != main and bool(re.fullmatch(_RESEARCH_SETS[main].others, name))


def _is_used(name: str, main: str) -> bool:
    return main == "tas" or name in (_RESEARCH_SETS[main].tag_names, _RESEARCH_SETS[main].titles)


def _needed(paths: list[str]) -> list[str]:
    """Not the documents and pictures, nor the ratings and votes of a research set, which dwarf its tags."""
    named = [(path, path.rpartition("/")[0], file_name(path)) for path in paths]
    folders: dict[str, set[str]] = {}
    for _, folder, name in named:
        folders.setdefault(folder, set()).add(name)
    mains = {folder: _tagging_file(names) for folder, names in folders.items()}
    return [
        path
        for path, folder, name in named
        if not _NOT_DATA.fullmatch(name)
        and not ((main := mains[folder]) and _belongs(name, main) and not _is_used(name, main))
    ]


def _beside(path: StrPath, source: Source, workspace: Workspace) -> dict[str, Source]:
    if (main := source.file_name) not in _RESEARCH_SETS:
        return {}
    with explained(str(path)):
        files = {file_name(file.name): file.name for file in sorted(Path(path).expanduser().parent.glob("*"))}
    used = (name for name in files if _belongs(name, main) and _is_used(name, main))
    return {name: workspace.open_one(Path(path).parent / files[name]) for name in used}
