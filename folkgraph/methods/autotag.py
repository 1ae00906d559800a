"""Tags for the untagged entries of a file, learned from its tagged ones."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from folkgraph.atomic_files import replacing
from folkgraph.data import NO_TIME, FileReport, Folksonomy, normalise
from folkgraph.data.display import frame
from folkgraph.data.files.archives import PACKED_ENDINGS
from folkgraph.data.files.headers import parse_columns
from folkgraph.data.files.options import ReadOptions, StrPath
from folkgraph.data.files.rewriting.entries import FileEntry
from folkgraph.data.files.rewriting.tagged_file import TaggedFile
from folkgraph.data.posts import to_datetime
from folkgraph.data.scored import Scored
from folkgraph.errors import InputError
from folkgraph.methods.catalogue import LEARNED
from folkgraph.methods.folkrank import FolkRank
from folkgraph.methods.merges.table import read_merges
from folkgraph.progress import Progress, silent
from folkgraph.ranking.queries import Query
from folkgraph.settings import check_k, check_min_score

if TYPE_CHECKING:
    import pandas as pd

_FOLDS = 10
Tags = dict[FileEntry, list[str]]


@dataclass(frozen=True)
class Tagged:
    """An entry that got tags."""

    user: str
    resource: str
    title: str | None
    tags: tuple[Scored, ...]  # the new ones, each with its chance of being right


@dataclass(frozen=True)
class Trial:
    """How the same least score did on tagged entries that the model did not learn from."""

    precision: float  # the share of the tags given that the entries have
    recall: float  # the share of the entries' tags that were given
    tags: int  # how many were given

    @property
    def precision_range(self) -> tuple[float, float]:
        """Wilson's 95% interval, which is wide for a small file."""
        share, spread = self.precision, 1.96**2 / self.tags
        margin = math.sqrt(spread * (share * (1 - share) + spread / 4))
        return (share + spread / 2 - margin) / (1 + spread), (share + spread / 2 + margin) / (1 + spread)


