"""Fitting the trees, and checking them against FolkRank on posts that they never saw."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from folkgraph.data.scored import best
from folkgraph.methods.examples import Example, examples
from folkgraph.methods.model_file import Model, TrainReport, require_lightgbm
from folkgraph.methods.quality import f1_of_means
from folkgraph.progress import Progress, silent
from folkgraph.ranking import FolkRank

FEWEST_EXAMPLES = 20
TREES = 200
SETTINGS = {
    "objective": "binary",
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


def fit_model(ranker: FolkRank, *, latest: bool = True, seed: int = 0, progress: Progress = silent) -> Model:
    """The same data and seed give the same trees."""
    require_lightgbm()
    started, training, validation = time.perf_counter(), [], []
    total, made = examples(ranker, latest=latest, seed=seed)
    for done, example in enumerate(made, 1):
        progress("Describing posts", done, total)
        if example.folkrank_hits is not None:
            validation.append(example)
        elif example.is_right.any():  # the others say nothing about order
            training.append(example)
    if len(training) < FEWEST_EXAMPLES:
        return Model(None, ranker.damping, TrainReport(0, 0, 0.0, 0.0, time.perf_counter() - started))
    booster = grow(training, seed, progress)
    sizes = np.array([example.size for example in validation])
    f1 = f1_of_means(hits_at_five(booster, validation), sizes, 5)
    rival = f1_of_means(np.array([example.folkrank_hits for example in validation]), sizes, 5)
    report = TrainReport(len(training), len(validation), f1, rival, time.perf_counter() - started)
    return Model(booster.model_to_string(), ranker.damping, report)


def grow(training: Sequence[Example], seed: int, progress: Progress = silent) -> Any:
    lightgbm = require_lightgbm()
    features = np.concatenate([example.candidates.features for example in training])
    labels = np.concatenate([example.is_right for example in training])
    # A hit adds the same to precision in any post, but more to recall in a small one.
    weights = np.concatenate([np.where(example.is_right, 0.5 + 1.5 / example.size, 1) for example in training])
    return lightgbm.train(
        SETTINGS | {"seed": seed % 2**31},
        lightgbm.Dataset(features, labels, weight=weights),
        TREES,
        callbacks=[lambda state: progress("Growing trees", state.iteration + 1, TREES)],
    )


def hits_at_five(booster: Any, validation: Sequence[Example]) -> np.ndarray:
    scores = (booster.predict(example.candidates.features, num_threads=1) for example in validation)
    return np.array([example.is_right[best(own, 5)].sum() for example, own in zip(validation, scores, strict=True)])
