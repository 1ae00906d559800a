"""The names and times that an edit is given, checked before anything starts or changes."""

import time
from collections.abc import Iterable
from datetime import date
from numbers import Integral

from folkgraph.data import NO_TIME, checked_text, limits, normalise
from folkgraph.data.columns import RowError, quote
from folkgraph.data.times import parse_times
from folkgraph.data.vocabulary import Name
from folkgraph.errors import InputError
from folkgraph.settings import Kind
from folkgraph.store.native.editing.post_edits import Action, PostEdit
from folkgraph.store.native.editing.removal import Target

Time = date | str | float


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


def post_edit(
    user: Name,
    resource: Name,
    tags: Iterable[Name] | Name,
    action: Action = "add",
    title: str | None = None,
    text: str | None = None,
    at: Time | None = None,
) -> PostEdit:
    """The tags stay as they were typed."""
    if title is not None and not (isinstance(title, str) and _size(title, "title") <= limits.ROW_BYTES):
        raise InputError(f"A title must be text of at most {limits.ROW_BYTES:,} bytes, not {quote(title)}.")
    names = checked_name(user, "user"), checked_name(resource, "resource")
    return PostEdit(
        *names, listed_tags(tags), action, (title or "").strip() or None, checked_text(text), _microseconds(at)
    )


def post_removal(user: Name, resource: Name, tags: list[str]) -> PostEdit:
    """Of some tags, or with none of the whole post."""
    if tags:
        return post_edit(user, resource, tags, "remove")
    return PostEdit(checked_name(user, "user"), checked_name(resource, "resource"), (), "replace")


def _size(text: str, what: str) -> int:
    try:
        return len(text.encode())
    except UnicodeError:
        raise InputError(f"The {what} {quote(text)} has a lone surrogate, which is not Unicode. Remove it.") from None


def _microseconds(at: Time | None) -> int:
    try:
        microseconds = NO_TIME if at is None else int(parse_times([at])[0])
    except RowError as error:
        raise InputError(f"Cannot use that time: {error.problem}") from None
    return time.time_ns() // 1000 if microseconds == NO_TIME else microseconds
