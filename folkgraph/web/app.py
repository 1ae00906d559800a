"""The application: every route, behind the guard."""

import asyncio
import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

import numpy as np
from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse, JSONResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST

from folkgraph.jobs.live import Live
from folkgraph.methods.catalogue import METHODS
from folkgraph.questions.documents import Document
from folkgraph.web import answers, exploring, posting, suggesting
from folkgraph.web.guard import Guard
from folkgraph.web.metrics import Metrics
from folkgraph.web.problems import answer_problems
from folkgraph.web.query_route import QueryRoute
from folkgraph.web.service import Service, answer, database_of, problems
from folkgraph.web.tokens import Tokens

_STATIC = Path(__file__).with_name("static")
_TYPES = {".css": "text/css", ".html": "text/html", ".js": "text/javascript", ".svg": "image/svg+xml"}


def create_app(live: Live, tokens: Tokens) -> FastAPI:
    service = Service(live)
    metrics = Metrics(live, service.queues)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        for queue in service.queues:
            queue.start()
        with suppress(asyncio.CancelledError):  # a second Ctrl+C
            yield
        for queue in service.queues:
            queue.close()

    # FastAPI's own documentation pages load their scripts from the internet, so /docs is a page of ours.
    app = FastAPI(
        title="folkgraph",
        summary="Tag suggestions, topics and explanations by FolkRank.",
        version=version("folkgraph"),
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.router.route_class = QueryRoute
    for routes in (suggesting, exploring, posting):
        routes.add_routes(app, service)
    _add_state_routes(app, live, metrics)
    _add_pages(app)
    answer_problems(app)
    app.add_middleware(Guard, tokens=tokens, metrics=metrics)
    _describe_the_rest(app.openapi())
    return app


def _describe_the_rest(description: Document) -> None:
    """Add to FastAPI's own copy what it knows nothing of: the guard's tokens, and Uvicorn's limit."""
    description["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    description["security"] = [{"token": []}]
    description["paths"]["/healthz"]["get"]["security"] = []
    too_long = {"description": "The URL is over 64 KiB.", "content": {"text/plain": {}}}
    for operations in description["paths"].values():
        if "get" in operations:
            operations["get"]["responses"]["400"] = too_long


def _add_state_routes(app: FastAPI, live: Live, metrics: Metrics) -> None:
    @app.get("/api/status", response_model=answers.Status, responses=problems(401))
    async def status(request: Request) -> Response:
        """What is in memory, the settings, and what this token may do."""
        state = live.state
        document: Document = {**asdict(state.view.counts), "stale": state.stale, **asdict(state.view.solving)}
        for key, time in zip(("first_time", "last_time"), state.view.time_span or (None, None), strict=True):
            document[key] = None if time is None else f"{np.datetime64(time, 'us').astype('datetime64[s]')}Z"
        access = request.scope["access"] if state.writable else "read"
        document |= {"methods": list(METHODS), "access": access, "problem": state.problem}
        return answer(document, state)

    @app.get("/healthz", response_model=answers.Health)
    async def health() -> Response:
        """200 while reads are answered, also with Neo4j down. It needs no token."""
        return JSONResponse({"status": "ok", "database": database_of(live.state)})

    @app.get("/metrics", response_class=PlainTextResponse, responses={401: {"description": "No valid token."}})
    async def prometheus_metrics() -> Response:
        """Metrics in Prometheus's text format."""
        return Response(metrics.text(), media_type=CONTENT_TYPE_LATEST)


def _add_pages(app: FastAPI) -> None:
    # On Windows, Python takes types from the registry, and a browser runs no script that is called plain text.
    for suffix, media_type in _TYPES.items():
        mimetypes.add_type(media_type, suffix)

    @app.get("/", include_in_schema=False)
    async def explorer() -> Response:
        return FileResponse(_STATIC / "index.html")

    @app.get("/docs", include_in_schema=False)
    async def reference() -> Response:
        return FileResponse(_STATIC / "reference.html")

    app.mount("/static", StaticFiles(directory=_STATIC))
