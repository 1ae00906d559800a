"""The built-in methods' names."""

from typing import TYPE_CHECKING

from folkgraph.errors import InputError

if TYPE_CHECKING:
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
