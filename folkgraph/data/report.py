"""How files were understood, and what became of their rows."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from folkgraph.data.names import Names

# A broken row may have held assignments. A foreign one is no post at all, such as an answer or a bookmarklet.
SkipKind = Literal["broken", "private", "untagged", "foreign"]


@dataclass(frozen=True)
class Skipped:
    """Rows left out for one reason."""

    reason: str
    count: int
    first_lines: tuple[int, ...]
    kind: SkipKind = "foreign"
    first_file: str | None = None  # where one report covers many small files


@dataclass(frozen=True)
class FileReport:
    name: str
    format: str
    encoding: str | None  # None for a format that is not text
    columns: dict[str, str]  # where each of user, tag, resource, time, title and text came from
    notes: tuple[str, ...]
    warnings: tuple[str, ...]  # notes that should be seen even when nobody asks
    rows: int  # skipped ones included; a header and empty rows are not counted
    assignments: int  # repeats included
    skipped: tuple[Skipped, ...]
    unit: str = "line"  # what `first_lines` counts: a line, a row or a record
    texts_cut: int = 0
    private_tags: int = 0  # left out of posts that are public


@dataclass(frozen=True)
class Origin:
    """The one file, folder or pipe that data was read from. A model belongs to it."""

    path: str | None  # None for a pipe
    sheet: str | None = None


@dataclass(frozen=True)
class ReadReport:
    """How the `files` were understood. `incomplete` has a sentence for each reason why assignments may be missing."""

    files: tuple[FileReport, ...]
    assignments: int  # distinct ones
    gaps: tuple[str, ...] = ()  # a sentence for each page or file that is missing, or was left out
    origin: Origin | None = None
    users: "Names | None" = field(default=None, repr=False, compare=False)  # also those with no usable entry

    @property
    def rows(self) -> int:
        return sum(file.rows for file in self.files)

    @property
    def duplicates(self) -> int:
        """Assignments that repeat another one after normalising."""
        return sum(file.assignments for file in self.files) - self.assignments

    @property
    def skipped(self) -> int:
        return sum(skipped.count for file in self.files for skipped in file.skipped)

    @property
    def incomplete(self) -> tuple[str, ...]:
        """A sentence for each reason why the source may have assignments that were not read."""
        causes = []
        for file in self.files:
            for skip in (skip for skip in file.skipped if skip.kind == "broken"):
                rows = f"{skip.count:,} {'row' if skip.count == 1 else 'rows'}"
                place = f"{file.unit} {skip.first_lines[0]}" + (f" of {skip.first_file}" if skip.first_file else "")
                causes.append(f"{file.name} has {rows} that could not be used, from {place}: {skip.reason}.")
        return (*causes, *self.gaps)

    @property
    def private(self) -> int:
        """Entries that were left out because they are private."""
        return self._count("private")

    @property
    def untagged(self) -> int:
        """Entries that were left out because they have no tag."""
        return self._count("untagged")

    def _count(self, kind: SkipKind) -> int:
        return sum(skip.count for file in self.files for skip in file.skipped if skip.kind == kind)
