"""What an edit says of itself. In a dry run, nothing was written."""

from dataclasses import dataclass
from datetime import datetime

from folkgraph.store.trimming import Removed

Assignment = tuple[str, str, str]  # user, tag, resource


@dataclass(frozen=True)
class LoadReport:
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


@dataclass(frozen=True)
class PostReport:
    """A post as it is stored now."""

    user: str
    resource: str
    tags: tuple[str, ...]  # all of them, in order of name
    title: str | None
    at: datetime  # given to the assignments that were added
    assignments_added: int
    assignments_removed: int


@dataclass(frozen=True, kw_only=True)
class RemovalReport(Removed):
    """A dry run counts only `assignments` and `posts_affected`."""

    atomic: bool  # in one transaction, and not in batches of whole posts
    dry_run: bool
