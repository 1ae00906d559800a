"""What requests hold, and its limits."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo, field_validator

from folkgraph.data import normalise
from folkgraph.data.limits import NAME_BYTES
from folkgraph.errors import InputError
from folkgraph.methods.catalogue import DEFAULT, METHODS
from folkgraph.settings import KINDS, Kind, Variant, check_weight
from folkgraph.web import limits


def _storable(name: str) -> str:
    if not name.strip():
        raise ValueError("A name cannot be blank")
    if max(len(normalise(name, kind).encode()) for kind in KINDS) > NAME_BYTES:
        raise ValueError(f"A name can have at most {NAME_BYTES:,} bytes")
    return name


def name_and_weight(text: str) -> tuple[str, float]:
    number, _, name = text.partition(":")
    return name, float(number)


def _weighted(text: str) -> str:
    try:
        check_weight(*name_and_weight(text))
    except (ValueError, InputError):
        raise ValueError("Write WEIGHT:NAME with a finite weight above 0, such as 2:jazz") from None
    return text


def _number_as_text(name: object) -> object:
    """An application's ids are often whole numbers."""
    return str(name) if type(name) is int else name


def _iso(time: object) -> datetime:
    """Pydantic would also take a number, and read 2024 as seconds since 1970."""
    if not isinstance(time, str):
        raise ValueError("Write the time as text, such as 2024-01-31T12:00:00Z")
    try:
        moment = datetime.fromisoformat(time)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise ValueError("Write the time in ISO 8601, such as 2024-01-31T12:00:00Z") from None


Text = Annotated[str, Field(max_length=limits.TEXT)]
Id = Annotated[Text, BeforeValidator(_number_as_text, json_schema_input_type=Text | int)]
Name = Annotated[Id, AfterValidator(_storable)]
Names = Annotated[list[Text], Field(max_length=limits.SEEDS)]
WeightedNames = Annotated[
    list[Annotated[Text, AfterValidator(_weighted)]],
    Field(max_length=limits.SEEDS, description="Seeds as WEIGHT:NAME, such as 2:jazz."),
]
K = Annotated[int, Field(ge=1, le=limits.K, description="The length of each list.")]
Time = Annotated[datetime, BeforeValidator(_iso)]
Method = Annotated[Literal[METHODS], Field(description="How tags are chosen.")]  # type: ignore[valid-type]
Fast = Annotated[bool, Field(description="Approximate, at a cost that the graph's size leaves alone.")]
Title = Annotated[Text | None, Field(description="Its words that are tags become seeds.")]


class Strict(BaseModel):
    """A misspelt field is refused, since ignoring it would answer another question."""

    model_config = ConfigDict(extra="forbid")


class Lists(Strict):
    k: K = 10
    only: Literal["users", "tags", "resources"] | None = Field(None, description="One kind, not all three.")

    @property
    def kinds(self) -> list[Kind]:
        return [kind for kind in KINDS if self.only in (None, f"{kind}s")]


class Explained(Strict):
    """`k` must come before `explain` among the fields."""

    @field_validator("explain", check_fields=False)
    @classmethod
    def _short_enough(cls, explain: bool, given: ValidationInfo) -> bool:
        if explain and given.data.get("k", 0) > limits.EXPLAINED:
            raise ValueError(f"Lists with explanations go up to k={limits.EXPLAINED}")
        return explain


class Top(Lists):
    compare: bool = Field(False, description="Also rank by Adapted PageRank and by degree.")


class Nodes(Strict):
    tag: Names = []
    user: Names = []
    resource: Names = []


class Seeds(Nodes):
    weighted_tag: WeightedNames = []
    weighted_user: WeightedNames = []
    weighted_resource: WeightedNames = []
    title: Title = None
    variant: Variant | None = Field(None, description="By default, that of `serve --variant`.")


class Topic(Top, Seeds, Explained):
    exclude_seeds: bool = False
    new_to: Text | None = Field(None, description="Leave out this user and their own tags and resources.")
    candidate: Annotated[Names, Field(description="List only such names. Say of which kind, with only.")] = []
    explain: bool = Field(False, description="Add the parts that add up to each score.")


class Explain(Seeds):
    kind: Kind
    name: Text
    neighbours: int = Field(5, ge=1, le=limits.EXPLAINED, description="How many to list.")


class Trends(Lists, Seeds):
    since: Text = Field(description="Compare today with the data from before this date.", examples=["2010-01-31"])


class Complete(Lists):
    q: Text = Field("", description="The letters typed so far.")


class Recommend(Explained):
    user: Text | None = None
    resource: Text | None = None
    tag: Annotated[Names, Field(description="Typed so far: they steer the list and are left out of it.")] = []
    title: Title = None
    time: Time | None = Field(None, description="For the methods that weigh recency.")
    k: K = 5
    method: Method = DEFAULT
    fast: Fast = False
    explain: bool = Field(False, description="Add the parts that add up to each score.")


class BatchQuery(Strict):
    user: Id | None = None
    resource: Id | None = None
    tags: Names = []
    title: Title = None
    time: Time | None = None


class Batch(Strict):
    queries: list[BatchQuery] = Field(max_length=limits.BATCH)
    k: Annotated[K, Field(strict=True)] = 5
    method: Method = DEFAULT
    fast: Annotated[Fast, Field(strict=True)] = False

    @field_validator("k")
    @classmethod
    def _few_enough(cls, k: int, given: ValidationInfo) -> int:
        if k * len(given.data.get("queries", ())) > limits.BATCH_RESULTS:
            raise ValueError(f"k times the number of queries can be at most {limits.BATCH_RESULTS:,}")
        return k


class PostKey(Strict):
    user: Name
    resource: Name


class Removal(PostKey):
    """An empty or null `tags` is refused, so that a list that came out empty never removes a post."""

    tags: list[Name] = Field(
        default_factory=list,
        min_length=1,
        max_length=limits.TAGS_IN_POST,
        description="Only these go. Leave the field out to remove the whole post.",
    )


class Post(PostKey):
    tags: list[Name] = Field(min_length=1, max_length=limits.TAGS_IN_POST)
    title: Text | None = Field(None, description="The resource's title.")
    time: Time | None = Field(None, description="When the tags were given; by default, now.")
