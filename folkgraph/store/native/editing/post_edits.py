"""Edits of single posts. Any number of them can share one transaction."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

from folkgraph.data import limits
from folkgraph.errors import InputError
from folkgraph.settings import Kind
from folkgraph.store import journal
from folkgraph.store.database import Database, Transaction
from folkgraph.store.failures import LostRace
from folkgraph.store.native.editing.deletion import trim_posts
from folkgraph.store.native.editing.merges import find_aliases
from folkgraph.store.native.editing.removal import Target
from folkgraph.store.native.posts import merge_posts, write_descriptions
from folkgraph.store.statements import statement

# `replace` makes the tags the post's only ones, so with none it removes the post.
Action = Literal["add", "replace", "remove"]


@dataclass(frozen=True)
class PostEdit:
    user: str
    resource: str
    tags: Sequence[str]
    action: Action = "add"
    title: str | None = None
    text: str | None = None
    microseconds: int = 0  # since 1970: when the tags were given

    @property
    def key(self) -> str:
        return f"{len(self.user)}:{self.user}:{self.resource}"

    @property
    def target(self) -> Target:
        post: dict[Kind, Sequence[str]] = {"user": [self.user], "resource": [self.resource]}
        return post | {"tag": self.tags} if self.tags else post

    @property
    def adds(self) -> bool:
        return self.action != "remove" and bool(self.tags)


class EditedPost(NamedTuple):
    tags: tuple[str, ...] = ()  # that it has now
    title: str | None = None
    added: int = 0
    removed: int = 0


def edit_posts_together(database: Database, edits: Sequence[PostEdit]) -> list[EditedPost]:
    """In one transaction, as if one after the other. The names are normalised, but may be aliases."""
    return database.transact(partial(_edit_all, edits), write=True)


def _edit_all(edits: Sequence[PostEdit], transaction: Transaction) -> list[EditedPost]:
    typed = list({tag for edit in edits for tag in edit.tags})
    aliases = find_aliases(transaction, typed)
    edited = [post for some in _rounds(edits) for post in _edit(transaction, some, aliases)]
    if find_aliases(transaction, typed) != aliases:  # a merge got in before we held its tag
        raise LostRace("The aliases keep changing. Run this again.")
    journal.note((), (), only=True)
    return edited


def _rounds(edits: Sequence[PostEdit]) -> Iterator[list[PostEdit]]:
    """Runs of edits that cannot meet: each is on another resource."""
    run: dict[str, PostEdit] = {}
    for edit in edits:
        if edit.resource in run:
            yield list(run.values())
            run = {}
        run[edit.resource] = edit
    yield list(run.values())


def _edit(transaction: Transaction, edits: list[PostEdit], aliases: dict[str, str]) -> list[EditedPost]:
    tags = [sorted({aliases.get(tag, tag) for tag in edit.tags}) for edit in edits]
    adding = [place for place, edit in enumerate(edits) if edit.adds]
    counts = _merge(transaction, [edits[place] for place in adding], [tags[place] for place in adding])
    added = dict(zip(adding, counts, strict=True))
    edited, trimmed = [EditedPost()] * len(edits), {}
    for place, post, stored, title in transaction.run(
        statement("native/load/read_posts"), keys=[edit.key for edit in edits]
    ):
        action, given = edits[place].action, set(tags[place])
        going = set(stored) & given if action == "remove" else set(stored) - given if action == "replace" else set()
        edited[place] = EditedPost(tuple(sorted(set(stored) - going)), title, added.get(place, 0), len(going))
        if edits[place].adds and len(edited[place].tags) > limits.TAGS_IN_POST:
            raise InputError(f"The post would have more than {limits.TAGS_IN_POST:,} tags. Remove some first.")
        if going:
            trimmed[post] = list(going)
    trim_posts(transaction, list(trimmed), list(trimmed.values()))
    return edited


def _merge(transaction: Transaction, edits: list[PostEdit], tags: list[list[str]]) -> list[int]:
    if not edits:
        return []
    each, starts = list(range(len(edits))), [0]
    for some in tags:
        starts.append(starts[-1] + len(some))
    times = [divmod(edit.microseconds, 1_000_000) for edit, some in zip(edits, tags, strict=True) for _ in some]
    parameters = {
        "users": [edit.user for edit in edits],
        "tags": [tag for some in tags for tag in some],
        "resources": [edit.resource for edit in edits],
        "keys": [edit.key for edit in edits],
        "postUsers": each,
        "postResources": each,
        "starts": starts,
        "assignedTags": list(range(starts[-1])),
        "assignedTimes": list(range(starts[-1])),
        "seconds": [seconds for seconds, _ in times],
        "nanoseconds": [microseconds * 1000 for _, microseconds in times],
    }
    added = merge_posts(transaction, parameters)
    if described := [edit for edit in edits if edit.title or edit.text]:
        names, titles, texts = map(
            list, zip(*((edit.resource, edit.title, edit.text) for edit in described), strict=True)
        )
        write_descriptions(transaction, {"names": names, "titles": titles, "texts": texts})
    return added
