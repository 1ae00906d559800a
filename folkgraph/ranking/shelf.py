"""Where a ranker keeps the arrays that it derives from its data."""

from collections.abc import Callable

from folkgraph.data.names import Arrays

# Given a name and a way to compute some arrays, it returns those arrays. A snapshot's shelf has them from last time.
Shelf = Callable[[str, Callable[[], Arrays]], Arrays]


def no_shelf(name: str, compute: Callable[[], Arrays]) -> Arrays:
    return compute()
