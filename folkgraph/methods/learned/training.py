"""Fitting the trees, and checking them against FolkRank on posts that they never saw."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from folkgraph.data.counts import Floats
from folkgraph.data.scored import best
from folkgraph.methods.learned.examples import MOST_IN_SLICES, Example, Peeling, examples
from folkgraph.methods.learned.model import STEPS, Model, TrainReport, probabilities, require_lightgbm
from folkgraph.progress import Progress, silent
from folkgraph.ranking.tables import Tables
from folkgraph.settings import Split

if TYPE_CHECKING:
    from lightgbm import Booster

    from folkgraph.text.embeddings.embedder import Embedder

FEWEST_EXAMPLES = 20
SETTINGS = {
    "objective": "binary",
    "num_iterations": 200,
    "learning_rate": 0.08,
    "extra_trees": True,  # random thresholds: better on validation posts at every size, and most on small data
    "num_leaves": 31,
    "min_data_in_leaf": 20,
    "lambda_l2": 10.0,
    "feature_fraction": 0.3,
    "max_bin": 63,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}
# New resources have far fewer features that say anything, and smaller trees do as well in less time.
FOR_NEW_RESOURCES = SETTINGS | {"learning_rate": 0.06, "num_leaves": 15}


def fit_model(
    tables: Tables,
    damping: float,
    embedder: "Embedder | None" = None,
    *,
    split: Split | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Model:
    """The same data and seed give the same trees."""
    require_lightgbm()
    started, peeling = time.perf_counter(), Peeling.of(tables, split, embedded=embedder is not None)
    training: list[Example] = []
    validation: list[Example] = []
    for done, example in enumerate(examples(tables, damping, embedder, peeling, seed), 1):
        progress("Describing posts", done, peeling.posts)
        (training if example.folkrank_hits is None else validation).append(example)
    if sum(example.is_right.any() for example in training) < FEWEST_EXAMPLES:
        return Model(None, damping, TrainReport(0, 0, 0.0, 0.0, time.perf_counter() - started))
    booster = _grown(
        training,
        (FOR_NEW_RESOURCES if peeling.slices and peeling.posts <= MOST_IN_SLICES else SETTINGS)
        | {"seed": seed % 2**31},
        progress,
    )
    scores = [
        np.asarray(booster.predict(each.candidates.features, raw_score=True, num_threads=1)) for each in validation
    ]
    calibration = _calibration(np.concatenate(scores), np.concatenate([each.is_right for each in validation]))
    tops = [best(own, 5) for own in scores]
    hits = [each.is_right[top] for each, top in zip(validation, tops, strict=True)]
    chances = probabilities(np.concatenate([own[top] for own, top in zip(scores, tops, strict=True)]), calibration)
    sizes, rivals = np.array([(each.size, each.folkrank_hits) for each in validation]).T
    kept = chances >= np.arange(STEPS + 1)[:, None] / STEPS
    trial = kept.sum(axis=1).tolist(), (kept & np.concatenate(hits)).sum(axis=1).tolist(), int(sizes.sum())
    figures = _f1(np.array(list(map(np.sum, hits))), sizes), _f1(rivals, sizes), time.perf_counter() - started
    report = TrainReport(len(training), len(validation), *figures)
    encoder = (embedder.encoder.name, embedder.encoder.signature) if embedder else None
    return Model(booster.model_to_string(), damping, report, calibration, encoder, trial)


def _grown(training: Sequence[Example], settings: dict[str, object], progress: Progress) -> "Booster":
    lightgbm = require_lightgbm()
    features = np.concatenate([example.candidates.features for example in training])
    labels = np.concatenate([example.is_right for example in training])
    # A hit adds the same to precision in any post, but more to recall in a small one.
    weights = np.concatenate([np.where(example.is_right, 0.5 + 1.5 / example.size, 1) for example in training])
    booster: Booster = lightgbm.train(
        settings,
        lightgbm.Dataset(features, labels, weight=weights),
        callbacks=[lambda state: progress("Growing trees", state.iteration + 1, state.end_iteration)],
    )
    return booster


def _calibration(scores: Floats, is_right: NDArray[np.bool_]) -> tuple[float, float]:
    """Platt's slope and offset, by Newton's method. With few posts they stay near 1 and 0."""
    inputs, usual, pull = np.column_stack([scores, np.ones(len(scores))]), np.array([1.0, 0.0]), 10.0
    line = usual.copy()
    for _ in range(20):
        chances = probabilities(scores, (line[0], line[1]))
        slope = inputs.T @ (chances - is_right) + pull * (line - usual)
        line -= np.linalg.solve(inputs.T * (chances * (1 - chances)) @ inputs + pull * np.eye(2), slope).clip(-0.5, 0.5)
    return max(float(line[0]), 0.1), float(line[1])


def _f1(hits: NDArray[np.integer], sizes: NDArray[np.integer]) -> float:
    """At five, from the means of precision and recall."""
    precision, recall = float(hits.mean()) / 5, float((hits / sizes).mean())
    return 2 * precision * recall / (precision + recall or 1)
