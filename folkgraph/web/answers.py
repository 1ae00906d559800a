"""What answers hold. These types describe them in OpenAPI; the tests check the real answers against that."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict  # Pydantic needs this one before Python 3.12

from folkgraph.settings import Kind


class Problem(TypedDict):
    detail: str
    field: str | None


class Freshness(TypedDict):
    """The answer holds every write from before `as_of`. `version` counts the server's changes of data."""

    as_of: str
    age_seconds: float
    version: int
    database: Literal["up", "down"]


class Fresh(TypedDict):
    freshness: Freshness


class Node(TypedDict):
    kind: Kind
    name: str
    title: NotRequired[str]


class Neighbour(Node):
    score: float


class Explanation(TypedDict):
    """`shares` add up to the score. So do the other three together."""

    shares: dict[str, float]
    neighbours: list[Neighbour]
    other_neighbours: float
    preference: float


class Scored(TypedDict):
    name: str
    score: float
    title: NotRequired[str]
    explanation: NotRequired[Explanation]


class Lists(TypedDict, total=False):
    users: list[Scored]
    tags: list[Scored]
    resources: list[Scored]


class Completions(Lists, Fresh):
    pass


class Rankings(Lists, Fresh):
    error_bound: float
    seeds: list[Node]
    compare: NotRequired[dict[str, Lists]]


class Explained(Scored, Fresh):
    kind: Kind


class Recommendation(TypedDict("Global", {"global": bool})):
    user: str | None
    resource: str | None
    tags: list[Scored]
    error_bound: float
    approximate: bool
    unknown: list[Node]


class FreshRecommendation(Recommendation, Fresh):
    pass


class Recommendations(Fresh):
    results: list[Recommendation]


class Trend(Scored):
    before: int | None
    after: int


class TrendLists(TypedDict, total=False):
    users: list[Trend]
    tags: list[Trend]
    resources: list[Trend]


class Trends(Fresh):
    rising: TrendLists
    falling: TrendLists
    seeds: list[Node]


class Edge(TypedDict):
    ends: list[Node]
    weight: int


class Edges(Fresh):
    edges: list[Edge]


class Post(Fresh):
    user: str
    resource: str
    tags: list[str]


class Written(Fresh):
    """The write is committed. `visible` says whether answers already hold it."""

    added: int
    removed: int
    visible: bool


class Status(Fresh):
    users: int
    tags: int
    resources: int
    posts: int
    assignments: int
    stale: bool
    first_time: str | None
    last_time: str | None
    damping: float
    variant: str
    tolerance: float
    methods: list[str]
    access: Literal["read", "write"]
    problem: str | None


class Health(TypedDict):
    status: Literal["ok"]
    database: Literal["up", "down"]
