"""What rose and what fell between two states of a folksonomy."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from folkgraph.data import NO_TIME, Folksonomy
from folkgraph.data.display import SHOWN_ROWS, frame, html_table
from folkgraph.data.scored import best
from folkgraph.errors import InputError
from folkgraph.ranking.results import Moment, Ranking, checked_since
from folkgraph.settings import Kind, check_k

if TYPE_CHECKING:
    import pandas as pd


class Trend(NamedTuple):
    """A move between two positions. `before` is None for a new node."""

    name: str
    score: float  # above 0 for a rise, below for a fall
    before: int | None  # the position within its kind, from 1; None for a new node
    after: int


@dataclass(frozen=True, repr=False)
class Trends:
    """The moves between two rankings. A move counts more, the nearer it comes to the top."""

    earlier: Ranking
    later: Ranking

    def rising(self, kind: Kind, k: int = 10) -> list[Trend]:
        """The greatest rises, as `Trend`s."""
        return self._strongest(kind, k, 1)

    def falling(self, kind: Kind, k: int = 10) -> list[Trend]:
        """The greatest falls."""
        return self._strongest(kind, k, -1)

    def to_pandas(self, kind: Kind, k: int = 10) -> "pd.DataFrame":
        """The `k` that rose most and the `k` that fell most: `name`, `score`, `before`, `after` and `title`."""
        return frame(self._columns(kind, k))

    def __repr__(self) -> str:
        rising, falling = (", ".join(repr(name) for name, *_ in some("tag", 3)) for some in (self.rising, self.falling))
        return f"<Trends of tags: rising {rising or 'none'}; falling {falling or 'none'}>"

    def _repr_html_(self) -> str:
        return html_table("Tags that rose and fell", self._columns("tag", SHOWN_ROWS // 2))

    def _columns(self, kind: Kind, k: int) -> dict[str, list[object]]:
        trends = self.rising(kind, k) + self.falling(kind, k)
        titles = self.later.vocabulary.titles_of([trend.name for trend in trends]) if kind == "resource" else {}
        columns = {field: [getattr(trend, field) for trend in trends] for field in Trend._fields}
        return columns | {"title": [titles.get(trend.name) for trend in trends]}

    def _strongest(self, kind: Kind, k: int, sign: int) -> list[Trend]:
        """From position r₀ of n₀ to r₁ of n₁, a rise scores (r₀/n₀ − r₁/n₁) · log₁₀(n₁/r₁).

        A new node has r₀ = n₀ + 1. A fall scores minus its rise with the two states swapped.
        """
        check_k(k)
        after, old = _positions(self.later, kind), _positions(self.earlier, kind)
        names = self.later.vocabulary.names(kind)
        before = np.full(len(after), len(old) + 1)
        before[names.find_all(self.earlier.vocabulary.names(kind).array)] = old
        gain = before / len(old) - after / len(after)
        scores = gain * np.log10(np.where(gain > 0, len(after) / after, len(old) / before))
        # One that kept its position has not moved, although the list around it grew.
        ids = best(np.where((sign * scores > 0) & (sign * (before - after) > 0), sign * scores, -np.inf), k)
        return [
            Trend(name, float(scores[id_]), int(before[id_]) if before[id_] <= len(old) else None, int(after[id_]))
            for name, id_ in zip(names.take(ids), ids, strict=True)
        ]


def state_before(data: Folksonomy, since: Moment) -> Folksonomy:
    """The assignments from before `since`, and those with no time."""
    times, moment = checked_since(data, since)
    earlier = (times < moment) | (times == NO_TIME)
    if not earlier.any():
        first = np.datetime64(int(times.min()), "us").astype("datetime64[D]")
        raise InputError(f"No assignment is from before {since}: the first is from {first}. Give a later date.")
    return data.select(earlier)


def _positions(ranking: Ranking, kind: Kind) -> NDArray[np.int64]:
    scores = ranking.scores(kind)
    positions = np.empty(len(scores), np.int64)
    positions[np.argsort(-scores, kind="stable")] = np.arange(1, len(scores) + 1)
    return positions
