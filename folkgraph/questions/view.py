"""One state of the folksonomy in memory, with all that is derived from it."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

import numpy as np

from folkgraph.data import NO_TIME, Folksonomy
from folkgraph.data.scored import Scored
from folkgraph.errors import FolkGraphError, UnknownNameError
from folkgraph.methods.catalogue import VARIANT_OF
from folkgraph.methods.folkrank import FolkRank
from folkgraph.methods.learned.places import ModelPlace
from folkgraph.questions.completion import Completion
from folkgraph.ranking.queries import Query
from folkgraph.ranking.results import Recommendation
from folkgraph.ranking.solver.kernels.lanes import LANES
from folkgraph.settings import DAMPING, KINDS, TOLERANCE, VARIANT, Kind, Variant
from folkgraph.store.state import Counts

Node = tuple[Kind, str]
_NO_TAGS = Recommendation((), 0.0, is_global=True)


@dataclass(frozen=True)
class Solving:
    damping: float = DAMPING
    variant: Variant = VARIANT
    tolerance: float = TOLERANCE


class View:
    """It never changes, so any number of threads can read it while the next one is made. It may be empty."""

    def __init__(
        self, data: Folksonomy, aliases: Mapping[str, str], solving: Solving, model: ModelPlace | None = None
    ) -> None:
        self.data, self.aliases, self.solving, self.model = data, aliases, solving, model
        self.counts = Counts(len(data.users), len(data.tags), len(data.resources), len(data.post_starts) - 1, len(data))
        self._completions: dict[Kind, Completion] = {}
        self.methods_used: set[str] = set()
        if len(data):
            self._ranker = FolkRank(
                data, solving.damping, solving.variant, solving.tolerance, aliases=aliases, model=model
            )
            self.ranking = self._ranker.rank()
            # Now, and not in the first request: this builds the adjacency and the local solver.
            self._ranker.recommend(data.users[0], data.resources[0], fast=True)

    @property
    def ranker(self) -> FolkRank:
        if not len(self.data):
            raise UnknownNameError("There are no assignments yet. Add a post, or run `folkgraph load FILE`.")
        return self._ranker

    @cached_property
    def time_span(self) -> tuple[int, int] | None:
        """The earliest and the latest time of an assignment."""
        times = np.empty(0) if self.data.times is None else self.data.times[self.data.times != NO_TIME]
        return (int(times.min()), int(times.max())) if len(times) else None

    def recommend(
        self, method: str, queries: Sequence[Query], k: int, *, fast: bool, abandoned: threading.Event | None = None
    ) -> list[Recommendation]:
        """Once `abandoned` is set, no more queries are begun, and the list ends early."""
        if not len(self.data):
            return [_NO_TAGS] * len(queries)
        wanted = takewhile(lambda _: not (abandoned and abandoned.is_set()), queries)
        self.methods_used.add(method)
        asked = wanted if len(queries) > LANES else queries
        return list(self._ranker.recommend_many(asked, k, method=method, fast=fast and method in VARIANT_OF))

    def prepare(self, methods: Iterable[str]) -> None:
        """Build now what the first request for each method would have to wait for."""
        for method in methods if len(self.data) else ():
            with suppress(FolkGraphError):  # that request will report it
                self._ranker.recommend(self.data.users[0], self.data.resources[0], method=method)

    def complete(self, kind: Kind, text: str, k: int) -> list[Scored]:
        """Ordered by global rank, which is also the score."""
        if not len(self.data):
            return []
        if kind not in self._completions:
            self._completions[kind] = Completion(self.data, kind, self.ranking.scores(kind))
        return self._completions[kind].complete(text, k)

    def edges(self, nodes: Sequence[Node]) -> list[tuple[Node, Node, int]]:
        """Each pair of the nodes that shares assignments, once, with how many."""
        ranker = self.ranker
        firsts = dict(zip(KINDS, (0, self.counts.users, self.counts.users + self.counts.tags), strict=True))
        ids = {(kind, ranker.vocabulary.require(kind, name)) for kind, name in nodes}
        named = {firsts[kind] + id_: (kind, self.data.names(kind)[id_]) for kind, id_ in ids}
        starts, columns, weights, _ = ranker.tables.solver(ranker.damping).adjacency
        indexes = sorted(named)
        found = []
        for position, index in enumerate(indexes):
            row = slice(starts[index], starts[index + 1])
            among = np.isin(columns[row], indexes[:position])
            pairs = zip(columns[row][among].tolist(), weights[row][among].tolist(), strict=True)
            found += [(named[other], named[index], weight) for other, weight in sorted(pairs)]
        return found


def compile_kernels(solving: Solving) -> None:
    """Run every kind of solve once on a toy, so that no request waits for the compiler."""
    toy = Folksonomy.from_columns(users=list("aab"), tags=list("xyx"), resources=list("rss"))
    ranker = View(toy, {}, solving).ranker
    ranker.recommend("a", "r", explain=True)
    ranker.recommend_many([("a", "r"), ("b", "s")])
