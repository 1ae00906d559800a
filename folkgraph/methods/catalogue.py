"""Every built-in method, by name."""

from collections.abc import Iterable, Iterator
from typing import Any, Self

from folkgraph.methods.baselines import Baseline
from folkgraph.methods.names import LEARNED, VARIANT_OF, check_method
from folkgraph.methods.protocol import Method
from folkgraph.ranking import FolkRank, Query, Recommendation


class Solved(Method):
    """FolkRank and its variants. As published, they take no seeds from a title; `titles` adds those."""

    def __init__(self, name: str, titles: bool = False) -> None:
        super().__init__(name)
        self.titles = titles

    def use(self, ranker: FolkRank) -> Self:
        return super().use(ranker.using(VARIANT_OF[self.name] or ranker.variant))

    def _answer(self, queries: Iterable[Any], k: int, fast: bool, client: Any) -> Iterator[Recommendation]:
        asked = iter(queries) if self.titles else (Query(*Query.of(query)[:3]) for query in queries)
        return iter(self.ranker.recommend_many(asked, k, fast=fast, client=client))


def method_called(name: str, *, titles: bool = False) -> Method:
    """One that has no data yet."""
    check_method(name)
    if name == LEARNED:
        from folkgraph.methods.learned import Learned

        return Learned()
    return Solved(name, titles) if name in VARIANT_OF else Baseline(name)
