"""Committed writes, repeated on a folksonomy in memory. That is much quicker than an export."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from folkgraph.data import Folksonomy, normalise


@dataclass(frozen=True)
class Patch:
    """A change to one post. Replacing its tags by none removes it. Repeating a patch changes nothing."""

    user: str
    resource: str
    tags: tuple[str, ...] = ()
    replace: bool = False
    title: str | None = None
    at: datetime | None = None
    remove: bool = False  # take the tags away, instead of adding them
    text: str | None = None


def patched(data: Folksonomy, patches: Iterable[Patch], aliases: Mapping[str, str]) -> Folksonomy:
    """The data after the patches, in their order."""
    kept = np.ones(len(data), bool)
    added: dict[tuple[str, str], list[tuple[str, datetime | None]]] = {}
    titles: dict[str, str] = {}
    texts: dict[str, str] = {}
    for patch in patches:
        user, resource = post = normalise(patch.user, "user"), normalise(patch.resource, "resource")
        spellings = (normalise(tag, "tag", keep_case=data.keep_case) for tag in patch.tags)
        tags = {aliases.get(tag, tag) for tag in spellings}
        if patch.replace or patch.remove:
            rows = post_rows(data, user, resource)
            kept[rows] &= np.isin(data.tag_ids[rows], data.tags.find_all(list(tags)), invert=patch.remove)
            added[post] = [(tag, at) for tag, at in added.get(post, ()) if (tag in tags) != patch.remove]
        if not patch.remove:
            added.setdefault(post, []).extend((tag, patch.at) for tag in tags)
        if patch.title and patch.title.strip():
            titles[resource] = patch.title
        if patch.text and patch.text.strip():
            texts[resource] = patch.text
    remaining = data if kept.all() else data.select(kept)
    new = [
        (user, tag, item, at, titles.get(item), texts.get(item))
        for (user, item), some in added.items()
        for tag, at in some
    ]
    if not new:
        return remaining
    columns = dict(zip(("users", "tags", "resources", "times", "titles", "texts"), zip(*new, strict=True), strict=True))
    return Folksonomy.concat([Folksonomy.from_columns(**columns, keep_case=data.keep_case), remaining])


def post_rows(data: Folksonomy, user: str, resource: str) -> slice:
    """The assignments of one post, which may be none."""
    user_id, resource_id = data.find("user", user), data.find("resource", resource)
    if user_id is None or resource_id is None:
        return slice(0, 0)
    first, end = data.user_ids.searchsorted(np.array([user_id, user_id + 1], np.int32))
    return slice(*(first + data.resource_ids[first:end].searchsorted([resource_id, resource_id + 1])))
