"""`folkgraph export`."""

from pathlib import Path
from typing import Annotated

import typer

from folkgraph.cli.options import AsJson
from folkgraph.cli.output import counted, print_json, visible
from folkgraph.cli.sources import connected
from folkgraph.errors import InputError


def export(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Where to write; - is standard output.")],
    format: Annotated[
        str | None, typer.Option(metavar="NAME", help="csv, jsonl or parquet. By default, as the ending of FILE says.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace FILE if it exists.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write the assignments to a file that `load` reads."""
    file = file.expanduser()
    if file.is_file() and file.stat().st_size and not force:
        raise InputError(f"{file} exists. Name another file, or add --force to replace it.")
    from folkgraph.data import write

    with connected() as graph:
        data = graph.export()
    write(data, file, format)
    if str(file) == "-":
        return
    if as_json:
        print_json({"file": str(file), "assignments": len(data)})
    else:
        print(visible(f"Wrote {counted(len(data), 'assignment')} to {file}."))
