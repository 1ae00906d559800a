"""The folksonomy in memory, kept close behind the database by two background threads."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Self, TypeVar

from folkgraph.data.vocabulary import Name
from folkgraph.errors import DatabaseError, FolkGraphError, ServerError
from folkgraph.jobs.live.sources import LiveSource, Stored
from folkgraph.jobs.reports import MergeReport, RemovalReport
from folkgraph.questions.view import Solving, View, compile_kernels
from folkgraph.settings import Kind
from folkgraph.store.native.editing.post_edits import PostEdit
from folkgraph.store.native.editing.removal import unknown

Report = TypeVar("Report")

CHECK_SECONDS = 0.08
# How many times its own length the rest after a renewal lasts: if it is known to be needed, and if it only may be.
REST_IF_BEHIND, REST = 2, 10
_PATIENCE = 100  # looks for a proof, which takes a moment with no commit under way
_COMPACT_AFTER_SECONDS = 60  # however slight the changes are
_SAVE_AFTER_SECONDS = 10
_TINY = 10_000  # assignments, which take no longer to rebuild than to change

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class State:
    view: View
    as_of: float  # the view holds every write from before this time, in seconds since 1970
    stale: bool
    writable: bool
    version: int = 0  # counts the views
    problem: str | None = None  # why the last check of the database failed


class Written(NamedTuple):
    added: int
    removed: int
    visible: bool  # `state` holds it, as it does unless the database was lost right after the commit


@dataclass
class _Rest:
    """When some background work last ended, and how long it took."""

    ended: float
    seconds: float

    def is_over(self, times: float, at_least: float = 0) -> bool:
        return time.monotonic() >= self.ended + max(times * self.seconds, at_least)

    def begin(self, started: float) -> None:
        """Work that waited for Neo4j to start says little of the next one's length."""
        self.ended = time.monotonic()
        self.seconds = min(self.ended - started, 3 * self.seconds + 1)


