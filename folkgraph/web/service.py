"""What the routes share: the data in memory, the queues and the form of an answer."""

import time
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import cache
from types import new_class
from typing import Any, Literal

from fastapi import Response
from pydantic_core import to_json
from typing_extensions import TypedDict

from folkgraph.jobs.live.follower import Live, State
from folkgraph.questions.view import View
from folkgraph.ranking.solver.kernels.lanes import LANES
from folkgraph.threads import THREADS
from folkgraph.web import limits
from folkgraph.web.metrics import Metrics
from folkgraph.web.problems import Problem
from folkgraph.web.queues import WorkQueue

Document = Mapping[str, object]

_PROBLEMS = {
    400: "The body is not JSON.",
    401: "The token is missing or wrong.",
    403: "The token can only read.",
    404: "A name or a post is unknown.",
    409: "The data comes from a file or through a saved mapping, so it takes no writes.",
    413: "The body is too large.",
    422: "A field is invalid.",
    429: "The queue is full.",
    503: "Neo4j cannot be reached, or refused.",
}


class Freshness(TypedDict):
    """The answer holds every write from before `as_of`. `version` counts the server's changes of data."""

    as_of: datetime
    age_seconds: float
    version: int
    database: Literal["up", "down"]


class _Fresh(TypedDict):
    freshness: Freshness


class Service:
    """Each kind of work has its own queue, so that a slow analysis or a stuck write holds up no suggestion."""

    def __init__(self, live: Live) -> None:
        self.live = live
        self.suggestions = WorkQueue("suggestions", threads=THREADS, capacity=limits.WAITING_SUGGESTIONS, block=LANES)
        self.other_methods = WorkQueue("queries", threads=THREADS, capacity=limits.WAITING_SUGGESTIONS, block=LANES)
        self.look_ups = WorkQueue("look-ups", threads=2, capacity=limits.WAITING_SUGGESTIONS)
        self.analyses = WorkQueue("analyses", threads=max(2, THREADS // 2), capacity=limits.WAITING_ANALYSES)
        self.writes = WorkQueue("writes", threads=1, capacity=limits.WAITING_WRITES, block=32, linger=0.008)
        self.queues = [self.suggestions, self.other_methods, self.look_ups, self.analyses, self.writes]
        self.metrics = Metrics(live, self.queues)

    async def computed(self, queue: WorkQueue, work: Callable[[View], Document]) -> Response:
        state = self.live.state
        return await queue.run(lambda: answer(work(state.view), state))


def answer(document: Document, state: State) -> Response:
    """A `Response`, so that FastAPI neither validates nor copies the document."""
    freshness: Freshness = {
        "as_of": datetime.fromtimestamp(state.as_of, UTC),
        "age_seconds": round(max(0.0, time.time() - state.as_of), 3),
        "version": state.version,
        "database": database_of(state),
    }
    return Response(to_json({**document, "freshness": freshness}), media_type="application/json")


def database_of(state: State) -> Literal["up", "down"]:
    return "down" if state.problem else "up"


def gives(document: type, *refusals: int) -> dict[str, Any]:
    """For OpenAPI: what a route gives to `answer`, and its statuses besides those that all routes have."""
    statuses = sorted({401, 422, 429, *refusals})
    responses = {status: {"model": Problem, "description": _PROBLEMS[status]} for status in statuses}
    return {"response_model": _with_freshness(document), "responses": responses}


@cache
def _with_freshness(document: type) -> type:
    members = {"__doc__": document.__doc__, "__module__": __name__}
    return new_class(f"{document.__name__}Answer", (document, _Fresh), exec_body=lambda body: body.update(members))
