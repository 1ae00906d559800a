"""The routes that suggest tags."""

from dataclasses import dataclass
from threading import Event
from typing import Annotated

import fastapi
from fastapi import FastAPI, Response

from folkgraph.methods.catalogue import DEFAULT
from folkgraph.questions.documents import Document, recommendation_document, with_neighbours_titled
from folkgraph.questions.view import View
from folkgraph.ranking.queries import Query
from folkgraph.ranking.results import Recommendation
from folkgraph.web import answers, asking
from folkgraph.web.problems import Refusal, about
from folkgraph.web.service import Service, answer, problems


@dataclass(frozen=True)
class _Block:
    """Queries that wait for equal ones of these are solved together."""

    view: View
    method: str
    k: int
    fast: bool
    abandoned: Event | None = None

    def __call__(self, queries: list[Query]) -> list[Document]:
        with about("method"):
            found = self.view.recommend(self.method, queries, self.k, fast=self.fast, abandoned=self.abandoned)
        return list(map(_document, queries, found))


def add_routes(app: FastAPI, service: Service) -> None:
    @app.get("/api/recommend", response_model=answers.FreshRecommendation, responses=problems(401, 422, 429))
    async def recommend(asked: Annotated[asking.Recommend, fastapi.Query()]) -> Response:
        """Tags for a post. A user, resource or tag that is new plays no part, and is listed as unknown."""
        query = Query(asked.user, asked.resource, asked.tag, asked.title, asked.time)
        if asked.explain:
            if asked.fast or asked.method != DEFAULT:
                raise Refusal(422, "An explanation needs the method folkrank, without fast.", "explain")
            return await service.computed(service.analyses, lambda view: _explained(view, query, asked.k))
        state = service.live.state
        queue = service.suggestions if asked.method == DEFAULT else service.other_methods
        block = _Block(state.view, asked.method, asked.k, asked.fast)
        # Fast queries share no work, so a block would only keep them from the other threads.
        found = queue.run(lambda: block([query])[0]) if asked.fast else queue.run_combined(block, query)
        return answer(await found, state)

    @app.post(
        "/api/recommend/batch", response_model=answers.Recommendations, responses=problems(400, 401, 413, 422, 429)
    )
    async def recommend_batch(batch: asking.Batch) -> Response:
        """Tags for many posts, in their order."""
        queries = [Query(each.user, each.resource, each.tags, each.title, each.time) for each in batch.queries]
        abandoned = Event()
        try:
            return await service.computed(
                service.analyses,
                lambda view: {"results": _Block(view, batch.method, batch.k, batch.fast, abandoned)(queries)},
            )
        finally:  # also when the request is cancelled, as it is when its client leaves
            abandoned.set()


def _document(query: Query, recommendation: Recommendation) -> Document:
    return {"user": query.user, "resource": query.resource, **recommendation_document(recommendation)}


def _explained(view: View, query: Query, k: int) -> Document:
    if not len(view.data):
        return _Block(view, DEFAULT, k, False)([query])[0]
    found = view.ranker.recommend(query.user, query.resource, k, tags=query.tags, title=query.title, explain=True)
    return with_neighbours_titled(view.data, _document(query, found), ["tag"])
