"""Options that several commands share, and groups of them, each declared once as the fields of a dataclass."""

import functools
import inspect
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import MISSING, Field, fields
from pathlib import Path
from typing import Annotated, Any

import typer

from folkgraph.errors import InputError
from folkgraph.questions.requests import FieldError, Names
from folkgraph.settings import DAMPING, TOLERANCE, check_k, check_solver

Command = Callable[..., None]


def checked(check: Callable[[Any], None]) -> Callable[[Any], Any]:
    """One of the library's checks as a parser's callback, so that a bad value is wrong usage and starts nothing."""

    def callback(value: Any) -> Any:
        try:
            if value is not None:
                check(value)
        except InputError as error:
            raise typer.BadParameter(str(error)) from None
        return value

    return callback


AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
K = Annotated[int, typer.Option("-k", callback=checked(check_k), help="The length of each list.")]
Damping = Annotated[
    float,
    typer.Option(
        callback=checked(lambda damping: check_solver(damping, TOLERANCE)),
        help="The share of a node's weight that flows to its neighbours: at least 0 and below 1.",
    ),
]
Tolerance = Annotated[
    float,
    typer.Option(
        callback=checked(lambda tolerance: check_solver(DAMPING, tolerance)),
        help="The largest L1 error that the scores may have.",
    ),
]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Use the workers of this Dask scheduler.")]
Candidates = Annotated[Path | None, typer.Option(metavar="FILE", help="More candidates, one on each line.")]
Embed = Annotated[bool, typer.Option("--embed", help="Add a sentence embedding. The first use downloads its model.")]
Encoder = Annotated[
    str | None, typer.Option(metavar="NAME|FOLDER", help="Embed with another model, such as multilingual.")
]


def with_candidates(typed: list[str] | None, file: Path | None) -> list[str] | None:
    if file is None:
        return typed
    from folkgraph.data.files.sources import read_names

    return [*(typed or ()), *read_names(file)]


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
