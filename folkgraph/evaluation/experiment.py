"""An evaluation from start to end."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from folkgraph.cluster import keeping
from folkgraph.data import Folksonomy, read_queries, splits
from folkgraph.data.options import StrPath
from folkgraph.data.splits import Split
from folkgraph.errors import InputError
from folkgraph.evaluation import exchange
from folkgraph.evaluation.contestants import Methods, Outcome, compete, contestants, default_methods, free_name
from folkgraph.evaluation.metrics import Bootstrap, intervals, measure, named, with_f1
from folkgraph.evaluation.report import Figures, Report
from folkgraph.methods.catalogue import method_called
from folkgraph.methods.names import DEFAULT, METHODS
from folkgraph.progress import Progress, silent
from folkgraph.ranking import FolkRank, Query
from folkgraph.settings import DAMPING

HeldOut = StrPath | Iterable[tuple[str | int, str | int]]


def evaluate(
    data: Folksonomy,
    methods: Methods | None = None,
    *,
    split: str | None = None,
    held_out: HeldOut | None = None,
    core: int = 1,
    seed: int = 0,
    repeats: int = 1,
    predictions: StrPath | Iterable[StrPath] = (),
    save_split: StrPath | None = None,
    damping: float = DAMPING,
    client: Any = None,
    progress: Progress = silent,
) -> Report:
    """Hide one post of each user, or the `held_out` ones, and measure how well each method finds their tags.

    `methods` are names or `Recommender`s; by default, all that are installed. `split` is `latest` or `random`; by
    default, `latest` where the data has times. `predictions` are files with the lists of other programs.
    """
    files = [predictions] if isinstance(predictions, str | os.PathLike) else list(predictions)
    _check(data, split, held_out is not None, seed, repeats, bool(files or save_split))
    split = "held-out" if held_out is not None else split or ("random" if data.times is None else "latest")
    listed = contestants(default_methods() if methods is None else methods, latest=split != "random", seed=int(seed))
    if not (listed or files):
        raise InputError("There is nothing to evaluate. Name at least one method.")
    data, outcomes = splits.core(data, core), defaultdict[str, Outcome](Outcome)
    users, known = [], []
    for part in _splits(data, split, held_out, core, range(seed, seed + repeats)):
        for file in files:
            outcomes[free_name(Path(file).stem, [*METHODS, *listed, *outcomes])] = _predicted(file, part)
        if save_split:
            exchange.save_split(part, save_split)
        ranker = FolkRank(part.training, damping)
        ranker.recommend_many([(part.users[0], None)] * 2)  # so that no method's time includes loading the kernels
        with keeping(client) as workers:
            for name, method in ({DEFAULT: method_called(DEFAULT)} | listed).items():
                compete(name, method, part, ranker, outcomes[name], workers, progress)
        users += part.users
        known.append(part.training.resources.find_all(part.resources) >= 0)
    is_known = np.concatenate(known)
    figures = _figures(outcomes, is_known, Bootstrap(users, seed))
    if DEFAULT not in listed:  # it ran only for the differences
        del figures[DEFAULT]
    settings = {
        "split": split,
        "core": int(core),
        "seed": int(seed),
        "repeats": int(repeats),
        "damping": ranker.damping,
    }
    settings |= _sizes(data) | {"test_posts": len(users), "test_posts_on_new_resources": int((~is_known).sum())}
    return Report(figures, settings, [note for outcome in outcomes.values() for note in outcome.notes])


def _check(data: Folksonomy, split: str | None, is_given: bool, seed: int, repeats: int, exchanges: bool) -> None:
    if not isinstance(data, Folksonomy):
        raise InputError(f"evaluate takes a Folksonomy, not {type(data).__name__}. Make one with folkgraph.read().")
    if not len(data):
        raise InputError("There are no assignments to evaluate on. Give a file that has some.")
    if split not in (None, "latest", "random"):
        raise InputError(f"There is no split {split!r}. Choose latest or random.")
    for name, value, least in (("seed", seed, 0), ("number of repeats", repeats, 1)):
        if not (isinstance(value, Integral) and value >= least):
            raise InputError(f"The {name} must be a whole number from {least} up, not {value!r}.")
    if is_given and (split or repeats > 1):
        raise InputError("The held-out posts are the split, so they go with neither --split nor --repeats.")
    if exchanges and repeats > 1:
        raise InputError("A saved split and predictions are for one split. In place of --repeats, run each --seed.")


def _splits(data: Folksonomy, split: str, held_out: HeldOut | None, core: int, seeds: range) -> Iterator[Split]:
    within = "the data" if core == 1 else f"the core at level {core}"
    if held_out is None:
        yield from (splits.leave_one_out(data, latest=split == "latest", seed=seed) for seed in seeds)
    elif isinstance(held_out, str | os.PathLike):
        pairs = [pair for pair in read_queries(held_out).pairs if any(pair)]
        yield splits.given_posts(data, pairs, source=str(held_out), within=within)
    else:
        pairs = [(str(query.user), str(query.resource)) for query in map(Query.of, held_out)]
        yield splits.given_posts(data, pairs, source="held_out", within=within)


def _predicted(file: StrPath, split: Split) -> Outcome:
    lists = exchange.read_predictions(file, split)
    missing = lists.count(None)
    notes = [f"{file} has no list for {missing:,} of {len(split):,} test posts, which count as misses."] * bool(missing)
    return Outcome([measure([tags or [] for tags in lists], split.tags)], is_timed=False, notes=notes)


def _sizes(data: Folksonomy) -> dict[str, Any]:
    return {
        "files": ", ".join(file.name for file in data.report.files) if data.report else None,
        "users": len(data.users),
        "tags": len(data.tags),
        "resources": len(data.resources),
        "posts": len(data.post_starts) - 1,
        "assignments": len(data),
    }


def _figures(outcomes: dict[str, Outcome], known: NDArray[np.bool_], bootstrap: Bootstrap) -> dict[str, Figures]:
    measures = {name: np.concatenate(outcome.measures) for name, outcome in outcomes.items()}
    means = {name: with_f1(each.mean(axis=0)) for name, each in measures.items()}
    resampled = {name: bootstrap.resampled(each) for name, each in measures.items()}

    def among(name: str, posts: NDArray[np.bool_]) -> Figures | None:
        return named(with_f1(measures[name][posts].mean(axis=0))) | {"posts": int(posts.sum())} if posts.any() else None

    return {
        name: {
            **named(means[name]),
            "intervals": intervals(resampled[name]),
            "difference_from_folkrank": {
                **named(means[name] - means[DEFAULT]),
                "intervals": intervals(resampled[name] - resampled[DEFAULT]),
            },
            "known_resources": among(name, known),
            "new_resources": among(name, ~known),
            "seconds": outcome.fit_seconds + outcome.recommend_seconds if outcome.is_timed else None,
            "fit_seconds": outcome.fit_seconds if outcome.is_timed else None,
        }
        for name, outcome in outcomes.items()
    }
