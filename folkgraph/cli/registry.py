"""Every command, in the order of `--help`. Each gets `--debug`, and its errors become a message and exit code 1."""

import inspect
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from typing import Annotated, Any

import typer

from folkgraph import __version__
from folkgraph.cli.output import note
from folkgraph.cli.process import with_files_expanded
from folkgraph.errors import FolkGraphError

_Debug = Annotated[bool, typer.Option("--debug", help="Show the traceback of an error.")]
_ADDED = [
    inspect.Parameter("debug", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=_Debug),
    inspect.Parameter("root_context", inspect.Parameter.KEYWORD_ONLY, annotation=typer.Context),
]

# Each with its module in `commands/`. A group is that module's `app`, and any other command the function of its name.
COMMANDS = {
    "demo": "demo",
    "load": "load",
    "rank": "rank",
    "top": "top",
    "recommend": "recommend",
    "related": "related",
    "topic": "topic",
    "trends": "topic",
    "query": "query",
    "status": "status",
    "serve": "serve",
    "evaluate": "evaluate",
    "train": "train",
    "autotag": "autotag",
    "precompute": "precompute",
    "add": "edits",
    "remove": "edits",
    "clear": "edits",
    "check": "check",
    "export": "export",
    "tags": "tags",
    "db": "db",
}


def app_with(*names: str) -> typer.Typer:
    # Plain help, because Rich takes longer to import than everything else that `--help` needs.
    app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False, add_completion=False)
    app.callback()(folkgraph)
    for name in names:
        module = vars(import_module(f"folkgraph.cli.commands.{COMMANDS[name]}"))
        if "app" in module:
            app.add_typer(module["app"], name=name)
        else:
            app.command(context_settings={"auto_envvar_prefix": module.get("ENVIRONMENT_PREFIX")})(module[name])
    report_failures(app)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"folkgraph {__version__}")
        raise typer.Exit


def folkgraph(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
    debug: Annotated[bool, typer.Option("--debug", hidden=True)] = False,
) -> None:
    """FolkRank for tagging data in Neo4j.

    Commands use the server at NEO4J_URI. Without that setting, they start one of their own.
    """
    import logging

    # The driver logs each dropped connection, which is either mended or reported in our own words.
    logging.getLogger("neo4j").addHandler(logging.NullHandler())


def report_failures(app: typer.Typer) -> None:
    """Call it when all commands and groups are registered."""
    for command in app.registered_commands:
        if command.callback and "root_context" not in command.callback.__annotations__:  # groups are shared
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
