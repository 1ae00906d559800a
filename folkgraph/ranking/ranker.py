"""Whole rankings. They need only products with the adjacency, wherever its rows are held."""

from copy import copy
from typing import Generic, Self, TypeVar

import numpy as np

from folkgraph.data.vocabulary import Vocabulary
from folkgraph.errors import InputError
from folkgraph.ranking.queries import checked_description
from folkgraph.ranking.results import Ranking, Solved
from folkgraph.ranking.seeds import BASELINE, Seed, Weighted, named_seeds, preference_parts, summed, text_seeds
from folkgraph.ranking.solver.iteration import solve
from folkgraph.ranking.solver.kernels.lanes import Floats
from folkgraph.ranking.solver.layout import INNER_KINDS
from folkgraph.ranking.solver.system import Preference
from folkgraph.ranking.tables import Solvable
from folkgraph.settings import KINDS, Variant, check_solver, check_variant

Held = TypeVar("Held", bound=Solvable)


class Ranker(Generic[Held]):
    """Ranks all users, tags and resources. On a cluster, that is all that a ranker does."""

    def __init__(self, source: Held | None, damping: float, variant: Variant, tolerance: float) -> None:
        self._held = source
        self._set(damping, variant, tolerance)

    def _set(self, damping: float, variant: Variant, tolerance: float) -> None:
        check_solver(damping, tolerance)
        check_variant(variant)
        self.damping, self.variant, self.tolerance = float(damping), variant, float(tolerance)

    @property
    def _source(self) -> Held:
        if self._held is None:
            raise InputError("This ranker has no data yet. Call fit(data) first.")
        return self._held

    @property
    def vocabulary(self) -> Vocabulary:
        """The names and titles of the data."""
        return self._source.vocabulary

    def using(
        self, variant: Variant | None = None, *, damping: float | None = None, tolerance: float | None = None
    ) -> Self:
        """A ranker with other settings, which shares this one's graph."""
        twin = copy(self)
        twin._set(self.damping if damping is None else damping, variant or self.variant, tolerance or self.tolerance)
        return twin

    def rank(self, start: Ranking | None = None) -> Ranking:
        """Global Adapted PageRank. `start`, a ranking of an earlier state of the data, saves sweeps."""
        return self.rank_seeds((), start=start)

    def degrees(self) -> Ranking:
        """Each node's share of all degree: what plain counting would give."""
        return self._counted((), None)

    def compare(self, topic: Ranking) -> dict[str, Ranking]:
        """What FolkRank is meant to improve on, for the same seeds."""
        adapted = self.using("adapted-pagerank").rank_seeds(topic.seeds, topic.title)
        return {"adapted-pagerank": adapted, "degree": self._counted(topic.seeds, topic.title)}

    def topic(
        self, *, tags: Weighted = None, users: Weighted = None, resources: Weighted = None, title: str | None = None
    ) -> Ranking:
        """FolkRank for seeds: lists of names, names with weights, or a `title`, which is any few words."""
        seeds = named_seeds(self.vocabulary, {"tag": tags, "user": users, "resource": resources})
        ranking = self.rank_seeds(seeds, title) if seeds or title else None
        if ranking is None or ranking.is_global:
            cause = f"No word of the title {title!r} is known" if title else "There are no seeds"
            raise InputError(f"{cause}. A topic needs at least one tag, user or resource.")
        return ranking

    def rank_seeds(self, seeds: tuple[Seed, ...], title: str | None = None, *, start: Ranking | None = None) -> Ranking:
        """The ranking for another one's `seeds` and `title`. With neither, it is the global one."""
        system, description = self._source.system(self.damping), checked_description(title, None)
        match = self._source.matcher.match(description) if description else None
        from_text = text_seeds(match, search=True)
        parts = preference_parts(system.layout, seeds, self.variant, from_text)
        guess = None if start is None else self._carried(start)
        solution = solve(system, summed(parts), tolerance=self.tolerance, start=guess)
        scores = {kind: system.layout.by_id(kind, solution.weights) for kind in KINDS}
        solved = Solved(self._source, self.damping, self.variant, self.tolerance, parts, match)
        return Ranking(solved, scores, seeds, title, solution.error_bound, solution.sweeps)

    def _counted(self, seeds: tuple[Seed, ...], title: str | None) -> Ranking:
        """Shares of degree are their own solution, so they are explained like any other ranking."""
        layout = self._source.system(self.damping).layout
        shares = layout.degrees / layout.degrees.sum()
        solved = Solved(self._source, self.damping, None, self.tolerance, {BASELINE: Preference(by_degree=1.0)})
        return Ranking(solved, {kind: layout.by_id(kind, shares) for kind in KINDS}, seeds, title, 0.0, 0)

    def _carried(self, earlier: Ranking) -> Floats:
        """Another ranking's weights on our inner nodes, and a share by degree on the new ones."""
        layout = self._source.system(self.damping).layout
        weights: Floats = layout.degrees[: layout.inner] / layout.degrees.sum()
        for kind in INNER_KINDS:
            names, theirs = self.vocabulary.names(kind), earlier.vocabulary.names(kind)
            ids = np.arange(len(names)) if theirs is names else names.find_all(theirs.array)
            weights[layout.node_of[layout.span(kind)][ids[ids >= 0]]] = earlier.scores(kind)[ids >= 0]
        return weights
