"""Turns a command's errors into a message and exit code 1, and gives every command `--debug`."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from folkgraph.cli.output import note
from folkgraph.cli.process import with_files_expanded
from folkgraph.errors import FolkGraphError

_Debug = Annotated[bool, typer.Option("--debug", help="Show the traceback of an error.")]
_ADDED = [
    inspect.Parameter("debug", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=_Debug),
    inspect.Parameter("root_context", inspect.Parameter.KEYWORD_ONLY, annotation=typer.Context),
]


def report_failures(app: typer.Typer) -> None:
    """Call it once, when all commands and groups are registered."""
    for command in app.registered_commands:
        if command.callback:
            command.callback = _reporting(command.callback)
    for group in app.registered_groups:
        if group.typer_instance:
            report_failures(group.typer_instance)


def _reporting(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def run(*, debug: bool, root_context: typer.Context, **options: Any) -> None:
        try:
            command(**with_files_expanded(options))
        except (typer.Exit, typer.Abort, typer.BadParameter, BrokenPipeError):
            raise
        except Exception as error:
            if debug or root_context.find_root().params.get("debug"):
                raise
            note(f"Error: {_explain(error)}")
            raise typer.Exit(1) from None

    signature = inspect.signature(command)
    run.__signature__ = signature.replace(parameters=[*signature.parameters.values(), *_ADDED])  # type: ignore[attr-defined]
    run.__annotations__ = command.__annotations__ | {added.name: added.annotation for added in _ADDED}
    return run


def _explain(error: Exception) -> str:
    if isinstance(error, FolkGraphError | OSError):
        return str(error)
    if isinstance(error, MemoryError):
        return "Out of memory. Close other programs, or use a machine with more."
    return f"{type(error).__name__}: {error}\nThis is a fault in folkgraph. Add --debug to see where."
