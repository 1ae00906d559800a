"""Every built-in method, by name. It imports little, because `--help` shows the names."""

from typing import TYPE_CHECKING

from folkgraph.errors import InputError

if TYPE_CHECKING:
    from folkgraph.methods.folkrank import FolkRank
    from folkgraph.settings import Variant

DEFAULT = "folkrank"
LEARNED = "learned"
# The methods that are one solve on the graph. None stands for the ranker's own variant.
VARIANT_OF: "dict[str, Variant | None]" = {
    DEFAULT: None,
    "folkrank-per-kind": "per-kind",
    "folkrank-degree": "degree",
    "adapted-pagerank": "adapted-pagerank",
}
METHODS = (*VARIANT_OF, "popular", "popular-user", "popular-resource", "mix", "cf", "bll", LEARNED)
USING_TIMES = ("bll", LEARNED)


def check_method(method: str) -> None:
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. Choose one of: {', '.join(METHODS)}.")


def check_solves(method: str, *, fast: bool, explain: bool) -> None:
    """The options that only a solve on the graph has."""
    check_method(method)
    if fast and explain:
        raise InputError("An explanation takes exact solves, so it cannot be combined with the fast method.")
    if (fast or explain) and method not in VARIANT_OF:
        raise InputError(f"{'`fast`' if fast else '`explain`'} goes only with the methods {', '.join(VARIANT_OF)}.")


def method_called(name: str) -> "FolkRank":
    """A ranker that recommends by this method, once `fit` has given it data."""
    from folkgraph.methods.folkrank import FolkRank

    return FolkRank(method=name)
