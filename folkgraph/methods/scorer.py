"""The one shape that every method has inside a ranker, and the method that is a solve on the graph."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from folkgraph.data.names import Mask
from folkgraph.data.scored import best
from folkgraph.ranking.queries import Post
from folkgraph.ranking.seeds import post_seeds, preference_parts, summed, text_seeds
from folkgraph.ranking.solver.exact import Request
from folkgraph.ranking.solver.solver import Solver
from folkgraph.ranking.solver.system import Preference
from folkgraph.settings import VARIANT, Variant
from folkgraph.text.index import Match


class Asked(NamedTuple):
    post: Post
    match: Match | None = None  # of its description, for the methods that read one


class Wanted(NamedTuple):
    """What is the same for every post of a call."""

    k: int
    variant: Variant = VARIANT
    allowed: Mask | None = None  # by tag
    fast: bool = False
    precise: bool = False
    serial: bool = True  # in bulk, each block keeps to one thread


class Answer(NamedTuple):
    tags: NDArray[np.integer]
    scores: NDArray[np.floating]
    error_bound: float
    is_global: bool


class Scorer(Protocol):
    """Threads can share one. Its pickle holds all that a worker needs."""

    def best(self, block: list[Asked], wanted: Wanted) -> list[Answer]:
        """For at most `LANES` posts."""


class Solve(NamedTuple):
    """FolkRank and its variants."""

    solver: Solver

    def parts(self, asked: Asked, variant: Variant) -> dict[str, Preference]:
        return preference_parts(self.solver.layout, post_seeds(asked.post), variant, text_seeds(asked.match))

    def best(self, block: list[Asked], wanted: Wanted) -> list[Answer]:
        requests = [
            Request(summed(self.parts(asked, wanted.variant)), asked.post.typed, wanted.allowed) for asked in block
        ]
        found = self.solver.best_tags(
            requests, wanted.k, fast=wanted.fast, serial=wanted.serial, precise=wanted.precise
        )
        return [Answer(*tags, not request.preference.seeds) for tags, request in zip(found, requests, strict=True)]


def best_of(
    post: Post, tags: NDArray[np.integer], scores: NDArray[np.floating], wanted: Wanted, is_global: bool
) -> Answer:
    """The best of some tags, given in rising order, that are allowed and not typed so far."""
    if post.typed:
        scores = np.where(np.isin(tags, post.typed), -np.inf, scores)
    if wanted.allowed is not None:
        scores = np.where(wanted.allowed[tags], scores, -np.inf)
    top = best(scores, wanted.k)
    return Answer(tags[top], scores[top], 0.0, is_global)
