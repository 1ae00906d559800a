"""Names with scores, best first."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from folkgraph.data.display import Columns, frame, html_table, right_digits

if TYPE_CHECKING:
    import pandas as pd


class Scored(NamedTuple):
    """One entry of a list."""

    name: str
    score: float


class Scores(list[Scored]):
    """A list, best first, with its resources' `titles` by name, and the `error_bound` of a score."""

    def __init__(
        self, scored: Iterable[Scored] = (), titles: Mapping[str, str] | None = None, error_bound: float = 0.0
    ) -> None:
        super().__init__(scored)
        self.titles, self.error_bound = titles or {}, error_bound

    def to_pandas(self) -> "pd.DataFrame":
        """The columns `name`, `score` and `title`."""
        return frame(self._columns())

    def _repr_html_(self) -> str:
        columns = {**self._columns(), "score": [right_digits(score, self.error_bound) for _, score in self]}
        return html_table("", {name: cells for name, cells in columns.items() if name != "title" or self.titles})

    def _columns(self) -> Columns:
        names = [name for name, _ in self]
        return {"name": names, "score": [score for _, score in self], "title": list(map(self.titles.get, names))}


def best(scores: NDArray[np.floating], k: int) -> NDArray[np.intp]:
    """The positions of the `k` highest scores, best first. Equal scores keep their order; −∞ is left out."""
    floor = np.partition(scores, -k)[-k] if k < len(scores) else -np.inf
    leaders = np.flatnonzero(scores >= floor if floor > -np.inf else scores > floor)
    return leaders[np.argsort(-scores[leaders], kind="stable")[:k]]
