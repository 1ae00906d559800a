"""Getting each method's lists for a split."""

import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from importlib.util import find_spec
from itertools import islice
from typing import Any

from folkgraph.data import normalise
from folkgraph.data.posts import to_datetime
from folkgraph.data.splits import Split
from folkgraph.errors import InputError
from folkgraph.evaluation.metrics import LONGEST, Floats, measure
from folkgraph.methods.catalogue import method_called
from folkgraph.methods.learned import Learned
from folkgraph.methods.names import LEARNED, METHODS
from folkgraph.methods.protocol import Method, Recommender
from folkgraph.progress import Progress
from folkgraph.ranking import FolkRank, Query

Methods = Iterable[str | Recommender] | Mapping[str, str | Recommender] | str | Recommender


@dataclass
class Outcome:
    """One method's, over all repeats."""

    measures: list[Floats] = field(default_factory=list)
    fit_seconds: float = 0.0
    recommend_seconds: float = 0.0
    is_timed: bool = True
    notes: list[str] = field(default_factory=list)


def default_methods() -> list[str]:
    return [name for name in METHODS if name != LEARNED or find_spec("lightgbm")]


def contestants(methods: Methods, *, latest: bool, seed: int) -> dict[str, Recommender]:
    """Each by its name in the report. It checks them all before any work is done."""
    given = [methods] if isinstance(methods, str) or not isinstance(methods, Iterable) else methods
    named: dict[str, Recommender] = {}
    for label, method in given.items() if isinstance(given, Mapping) else ((None, method) for method in given):
        if isinstance(method, str):
            named[label or method] = Learned(latest=latest, seed=seed) if method == LEARNED else method_called(method)
        elif isinstance(method, Recommender) and not isinstance(method, type):
            name = str(label or getattr(method, "name", None) or type(method).__name__)
            named[free_name(name, [*named, *(() if isinstance(method, Method) else METHODS)])] = method
        else:
            raise InputError(
                f"{method!r} is no recommender. Give a method's name, or an object with fit(data) and "
                "recommend(user, resource, k, *, time, title)."
            )
    return named


def free_name(name: str, taken: list[str]) -> str:
    options = (name if number == 1 else f"{name}-{number}" for number in range(1, len(taken) + 2))
    return next(option for option in options if option not in taken)


def queries_of(split: Split) -> list[Query]:
    """All that a method is told about the test posts."""
    posts = zip(split.users, split.resources, split.titles, split.times.tolist(), strict=True)
    return [Query(user, resource, (), title, to_datetime(moment)) for user, resource, title, moment in posts]


def compete(
    name: str, method: Any, split: Split, ranker: FolkRank, outcome: Outcome, client: Any, progress: Progress
) -> None:
    queries = queries_of(split)
    progress(f"Fitting {name}", 0, None)
    started = time.perf_counter()
    method.fit(ranker if isinstance(method, Method) else split.training)
    fitted, lists, is_normal = time.perf_counter(), [], isinstance(method, Method)
    for answer in _answers(method, queries, client):
        lists.append([tag for tag, _ in answer] if is_normal else _names(name, answer, split.training.keep_case))
        progress(f"Testing {name}", len(lists), len(queries))
    outcome.fit_seconds += fitted - started
    outcome.recommend_seconds += time.perf_counter() - fitted
    if len(lists) != len(queries):
        raise InputError(f"{name} gave {len(lists):,} lists for {len(queries):,} queries. Give one for each.")
    outcome.measures.append(measure(lists, split.tags))
    if isinstance(method, Learned) and method.model and method.model.report.warning:
        outcome.notes = [method.model.report.warning]


def _answers(method: Any, queries: list[Query], client: Any) -> Iterator[Any]:
    if isinstance(method, Method):
        yield from method.recommend_many(queries, LONGEST, client=client)
    elif hasattr(method, "recommend_many"):
        yield from method.recommend_many(queries, LONGEST)
    else:
        for user, resource, _, title, moment in queries:
            yield method.recommend(user, resource, LONGEST, time=moment, title=title)


def _names(method: str, answer: Any, keep_case: bool) -> list[str]:
    if isinstance(answer, Iterable) and not isinstance(answer, str):
        names = [entry[0] if entry and isinstance(entry, tuple | list) else entry for entry in islice(answer, LONGEST)]
        if all(isinstance(name, str) for name in names):
            return [normalise(name, "tag", keep_case=keep_case) for name in names]
    raise InputError(f"{method} recommended {answer!r:.200}. Return a list of tags' names, or of (name, score).")
