"""The names and times that an edit is given, checked before anything starts or changes."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from numbers import Integral
from typing import Any

from folkgraph.data import NO_TIME, Folksonomy, checked_text, limits, normalise, parse_times
from folkgraph.data.columns import RowError, quote
from folkgraph.errors import InputError
from folkgraph.settings import Kind

Name = str | int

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
        cls, user: Name, resource: Name, tags: Iterable[Name] | Name, title: str | None, text: str | None, at: Any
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


def _time(at: Any) -> datetime:
    try:
        microseconds = NO_TIME if at is None else int(parse_times([at])[0])
    except RowError as error:
        raise InputError(f"Cannot use that time: {error.problem}") from None
    return datetime.now(UTC) if microseconds == NO_TIME else _EPOCH + timedelta(microseconds=microseconds)
