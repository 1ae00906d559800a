"""What each job says of itself. In a dry run, nothing was written."""

import reprlib
from dataclasses import dataclass, fields
from datetime import datetime
from typing import TYPE_CHECKING

from folkgraph.data.display import frame, html_table
from folkgraph.methods.learned.places import ModelStatus
from folkgraph.store.state import LastRanking, SavedMapping

if TYPE_CHECKING:
    import pandas as pd

Assignment = tuple[str, str, str]  # user, tag, resource

_BRIEF = reprlib.Repr()
_BRIEF.maxtuple, _BRIEF.maxlevel, _BRIEF.maxstring, _BRIEF.maxother = 3, 2, 60, 80


@dataclass(frozen=True, repr=False)
class JobReport:
    """It shows itself briefly in a terminal, and as a table in a notebook."""

    def to_pandas(self) -> "pd.DataFrame":
        """One row, with a column for each field."""
        return frame({name: [value] for name, value in vars(self).items()})

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value}' for name, value in self._shown().items())})"

    def _repr_html_(self) -> str:
        shown = self._shown()
        return html_table(type(self).__name__, {"field": list(shown), "value": list(shown.values())})

    def _shown(self) -> dict[str, str]:
        """The fields that are not at their defaults."""
        values = ((field, getattr(self, field.name)) for field in fields(self))
        return {
            field.name: f"{value:.4g}" if isinstance(value, float) else _BRIEF.repr(value)
            for field, value in values
            if value != field.default
        }


@dataclass(frozen=True, repr=False)
class LoadReport(JobReport):
    """What a load did. `private` and `untagged` are among `rows_skipped`, and `imported` means by Neo4j's importer.

    A dry run sets `needs_force` and `refusal` if the sync would be refused.
    """

    assignments_read: int  # distinct ones
    assignments_added: int
    assignments_present: int  # already there
    assignments_removed: int
    duplicates: int  # repeats in the files, which `assignments_read` leaves out
    rows_skipped: int  # `Folksonomy.report` has the reasons and line numbers
    imported: bool  # through Neo4j's own importer, and not over Bolt
    seconds: float
    dry_run: bool = False
    private: int = 0  # of the skipped rows; a sync removes what they had
    untagged: int = 0
    needs_force: bool = False  # in a dry run: the sync would be refused
    refusal: str | None = None  # and why
    first_added: tuple[Assignment, ...] = ()  # in a dry run
    first_removed: tuple[Assignment, ...] = ()


@dataclass(frozen=True, repr=False)
class PostReport(JobReport):
    """A post as it is stored now."""

    user: str
    resource: str
    tags: tuple[str, ...]  # all of them, in order of name
    title: str | None
    at: datetime  # given to the assignments that were added
    assignments_added: int
    assignments_removed: int


@dataclass(frozen=True, repr=False, kw_only=True)
class RemovalReport(JobReport):
    """What went, and how many nodes were `kept`. A dry run counts only `assignments` and `posts_affected`."""

    assignments: int
    posts_affected: int  # that lost an assignment
    posts: int = 0  # that lost their last one
    users: int = 0
    tags: int = 0
    resources: int = 0
    kept: int = 0  # nodes with no assignment left that stay, since they have other labels, relationships or properties
    atomic: bool  # in one transaction, and not in batches of whole posts
    dry_run: bool
    mapping: bool = False  # `clear` removed a saved one
    properties: tuple[str, ...] = ()  # that `clear` took off an application's nodes


@dataclass(frozen=True, repr=False)
class MergeReport(JobReport):
    """One merge. `duplicates` are the assignments whose post had the tag already."""

    aliases: tuple[str, ...]
    tag: str
    assignments_moved: int
    duplicates: int  # of those, on a post that had the tag already
    atomic: bool  # in one transaction


@dataclass(frozen=True, repr=False)
class RankReport(JobReport):
    """One ranking. The errors of all ranks add up to at most `error_bound`, which took `written` writes."""

    users: int
    tags: int
    resources: int
    assignments: int
    damping: float
    tolerance: float
    error_bound: float
    sweeps: int
    export_seconds: float
    solve_seconds: float
    write_seconds: float
    seconds: float
    written: int = 0  # nodes; the others were near enough


@dataclass(frozen=True, repr=False)
class PrecomputeReport(JobReport):
    """The lists that are stored. `method` is `exact` or `local`."""

    users: int
    resources: int
    k: int
    method: str  # "exact" or "local"
    already_done: int  # lists that an earlier run had stored
    seconds: float


@dataclass(frozen=True)
class SuggestionStatus:
    """How far `precompute` has got."""

    method: str
    k: int
    damping: float
    nodes: int
    done: int
    stale: bool  # unfinished, or for other assignments than today's


@dataclass(frozen=True, repr=False)
class Status(JobReport):
    """What is stored. `stale` ranks are missing, unfinished, or older than the assignments."""

    users: int
    tags: int
    resources: int
    posts: int
    assignments: int
    stale: bool  # the stored ranks are missing, unfinished, or for other assignments than today's
    keep_case: bool
    ranking: LastRanking | None
    suggestions: SuggestionStatus | None = None
    mapping: SavedMapping | None = None
    model: ModelStatus | None = None  # of the method `learned`


@dataclass(frozen=True)
class Finding:
    """One kind of problem."""

    name: str
    description: str
    count: int
    examples: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class CheckReport(JobReport):
    """What a check `found`, and the `problems` that remain."""

    found: tuple[Finding, ...]
    problems: tuple[Finding, ...]  # that remain: without a repair, all that were found

    @property
    def ok(self) -> bool:
        return not self.problems

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each problem that was found, with how many `remain`."""
        return frame(self._columns())

    def _repr_html_(self) -> str:
        return html_table("CheckReport" if self.found else "No problems", self._columns())

    def _shown(self) -> dict[str, str]:
        return {"ok": str(self.ok), "found": str({problem.name: problem.count for problem in self.found})}

    def _columns(self) -> dict[str, list[object]]:
        remaining = {problem.name: problem.count for problem in self.problems}
        columns = {field.name: [getattr(problem, field.name) for problem in self.found] for field in fields(Finding)}
        return {**columns, "remain": [remaining.get(problem.name, 0) for problem in self.found]}
