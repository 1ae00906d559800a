"""What each question takes: fields, defaults and checks. Options and HTTP's fields are both made from these.

It imports little, because `--help` shows them.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import MISSING, dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal, TypeVar, dataclass_transform

from folkgraph.errors import FolkGraphError, InputError, MissingExtraError, UnknownNameError
from folkgraph.methods.catalogue import DEFAULT, METHODS, check_method, check_solves
from folkgraph.settings import KINDS, Kind, Variant, check_k, check_min_score, check_offset, check_weight

if TYPE_CHECKING:
    from folkgraph.questions.answers import Node

Request = TypeVar("Request")
Names = list[str] | None
Kinds = Literal["users", "tags", "resources"]


class FieldError(InputError):
    """A request cannot be answered, and one of its fields is at fault."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


class UnknownFieldError(FieldError, UnknownNameError):
    """A field names something that has to exist, and does not."""

    unknown: "Node | None" = None
    nearest: "Sequence[Node]" = ()


@contextmanager
def about(field: str) -> Iterator[None]:
    """Blame a field for the bad input that the library finds in this block."""
    try:
        yield
    except FolkGraphError as error:
        if isinstance(error, FieldError) or not isinstance(error, InputError | MissingExtraError):
            raise
        raise (UnknownFieldError if isinstance(error, UnknownNameError) else FieldError)(field, str(error)) from None


@dataclass_transform(kw_only_default=True)
def request(cls: type[Request]) -> type[Request]:
    """A dataclass with no methods but `__init__`, since each one that is generated slows every command's start."""
    return dataclass(kw_only=True, eq=False, repr=False)(cls)


def described(default: Any, description: str, metavar: str | None = None) -> Any:
    """A request's field. `metavar` stands for its value in a command's help."""
    return field(default=default, metadata={"description": description, "metavar": metavar})


def _explain() -> Any:
    return described(False, "Also give the parts that add up to each score.")


@request
class Choice:
    """How tags are chosen, for one post or many."""

    k: int = described(5, "How many tags.")
    method: str | None = described(None, f"One of {', '.join(METHODS)}. By default {DEFAULT}, or the server's.", "NAME")
    min_score: float | None = described(None, "Leave out the tags that score less. Those of learned are probabilities.")
    candidate: Names = described(None, "Suggest only such tags.", "NAME")
    fast: bool = described(False, "Approximate, and just as quick on a huge graph.")

    def __post_init__(self) -> None:
        with about("k"):
            check_k(self.k)
        if self.min_score is not None:
            with about("min_score"):
                check_min_score(self.min_score)
        if self.method is not None:
            with about("method"):
                check_method(self.method)
            with about("fast"):
                check_solves(self.method, fast=self.fast, explain=False)


@request
class Draft:
    """A post that is being written."""

    user: str | None = described(None, "Who is tagging.", "NAME")
    resource: str | None = described(None, "What is tagged. The address of a new one counts too.", "NAME")
    tag: Names = described(None, "A tag typed so far. It steers the list, and is left out of it.", "NAME")
    title: str | None = described(None, "The resource's title, which may be half typed.", "TEXT")
    text: str | None = described(None, "The resource's description or body.", "TEXT")
    time: datetime | None = described(None, "When the post is made, for the methods bll and learned.", "DATE")


@request
class Recommend(Choice, Draft):
    explain: bool = _explain()

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_text(self.text)
        if self.explain:
            with about("explain"):
                check_solves(self.method or DEFAULT, fast=self.fast, explain=True)