class Live:
    """Readers take `state`, which is only ever replaced whole, and need no lock.

    One thread follows the journal, whose changes lie on top of a base. The other *renews* the base: it compacts the
    changes into it, or exports where the journal may not hold everything.
    """

    state: State

    def __init__(self, source: LiveSource, solving: Solving) -> None:
        self._source, self._solving = source, solving
        self._following = threading.RLock()  # held from a read of the database until `state` shows what it found
        self._renewing = threading.Lock()
        self._closed = threading.Event()
        self._threads = [
            threading.Thread(target=self._repeat, args=(work,), daemon=True) for work in (self.follow, self.renew)
        ]
        self._written: set[tuple[str, str]] | None = None  # the posts that we wrote during a renewal
        self._doubt = self._behind = self._renewal_failed = False
        self._unproven_looks = self.exports = 0
        compile_kernels(solving)
        as_of, started = time.time(), time.monotonic()
        self._stored = source.read()
        self._exports = _Rest(time.monotonic(), time.monotonic() - started)
        self._compactions, self._savings, self._saved = _Rest(time.monotonic(), 0), _Rest(time.monotonic(), 0), 0
        self.state = State(self._view(self._stored, None), as_of, self._stored.stale, self._stored.writable)

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._closed.set()
        for thread in self._threads:
            thread.join(timeout=5)

    def write(self, edits: Sequence[PostEdit]) -> list[Written | FolkGraphError]:
        """In one transaction. Returns after its commit. Bad input raises, and then nothing was written."""
        try:
            edited, entries = self._source.commit(edits)
        except (DatabaseError, ServerError) as error:
            return [error] * len(edits)
        visible = self._surviving(partial(self._show_written, {(edit.user, edit.resource) for edit in edits}, entries))
        return [
            Written(post.added, post.removed, visible) if edit.adds or post.removed else unknown(edit.target)
            for edit, post in zip(edits, edited, strict=True)
        ]

    def _show_written(self, posts: set[tuple[str, str]], entries: list[int]) -> None:
        with self._following:
            if self._written is not None:
                self._written |= posts
            self._show(self._source.with_posts(self._stored, posts, entries), self.state.as_of)

    def remove(self, kind: Kind, name: Name, *, dry_run: bool = False) -> RemovalReport:
        """Remove a user, a tag or a resource with its assignments. Returns once `state` shows it."""
        work = partial(self._source.remove, kind, name, dry_run=dry_run)
        return work() if dry_run else self._edit(work)

    def merge_tags(self, tags: Sequence[Name], into: Name, *, dry_run: bool = False) -> MergeReport:
        """Returns once `state` shows it."""
        work = partial(self._source.merge_tags, tags, into, dry_run=dry_run)
        return work() if dry_run else self._edit(work)

    def _edit(self, work: Callable[[], Report]) -> Report:
        report = work()
        with self._renewing:  # a renewal that is under way began before the edit
            while not self.follow():
                if self._doubt or self._behind or self._unproven_looks > _PATIENCE:
                    self._export()
                    break
        return report

    def follow(self) -> bool:
        """Show what the journal holds. Returns whether that is provably everything."""
        with self._following:
            as_of = time.time()
            stored, step = self._source.following(self._stored, thorough=not self._doubt)
            self._show(stored, as_of if step.proven else self.state.as_of)
            self._doubt, self._behind = step.unexplained or (self._doubt and not step.proven), step.behind
            self._unproven_looks = 0 if step.proven else self._unproven_looks + 1
            if self.state.problem and (step.proven or not self._renewal_failed):
                _log.warning("Following the database again.")
                self.state = replace(self.state, problem=None)
            return step.proven

    def renew(self) -> None:
        """If it is due."""
        changed, unproven = self._stored.changed, self._doubt or self._unproven_looks > _PATIENCE
        old = time.monotonic() - max(self._compactions.ended, self._exports.ended) > _COMPACT_AFTER_SECONDS
        with self._renewing:
            if self.state.problem and not self._renewal_failed:
                return
            if (self._behind or unproven) and self._exports.is_over(REST_IF_BEHIND if self._behind else REST):
                self._export()
            elif changed.size and (old or not changed.is_slight) and self._compactions.is_over(REST):
                self._renew(self._compacted, self._compactions)
            elif (
                self._saved != self.state.version
                and not unproven
                and self._savings.is_over(3 * REST, _SAVE_AFTER_SECONDS)
            ):
                self._saved, started = self.state.version, time.monotonic()
                self._source.save()
                self._savings.begin(started)

    def _export(self) -> None:
        self.exports += 1
        self._renew(lambda: (time.time(), self._source.read()), self._exports)

    def _compacted(self) -> tuple[float, Stored]:
        with self._following:
            as_of, stored = self.state.as_of, self._stored
        return as_of, stored.compacted()

    def _renew(self, read: Callable[[], tuple[float, Stored]], rest: _Rest) -> None:
        """The view in use goes on taking changes meanwhile, so the new one catches up before it takes over."""
        with self._following:
            self._written = set()
        started = time.monotonic()
        try:
            as_of, stored = read()
            view = self._view(stored, self.state.view)
        except Exception:
            self._renewal_failed = True  # then a look at the journal that works is no sign that all is well
            raise
        finally:
            rest.begin(started)
        self._renewal_failed = False
        stored, _ = self._source.following(stored, thorough=True)
        with self._following:
            now = time.time()
            stored, step = self._source.following(stored, thorough=True)
            stored, self._written = self._source.with_posts(stored, self._written), None
            self._show(stored, now if step.proven else as_of, view)
            self._doubt, self._behind, self._unproven_looks = step.unexplained, step.behind, 0
        _log.debug("Version %d holds %d assignments.", self.state.version, len(stored.changed))

    def _show(self, stored: Stored, as_of: float, on: View | None = None) -> None:
        """`on` is a view with the same base, if the one in use has another."""
        changed, view = stored.changed, on or self.state.view
        if changed.size and (len(changed.base.data) < _TINY or 2 * changed.size > len(changed.base.data)):
            stored = stored.compacted()
        if (stored.changed, stored.aliases, stored.model) != (view.changed, view.aliases, view.model):
            view = self._view(stored, view)
        self._stored, version = stored, self.state.version + self._differs(view)
        self.state = State(view, as_of, stored.stale, stored.writable, version, self.state.problem)

    def _differs(self, view: View) -> bool:
        """A renewal that finds nothing new is no new version."""
        shown = self.state.view
        if view.changed.base is shown.changed.base or view.counts != shown.counts or view.changed.size:
            return view is not shown
        return (view.aliases, view.model, view.data) != (shown.aliases, shown.model, shown.data)

    def _view(self, stored: Stored, earlier: View | None) -> View:
        view = View(stored.changed, stored.aliases, self._solving, stored.model, earlier)
        view.prepare()
        return view

    def _repeat(self, work: Callable[[], object]) -> None:
        pause = CHECK_SECONDS
        while not self._closed.wait(pause):
            started = time.monotonic()
            self._surviving(work)
            pause = max(CHECK_SECONDS, min(time.monotonic() - started, 1))  # a stream of writes then shares the work

    def _surviving(self, work: Callable[[], object]) -> bool:
        """Whatever goes wrong, the last view stays, and the next check tries again."""
        try:
            work()
        except Exception as error:
            if not (self.state.problem or self._closed.is_set()):
                _log.warning("Answering from memory: %s", error, exc_info=not isinstance(error, FolkGraphError))
            with self._following:
                self.state = replace(self.state, problem=str(error) or type(error).__name__)
            return False
        return True
