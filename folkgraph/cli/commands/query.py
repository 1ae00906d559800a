"""`folkgraph query`."""

import json
import math
import re
from pathlib import Path
from typing import Annotated, Any

import typer

from folkgraph.cli.options import AsJson
from folkgraph.cli.output import note, print_json, print_table
from folkgraph.cli.sources import connected
from folkgraph.errors import InputError


def query(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME|FILE]", help="A query of the library, or a file with your own.")
    ] = None,
    param: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=VALUE",
            help="A parameter; repeatable. The value is text, except after LIMIT or SKIP. KEY:=JSON gives other types.",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Run a Cypher query that only reads. With no argument, list the library."""
    from folkgraph.store.queries import library

    if name is None:
        rows = [{"name": q.name, "parameters": q.parameters, "summary": q.summary} for q in library().values()]
        if not as_json:
            rows = [{**row, "parameters": ", ".join(row["parameters"])} for row in rows]
    else:
        known = None if Path(name).is_file() and name not in library() else library().get(_library_name(name))
        text = known.text if known else read_query(Path(name), "`folkgraph query` lists the library.")
        parameters = dict(_parameter(given, text) for given in param or [])
        with connected() as graph:
            rows = _plain(graph.query(known.name if known else text, parameters))
    if as_json:
        print_json(rows)
    elif rows:
        print_table(list(rows[0]), [list(row.values()) for row in rows])
    else:
        note("No rows.")


def _library_name(name: str) -> str:
    return name.removesuffix(".cypher").replace("-", "_")


def read_query(path: Path, remedy: str = "Name a file that holds one Cypher query.") -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8. Save it in that encoding.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. {remedy}") from error


def _parameter(given: str, text: str) -> tuple[str, Any]:
    """A value's looks never decide its type, since `007` and `1e5` are names."""
    key, equals, value = given.partition("=")
    if not (equals and key.removesuffix(":")):
        raise typer.BadParameter(f"Write KEY=VALUE or KEY:=JSON, not {given!r}.", param_hint="--param")
    if key.endswith(":"):
        try:
            return key[:-1], json.loads(value)
        except ValueError:
            raise typer.BadParameter(
                f"{value!r} is not JSON. For text, write KEY=VALUE.", param_hint="--param"
            ) from None
    if re.search(rf"\b(?i:LIMIT|SKIP|OFFSET)\s+\${re.escape(key)}\b", text):
        if not value.isdecimal():
            raise typer.BadParameter(f"{key} counts rows, so it cannot be {value!r}.", param_hint="--param")
        return key, int(value)
    return key, value


def _plain(value: Any) -> Any:
    """A value of the driver's as one that JSON can hold."""
    if hasattr(value, "iso_format"):
        return value.iso_format()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | bytes | bytearray):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    return value if isinstance(value, str | int | None) else str(value)
