"""The folksonomy in memory, kept close behind the database by two background threads."""

import logging
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import partial
from typing import Self, TypeVar

from folkgraph.data import Folksonomy
from folkgraph.data.vocabulary import Name
from folkgraph.errors import FolkGraphError
from folkgraph.jobs.patches import Patch, patched
from folkgraph.jobs.reports import MergeReport, RemovalReport
from folkgraph.jobs.sources import FileSource, LiveSource, Stored
from folkgraph.methods.learned.places import ModelPlace
from folkgraph.questions.view import Solving, View, compile_kernels
from folkgraph.settings import Kind

__all__ = ["FileSource", "Live", "LiveSource", "State", "Stored", "Written"]

Report = TypeVar("Report")

CHECK_SECONDS = 0.25
REST_FOR_WORK = 2  # so that exports take at most a third of the time, however often others write

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class State:
    view: View
    as_of: float  # the view holds every write from before this time, in seconds since 1970
    stale: bool
    writable: bool
    version: int = 0  # counts the views
    problem: str | None = None  # why the last check of the database failed


@dataclass(frozen=True)
class Written:
    added: int
    removed: int
    visible: "Future[None]"  # done once `state` holds the write


class Live:
    """Readers take `state`, which is only ever replaced whole, and need no lock.

    One thread follows everyone's writes by exporting. The other applies this process's own writes without waiting for
    that. An export may miss a write that commits while it runs, so those are applied to it again before it is used.
    """

    state: State

    def __init__(self, source: LiveSource, solving: Solving) -> None:
        self._source, self._solving = source, solving
        self._writing = threading.Lock()  # so that patches are listed in the order of their commits
        self._checking = threading.Lock()  # so that exports are used in the order in which they began
        self._building = threading.Lock()  # held to replace `state` or `_moment`
        self._patches = threading.Condition()  # guards the two lists
        self._unapplied: list[tuple[Patch, Future[None]]] = []
        self._since_export: list[Patch] = []
        self._closed = threading.Event()
        self._threads = [threading.Thread(target=work, daemon=True) for work in (self._follow, self._apply)]
        self._pause, self._export_seconds = CHECK_SECONDS, 0.0
        compile_kernels(solving)
        as_of, self._moment = time.time(), source.moment()
        stored = source.read()
        view = View(stored.data, stored.aliases, solving, stored.model)
        view.prepare(None)
        self.state = State(view, as_of, stored.stale, stored.writable)

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        with self._patches:
            self._closed.set()
            self._patches.notify()
        for thread in self._threads:
            thread.join(timeout=5)

    def write(self, patch: Patch) -> Written:
        """Returns after the commit."""
        visible: Future[None] = Future()
        visible.set_running_or_notify_cancel()  # a caller that stops waiting cannot cancel it
        with self._writing:
            added, removed = self._source.commit(patch)
            with self._patches:
                self._unapplied.append((patch, visible))
                self._since_export.append(patch)
                self._patches.notify()
        return Written(added, removed, visible)

    def remove(self, kind: Kind, name: Name, *, dry_run: bool = False) -> RemovalReport:
        """Remove a user, a tag or a resource with its assignments. Returns once `state` shows it."""
        work = partial(self._source.remove, kind, name, dry_run=dry_run)
        return work() if dry_run else self._edit(work)

    def merge_tags(self, tags: Sequence[Name], into: Name, *, dry_run: bool = False) -> MergeReport:
        """Returns once `state` shows it."""
        work = partial(self._source.merge_tags, tags, into, dry_run=dry_run)
        return work() if dry_run else self._edit(work)

    def _edit(self, work: Callable[[], Report]) -> Report:
        with self._writing:
            report = work()
            self._apply_waiting()  # after the export, an earlier write would bring back what has been removed
        self._check()
        return report

    def _follow(self) -> None:
        while not self._closed.wait(self._pause):
            self._pause = CHECK_SECONDS
            self._surviving(self._check)

    def _check(self) -> None:
        with self._checking:
            self._catch_up()

    def _catch_up(self) -> None:
        with self._patches:
            self._since_export = []
        as_of, moment = time.time(), self._source.moment()
        with self._building:
            if moment is not None and moment == self._moment:
                self._passed(as_of)
                return
        started = time.monotonic()
        stored = self._source.read()
        with self._building:
            with self._patches:
                patches = list(self._since_export)
            data = patched(stored.data, patches, stored.aliases)
            self._swap(data, stored.aliases, stored.model, stale=stored.stale or bool(patches))
            self._moment = None if patches else moment
            self.state = replace(self.state, writable=stored.writable)
            self._passed(as_of)
        # The shorter of the last two, since one that waited for Neo4j to start says nothing of an export's cost.
        earlier, self._export_seconds = self._export_seconds, time.monotonic() - started
        self._pause = max(CHECK_SECONDS, REST_FOR_WORK * min(earlier, self._export_seconds))

    def _passed(self, as_of: float) -> None:
        if self.state.problem:
            _log.warning("Following the database again.")
        self.state = replace(self.state, as_of=as_of, problem=None)

    def _apply(self) -> None:
        while True:
            with self._patches:
                self._patches.wait_for(lambda: self._unapplied or self._closed.is_set())
            if self._closed.is_set():
                return
            started = time.monotonic()
            self._surviving(self._apply_waiting)
            self._closed.wait(time.monotonic() - started)  # a stream of writes then shares rebuilds

    def _apply_waiting(self) -> None:
        with self._building:
            with self._patches:
                waiting, self._unapplied = self._unapplied, []
            if not waiting:
                return
            # A patch may cover a later write by someone else, so only the next export vouches for the result.
            self._moment, view = None, self.state.view
            data = patched(view.data, (patch for patch, _ in waiting), view.aliases)
            self._swap(data, view.aliases, view.model, stale=True)
        for _, visible in waiting:
            visible.set_result(None)

    def _swap(self, data: Folksonomy, aliases: Mapping[str, str], model: ModelPlace | None, *, stale: bool) -> None:
        view, version = self.state.view, self.state.version
        if (data, data.keep_case, aliases, model) != (view.data, view.data.keep_case, view.aliases, view.model):
            view, version = View(data, aliases, self._solving, model), version + 1
            view.prepare(self.state.view)
            _log.debug("Version %d holds %d assignments.", version, len(data))
        self.state = replace(self.state, view=view, version=version, stale=stale)

    def _surviving(self, work: Callable[[], None]) -> None:
        """Whatever goes wrong, the last view stays, and the next check tries again."""
        try:
            work()
        except Exception as error:
            if not (self.state.problem or self._closed.is_set()):
                _log.warning("Answering from memory: %s", error, exc_info=not isinstance(error, FolkGraphError))
            with self._building:
                self.state = replace(self.state, problem=str(error) or type(error).__name__)
