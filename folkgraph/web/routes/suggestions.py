"""The routes that suggest: tags for a post, related resources, and merges."""

from dataclasses import MISSING, dataclass, field
from threading import Event
from typing import Annotated

from fastapi import FastAPI, Response
from pydantic import Field
from typing_extensions import TypedDict

from folkgraph.methods.catalogue import DEFAULT
from folkgraph.questions import likeness, suggestions
from folkgraph.questions.answers import MergeProposals, RelatedList, Suggestions
from folkgraph.questions.requests import Choice, FieldError, Recommend, RelatedTo, described, request
from folkgraph.questions.view import View
from folkgraph.ranking.queries import Query
from folkgraph.web import limits
from folkgraph.web.requests import Fields, Id, Line, Lines, Text, Time
from folkgraph.web.service import Service, answer, gives


class BatchQuery(Fields):
    user: Id | None = None
    resource: Id | None = None
    tags: Lines = []  # noqa: RUF012, since Pydantic copies it
    title: Line | None = None
    time: Time | None = None
    text: Text | None = None


@request
class Batch(Choice):
    queries: Annotated[list[BatchQuery], Field(max_length=limits.BATCH)] = described(MISSING, "The posts.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.k * len(self.queries) > limits.BATCH_RESULTS:
            raise FieldError("k", f"k times the number of queries can be at most {limits.BATCH_RESULTS:,}.")


class BatchResults(TypedDict):
    results: list[Suggestions]


@dataclass(frozen=True)
class _Block:
    """Queries that wait for equal ones of these are solved together."""

    view: View
    choice: Choice = field(compare=False)
    key: tuple[object, ...]

    @classmethod
    def of(cls, view: View, choice: Choice) -> "_Block":
        candidates = None if choice.candidate is None else tuple(choice.candidate)
        return cls(view, choice, (choice.k, choice.method, choice.min_score, choice.fast, candidates))

    def __call__(self, queries: list[Query]) -> list[Suggestions]:
        return self.view.recommend(self.choice, queries)


def add_routes(app: FastAPI, service: Service) -> None:
    _add_tag_routes(app, service)

    @app.get("/api/related", **gives(RelatedList, 404))
    async def related(asked: RelatedTo) -> Response:
        """Resources like a stored one or a draft, or new to a user, each with a reason."""
        return await service.computed(service.other_methods, lambda view: _related(view, asked))

    @app.post("/api/related", **gives(RelatedList, 400, 404, 413))
    async def related_from_body(asked: RelatedTo) -> Response:
        """The same, for a long text. A token that can only read may use it."""
        return await related(asked)

    @app.get("/api/tags/similar", **gives(MergeProposals, 404))
    async def similar_tags(asked: likeness.SimilarTo) -> Response:
        """Tags that may mean the same. It changes nothing."""
        return await service.computed(service.analyses, lambda view: _similar_tags(view, asked))


def _related(view: View, asked: RelatedTo) -> RelatedList:
    if not view.is_empty or not (asked.user or asked.is_draft):
        return likeness.related(view.ranker, asked)
    return {"resources": [], "unknown": [], "global": bool(asked.user)}


def _similar_tags(view: View, asked: likeness.SimilarTo) -> MergeProposals:
    return likeness.similar_tags(view.ranker, asked) if not view.is_empty or asked.tag else {"pairs": []}


def _add_tag_routes(app: FastAPI, service: Service) -> None:
    @app.get("/api/recommend", **gives(Suggestions))
    async def recommend(asked: Recommend) -> Response:
        """Tags for a post. A user, resource or tag that is new is listed as unknown."""
        state = service.live.state
        view = state.view
        if (asked.fast or asked.explain) and not view.is_empty:  # they share no work, so a block would hold them up
            queue = service.analyses if asked.explain else service.suggestions
            return answer(await queue.run(lambda: suggestions.recommend(view.ranker, asked)), state)
        queue = service.suggestions if (asked.method or view.solving.method) == DEFAULT else service.other_methods
        return answer(await queue.run_combined(_Block.of(view, asked), suggestions.query_of(asked)), state)

    @app.post("/api/recommend", **gives(Suggestions, 400, 413))
    async def recommend_from_body(asked: Recommend) -> Response:
        """The same, for a long text or many candidates. A token that can only read may use it."""
        return await recommend(asked)

    @app.post("/api/recommend/batch", **gives(BatchResults, 400, 413))
    async def recommend_batch(asked: Batch) -> Response:
        """Tags for many posts, in their order."""
        queries, abandoned = [Query(**vars(query)) for query in asked.queries], Event()
        try:
            return await service.computed(
                service.analyses, lambda view: BatchResults(results=view.recommend(asked, queries, abandoned))
            )
        finally:  # also when the request is cancelled, as it is when its client leaves
            abandoned.set()
