"""The routes that write."""

from collections.abc import Callable, Iterable
from dataclasses import MISSING, asdict
from functools import partial
from typing import TypeVar, cast

from fastapi import FastAPI, Response
from pydantic import Field
from typing_extensions import TypedDict

from folkgraph.errors import UnknownNameError
from folkgraph.jobs.arguments import post_edit, post_removal
from folkgraph.jobs.live.follower import Written
from folkgraph.questions.documents import stored_name
from folkgraph.questions.requests import about, described, request
from folkgraph.settings import KINDS, Kind
from folkgraph.store.native.editing.post_edits import Action, PostEdit
from folkgraph.web import limits
from folkgraph.web.problems import Refusal
from folkgraph.web.requests import Fields, Line, Name, Text, Time
from folkgraph.web.service import Service, answer, gives

Report = TypeVar("Report")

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

    def edit(self, action: Action) -> PostEdit:
        with about("tags"):
            return post_edit(self.user, self.resource, self.tags, action, self.title, self.text, self.time)


class PostWritten(TypedDict):
    """The write is committed. The next answer holds it, unless Neo4j was lost just then and `visible` is false."""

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
        return await _write(service, post.edit("add"))

    @app.put("/api/posts", **gives(PostWritten, *_REFUSALS))
    async def replace_tags(post: NewPost) -> Response:
        """Make these the post's only tags."""
        return await _write(service, post.edit("replace"))

    @app.delete("/api/posts", **gives(PostWritten, 404, *_REFUSALS))
    async def remove_post(post: PostRemoval) -> Response:
        """Remove some of a post's tags, or without `tags` the whole post."""
        with about("tags" if post.tags else "resource"):
            edit = post_removal(post.user, post.resource, post.tags)
        return await _write(service, edit)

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
        removed = await _edited(service, work, kind, [asked.name], "name")
        return answer({field: getattr(removed, field) for field in NameRemoved.__annotations__}, service.live.state)


async def _edited(service: Service, work: Callable[[], Report], kind: Kind, names: Iterable[str], field: str) -> Report:
    def edit() -> Report:
        try:
            return work()
        except UnknownNameError:
            for name in names:  # for the nearest names, which the database does not offer
                stored_name(service.live.state.view.vocabulary, kind, name, field)
            raise

    _require_writable(service)
    with about(field):
        return await service.writes.run(edit)


def _require_writable(service: Service) -> None:
    if not service.live.state.writable:
        raise Refusal(409, "This server only reads: its data comes from a file, or through a saved mapping.")


async def _write(service: Service, edit: PostEdit) -> Response:
    """Those that wait meanwhile share the next transaction. If that is refused, the queue tries each one alone."""
    _require_writable(service)
    with about("tags" if edit.tags else "resource"):
        written = await service.writes.run_combined(service.live.write, edit)
    return answer(cast(Written, written)._asdict(), service.live.state)
