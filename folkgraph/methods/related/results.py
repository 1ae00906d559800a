"""What `related` returns."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from folkgraph.data.counts import Floats
from folkgraph.data.display import Columns
from folkgraph.data.names import Ids
from folkgraph.data.scored import Scored, Scores
from folkgraph.ranking.queries import Unknown


@dataclass(frozen=True)
class Reason:
    """What a result has in common with the resource, the draft, or the user's own resources."""

    tags: tuple[str, ...] = ()  # strongest first
    co_taggers: int = 0  # people who tagged both; for a user, those who tagged it and one of the user's resources
    words: tuple[str, ...] = ()  # strongest first, as the result spells them
    meaning: float | None = None  # the cosine of the embeddings
    taggers: int = 0  # all who tagged it, where it is listed only for being among the best overall

    def __str__(self) -> str:
        parts = [
            self.tags and f"tags: {', '.join(self.tags)}",
            self.co_taggers and f"{self.co_taggers:,} co-tagger{'s' * (self.co_taggers > 1)}",
            self.words and f"words: {', '.join(self.words)}",
            self.meaning is not None and f"meaning: {self.meaning:.2f}",
            self.taggers and f"among the best overall, tagged by {self.taggers:,}",
        ]
        return "; ".join(part for part in parts if isinstance(part, str))


class Found(NamedTuple):
    """Resources, best first."""

    resources: Ids
    scores: Floats
    reasons: Callable[[], Iterable[Reason]]


class Related(Scores):
    """Resources, as `Scores`. `unknown` and `is_global` are as in a `Recommendation`."""

    def __init__(
        self,
        scored: Iterable[Scored],
        titles: Mapping[str, str],
        reasons: Callable[[], Iterable[Reason]],
        unknown: tuple[Unknown, ...] = (),
        is_global: bool = False,
    ) -> None:
        super().__init__(scored, titles)
        self._names, self._explain = [name for name, _ in self], reasons
        self.unknown = unknown  # the names of the question that the graph lacks
        self.is_global = is_global  # the user is unknown, so these are the best overall

    @property
    def reasons(self) -> tuple[Reason, ...]:
        """One for each resource. They cost more than the list, so they are worked out at first use."""
        return tuple(self._reason_of[name] for name, _ in self)

    @cached_property
    def _reason_of(self) -> dict[str, Reason]:
        return dict(zip(self._names, self._explain(), strict=True))

    def __reduce__(self) -> tuple[Any, ...]:
        return Related, (list(self), self.titles, list(self.reasons).copy, self.unknown, self.is_global)

    def _columns(self) -> Columns:
        return {**super()._columns(), "reason": list(map(str, self.reasons))}
