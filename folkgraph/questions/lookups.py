"""What is looked up and not solved: names for some letters, edges, and posts. The data may be empty."""

import numpy as np
from numpy.typing import NDArray

from folkgraph.data.posts import to_datetime
from folkgraph.questions.answers import Edge, EdgeList, Lists, PostPage, Spellings, StoredPost
from folkgraph.questions.details import names_document
from folkgraph.questions.documents import stored_name, titled_lists
from folkgraph.questions.requests import FieldError, Lengths, Names, about, described, request
from folkgraph.questions.view import View
from folkgraph.settings import KINDS, Kind, check_k, check_offset


@request
class Complete(Lengths):
    q: str = described("", "The letters typed so far.")


@request
class Among:
    tag: Names = described(None, "A tag.")
    user: Names = described(None, "A user.")
    resource: Names = described(None, "A resource.")


@request
class PostsOf:
    user: str | None = described(None, "Only this user's posts.")
    resource: str | None = described(None, "Only the posts on this resource.")
    k: int = described(50, "The length of a page.")
    offset: int = described(0, "Skip this many posts.")

    def __post_init__(self) -> None:
        if self.user is None and self.resource is None:
            raise FieldError("user", "Say whose posts, with `user`, or on what, with `resource`. Both name one post.")
        with about("k"):
            check_k(self.k)
        with about("offset"):
            check_offset(self.offset)


def complete(view: View, asked: Complete) -> Lists:
    return titled_lists(view.vocabulary, {kind: view.complete(kind, asked.q, asked.k) for kind in asked.kinds})


def names(view: View, asked: Among) -> Spellings:
    return names_document(view.data, view.aliases, {kind: getattr(asked, kind) or () for kind in KINDS})


def edges(view: View, asked: Among) -> EdgeList:
    """Each pair that shares assignments, once, with how many."""
    firsts = dict(zip(KINDS, (0, view.counts.users, view.counts.users + view.counts.tags), strict=True))
    named: dict[int, tuple[Kind, str]] = {}
    for kind in KINDS:
        for typed in getattr(asked, kind) or ():
            name = stored_name(view.vocabulary, kind, typed, kind)
            named[firsts[kind] + view.vocabulary.require(kind, name)] = kind, name
    found: list[Edge] = []
    for position, index in enumerate(indexes := sorted(named)):
        solver, kind = view.ranker.tables.solver(view.solving.damping), named[index][0]
        columns, weights = solver.neighbours(solver.layout.node(kind, index - firsts[kind]))
        among = np.isin(columns, indexes[:position])
        for other, weight in zip(columns[among].tolist(), weights[among].tolist(), strict=True):
            ends = named[other], named[index]
            found.append({"ends": [{"kind": kind, "name": name} for kind, name in ends], "weight": weight})
    return {"edges": found}


def posts(view: View, asked: PostsOf) -> PostPage:
    """Newest first. A name that is unknown has no posts."""
    found = _matching(view, asked) if not view.is_empty else np.empty(0, np.intp)
    page = found[asked.offset :][: asked.k].tolist()
    answer: PostPage = {"posts": [_post(view, post) for post in page], "total": len(found)}
    if asked.user is None or asked.resource is None:
        return answer
    tags = _post(view, int(found[0]))["tags"] if len(found) else []
    answer |= {"user": asked.user, "resource": asked.resource, "tags": tags}
    if (resource := view.vocabulary.find("resource", asked.resource)) is not None:
        if view.data.titles is not None and (title := view.data.titles[resource].as_py()):
            answer["title"] = title
        if view.data.texts is not None and (text := view.data.texts[resource].as_py()):
            answer["text"] = text
    return answer


def _matching(view: View, asked: PostsOf) -> NDArray[np.intp]:
    stored, find = view.posts, view.vocabulary.find
    first, end = 0, len(stored)
    if asked.user is not None:
        user = find("user", asked.user)
        first, end = (0, 0) if user is None else stored.users.searchsorted(np.array([user, user + 1], np.int32))
    if asked.resource is None:
        found = np.arange(first, end)
    else:
        resource = find("resource", asked.resource)
        found = first + np.flatnonzero(stored.resources[first:end] == (-1 if resource is None else resource))
    return found[np.argsort(~stored.sortable_times[found], kind="stable")]


def _post(view: View, post: int) -> StoredPost:
    data, stored = view.data, view.posts
    resource, time = int(stored.resources[post]), to_datetime(int(stored.times[post]))
    found: StoredPost = {
        "user": data.users[int(stored.users[post])],
        "resource": data.resources[resource],
        "tags": data.tags.take(data.tag_ids[stored.starts[post] : stored.starts[post + 1]]),
        "time": time.isoformat().replace("+00:00", "Z") if time else None,
    }
    if data.titles is not None and (title := data.titles[resource].as_py()):
        found["title"] = title
    return found
