"""Every failure as one kind of answer: a status, a message and the field at fault."""

import logging
from typing import NotRequired

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.routing import Route
from typing_extensions import TypedDict

from folkgraph.errors import ConvergenceError, DatabaseError, FolkGraphError, ServerError, UnknownNameError
from folkgraph.questions.answers import Node
from folkgraph.questions.requests import FieldError, UnknownFieldError
from folkgraph.web.queues import BusyError

_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}, 503: {"Retry-After": "1"}}
_log = logging.getLogger(__name__)


class Problem(TypedDict):
    """For a name that is `unknown`, `nearest` lists those that are spelled much like it."""

    detail: str
    field: str | None
    unknown: NotRequired[Node]
    nearest: NotRequired[list[Node]]


class Refusal(Exception):
    def __init__(self, status: int, detail: str, field: str | None = None) -> None:
        super().__init__(detail)
        # A message may quote input that is not valid Unicode.
        self.status, self.problem = status, Problem(detail=_valid(detail), field=field and _valid(field))

    def response(self) -> JSONResponse:
        return JSONResponse(self.problem, self.status, _HEADERS.get(self.status))


def _valid(text: str) -> str:
    return text.encode(errors="replace").decode()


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


def _refusal(error: Exception) -> Refusal:
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        field = "body" if first["type"] == "json_invalid" else ".".join(map(str, first["loc"][1:])) or first["loc"][0]
        return Refusal(422, f"{field}: {first['msg'].removeprefix('Value error, ')}", field)
    if isinstance(error, BusyError):
        return Refusal(429, str(error))
    if isinstance(error, DatabaseError | ServerError | ConvergenceError):
        _log.warning("A request failed: %s", error)
        return Refusal(503, str(error))
    status = 404 if isinstance(error, UnknownNameError) else 422
    refusal = Refusal(status, str(error), error.field if isinstance(error, FieldError) else None)
    if isinstance(error, UnknownFieldError) and error.unknown:
        refusal.problem |= {"unknown": error.unknown, "nearest": list(error.nearest)}
    return refusal
