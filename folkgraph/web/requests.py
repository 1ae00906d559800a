"""From a query string or a body to a question's request. Pydantic checks the types and the server's limits."""

from collections.abc import Callable, Coroutine
from dataclasses import MISSING, fields
from datetime import UTC, datetime
from functools import wraps
from inspect import Parameter, Signature
from typing import Annotated, Any, get_type_hints
from urllib.parse import parse_qs

from fastapi import Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    Strict,
    ValidationError,
    create_model,
)

from folkgraph.data import checked_text, normalise
from folkgraph.data.limits import NAME_BYTES, TEXT_CHARACTERS
from folkgraph.errors import InputError
from folkgraph.methods.catalogue import METHODS
from folkgraph.questions.requests import FieldError, Names
from folkgraph.settings import KINDS
from folkgraph.web import limits

Handler = Callable[[Request], Coroutine[Any, Any, Response]]


def _storable(name: str) -> str:
    if not name.strip():
        raise ValueError("A name cannot be blank")
    if max(len(normalise(name, kind).encode()) for kind in KINDS) > NAME_BYTES:
        raise ValueError(f"A name can have at most {NAME_BYTES:,} bytes")
    return name


def _number_as_text(name: object) -> object:
    """An application's ids are often whole numbers."""
    return str(name) if type(name) is int else name


def _plain(text: str) -> str:
    try:
        return checked_text(text) or ""
    except InputError as error:
        raise ValueError(str(error)) from None


def _iso(time: object) -> datetime:
    """Pydantic would also take a number, and read 2024 as seconds since 1970."""
    if not isinstance(time, str):
        raise ValueError("Write the time as text, such as 2024-01-31T12:00:00Z")
    try:
        moment = datetime.fromisoformat(time)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise ValueError("Write the time in ISO 8601, such as 2024-01-31T12:00:00Z") from None


Line = Annotated[str, Field(max_length=limits.LINE)]
Lines = Annotated[list[Line], Field(max_length=limits.SEEDS)]
Id = Annotated[Line, BeforeValidator(_number_as_text, json_schema_input_type=Line | int)]
Name = Annotated[Id, AfterValidator(_storable)]
Text = Annotated[str, Field(max_length=TEXT_CHARACTERS), AfterValidator(_plain)]
Time = Annotated[datetime, BeforeValidator(_iso)]
_K = Annotated[int, Field(le=limits.K, json_schema_extra={"minimum": 1})]

# What a field's type becomes here, by its name or else by its type. A minimum is the question's own check.
_LIMITED: dict[object, Any] = {
    "k": _K,
    "offset": Annotated[int, Field(le=limits.OFFSET, json_schema_extra={"minimum": 0})],
    "neighbours": Annotated[int, Field(ge=1, le=limits.EXPLAINED)],
    "method": Annotated[Line, Field(json_schema_extra={"enum": list(METHODS)})] | None,
    "candidate": Annotated[list[Line], Field(max_length=limits.CANDIDATES)],
    "text": Text | None,
    str: Line,
    str | None: Line | None,
    Names: Lines,  # a list is given or left out, and never null
    datetime | None: Time | None,
}
_IN_BODIES: dict[object, Any] = {
    "k": Annotated[_K, Strict()],
    "user": Id | None,
    "resource": Id | None,
    bool: Annotated[bool, Strict()],
    float | None: Annotated[float, Strict()] | None,
}


class Fields(BaseModel):
    """A misspelt field is refused, since ignoring it would answer another question."""

    model_config = ConfigDict(extra="forbid")


class QuestionRoute(APIRoute):
    """An endpoint's parameter `asked` gets a request, which is a dataclass: from the body of a POST, else the URL."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        self._question = question = get_type_hints(endpoint).get("asked")
        if question is None:
            super().__init__(path, endpoint, **options)
            return
        in_body = "POST" in options["methods"]
        self._model = _model_of(question, _LIMITED | _IN_BODIES if in_body else _LIMITED)

        @wraps(endpoint)
        async def ask(asked: BaseModel) -> Any:
            request = question(**vars(asked))
            if getattr(request, "explain", False) and request.k > limits.EXPLAINED:
                raise FieldError("explain", f"Lists with explanations go up to k={limits.EXPLAINED}.")
            return await endpoint(request)

        given = self._model if in_body else Annotated[self._model, Query()]
        ask.__signature__ = Signature([Parameter("asked", Parameter.KEYWORD_ONLY, annotation=given)])  # type: ignore[attr-defined]
        super().__init__(path, ask, **options)

    def get_route_handler(self) -> Handler:
        if self.body_field:
            return _refusing_queries(super().get_route_handler())
        if self._question is None:
            return super().get_route_handler()
        lists = {field.name for field in fields(self._question) if field.type == Names}

        # In one validation. FastAPI would inspect each field's type anew for every request.
        async def handle(request: Request) -> Response:
            if request.method == "DELETE" and await request.body():  # a `dry_run` in it would be passed over
                raise FieldError("body", "This route takes its fields in the URL, not in a body.")
            try:
                asked = self._model.model_validate(_fields(request.scope["query_string"], lists))
            except ValidationError as error:
                errors = [{**each, "loc": ("query", *each["loc"])} for each in error.errors()]
                raise RequestValidationError(errors) from None
            response: Response = await self.endpoint(asked)
            return response

        return handle


def _model_of(question: type, types: dict[object, Any]) -> type[BaseModel]:
    made: dict[str, Any] = {
        field.name: (
            types.get(field.name) or types.get(field.type, field.type),
            Field(... if field.default is MISSING else field.default, description=field.metadata["description"]),
        )
        for field in fields(question)
    }
    return create_model(question.__name__, __base__=Fields, **made)


def _refusing_queries(handler: Handler) -> Handler:
    """For a route that reads a body. To pass over `DELETE /api/posts?tags=a` would remove the whole post."""

    async def handle(request: Request) -> Response:
        for name in request.query_params:
            raise FieldError(name, f"{name}: This route takes its fields in the body, not in the URL")
        return await handler(request)

    return handle


def _fields(query_string: bytes, lists: set[str]) -> dict[str, str | list[str]]:
    # Bytes that are not UTF-8 become lone surrogates, which the model refuses by the name of their field.
    given = parse_qs(query_string.decode(errors="surrogateescape"), keep_blank_values=True, errors="surrogateescape")
    for name, values in given.items():
        if len(values) > 1 and name not in lists:
            raise FieldError(name, f"{name}: It is given {len(values)} times, but is no list")
    return {name: values if name in lists else values[0] for name, values in given.items()}
