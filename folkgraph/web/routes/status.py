"""The routes about the server itself."""

from dataclasses import asdict
from typing import Literal

import numpy as np
from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST
from typing_extensions import TypedDict

from folkgraph.methods.catalogue import METHODS, VARIANT_OF
from folkgraph.web.service import Service, answer, database_of, gives


class ServerState(TypedDict):
    """`method` serves requests that name none. Only the `explained_methods` go with `explain` and `fast`."""

    users: int
    tags: int
    resources: int
    posts: int
    assignments: int
    stale: bool
    first_time: str | None
    last_time: str | None
    damping: float
    variant: str
    tolerance: float
    method: str
    methods: list[str]
    explained_methods: list[str]
    access: Literal["read", "write"]
    problem: str | None


class Health(TypedDict):
    status: Literal["ok"]
    database: Literal["up", "down"]


def add_routes(app: FastAPI, service: Service) -> None:
    @app.get("/api/status", **gives(ServerState))
    async def status(request: Request) -> Response:
        """What is in memory, the settings, and what this token may do."""
        state = service.live.state
        document = {**asdict(state.view.counts), "stale": state.stale, **asdict(state.view.solving)}
        for key, time in zip(("first_time", "last_time"), state.view.changed.time_span or (None, None), strict=True):
            document[key] = None if time is None else f"{np.datetime64(time, 'us').astype('datetime64[s]')}Z"
        document |= {"methods": METHODS, "explained_methods": list(VARIANT_OF), "problem": state.problem}
        return answer({**document, "access": request.scope["access"] if state.writable else "read"}, state)

    @app.get("/healthz", response_model=Health)
    async def health() -> Response:
        """200 while reads are answered, also with Neo4j down. It needs no token."""
        return JSONResponse({"status": "ok", "database": database_of(service.live.state)})

    @app.get("/metrics", response_class=PlainTextResponse, responses={401: {"description": "No valid token."}})
    async def prometheus_metrics() -> Response:
        """Metrics in Prometheus's text format."""
        return Response(service.metrics.text(), media_type=CONTENT_TYPE_LATEST)
