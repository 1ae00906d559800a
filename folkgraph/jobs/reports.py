"""What a load, a ranking and a status say of themselves."""

from dataclasses import dataclass

from folkgraph.methods.learned.places import ModelStatus
from folkgraph.store.mapping import Mapping
from folkgraph.store.state import Counts, LastRanking


@dataclass(frozen=True)
class RankReport:
    users: int
    tags: int
    resources: int
    assignments: int
    damping: float
    tolerance: float
    error_bound: float
    sweeps: int
    export_seconds: float
    solve_seconds: float
    write_seconds: float
    seconds: float


@dataclass(frozen=True)
class PrecomputeReport:
    users: int
    resources: int
    k: int
    method: str  # "exact" or "local"
    already_done: int  # lists that an earlier run had stored
    seconds: float


@dataclass(frozen=True)
class SuggestionStatus:
    method: str
    k: int
    damping: float
    nodes: int
    done: int
    stale: bool  # unfinished, or for other assignments than today's


@dataclass(frozen=True)
class Status(Counts):
    stale: bool  # the stored ranks are missing, unfinished, or for other assignments than today's
    keep_case: bool
    ranking: LastRanking | None
    suggestions: SuggestionStatus | None = None
    mapping: Mapping | None = None
    model: ModelStatus | None = None  # of the method `learned`
