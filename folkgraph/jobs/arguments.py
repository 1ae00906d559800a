"""The names and times that an edit is given, checked before anything starts or changes."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from numbers import Integral

from folkgraph.data import NO_TIME, Folksonomy, checked_text, limits, normalise
from folkgraph.data.columns import RowError, quote
from folkgraph.data.times import parse_times
from folkgraph.data.vocabulary import Name
from folkgraph.errors import InputError
from folkgraph.settings import Kind
from folkgraph.store.native.removal import Target

Time = date | str | float

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def checked_name(name: Name, kind: Kind, *, keep_case: bool = False) -> str:
    """The name as it is stored."""
    if not isinstance(name, str | Integral) or isinstance(name, bool):
        raise InputError(f"A {kind} must be text or a whole number, not {quote(name)}.")
    normal = normalise(str(name), kind, keep_case=keep_case)
    if not normal:
        raise InputError(f"The {kind} is blank. Give it a name.")
    if (size := _size(normal, kind)) > limits.NAME_BYTES:
        raise InputError(
            f"The {kind} {quote(normal)} has {size:,} bytes, but a name may have at most {limits.NAME_BYTES:,}. "
            "Shorten it."
        )
    return normal


def listed_tags(tags: Iterable[Name] | Name) -> list[str]:
    """As they were typed: whether they keep their case is for the store to say."""
    listed = [tags] if isinstance(tags, str | bytes) or not isinstance(tags, Iterable) else list(tags)
    if not 0 < len(listed) <= limits.TAGS_IN_POST:
        raise InputError(f"Give from 1 to {limits.TAGS_IN_POST:,} tags, not {len(listed):,}.")
    return [checked_name(tag, "tag", keep_case=True) for tag in listed]  # type: ignore[arg-type]


def removal_target(user: Name | None, tag: Iterable[Name] | Name | None, resource: Name | None) -> Target:
    given: dict[Kind, list[str]] = {}
    if user is not None:
        given["user"] = [checked_name(user, "user")]
    if tag is not None:
        given["tag"] = listed_tags(tag)
    if resource is not None:
        given["resource"] = [checked_name(resource, "resource")]
    if not given or ("tag" in given and len(given) < 3 and sum(map(len, given.values())) > 1):
        raise InputError(
            "Name what to remove: a user, a tag or a resource; a user and a resource, for their post; "
            "or those two and some tags, to take them from the post."
        )
    return given


@dataclass(frozen=True)
class TypedPost:
    user: str
    resource: str
    tags: list[str]
    title: str | None
    text: str | None
    at: datetime

    @classmethod
    def of(
        cls,
        user: Name,
        resource: Name,
        tags: Iterable[Name] | Name,
        title: str | None,
        text: str | None,
        at: Time | None,
    ) -> "TypedPost":
        if title is not None and not (isinstance(title, str) and _size(title, "title") <= limits.ROW_BYTES):
            raise InputError(f"A title must be text of at most {limits.ROW_BYTES:,} bytes, not {quote(title)}.")
        return cls(
            checked_name(user, "user"),
            checked_name(resource, "resource"),
            listed_tags(tags),
            title,
            checked_text(text),
            _time(at),
        )

    def as_data(self, *, keep_case: bool) -> Folksonomy:
        tags = [checked_name(tag, "tag", keep_case=keep_case) for tag in self.tags]
        rows = len(tags)
        return Folksonomy.from_columns(
            users=[self.user] * rows,
            tags=tags,
            resources=[self.resource] * rows,
            times=[self.at] * rows,
            titles=[self.title, *[None] * (rows - 1)] if self.title else None,
            texts=[self.text, *[None] * (rows - 1)] if self.text else None,
            keep_case=keep_case,
        )


def _size(text: str, what: str) -> int:
    try:
        return len(text.encode())
    except UnicodeError:
        raise InputError(f"The {what} {quote(text)} has a lone surrogate, which is not Unicode. Remove it.") from None


def _time(at: Time | None) -> datetime:
    try:
        microseconds = NO_TIME if at is None else int(parse_times([at])[0])
    except RowError as error:
        raise InputError(f"Cannot use that time: {error.problem}") from None
    return datetime.now(UTC) if microseconds == NO_TIME else _EPOCH + timedelta(microseconds=microseconds)
