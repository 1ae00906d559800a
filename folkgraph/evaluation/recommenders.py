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
from folkgraph.data.scored import Scored
from folkgraph.data.splits import HeldOut
from folkgraph.errors import FolkGraphError, InputError
from folkgraph.evaluation.metrics import LONGEST, Floats, above_thresholds, measure
from folkgraph.methods.catalogue import LEARNED, METHODS
from folkgraph.methods.folkrank import FolkRank
from folkgraph.methods.learned.model import require_lightgbm
from folkgraph.progress import Progress
from folkgraph.ranking.queries import Query
from folkgraph.ranking.tables import Tables
from folkgraph.settings import Split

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


Methods = Iterable[str | Recommender] | Mapping[str, str | Recommender] | str | Recommender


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


def installed_methods() -> tuple[list[str], list[str]]:
    """Those that can run here, and a note on what cannot."""
    try:
        require_lightgbm()
    except FolkGraphError as error:
        return [name for name in METHODS if name != LEARNED], [f"Left out: {error}"]
    return list(METHODS), []


def by_label(methods: Methods, base: FolkRank) -> dict[str, Recommender]:
    """Each by its name in the report. It checks them all before any work is done."""
    given = [methods] if isinstance(methods, str) or not isinstance(methods, Iterable) else methods
    named: dict[str, Recommender] = {}
    for label, method in given.items() if isinstance(given, Mapping) else ((None, method) for method in given):
        if isinstance(method, str):
            method = FolkRank(damping=base.damping, method=method, model=base.model, progress=base.progress)
        if not isinstance(method, Recommender) or isinstance(method, type):
            raise InputError(
                f"{method!r} is no recommender. Give a method's name, or an object with fit(data) and "
                "recommend(user, resource, k, *, time, title)."
            )
        if isinstance(method, FolkRank) and method.method == LEARNED:
            require_lightgbm()
        name = str(label or getattr(method, "name", None) or type(method).__name__)
        named[free_name(name, [*named, *(() if isinstance(method, FolkRank) else METHODS)])] = method
    return named


def free_name(name: str, taken: list[str]) -> str:
    options = (name if number == 1 else f"{name}-{number}" for number in range(1, len(taken) + 2))
    return next(option for option in options if option not in taken)


class Trial(NamedTuple):
    """One split, with what all methods share."""

    held_out: HeldOut
    tables: Tables
    training: Training
    client: "Client | None"
    progress: Progress

    def run(self, name: str, method: Recommender, outcome: Outcome) -> None:
        queries = [Query(*parts) for parts in self.held_out.queries]
        self.progress(f"Fitting {name}", 0, None)
        started, has_chances = time.perf_counter(), False
        if isinstance(method, FolkRank):  # a copy that shares the graph, so the caller's ranker keeps its data
            ranker = method.sharing(self.tables)
            if ranker.method == LEARNED:
                report = ranker.train(**self.training._asdict())
                outcome.notes, has_chances = [report.warning] if report.warning else [], bool(report.training_posts)
            answers: Iterable[Any] = ranker.recommend_many(iter(queries), LONGEST, client=self.client)
        else:
            method.fit(self.held_out.training)
            answers = _answers(method, queries)
        fitted, kept = time.perf_counter(), []
        for answer in answers:
            kept.append(answer if isinstance(method, FolkRank) else _names(name, answer, self.tables.data.keep_case))
            self.progress(f"Testing {name}", len(kept), len(queries))
        outcome.fit_seconds += fitted - started
        outcome.recommend_seconds += time.perf_counter() - fitted
        if len(kept) != len(queries):
            raise InputError(f"{name} gave {len(kept):,} lists for {len(queries):,} queries. Give one for each.")
        outcome.measures.append(measure([[tag for tag, _ in answer] for answer in kept], self.held_out.tags))
        if has_chances:
            outcome.thresholds.append(above_thresholds(kept, self.held_out.tags))


def _answers(method: Any, queries: list[Query]) -> Iterator[object]:
    if hasattr(method, "recommend_many"):
        yield from method.recommend_many(queries, LONGEST)
        return
    takes_text = "text" in inspect.signature(method.recommend).parameters
    for query in queries:
        more = {"text": query.text} if takes_text else {}
        yield method.recommend(query.user, query.resource, LONGEST, time=query.time, title=query.title, **more)


def _names(method: str, answer: object, keep_case: bool) -> list[Scored]:
    if isinstance(answer, Iterable) and not isinstance(answer, str):
        names = [entry[0] if entry and isinstance(entry, tuple | list) else entry for entry in islice(answer, LONGEST)]
        if all(isinstance(name, str) for name in names):
            return [Scored(normalise(name, "tag", keep_case=keep_case), 0.0) for name in names]
    raise InputError(f"{method} recommended {answer!r:.200}. Return a list of tags' names, or of (name, score).")
