"""The application: every route, behind the guard."""

import asyncio
import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from folkgraph import __version__
from folkgraph.jobs.live.follower import Live
from folkgraph.web.guard import Guard, Tokens
from folkgraph.web.problems import answer_problems
from folkgraph.web.requests import QuestionRoute
from folkgraph.web.routes import edits, rankings, status, suggestions
from folkgraph.web.service import Service

_STATIC = Path(__file__).with_name("static")
_TYPES = {".css": "text/css", ".html": "text/html", ".js": "text/javascript", ".svg": "image/svg+xml"}


def create_app(live: Live, tokens: Tokens) -> FastAPI:
    service = Service(live)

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
        version=__version__,
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.router.route_class = QuestionRoute
    for routes in (suggestions, rankings, edits, status):
        routes.add_routes(app, service)
    _add_pages(app)
    answer_problems(app)
    app.add_middleware(Guard, tokens=tokens, metrics=service.metrics)
    _describe_the_rest(app.openapi())
    return app


def _describe_the_rest(description: dict[str, Any]) -> None:
    """Add to FastAPI's own copy what it knows nothing of: the guard's tokens, and Uvicorn's limit."""
    description["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    description["security"] = [{"token": []}]
    description["paths"]["/healthz"]["get"]["security"] = []
    too_long = {"description": "The URL is over 64 KiB.", "content": {"text/plain": {}}}
    for operations in description["paths"].values():
        if "get" in operations:
            operations["get"]["responses"]["400"] = too_long
            for parameter in operations["get"].get("parameters", ()):  # a URL can leave a field out, but has no null
                options = [each for each in parameter["schema"].get("anyOf", ()) if each != {"type": "null"}]
                if len(options) == 1:
                    parameter["schema"] = options[0] | {k: v for k, v in parameter["schema"].items() if k != "anyOf"}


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
