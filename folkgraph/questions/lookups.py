"""What is looked up and not solved: names for some letters, edges, and posts. The data may be empty."""

import numpy as np

from folkgraph.data.posts import to_datetime
from folkgraph.data.times import NO_TIME
from folkgraph.data.triples import Triples
from folkgraph.questions.answers import Edge, EdgeList, Lists, PostPage, Spellings, StoredPost
from folkgraph.questions.details import names_document
from folkgraph.questions.documents import stored_name, titled_lists
from folkgraph.questions.requests import FieldError, Lengths, Names, about, described, request
from folkgraph.questions.view import View
from folkgraph.settings import KINDS, Kind, check_k, check_offset

_NO_IDS = np.empty(0, np.int32)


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
    return names_document(view.changed, view.aliases, {kind: getattr(asked, kind) or () for kind in KINDS})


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
    named: dict[Kind, str | None] = {"user": asked.user, "resource": asked.resource}
    ids = {kind: view.vocabulary.find(kind, name) for kind, name in named.items() if name is not None}
    user, resource = ids.get("user"), ids.get("resource")
    found, times = (
        (Triples(*[_NO_IDS] * 3), np.empty(0, np.int64))
        if None in ids.values()
        else view.changed.assignments(user, resource)
    )
    starts = np.flatnonzero(
        np.diff(found.users, prepend=-1, append=-1) | np.diff(found.resources, prepend=-1, append=-1)
    )
    times = np.minimum.reduceat(times, starts[:-1])
    page = np.argsort(~np.where(times == NO_TIME, -NO_TIME, times), kind="stable")[asked.offset :][: asked.k]
    listed = [_post(view, found.select(np.arange(*starts[post : post + 2])), int(times[post])) for post in page]
    answer: PostPage = {"posts": listed, "total": len(times)}
    if asked.user is None or asked.resource is None:
        return answer
    answer |= {"user": asked.user, "resource": asked.resource, "tags": view.vocabulary.tags.take(found.tags)}
    if resource is not None:
        ((title, text),) = view.changed.captions_of(np.array([resource]))
        if title:
            answer["title"] = title
        if text:
            answer["text"] = text
    return answer


def _post(view: View, assignments: Triples, microseconds: int) -> StoredPost:
    vocabulary, time = view.vocabulary, to_datetime(microseconds)
    found: StoredPost = {
        "user": vocabulary.users[int(assignments.users[0])],
        "resource": vocabulary.resources[int(assignments.resources[0])],
        "tags": vocabulary.tags.take(assignments.tags),
        "time": time.isoformat().replace("+00:00", "Z") if time else None,
    }
    if title := view.changed.captions_of(assignments.resources[:1])[0][0]:
        found["title"] = title
    return found
