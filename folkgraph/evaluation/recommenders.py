"""What a recommender is, and getting its lists for the held-out posts."""

import inspect
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, runtime_checkable

from folkgraph.data import normalise
from folkgraph.data.names import Mask
from folkgraph.data.scored import Scored
from folkgraph.data.splits import HeldOut
from folkgraph.errors import FolkGraphError, InputError
from folkgraph.evaluation.metrics import LONGEST, Floats, above_thresholds, measure
from folkgraph.evaluation.resources import Popular, ResourceRecommender, hidden_by_user
from folkgraph.evaluation.tasks import RESOURCES, TAGS, Task
from folkgraph.methods.catalogue import LEARNED, METHODS
from folkgraph.methods.folkrank import FolkRank
from folkgraph.methods.learned.model import require_lightgbm
from folkgraph.methods.related import related
from folkgraph.progress import Progress
from folkgraph.ranking.queries import Query
from folkgraph.ranking.tables import Tables
from folkgraph.settings import Kind, Split

if TYPE_CHECKING:
    from distributed import Client

    from folkgraph.data import Folksonomy


@runtime_checkable
class Recommender(Protocol):
    """A `FolkRank` is one. It may also have a `name`, and a `recommend_many(queries, k)` that takes `Query`s."""

    def fit(self, data: "Folksonomy") -> object:
        """Learn from the training posts, and forget any earlier ones."""

    def recommend(
        self, user: str, resource: str, k: int, *, time: datetime | None, title: str | None
    ) -> Iterable[str | Scored]:
        """Up to `k` tags, best first. The user or the resource may be new. It gets `text` too, if it takes that."""


Method = Recommender | ResourceRecommender
Methods = Iterable[str | Method] | Mapping[str, str | Method] | str | Method


class Training(NamedTuple):
    """How `learned` is trained."""

    split: Split | None
    seed: int
    embed: bool
    encoder: str | PathLike[str] | None


@dataclass
class Outcome:
    """One method's, over all repeats."""

    measures: list[Floats] = field(default_factory=list)
    thresholds: list[Floats] = field(default_factory=list)  # where scores are probabilities
    fit_seconds: float = 0.0
    recommend_seconds: float = 0.0
    is_timed: bool = True
    notes: list[str] = field(default_factory=list)


def installed_methods(task: Task) -> tuple[list[str], list[str]]:
    """Those that can run here, and a note on what cannot."""
    if LEARNED not in task.methods:
        return list(task.methods), []
    try:
        require_lightgbm()
    except FolkGraphError as error:
        return [name for name in METHODS if name != LEARNED], [f"Left out: {error}"]
    return list(METHODS), []


def by_label(methods: Methods, base: FolkRank, task: Task) -> dict[str, Method]:
    """Each by its name in the report. It checks them all before any work is done."""
    given = [methods] if isinstance(methods, str) or not isinstance(methods, Iterable) else methods
    named: dict[str, Method] = {}
    for label, entry in given.items() if isinstance(given, Mapping) else ((None, entry) for entry in given):
        method = _checked(built_in(entry, base, task) if isinstance(entry, str) else entry, task)
        own_name = "related" if task is RESOURCES and isinstance(method, FolkRank) else getattr(method, "name", None)
        name = str(label or own_name or type(method).__name__)
        reserved = () if isinstance(method, FolkRank | Popular) else task.methods
        named[free_name(name, [*named, *reserved])] = method
    return named


def built_in(name: str, base: FolkRank, task: Task) -> Method:
    if task is TAGS:
        return FolkRank(damping=base.damping, method=name, model=base.model, progress=base.progress)
    if name not in task.methods:
        raise InputError(f"There is no method {name!r} for the task `{task.name}`. Choose related or popular.")
    return Popular() if name == Popular.name else base


def _checked(method: Method, task: Task) -> Method:
    if isinstance(method, FolkRank):
        if task is TAGS and method.method == LEARNED:
            require_lightgbm()
    elif isinstance(method, type) or not isinstance(method, Recommender if task is TAGS else ResourceRecommender):
        call = "recommend(user, resource, k, *, time, title)" if task is TAGS else "related(*, user, k)"
        raise InputError(f"{method!r} is no recommender. Give a method's name, or an object with fit(data) and {call}.")
    return method


