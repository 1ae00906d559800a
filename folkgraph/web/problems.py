"""Every failure as one kind of answer: a status, a message and the field at fault."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.routing import Route

from folkgraph.errors import ConvergenceError, DatabaseError, FolkGraphError, ServerError, UnknownNameError
from folkgraph.web.queues import BusyError

_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}, 503: {"Retry-After": "1"}}
_log = logging.getLogger(__name__)


class Refusal(Exception):
    def __init__(self, status: int, detail: str, field: str | None = None) -> None:
        super().__init__(detail)
        self.status, self.detail, self.field = status, detail, field

    def response(self) -> JSONResponse:
        # A message may quote input that is not valid Unicode.
        detail, field = (text and text.encode(errors="replace").decode() for text in (self.detail, self.field))
        return JSONResponse({"detail": detail, "field": field}, self.status, _HEADERS.get(self.status))


@contextmanager
def about(field: str) -> Iterator[None]:
    """Blame a field for the library's errors in this block."""
    try:
        yield
    except FolkGraphError as error:
        raise _refusal(error, field) from None


def answer_problems(app: FastAPI) -> None:
    for known in (FolkGraphError, BusyError, RequestValidationError, HTTPException):
        app.add_exception_handler(known, _answer)


async def _answer(request: Request, error: Exception) -> JSONResponse:
    if not isinstance(error, HTTPException):
        return _refusal(error).response()
    response = Refusal(error.status_code, error.detail, "body" if error.status_code == 400 else None).response()
    if error.status_code == 405:  # Starlette would name only the methods of the path's first route
        routes = (route for route in request.app.routes if isinstance(route, Route) and route.path == request.url.path)
        response.headers["Allow"] = (
            ", ".join(sorted({verb for route in routes for verb in route.methods or ()})) or "GET"
        )
    return response


def _refusal(error: Exception, field: str | None = None) -> Refusal:
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        field = "body" if first["type"] == "json_invalid" else ".".join(map(str, first["loc"][1:])) or first["loc"][0]
        return Refusal(422, f"{field}: {first['msg'].removeprefix('Value error, ')}", field)
    if isinstance(error, BusyError):
        return Refusal(429, str(error))
    if isinstance(error, DatabaseError | ServerError | ConvergenceError):
        _log.warning("A request failed: %s", error)
        return Refusal(503, str(error))
    return Refusal(404 if isinstance(error, UnknownNameError) else 422, str(error), field)
