"""From queries to recommendations, by any method: one at a time, on every core, or on a Dask cluster."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, tee
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from folkgraph import cluster
from folkgraph.data.scored import Scored
from folkgraph.methods.baselines import Baseline
from folkgraph.methods.scorer import Answer, Asked, Scorer, Solve, Wanted
from folkgraph.ranking.explanation import NEIGHBOURS, Explainer
from folkgraph.ranking.queries import Post, QueryLike
from folkgraph.ranking.results import Recommendation
from folkgraph.ranking.solver.solver import blocks
from folkgraph.ranking.tables import Tables
from folkgraph.threads import in_order

if TYPE_CHECKING:
    from distributed import Client


class Pipeline(NamedTuple):
    """Names to ids, ids to scores, and scores to names. Only the middle step goes to a cluster."""

    tables: Tables
    scorer: Scorer
    wanted: Wanted
    min_score: float | None

    def one(self, query: QueryLike, *, explain: bool) -> Recommendation:
        asked = self._asked(query)
        (answer,) = self.scorer.best([asked], self.wanted._replace(serial=False))
        if not explain:
            return self._named(asked, answer)
        # The same tags with converged scores, which are the ones that the parts add up to.
        assert isinstance(self.scorer, Solve)
        solver, parts = self.scorer.solver, self.scorer.parts(asked, self.wanted.variant)
        explainer = Explainer(self.tables, solver.system.damping, solver.tolerance, parts, asked.match)
        explanations = explainer.explain("tag", answer.tags.tolist(), NEIGHBOURS)
        scores = np.array([explanation.score for explanation in explanations])
        found = self._named(asked, answer._replace(scores=scores, error_bound=explainer.error_bound))
        listed = dict(found)
        return replace(found, explanations=tuple(why for why in explanations if why.name in listed))

    def many(self, queries: Iterable[QueryLike], client: "Client | None") -> Iterator[Recommendation]:
        """In order, and in bounded memory."""
        if isinstance(self.scorer, Baseline):  # counting is done before a task would arrive
            return chain.from_iterable(map(self._block, blocks(queries)))
        if client is None:
            return chain.from_iterable(in_order(self._block, blocks(queries)))
        sent, kept = tee(map(self._asked, queries))
        work = partial(_best, wanted=self.wanted)
        return map(
            self._named, kept, chain.from_iterable(cluster.map_in_order(client, work, self.scorer, blocks(sent)))
        )

    def _block(self, queries: list[QueryLike]) -> list[Recommendation]:
        block = list(map(self._asked, queries))
        return list(map(self._named, block, self.scorer.best(block, self.wanted)))

    def _asked(self, query: QueryLike) -> Asked:
        post = Post.of(query, self.tables.vocabulary)
        if post.description is None or not isinstance(self.scorer, Solve):
            return Asked(post)
        return Asked(post, self.tables.matcher.match(post.description, post.resource))

    def _named(self, asked: Asked, answer: Answer) -> Recommendation:
        tags = tuple(map(Scored, self.tables.vocabulary.tags.take(answer.tags), answer.scores.tolist()))
        if self.min_score is not None:
            tags = tuple(tag for tag in tags if tag.score >= self.min_score)
        return Recommendation(tags, answer.error_bound, self.wanted.fast, asked.post.unknown, answer.is_global)


def _best(scorer: Scorer, block: list[Asked], wanted: Wanted) -> list[Answer]:
    return scorer.best(block, wanted)