def free_name(name: str, taken: list[str]) -> str:
    options = (name if number == 1 else f"{name}-{number}" for number in range(1, len(taken) + 2))
    return next(option for option in options if option not in taken)


class Round(NamedTuple):
    """One split, with what all methods share."""

    task: Task
    held_out: HeldOut
    reads_addresses: bool
    tables: Tables
    training: Training
    client: "Client | None"
    progress: Progress

    def cases(self) -> tuple[list[str], list[list[str]], Mask]:
        """For each list that is asked for: its user, its right answers, and whether the training data knows it."""
        split, data = self.held_out, self.tables.data
        if self.task is TAGS:
            return split.users, split.tags, data.resources.find_all(split.resources) >= 0
        hidden = hidden_by_user(split)
        return list(hidden), list(hidden.values()), data.users.find_all(list(hidden)) >= 0

    def run(self, name: str, method: Method, outcome: Outcome) -> None:
        users, truths, _ = self.cases()
        kind: Kind = "tag" if self.task is TAGS else "resource"
        self.progress(f"Fitting {name}", 0, None)
        started = time.perf_counter()
        answers, has_chances = (
            self._tags(method, outcome) if self.task is TAGS else (self._resources(method, users), False)
        )
        fitted, kept = time.perf_counter(), []
        for answer in answers:
            is_ours = isinstance(method, FolkRank)
            kept.append(answer if is_ours else _names(name, answer, kind, self.tables.data.keep_case))
            self.progress(f"Testing {name}", len(kept), len(truths))
        outcome.fit_seconds += fitted - started
        outcome.recommend_seconds += time.perf_counter() - fitted
        if len(kept) != len(truths):
            raise InputError(f"{name} gave {len(kept):,} lists for {len(truths):,} queries. Give one for each.")
        outcome.measures.append(measure([[tag for tag, _ in answer] for answer in kept], truths))
        if has_chances:
            outcome.thresholds.append(above_thresholds(kept, truths))

    def _tags(self, method: Method, outcome: Outcome) -> tuple[Iterable[Any], bool]:
        """Fit now, and answer as the lists are read. It also says whether their scores are probabilities."""
        queries, has_chances = [Query(*parts) for parts in self.held_out.queries], False
        if not isinstance(method, FolkRank):
            method.fit(self.held_out.training)
            return _answers(method, queries), False
        if not self.reads_addresses:  # the name of a new resource tells a ranker nothing but its words
            are_new = self.tables.data.resources.find_all(self.held_out.resources) < 0
            queries = [
                query._replace(resource=None) if new else query for query, new in zip(queries, are_new, strict=True)
            ]
        ranker = method.sharing(self.tables)  # a copy, so the caller's ranker keeps its data
        if ranker.method == LEARNED:
            report = ranker.train(**self.training._asdict())
            outcome.notes, has_chances = [report.warning] if report.warning else [], bool(report.training_posts)
        return ranker.recommend_many(iter(queries), LONGEST, client=self.client), has_chances

    def _resources(self, method: Any, users: list[str]) -> Iterable[Any]:
        if isinstance(method, FolkRank):
            return (related(self.tables, user=user, k=LONGEST, damping=method.damping) for user in users)
        method.fit(self.held_out.training)
        return (method.related(user=user, k=LONGEST) for user in users)


def _answers(method: Any, queries: list[Query]) -> Iterator[object]:
    if hasattr(method, "recommend_many"):
        yield from method.recommend_many(queries, LONGEST)
        return
    takes_text = "text" in inspect.signature(method.recommend).parameters
    for query in queries:
        more = {"text": query.text} if takes_text else {}
        yield method.recommend(query.user, query.resource, LONGEST, time=query.time, title=query.title, **more)


def _names(method: str, answer: object, kind: Kind, keep_case: bool) -> list[Scored]:
    if isinstance(answer, Iterable) and not isinstance(answer, str):
        names = [entry[0] if entry and isinstance(entry, tuple | list) else entry for entry in islice(answer, LONGEST)]
        if all(isinstance(name, str) for name in names):
            return [Scored(normalise(name, kind, keep_case=keep_case), 0.0) for name in names]
    raise InputError(f"{method} recommended {answer!r:.200}. Return a list of {kind}s' names, or of (name, score).")
