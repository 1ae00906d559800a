"""The trees at work. They see only numbers that are computed at each query, so new posts count with no retraining."""

from typing import TYPE_CHECKING, Any

import numpy as np

from folkgraph.methods.learned.features import Features
from folkgraph.methods.learned.model import Model, probabilities
from folkgraph.methods.scorer import Answer, Asked, Wanted, best_of
from folkgraph.ranking.tables import Tables

if TYPE_CHECKING:
    from folkgraph.text.embeddings.embedder import Embedder


class Learned:
    def __init__(self, tables: Tables, model: Model, embedder: "Embedder | None") -> None:
        self._parts, self._model = (tables, model, embedder), model
        key = Features, model.damping, embedder and embedder.encoder
        self._features = tables.kept(key, lambda: Features(tables, model.damping, embedder))

    def __reduce__(self) -> tuple[Any, ...]:
        return Learned, self._parts

    def best(self, block: list[Asked], wanted: Wanted) -> list[Answer]:
        posts, booster = [post for post, _ in block], self._model.booster
        candidates = self._features.of(posts, wanted.k, wanted.allowed)
        features = np.concatenate([each.features for each in candidates])[:, : booster.num_feature()]
        scores = np.asarray(booster.predict(features, raw_score=True, num_threads=1)) if len(features) else np.empty(0)
        ends = np.cumsum([len(each.tags) for each in candidates])
        chances = np.split(probabilities(scores, self._model.calibration), ends[:-1])
        return [
            best_of(post, each.tags, own, wanted, each.is_global)
            for post, each, own in zip(posts, candidates, chances, strict=True)
        ]