@dataclass(frozen=True, repr=False)
class AutotagReport:
    """`tagged` lists the entries that got tags, and `trial` has the `precision` and `recall` to expect."""

    entries: int
    untagged: int  # before
    still_untagged: int
    tagged: tuple[Tagged, ...]
    merged: int  # entries in which a merge replaced a tag
    unwritten: tuple[str, ...]  # tags that an entry should have got, but that the file has no way to say there
    trial: Trial | None  # None if nothing was asked, or if the trial gave no tag
    read: FileReport
    dry_run: bool

    @property
    def added(self) -> int:
        return sum(len(entry.tags) for entry in self.tagged)

    def __repr__(self) -> str:
        return f"<AutotagReport: {self.added:,} tags for {len(self.tagged):,} of {self.entries:,} entries>"

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each tag that was added."""
        rows = [(one.user, one.resource, one.title, *tag) for one in self.tagged for tag in one.tags]
        names = ("user", "resource", "title", "tag", "score")
        return frame(pa.table({name: [row[at] for row in rows] for at, name in enumerate(names)}))


def autotag(
    source: StrPath,
    target: StrPath | None = None,
    *,
    min_score: float = 0.5,
    k: int = 5,
    all: bool = False,
    merges: StrPath | None = None,
    embed: bool = False,
    dry_run: bool = False,
    force: bool = False,
    columns: str | Mapping[str, str | int | None] | None = None,
    format: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    user: str | None = None,
    tag_separator: str | None = None,
    time_format: str | None = None,
    keep_case: bool = False,
    progress: Progress = silent,
) -> AutotagReport:
    """Copy a file of bookmark HTML, CSV or JSON to `target`, with up to `k` tags for each untagged entry.

    A tag is added if its chance of being right is at least `min_score`. With `all`, tagged entries get more too.
    `merges` is a table of `tag` and `into` to apply first. `force` replaces a `target` that exists, but never the
    source. The other options are those of `read`. Only tags differ in the copy, and nothing else is stored.
    """
    check_k(k)
    check_min_score(min_score)
    path = None if dry_run else _checked_target(source, target, force=force)
    reading = ReadOptions(
        columns=parse_columns(columns),
        format=format and format.lower(),
        encoding=encoding,
        header=header,
        user=user,
        tag_separator=tag_separator or None,
        time_format=time_format,
    )
    edit = _Edit(TaggedFile(source, reading), keep_case)
    merged = 0 if merges is None else edit.merge(read_merges(merges, keep_case=True))
    tagged, trial, entries = [], None, edit.file.entries
    if asked := [entry for entry in entries if all or not entry.tags]:
        ranker = _trained(edit, embed, progress)
        trial = Trial(*found) if (found := ranker.model.load().precision_at(min_score)) else None
        suggested = dict(_suggestions(ranker, asked, edit.tags, k, min_score, progress))
        tagged = [one for entry in asked if (one := edit.add(entry, suggested[entry])).tags]
    content = edit.file.copy({entry: tags for entry, tags in edit.tags.items() if tuple(tags) != entry.tags})
    if path:
        _write(content, _checked_target(source, target, force=force), source)  # again, since training takes a while
    untagged = sum(not entry.tags for entry in entries), sum(not tags for tags in edit.tags.values())
    unwritten = tuple(sorted(edit.unwritten))
    return AutotagReport(len(entries), *untagged, tuple(tagged), merged, unwritten, trial, edit.file.report, dry_run)


class _Edit:
    """The tags that each entry is to have, as they will be spelled."""

    def __init__(self, file: TaggedFile, keep_case: bool) -> None:
        self.file, self.keep_case = file, keep_case
        self.tags: Tags = {entry: list(entry.tags) for entry in file.entries}
        self.unwritten: set[str] = set()
        self._name = cache(partial(normalise, kind="tag", keep_case=keep_case))
        # By user, or None for everyone, and normalised name. The commonest spelling comes last, and so stays.
        uses = Counter((owner, tag) for entry in file.entries for tag in entry.tags for owner in (entry.user, None))
        self._spellings = {(owner, self._name(tag)): tag for (owner, tag), _ in reversed(uses.most_common())}

    def merge(self, merges: Mapping[str, str]) -> int:
        """It says how many entries changed."""
        into = {self._name(tag): self._name(kept) for tag, kept in merges.items()}
        for kept in merges.values():
            self._spellings.setdefault((None, self._name(kept)), kept)
        for entry in self.file.entries:
            for old in entry.tags:
                if (name := into.get(self._name(old))) and old in self.tags[entry]:
                    self._replace(entry, old, self._spelled(entry, name))
        return sum(tuple(tags) != entry.tags for entry, tags in self.tags.items())

    def add(self, entry: FileEntry, suggested: Sequence[Scored]) -> Tagged:
        spelled = [Scored(self._spelled(entry, name), score) for name, score in suggested]
        # A tag that may not start a cell gets a second try, behind the others.
        refused = [tag for tag in spelled if not self._put(entry, [*self.tags[entry], tag.name])]
        refused = [tag for tag in refused if not self._put(entry, [*self.tags[entry], tag.name])]
        self.unwritten.update(tag.name for tag in refused)
        return Tagged(entry.user, entry.resource, entry.title, tuple(tag for tag in spelled if tag not in refused))

    def _replace(self, entry: FileEntry, old: str, new: str) -> None:
        tags = self.tags[entry]
        new = next((tag for tag in tags if self._name(tag) == self._name(new)), new)
        if new != old and not self._put(entry, list(dict.fromkeys(new if tag == old else tag for tag in tags))):
            self.unwritten.add(new)

    def _put(self, entry: FileEntry, tags: list[str]) -> bool:
        if fits := self.file.can_hold(entry, tags):
            self.tags[entry] = tags
        return fits

    def _spelled(self, entry: FileEntry, name: str) -> str:
        return self._spellings.get((entry.user, name)) or self._spellings[None, name]


def _trained(edit: _Edit, embed: bool, progress: Progress) -> FolkRank:
    """Data that is built here belongs to no file, so its model and embeddings stay in memory."""
    rows = [(entry, tag) for entry, tags in edit.tags.items() for tag in tags]
    if rows:
        times = np.array([entry.time for entry, _ in rows])
        data = Folksonomy.from_columns(
            users=[entry.user for entry, _ in rows],
            tags=[tag for _, tag in rows],
            resources=[entry.resource for entry, _ in rows],
            times=pa.array(times, pa.timestamp("us", "UTC"), mask=times == NO_TIME),
            titles=[entry.title for entry, _ in rows],
            texts=[entry.text for entry, _ in rows],
            keep_case=edit.keep_case,
        )
        ranker = FolkRank(data, method=LEARNED, progress=progress)
        if ranker.train(split="random", embed=embed).training_posts:
            return ranker
    count = f"{sum(map(bool, edit.tags.values())):,} of its {len(edit.tags):,} entries are tagged"
    remedy = "Tag about a hundred by hand, using each tag several times, and run it again."
    raise InputError(f"{edit.file.report.name}: has too few tags to learn from: {count}. {remedy}")


def _suggestions(
    ranker: FolkRank, asked: Sequence[FileEntry], tags: Tags, k: int, min_score: float, progress: Progress
) -> Iterator[tuple[FileEntry, Sequence[Scored]]]:
    """A tagged entry is asked about with its resource left out of the data, as the model's examples were."""
    data, done = ranker.data, 0
    resources = data.resources.find_all([entry.resource for entry in asked])
    folds = np.where([bool(tags[entry]) for entry in asked], resources % _FOLDS, -1)
    for fold in np.unique(folds).tolist():
        entries = [asked[at] for at in np.flatnonzero(folds == fold).tolist()]
        rest = data.resource_ids % _FOLDS != fold
        some = ranker if rest.all() or not rest.any() else FolkRank(data.select(rest), model=ranker.model)
        queries = (
            Query(one.user, one.resource, tags[one], one.title, to_datetime(one.time), one.text) for one in entries
        )
        for entry, found in zip(
            entries, some.recommend_many(queries, k, method=LEARNED, min_score=min_score), strict=True
        ):
            progress("Tagging entries", done := done + 1, len(asked))
            yield entry, list(found)


def _checked_target(source: StrPath, target: StrPath | None, *, force: bool) -> Path:
    if target is None or str(target) == "-":
        raise InputError("There is no file to write. Name one, or pass --dry-run.")
    path, original = Path(target).expanduser(), Path(source).expanduser()
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{target}: is a folder, or is in none that exists. Name the file to write.")
    if path.exists() and original.exists() and path.samefile(original):
        raise InputError(f"{target}: is the file that is read, which is never changed. Name another for the copy.")
    if path.is_file() and path.stat().st_size and not force:
        raise InputError(f"{target} exists. Name another file, or add --force to replace it.")
    if path.name.lower().endswith(PACKED_ENDINGS):
        raise InputError(f"{target}: the copy is plain text, so its name cannot end in {path.suffix}. Name another.")
    return path


def _write(content: bytes, path: Path, source: StrPath) -> None:
    original = Path(source).expanduser()
    try:
        with replacing(path, private=original.is_file() and not original.stat().st_mode & 0o004) as file:
            file.write(content)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror or error}). Choose another place.") from None
