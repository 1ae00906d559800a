"""A quick way from a query string to its model."""

from collections.abc import Callable, Coroutine
from typing import Any, get_origin, get_type_hints
from urllib.parse import parse_qs

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import ValidationError

from folkgraph.web.problems import Refusal

Handler = Callable[[Request], Coroutine[Any, Any, Response]]


class QueryRoute(APIRoute):
    """Reads the parameter `asked` in one validation. FastAPI would inspect each field's type anew for every request."""

    def get_route_handler(self) -> Handler:
        if (model := get_type_hints(self.endpoint).get("asked")) is None:
            plain = super().get_route_handler()
            return _refusing_queries(plain) if self.body_field else plain
        lists = {name for name, field in model.model_fields.items() if get_origin(field.annotation) is list}

        async def handle(request: Request) -> Response:
            try:
                asked = model.model_validate(_fields(request.scope["query_string"], lists))
            except ValidationError as error:
                errors = [{**each, "loc": ("query", *each["loc"])} for each in error.errors()]
                raise RequestValidationError(errors) from None
            response: Response = await self.endpoint(asked)
            return response

        return handle


def _refusing_queries(handler: Handler) -> Handler:
    """For a route that reads a body. To pass over `DELETE /api/posts?tags=a` would remove the whole post."""

    async def handle(request: Request) -> Response:
        for name in request.query_params:
            raise Refusal(422, f"{name}: This route takes its fields in the body, not in the URL", name)
        return await handler(request)

    return handle


def _fields(query_string: bytes, lists: set[str]) -> dict[str, str | list[str]]:
    # Bytes that are not UTF-8 become lone surrogates, which the model refuses by the name of their field.
    given = parse_qs(query_string.decode(errors="surrogateescape"), keep_blank_values=True, errors="surrogateescape")
    for name, values in given.items():
        if len(values) > 1 and name not in lists:
            raise Refusal(422, f"{name}: It is given {len(values)} times, but is no list", name)
    return {name: values if name in lists else values[0] for name, values in given.items()}
