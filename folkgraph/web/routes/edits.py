"""The routes that write."""

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import MISSING, asdict
from datetime import UTC, datetime
from functools import partial
from typing import TypeVar

from fastapi import FastAPI, Response
from pydantic import Field
from typing_extensions import TypedDict

from folkgraph.errors import UnknownNameError
from folkgraph.jobs.patches import Patch
from folkgraph.questions.documents import stored_name
from folkgraph.questions.requests import about, described, request
from folkgraph.settings import KINDS, Kind
from folkgraph.web import limits
from folkgraph.web.problems import Refusal
from folkgraph.web.requests import Fields, Line, Name, Text, Time
from folkgraph.web.service import Service, answer, gives

Report = TypeVar("Report")

_WAIT_FOR_MEMORY = 1.0  # seconds; after that a committed write is acknowledged as not yet visible
_REFUSALS = 400, 403, 409, 413, 503


class PostKey(Fields):
    user: Name
    resource: Name


class PostRemoval(PostKey):
    """An empty or null `tags` is refused, so that a list that came out empty never removes a post."""

    tags: list[Name] = Field(
        default_factory=list,
        min_length=1,
        max_length=limits.TAGS_IN_POST,
        description="Only these go. Leave the field out to remove the whole post.",
    )


class NewPost(PostKey):
    tags: list[Name] = Field(min_length=1, max_length=limits.TAGS_IN_POST)
    title: Line | None = Field(None, description="The resource's title, for everyone.")
    text: Text | None = Field(None, description="The resource's description or body, for everyone.")
    time: Time | None = Field(None, description="When the tags were given; by default, now.")

    def patch(self, *, replace: bool) -> Patch:
        at = self.time or datetime.now(UTC)
        return Patch(self.user, self.resource, tuple(self.tags), replace, self.title, at, text=self.text)


class PostWritten(TypedDict):
    """The write is committed. `visible` says whether answers already hold it."""

    added: int
    removed: int
    visible: bool


@request
class NameRemoval:
    name: str = described(MISSING, "What goes, with all its assignments.")
    dry_run: bool = described(False, "Only count `assignments` and `posts_affected`.")


class NameRemoved(TypedDict):
    """`posts`, `users`, `tags` and `resources` count those that lost their last assignment, and so went too."""

    assignments: int
    posts_affected: int
    posts: int
    users: int
    tags: int
    resources: int
    kept: int
    atomic: bool
    dry_run: bool


class TagMerge(Fields):
    tags: list[Name] = Field(min_length=1, max_length=limits.SEEDS, description="The tags that go.")
    into: Name = Field(description="The tag that stays. It may be new.")
    dry_run: bool = Field(False, strict=True, description="Only say how much would move.")


class TagsMerged(TypedDict):
    """The `aliases` now lead to `tag`. `duplicates` were on a post that had it already."""

    aliases: list[str]
    tag: str
    assignments_moved: int
    duplicates: int
    atomic: bool
    dry_run: bool


def add_routes(app: FastAPI, service: Service) -> None:
    @app.post("/api/posts", **gives(PostWritten, *_REFUSALS))
    async def add_tags(post: NewPost) -> Response:
        """Add tags to a post, which may be new."""
        return await _write(service, post.patch(replace=False))

    @app.put("/api/posts", **gives(PostWritten, *_REFUSALS))
    async def replace_tags(post: NewPost) -> Response:
        """Make these the post's only tags."""
        return await _write(service, post.patch(replace=True))

    @app.delete("/api/posts", **gives(PostWritten, 404, *_REFUSALS))
    async def remove_post(post: PostRemoval) -> Response:
        """Remove some of a post's tags, or without `tags` the whole post."""
        patch = Patch(post.user, post.resource, tuple(post.tags), replace=not post.tags, remove=bool(post.tags))
        return await _write(service, patch)

    @app.post("/api/tags/merge", **gives(TagsMerged, 404, *_REFUSALS))
    async def merge_tags(merge: TagMerge) -> Response:
        """Give the assignments of some tags to another. Later writes and questions follow."""
        work = partial(service.live.merge_tags, merge.tags, merge.into, dry_run=merge.dry_run)
        merged = await _edited(service, work, "tag", merge.tags, "tags")
        return answer({**asdict(merged), "dry_run": merge.dry_run}, service.live.state)

    for kind in KINDS:
        _add_removal(app, service, kind)


def _add_removal(app: FastAPI, service: Service, kind: Kind) -> None:
    summary = f"Remove a {kind} with all its assignments. The answer comes once reads no longer hold it."

    @app.delete(f"/api/{kind}s", name=f"remove_{kind}", description=summary, **gives(NameRemoved, 404, *_REFUSALS))
    async def remove(asked: NameRemoval) -> Response:
        work = partial(service.live.remove, kind, asked.name, dry_run=asked.dry_run)
        return answer(asdict(await _edited(service, work, kind, [asked.name], "name")), service.live.state)


async def _edited(service: Service, work: Callable[[], Report], kind: Kind, names: Iterable[str], field: str) -> Report:
    def edit() -> Report:
        try:
            return work()
        except UnknownNameError:
            for name in names:  # for the nearest names, which the database does not offer
                stored_name(service.live.state.view.vocabulary, kind, name, field)
            raise

    return await _in_turn(service, edit, field)


async def _in_turn(service: Service, work: Callable[[], Report], field: str) -> Report:
    if not service.live.state.writable:
        raise Refusal(409, "This server only reads: its data comes from a file, or through a saved mapping.")
    with about(field):
        return await service.writes.run(work)


async def _write(service: Service, patch: Patch) -> Response:
    written = await _in_turn(service, partial(service.live.write, patch), "tags" if patch.tags else "resource")
    done, _ = await asyncio.wait([asyncio.wrap_future(written.visible)], timeout=_WAIT_FOR_MEMORY)
    return answer(PostWritten(added=written.added, removed=written.removed, visible=bool(done)), service.live.state)
