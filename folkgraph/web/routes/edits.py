"""The routes that write."""

import asyncio
from datetime import UTC, datetime

from fastapi import FastAPI, Response
from pydantic import Field
from typing_extensions import TypedDict

from folkgraph.jobs.patches import Patch
from folkgraph.questions.requests import about
from folkgraph.web import limits
from folkgraph.web.problems import Refusal
from folkgraph.web.requests import Fields, Line, Name, Text, Time
from folkgraph.web.service import Service, answer, gives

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


async def _write(service: Service, patch: Patch) -> Response:
    if not service.live.state.writable:
        raise Refusal(409, "This graph is read through a saved mapping, so only your application can change it.")
    with about("tags" if patch.tags else "resource"):
        written = await service.writes.run(lambda: service.live.write(patch))
    done, _ = await asyncio.wait([asyncio.wrap_future(written.visible)], timeout=_WAIT_FOR_MEMORY)
    return answer(PostWritten(added=written.added, removed=written.removed, visible=bool(done)), service.live.state)