@request
class Seeds:
    tag: Names = described(None, "A tag as a seed of weight 1.", "NAME")
    user: Names = described(None, "A user as a seed of weight 1.", "NAME")
    resource: Names = described(None, "A resource as a seed of weight 1.", "NAME")
    weighted_tag: Names = described(None, "A tag with a weight, such as 2:jazz.", "WEIGHT:NAME")
    weighted_user: Names = described(None, "A user with a weight.", "WEIGHT:NAME")
    weighted_resource: Names = described(None, "A resource with a weight.", "WEIGHT:NAME")
    title: str | None = described(None, "Any few words. The tags and resources that they point to are seeds.", "TEXT")
    variant: Variant | None = described(None, "What is subtracted from the seeded ranking. By default, the server's.")

    @property
    def is_seeded(self) -> bool:
        return bool(self.named() or self.title)

    def named(self) -> list[tuple[str, Kind, str, float]]:
        """The field, kind, name and weight of each seed."""
        seeds: list[tuple[str, Kind, str, float]] = []
        for kind in KINDS:
            seeds += [(kind, kind, name, 1.0) for name in getattr(self, kind) or ()]
            for position, text in enumerate(getattr(self, weighted := f"weighted_{kind}") or ()):
                with about(f"{weighted}.{position}"):
                    seeds.append((weighted, kind, *_name_and_weight(text)))
        return seeds


@request
class Lengths:
    k: int = described(10, "The length of each list.")
    only: Kinds | None = described(None, "One kind, not all three.")

    def __post_init__(self) -> None:
        with about("k"):
            check_k(self.k)

    @property
    def kinds(self) -> list[Kind]:
        return [kind for kind in KINDS if self.only in (None, f"{kind}s")]


@request
class Top(Lengths):
    compare: bool = described(False, "Also rank by Adapted PageRank and by degree.")


@request
class Topic(Top, Seeds):
    offset: int = described(0, "Skip this many at the start of each list.")
    exclude_seeds: bool = described(False, "Leave the seeds out of the lists.")
    all_tags: bool = described(False, "List only the resources and users that have every tag of the topic.")
    since: str | None = described(None, "List only what has an assignment from this date on.", "DATE")
    new_to: str | None = described(None, "Leave out this user and their own tags and resources.", "USER")
    candidate: Names = described(None, "List only such names. It needs `only`, which says of what kind.", "NAME")
    explain: bool = _explain()

    def __post_init__(self) -> None:
        super().__post_init__()
        self.named()
        with about("offset"):
            check_offset(self.offset)
        if self.candidate is not None and not self.only:
            raise FieldError("only", "Say what the candidates are, with `only`: users, tags or resources.")

    def check_seeded(self) -> None:
        if not self.is_seeded:
            raise FieldError("tag", "There are no seeds. Give at least one `tag`, `user` or `resource`, or a `title`.")


@request
class TrendsSince(Lengths, Seeds):
    since: str = described(MISSING, "Compare today with the data from before this date.", "DATE")

    def __post_init__(self) -> None:
        super().__post_init__()
        self.named()


@request
class RelatedTo:
    resource: str | None = described(None, "A stored resource, or the address of a draft.", "NAME")
    title: str | None = described(None, "A draft's title.", "TEXT")
    text: str | None = described(None, "A draft's description or body.", "TEXT")
    tag: Names = described(None, "A draft's tag.", "NAME")
    user: str | None = described(None, "Instead of all those: resources that are new to this user.", "NAME")
    k: int = described(10, "How many resources.")

    def __post_init__(self) -> None:
        with about("k"):
            check_k(self.k)
        _check_text(self.text)
        if bool(self.user) == bool(self.resource or self.is_draft):
            field = "user" if self.user else "resource"
            raise FieldError(field, "Give either a `user`, or a `resource` or a draft's `title`, `text` or `tag`.")

    @property
    def is_draft(self) -> bool:
        return bool(self.tag) or self.title is not None or self.text is not None


def _check_text(text: str | None) -> None:
    if text:
        from folkgraph.data.texts import checked_text

        with about("text"):
            checked_text(text)


def _name_and_weight(text: str) -> tuple[str, float]:
    """The weight comes first, so the name can hold anything."""
    number, _, name = text.partition(":")
    try:
        check_weight(name, weight := float(number))
    except ValueError:
        name = ""
    if not name:
        raise InputError(f"{text!r} is not WEIGHT:NAME. Write such as 2:jazz.")
    return name, weight
