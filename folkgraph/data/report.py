"""How files were understood, and what became of their rows."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Skipped:
    """Rows left out for one reason."""

    reason: str
    count: int
    first_lines: tuple[int, ...]


@dataclass(frozen=True)
class FileReport:
    name: str
    format: str
    encoding: str | None  # None for a format that is not text
    columns: dict[str, str]  # where each of user, tag, resource, time and title came from
    notes: tuple[str, ...]
    warnings: tuple[str, ...]  # notes that should be seen even when nobody asks
    rows: int  # skipped ones included; a header and empty rows are not counted
    assignments: int  # repeats included
    skipped: tuple[Skipped, ...]
    unit: str = "line"  # what `first_lines` counts: a line, a row or a record


@dataclass(frozen=True)
class ReadReport:
    files: tuple[FileReport, ...]
    assignments: int  # distinct ones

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
