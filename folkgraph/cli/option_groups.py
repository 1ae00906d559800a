"""Options that belong together, declared once as the fields of a dataclass: a question's request, or one of ours."""

import functools
import inspect
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import MISSING, Field, fields
from typing import Annotated, Any

import typer

from folkgraph.questions.requests import FieldError, Names

Command = Callable[..., None]


def with_option_group(name: str, group: type[Any]) -> Callable[[Command], Command]:
    """Replace a command's parameter `name` by the group's options, except those that the command has itself."""

    def decorate(command: Command) -> Command:
        signature = inspect.signature(command, eval_str=True)
        own = list(signature.parameters.values())
        added = [_parameter(field) for field in fields(group) if field.name not in signature.parameters]
        position = list(signature.parameters).index(name)
        parameters = [*own[:position], *added, *own[position + 1 :]]

        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            with wrong_usage():
                values = group(**{parameter.name: arguments.pop(parameter.name) for parameter in added})
            command(**{name: values}, **arguments)

        run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


@contextmanager
def wrong_usage() -> Iterator[None]:
    """A request that fails its own checks in this block gives exit code 2, and starts nothing."""
    try:
        yield
    except FieldError as error:
        message, option = _with_options(str(error)), _option(error.field.partition(".")[0])
        raise typer.BadParameter(message, param_hint=None if option in message else option) from None


def _parameter(field: Field[Any]) -> inspect.Parameter:
    annotation: Any = field.type
    if about := field.metadata:
        help = _with_options(about["description"]) + " Repeatable." * (field.type == Names)
        annotation = Annotated[annotation, typer.Option(_option(field.name), help=help, metavar=about["metavar"])]
    default = inspect.Parameter.empty if field.default is MISSING else field.default
    return inspect.Parameter(field.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _option(field: str) -> str:
    return "-k" if field == "k" else f"--{field.replace('_', '-')}"


def _with_options(text: str) -> str:
    """A request's texts name its fields in backticks."""
    return re.sub(r"`(\w+)`", lambda field: _option(field[1]), text)
