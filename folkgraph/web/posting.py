"""The routes of one post."""

import asyncio
from datetime import UTC, datetime
from typing import Annotated

from fastapi import FastAPI, Query, Response

from folkgraph.jobs.patches import Patch, post_rows
from folkgraph.web import answers, asking
from folkgraph.web.problems import Refusal, about
from folkgraph.web.service import Service, answer, problems

_PATH = "/api/posts"
_WAIT_FOR_MEMORY = 1.0  # seconds; after that a committed write is acknowledged as not yet visible


def add_routes(app: FastAPI, service: Service) -> None:
    writing = problems(400, 401, 403, 409, 413, 422, 429, 503)

    @app.get(_PATH, response_model=answers.Post, responses=problems(401, 422))
    async def read_post(asked: Annotated[asking.PostKey, Query()]) -> Response:
        """A post's tags, which are none if there is no such post."""
        state = service.live.state
        data = state.view.data
        tags = data.tags.take(data.tag_ids[post_rows(data, asked.user, asked.resource)])
        return answer({"user": asked.user, "resource": asked.resource, "tags": tags}, state)

    @app.post(_PATH, response_model=answers.Written, responses=writing)
    async def add_tags(post: asking.Post) -> Response:
        """Add tags to a post, which may be new."""
        return await _write(service, _patch(post, replace=False))

    @app.put(_PATH, response_model=answers.Written, responses=writing)
    async def replace_tags(post: asking.Post) -> Response:
        """Make these the post's only tags."""
        return await _write(service, _patch(post, replace=True))

    @app.delete(_PATH, response_model=answers.Written, responses=writing | problems(404))
    async def remove_post(post: asking.Removal) -> Response:
        """Remove some of a post's tags, or without `tags` the whole post."""
        patch = Patch(post.user, post.resource, tuple(post.tags), replace=not post.tags, remove=bool(post.tags))
        return await _write(service, patch)


def _patch(post: asking.Post, *, replace: bool) -> Patch:
    return Patch(post.user, post.resource, tuple(post.tags), replace, post.title, post.time or datetime.now(UTC))


async def _write(service: Service, patch: Patch) -> Response:
    if not service.live.state.writable:
        raise Refusal(409, "This graph is read through a saved mapping, so only your application can change it.")
    with about("tags" if patch.tags else "resource"):
        written = await service.writes.run(lambda: service.live.write(patch))
    done, _ = await asyncio.wait([asyncio.wrap_future(written.visible)], timeout=_WAIT_FOR_MEMORY)
    return answer({"added": written.added, "removed": written.removed, "visible": bool(done)}, service.live.state)
