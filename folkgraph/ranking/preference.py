"""Preference vectors, as the few numbers that describe them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from folkgraph.settings import Kind


@dataclass(frozen=True)
class Preference:
    """p = seeds + evenly · (uniform on the kinds in `over`) + by_degree · degree / total degree.

    Any of them may be negative, so the difference of two rankings is one solve.
    """

    seeds: Mapping[int, float] = field(default_factory=dict)  # by node
    evenly: float = 0.0
    over: tuple[Kind, ...] | None = None  # equal shares for these kinds; None is an equal share for every node
    by_degree: float = 0.0
