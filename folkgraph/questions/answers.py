"""What each question gives, as JSON. Commands print these, and OpenAPI describes them."""

from typing import NotRequired

from typing_extensions import TypedDict  # Pydantic needs this one before Python 3.12

from folkgraph.settings import Kind


class Node(TypedDict):
    kind: Kind
    name: str
    title: NotRequired[str]


class Neighbour(Node):
    score: float


class Similar(TypedDict):
    """A resource, and the cosine between its words and those asked about."""

    name: str
    score: float
    title: NotRequired[str]


class TextParts(TypedDict):
    """Where the tag itself is named, and the words, the host and the similar resources that point to it."""

    mentioned_in: list[str]
    words: list[str]
    host: str | None
    similar: list[Similar]


class Parts(TypedDict):
    """`shares` add up to the score. So do `neighbours`, `other_neighbours` and `preference` together."""

    shares: dict[str, float]
    neighbours: list[Neighbour]
    other_neighbours: float
    preference: float
    text: NotRequired[TextParts]


class Entry(TypedDict):
    """In a trend, `before` and `after` are its positions; `before` is null if it is new."""

    name: str
    score: float
    title: NotRequired[str]
    explanation: NotRequired[Parts]
    before: NotRequired[int | None]
    after: NotRequired[int]


class Lists(TypedDict, total=False):
    """No score is further than `error_bound` from the exact one."""

    users: list[Entry]
    tags: list[Entry]
    resources: list[Entry]
    error_bound: float


class Rankings(Lists):
    """No score is further than `error_bound` from the exact one. `seeds` are spelled as they are stored."""

    seeds: list[Node]
    compare: NotRequired[dict[str, Lists]]


class Tie(Node):
    """`count` is of the assignments that hold both. For two of one kind, it is of what they have in common."""

    count: int


class Standing(TypedDict):
    """Its position within its kind, its ties to the seeds and neighbours, and what it shares most with."""

    position: int
    degree_position: int
    assignments: int
    shared: list[Tie]
    closest: list[Tie]


class Explained(Entry):
    kind: Kind
    counts: Standing


class Spelling(Node):
    """A name as it is stored, or if it is unknown as it was given."""

    known: bool
    text: NotRequired[str]


class Spellings(TypedDict):
    names: list[Spelling]


class Movements(TypedDict):
    rising: Lists
    falling: Lists
    seeds: list[Node]


_Global = TypedDict("_Global", {"global": bool})


class Suggestions(_Global):
    """`unknown` lists the names that the data lacks. With `global`, nothing was known: these are the best overall."""

    user: str | None
    resource: str | None
    tags: list[Entry]
    error_bound: float
    approximate: bool
    unknown: list[Node]


class Shared(TypedDict):
    """`meaning` is the cosine of embeddings. `taggers` counts all, where it is only among the best overall."""

    tags: list[str]
    co_taggers: int
    words: list[str]
    meaning: float | None
    taggers: int


class RelatedEntry(TypedDict):
    name: str
    score: float
    title: NotRequired[str]
    reason: str
    shared: Shared


class RelatedList(_Global):
    """`reason` puts `shared` into words. With `global`, the user is unknown, so these are the best overall."""

    resources: list[RelatedEntry]
    unknown: list[Node]


class MergeProposal(TypedDict):
    tag: str
    into: str
    score: float
    reason: str
    assignments: int
    into_assignments: int


class MergeProposals(TypedDict):
    """Likeliest first. `tag` is the less used of a pair, and `score` is from 0 to 1."""

    pairs: list[MergeProposal]


class Edge(TypedDict):
    ends: list[Node]
    weight: int


class EdgeList(TypedDict):
    edges: list[Edge]


class StoredPost(TypedDict):
    """`time` is that of its first tag, and `title` is the resource's."""

    user: str
    resource: str
    tags: list[str]
    time: str | None
    title: NotRequired[str]


class PostPage(TypedDict):
    """`total` counts all pages. The other fields come only when both a user and a resource are named."""

    posts: list[StoredPost]
    total: int
    user: NotRequired[str]
    resource: NotRequired[str]
    tags: NotRequired[list[str]]
    title: NotRequired[str]
    text: NotRequired[str]
