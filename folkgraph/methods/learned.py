"""The method `learned`: boosted trees put the candidates of cheaper methods in order."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, Self

import numpy as np

from folkgraph.data import Folksonomy
from folkgraph.errors import InputError
from folkgraph.methods.model_file import Model, require_lightgbm
from folkgraph.methods.names import LEARNED
from folkgraph.methods.protocol import Asked, Method
from folkgraph.ranking import FolkRank, Recommendation
from folkgraph.ranking.bulk import in_bulk


class Learned(Method):
    """The trees see only numbers that are computed at each query, so new posts count with no retraining."""

    def __init__(self, model: Model | None = None, *, latest: bool = True, seed: int = 0) -> None:
        """With `latest`, `fit` learns to predict users' next posts; without, posts from anywhere in their past."""
        require_lightgbm()
        super().__init__(LEARNED)
        self.model, self.latest, self.seed = model, latest, seed

    def fit(self, data: Folksonomy | FolkRank) -> Self:
        from folkgraph.methods.boosting import fit_model

        ranker = data if isinstance(data, FolkRank) else FolkRank(data)
        self.model = fit_model(ranker, latest=self.latest, seed=self.seed)
        return self.use(ranker)

    def use(self, ranker: FolkRank) -> Self:
        if self.model is None:
            raise InputError("The method `learned` has no model yet. Call fit(data) first.")
        self._booster: Any = self.model.trees and require_lightgbm().Booster(model_str=self.model.trees)
        if self._booster:
            from folkgraph.methods.features import Features

            self._features = Features(ranker.using(ranker.variant, damping=self.model.damping))
        return super().use(ranker)

    def _answer(self, queries: Iterable[Any], k: int, fast: bool, client: Any) -> Iterator[Recommendation]:
        ranker = self.ranker
        if not self._booster:
            return iter(ranker.recommend_many(iter(queries), k, fast=fast, client=client))
        asked = (Asked.of(ranker, query) for query in queries)
        return in_bulk(partial(_Bound.rerank, k=k), _Bound(self), asked, client)

    def _rerank(self, block: list[Asked], k: int) -> list[Recommendation]:
        candidates = self._features.of(block, k)
        scores = self._booster.predict(np.concatenate([each.features for each in candidates]), num_threads=1)
        ends = np.cumsum([len(each.tags) for each in candidates])
        return [
            self._listed(asked, each.tags, own, k, each.is_global)
            for asked, each, own in zip(block, candidates, np.split(scores, ends[:-1]), strict=True)
        ]


class _Bound:
    """The method together with its data, as another process needs it."""

    def __init__(self, method: Learned, ranker: FolkRank | None = None) -> None:
        self._method = method if ranker is None else method.use(ranker)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Bound, (self._method, self._method.ranker)

    def rerank(self, block: list[Asked], k: int) -> list[Recommendation]:
        return self._method._rerank(block, k)
