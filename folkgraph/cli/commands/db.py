"""`folkgraph db`: the managed Neo4j."""

import os
import shlex
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from folkgraph.cli.options import Yes
from folkgraph.cli.output import confirm, counted

if TYPE_CHECKING:
    from folkgraph.jobs.managed import Managed
    from folkgraph.localdb import ManagedServer, ServerStatus
    from folkgraph.store.state import Sizes

app = typer.Typer(help="Manage the Neo4j that folkgraph runs when NEO4J_URI is unset.", no_args_is_help=True)
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]


@app.command()
def start(as_json: AsJson = False) -> None:
    """Start the managed Neo4j, downloading it the first time."""
    with _server() as server:
        # Settings that `db env` printed still mean the managed server.
        if _own_uri() and _own_uri() != server.status().uri:
            from folkgraph.errors import ServerError

            raise ServerError("NEO4J_URI names a server of your own. Unset it to start the managed one.")
        server.start()
    _show(server.status(), as_json)


@app.command()
def stop(as_json: AsJson = False) -> None:
    """Stop the managed Neo4j. Its data stays."""
    with _server() as server:
        server.stop()
    _show(server.status(), as_json)


@app.command()
def status(as_json: AsJson = False) -> None:
    """Say whether the managed Neo4j runs, and where."""
    with _server() as server:
        found = server.status()
    _show(found, as_json)


@app.command()
def env(as_json: AsJson = False) -> None:
    """Print the NEO4J_* settings that reach it, with the password."""
    from folkgraph.cli.output import note, print_json
    from folkgraph.localdb.config import DATABASE

    with _server() as server:
        address = server.address() if _own_uri() else server.start()
    if not server.status().running:
        note("The managed Neo4j is stopped. Unset NEO4J_URI and run `folkgraph db start`.")
    settings = address.environment() | {"NEO4J_DATABASE": DATABASE}
    if as_json:
        print_json(settings)
    else:
        typer.echo("\n".join(f"export {name}={shlex.quote(value)}" for name, value in settings.items()))


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="Where to write the dump.")],
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write the managed database to a file, as Neo4j's own dump. The server stops meanwhile."""
    from folkgraph.jobs.backups import back_up

    with _managed() as managed:
        counts = back_up(managed, file, overwrite=overwrite)
    _show_dump("Wrote", "to", file, counts, as_json)


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A dump from `db backup`.")], yes: Yes = False, as_json: AsJson = False
) -> None:
    """Replace the whole managed database by a backup."""
    from folkgraph.jobs import backups

    with _managed() as managed:
        loss = backups.loss_by_restoring(managed, file)
    if loss and not yes:
        confirm(f"This replaces the whole managed database, {loss}.")
    with _managed() as managed:
        counts = backups.restore(managed, file)
    _show_dump("Restored", "from", file, counts, as_json)


@contextmanager
def _managed() -> Iterator["Managed"]:
    from folkgraph import settings
    from folkgraph.cli.reporting import showing_progress
    from folkgraph.errors import ServerError
    from folkgraph.jobs.managed import Managed

    with showing_progress() as progress, closing(Managed(settings.home(), progress)) as managed:
        if _own_uri() and _own_uri() != managed.server.status().uri:
            raise ServerError(
                "NEO4J_URI names a server of your own, whose backups are for neo4j-admin or its host to make and "
                "restore. Use `folkgraph export` for the assignments alone, or unset NEO4J_URI for the managed one."
            )
        yield managed


def _show_dump(done: str, way: str, file: Path, counts: "Sizes | None", as_json: bool) -> None:
    from folkgraph.cli.output import print_json, visible

    if as_json:
        print_json({"file": str(file), **(asdict(counts) if counts else {})})
    else:
        holding = f"with {counted(counts.assignments, 'assignment')}" if counts else "whose mapping's query fails"
        print(visible(f"{done} the database, {holding}, {way} {file}."))


def _own_uri() -> str | None:
    return os.environ.get("NEO4J_URI")


@contextmanager
def _server() -> Iterator["ManagedServer"]:
    from folkgraph import settings
    from folkgraph.cli.reporting import showing_progress
    from folkgraph.localdb import ManagedServer

    with showing_progress() as progress:
        yield ManagedServer(settings.home(), progress=progress)


def _show(found: "ServerStatus", as_json: bool) -> None:
    from folkgraph.cli.output import note, print_json

    if _own_uri() and _own_uri() != found.uri:
        note("NEO4J_URI is set, so other commands use that server and not this one.")
    if as_json:
        print_json(asdict(found) | {"folder": str(found.folder)})
        return
    typer.echo(f"Neo4j {found.release} is {'running' if found.running else 'stopped'}.")
    if found.running:
        typer.echo(f"Address: {found.uri}\nProcess: {found.pid}")
        typer.echo(f"Memory:  up to {found.heap_mb} MB of heap and {found.page_cache_mb} MB of page cache")
    typer.echo(f"Folder:  {found.folder}")
