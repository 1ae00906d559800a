"""An evaluation from start to end."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import numpy as np
from numpy.typing import NDArray

from folkgraph.cluster import keeping
from folkgraph.data import Folksonomy, Readable, as_folksonomy, read_queries, splits
from folkgraph.data.files.options import StrPath
from folkgraph.data.splits import HeldOut
from folkgraph.errors import InputError
from folkgraph.evaluation import exchange
from folkgraph.evaluation.metrics import Bootstrap, by_threshold, intervals, measure, named, with_f1
from folkgraph.evaluation.recommenders import (
    Methods,
    Outcome,
    Round,
    Training,
    built_in,
    by_label,
    free_name,
    installed_methods,
)
from folkgraph.evaluation.report import Figures, Report
from folkgraph.evaluation.tasks import RESOURCES, TAGS, Task, TaskName, task_called
from folkgraph.methods.folkrank import FolkRank
from folkgraph.methods.learned.places import ModelPlace
from folkgraph.progress import Progress, silent
from folkgraph.ranking.queries import Query
from folkgraph.ranking.tables import Tables
from folkgraph.settings import DAMPING, Split

if TYPE_CHECKING:
    from distributed import Client

GivenPosts = StrPath | Iterable[tuple[str | int, str | int]]


def evaluate(
    data: Folksonomy | Readable,
    methods: Methods | None = None,
    *,
    task: TaskName = "tags",
    split: Split | None = None,
    held_out: GivenPosts | None = None,
    core: int = 1,
    seed: int = 0,
    repeats: int = 1,
    text: bool = True,
    embed: bool = False,
    encoder: StrPath | None = None,
    predictions: StrPath | Iterable[StrPath] = (),
    save_split: StrPath | None = None,
    damping: float = DAMPING,
    client: "Client | None" = None,
    progress: Progress = silent,
) -> Report:
    """Hide some posts, or the `held_out` ones, and measure how well each method finds their tags.

    With the task `resources`, it measures how well each finds their resources, given only the user.

    `methods` are names, rankers or other `Recommender`s; by default, all that are installed. `split` is `latest` or
    `random`, for one post of each user, or `time`, for the latest tenth of all posts. Without `text`, no method is told
    a post's title and text, and no ranker reads its address. `embed` and `encoder` are as in `train`. `predictions` are
    other programs' lists.
    """
    files = [predictions] if isinstance(predictions, str | os.PathLike) else list(predictions)
    _check(data := as_folksonomy(data), split, held_out is not None, seed, repeats, bool(files or save_split))
    if (asked := task_called(task)) is RESOURCES:
        _check_resources(predictions=files, save_split=save_split, embed=embed, encoder=encoder, cluster=client)
    base = FolkRank(damping=damping, model=ModelPlace.of_data(data), progress=progress)
    methods, notes = installed_methods(asked) if methods is None else (methods, [])
    if not ((listed := by_label(methods, base, asked)) or files):
        raise InputError("There is nothing to evaluate. Name at least one method.")
    data, outcomes = splits.core(data, core), defaultdict[str, Outcome](Outcome)
    split = None if held_out is not None else split or splits.default_split(data)
    users, known, on_new = [], [], []
    for part in _splits(data, split, held_out, core, range(seed, seed + repeats)):
        part = part if text else replace(part, titles=[None] * len(part), texts=[None] * len(part))
        for file in files:
            outcomes[free_name(Path(file).stem, [*asked.methods, *listed, *outcomes])] = _predicted(file, part)
        if save_split:
            exchange.save_split(part, save_split)
        tables = Tables(part.training)
        if asked is TAGS:  # no method's time includes what all share
            base.sharing(tables).recommend_many([Query(*part.queries[0])] * 2)
        with keeping(client) as workers:
            trial = Round(asked, part, text, tables, Training(split, int(seed), embed, encoder), workers, progress)
            for name, method in ({asked.reference: built_in(asked.reference, base, asked)} | listed).items():
                trial.run(name, method, outcomes[name])
        tested, _, is_known = trial.cases()
        users += tested
        known.append(is_known)
        on_new += (part.training.resources.find_all(part.resources) < 0).tolist()
    # With few users, their posts are all that can be resampled.
    groups = users if len(set(users)) >= splits.ENOUGH_USERS else list(map(str, range(len(users))))
    figures = _figures(asked, outcomes, np.concatenate(known), Bootstrap(groups, seed))
    if asked.reference not in listed:  # it ran only for the differences
        del figures[asked.reference]
    settings: dict[str, Any] = {"task": task, "split": split or "held-out", "core": int(core), "seed": int(seed)}
    settings |= {"repeats": int(repeats), "damping": base.damping, **_sizes(data)}
    settings |= {"test_posts": len(on_new), "test_posts_on_new_resources": sum(on_new)}
    return Report(figures, settings, [*(note for outcome in outcomes.values() for note in outcome.notes), *notes])


def _check_resources(**options: object) -> None:
    if given := [name for name, value in options.items() if value]:
        raise InputError(f"--{given[0].replace('_', '-')} is for the task `tags`. Leave it out, or evaluate that task.")


def _check(data: Folksonomy, split: str | None, is_given: bool, seed: int, repeats: int, exchanges: bool) -> None:
    if not len(data):
        raise InputError("There are no assignments to evaluate on. Give a file that has some.")
    if split not in (None, *get_args(Split)):
        raise InputError(f"There is no split {split!r}. Choose latest, random or time.")
    for name, value, least in (("seed", seed, 0), ("number of repeats", repeats, 1)):
        if not (isinstance(value, Integral) and value >= least):
            raise InputError(f"The {name} must be a whole number from {least} up, not {value!r}.")
    if is_given and (split or repeats > 1):
        raise InputError("The held-out posts are the split, so they go with neither --split nor --repeats.")
    if exchanges and repeats > 1:
        raise InputError("A saved split and predictions are for one split. In place of --repeats, run each --seed.")


def _splits(
    data: Folksonomy, split: Split | None, held_out: GivenPosts | None, core: int, seeds: range
) -> Iterator[HeldOut]:
    within = "the data" if core == 1 else f"the core at level {core}"
    if held_out is None:
        assert split is not None
        yield from (splits.hold_out(data, split, seed=seed) for seed in seeds)
    elif isinstance(held_out, str | os.PathLike):
        pairs = [pair for pair in read_queries(held_out).pairs if any(pair)]
        yield splits.given_posts(data, pairs, source=str(held_out), within=within)
    else:
        pairs = [(str(query.user), str(query.resource)) for query in map(Query.of, held_out)]
        yield splits.given_posts(data, pairs, source="held_out", within=within)


def _predicted(file: StrPath, split: HeldOut) -> Outcome:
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


def _figures(
    task: Task, outcomes: dict[str, Outcome], known: NDArray[np.bool_], bootstrap: Bootstrap
) -> dict[str, Figures]:
    measures = {name: np.concatenate(outcome.measures) for name, outcome in outcomes.items()}
    means = {name: with_f1(each.mean(axis=0)) for name, each in measures.items()}
    resampled = {name: bootstrap.resampled(each) for name, each in measures.items()}

    def among(name: str, some: NDArray[np.bool_]) -> Figures | None:
        return named(with_f1(measures[name][some].mean(axis=0))) | {task.case: int(some.sum())} if some.any() else None

    return {
        name: {
            **named(means[name]),
            "intervals": intervals(resampled[name]),
            f"difference_from_{task.reference}": {
                **named(means[name] - means[task.reference]),
                "intervals": intervals(resampled[name] - resampled[task.reference]),
            },
            f"known_{task.may_be_new}": among(name, known),
            f"new_{task.may_be_new}": among(name, ~known),
            "thresholds": by_threshold(np.sum(outcome.thresholds, axis=0)) if outcome.thresholds else None,
            "seconds": outcome.fit_seconds + outcome.recommend_seconds if outcome.is_timed else None,
            "fit_seconds": outcome.fit_seconds if outcome.is_timed else None,
        }
        for name, outcome in outcomes.items()
    }
