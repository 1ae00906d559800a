"""What rose and what fell between two states of a folksonomy."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from folkgraph.data import NO_TIME, Folksonomy, parse_times
from folkgraph.data.scored import best
from folkgraph.errors import InputError
from folkgraph.ranking.results import Ranking
from folkgraph.settings import Kind, check_k

Moment = date | str | float


class Trend(NamedTuple):
    name: str
    score: float  # above 0 for a rise, below for a fall
    before: int | None  # the position within its kind, from 1; None for a new node
    after: int


@dataclass(frozen=True)
class Trends:
    """From position r₀ of n₀ to r₁ of n₁, a rise scores (r₀/n₀ − r₁/n₁) · log₁₀(n₁/r₁), with r₀ = n₀ + 1 if it is new.

    A fall scores minus its rise with the two states swapped.
    """

    earlier: Ranking
    later: Ranking

    def rising(self, kind: Kind, k: int = 10) -> list[Trend]:
        return self._strongest(kind, k, 1)

    def falling(self, kind: Kind, k: int = 10) -> list[Trend]:
        return self._strongest(kind, k, -1)

    def _strongest(self, kind: Kind, k: int, sign: int) -> list[Trend]:
        check_k(k)
        after, old = _positions(self.later, kind), _positions(self.earlier, kind)
        names = self.later.data.names(kind)
        before = np.full(len(after), len(old) + 1)
        before[names.find_all(self.earlier.data.names(kind).array)] = old
        gain = before / len(old) - after / len(after)
        scores = gain * np.log10(np.where(gain > 0, len(after) / after, len(old) / before))
        ids = best(np.where(sign * scores > 0, sign * scores, -np.inf), k)
        return [
            Trend(name, float(scores[id_]), int(before[id_]) if before[id_] <= len(old) else None, int(after[id_]))
            for name, id_ in zip(names.take(ids), ids, strict=True)
        ]


def state_before(data: Folksonomy, since: Moment) -> Folksonomy:
    """The assignments from before `since`, and those with no time."""
    if data.times is None:
        raise InputError("Trends need to know when tags were given, and this data has no times. Add a time column.")
    try:
        (moment,) = parse_times([f"{since}-01-01" if str(since).isdigit() and len(str(since)) == 4 else since])
    except InputError:
        moment = NO_TIME
    if moment == NO_TIME:
        raise InputError(f"{since!r} is not a clear date. Write it as year-month-day, such as 2024-01-31.")
    earlier = (data.times < moment) | (data.times == NO_TIME)
    if not earlier.any():
        first = np.datetime64(int(data.times.min()), "us").astype("datetime64[D]")
        raise InputError(f"No assignment is from before {since}: the first is from {first}. Give a later date.")
    return data.select(earlier)


def _positions(ranking: Ranking, kind: Kind) -> NDArray[np.int64]:
    scores = ranking.scores(kind)
    positions = np.empty(len(scores), np.int64)
    positions[np.argsort(-scores, kind="stable")] = np.arange(1, len(scores) + 1)
    return positions
