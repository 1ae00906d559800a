"""`folkgraph rank`."""

import sys
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from folkgraph.cli.commands.query import read_query
from folkgraph.cli.options import AsJson, Cluster, Damping, Tolerance, with_option_group
from folkgraph.cli.output import counted, note, print_json, visible
from folkgraph.cli.sources import connected, parse_seconds
from folkgraph.cluster import client_of
from folkgraph.settings import DAMPING, KINDS, TOLERANCE, WATCH_SECONDS

if TYPE_CHECKING:
    from folkgraph.jobs.reports import RankReport

Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="On a mapped schema, replace values that folkgraph did not write.")
]


@dataclass(frozen=True)
class MappingOptions:
    query: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="For a mapped schema: Cypher that returns user, tag and resource."),
    ] = None
    property: Annotated[
        str | None, typer.Option(metavar="NAME", help="The property that takes the ranks of nodes.")
    ] = None
    overwrite: Overwrite = False
    save: Annotated[bool, typer.Option("--save", help="Keep this mapping, so that other commands use it.")] = False
    names: Annotated[
        str | None,
        typer.Option(
            metavar="user=A,tag=B,resource=C",
            help="With --save, the property that names each kind of node; by default name.",
        ),
    ] = None

    def arguments(self) -> dict[str, Any]:
        if (self.query is None) != (self.property is None):
            raise typer.BadParameter("--query FILE and --property NAME go together.")
        if (self.save and self.query is None) or (self.names is not None and not self.save):
            raise typer.BadParameter("--save goes with --query FILE, and --names with --save.")
        names = None if self.names is None else dict(map(_naming, self.names.split(",")))
        return {**asdict(self), "names": names, "query": read_query(self.query.expanduser()) if self.query else None}


def _naming(text: str) -> tuple[str, str]:
    kind, _, key = (part.strip() for part in text.partition("="))
    if kind not in KINDS or not key:
        raise typer.BadParameter(f"Write user=PROPERTY, tag=... or resource=..., not {text!r}.", param_hint="--names")
    return kind, key


@with_option_group("schema", MappingOptions)
def rank(
    *,
    damping: Damping = DAMPING,
    tolerance: Tolerance = TOLERANCE,
    watch: Annotated[bool, typer.Option("--watch", help="Keep running, and rank again after changes.")] = False,
    interval: Annotated[
        float | None,
        typer.Option(
            parser=parse_seconds,
            metavar="TIME",
            help=f"With --watch, the pause between looks; by default {WATCH_SECONDS}s.",
        ),
    ] = None,
    schema: MappingOptions,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Compute every node's rank and store it.

    It writes only as many ranks as it takes to bring the stored ones within the tolerance.
    """
    if interval is not None and not (watch and interval > 0):
        raise typer.BadParameter("--interval goes with --watch, and must be above 0.")
    arguments = {"damping": damping, "tolerance": tolerance, **schema.arguments()}
    with client_of(cluster) as client:
        if watch:
            _watch(interval or WATCH_SECONDS, {**arguments, "client": client}, as_json)
            return
        with connected() as graph:
            report = graph.rank(**arguments, client=client)
    if schema.save:
        note(visible(f"Saved the mapping. Every command now works on this graph, with ranks in {schema.property}."))
    _print(report, as_json)


def _watch(interval: float, arguments: dict[str, Any], as_json: bool) -> None:
    from folkgraph.graph import connect

    def carry_on(error: Exception) -> None:
        note(f"{_now()}  {error}\nTrying again in {interval:g} s.")

    with connect() as graph, suppress(KeyboardInterrupt):
        note(f"Looking for changes every {interval:g} s. Press Ctrl-C to stop.")
        for report in graph.watch(interval, on_error=carry_on, **arguments):
            _print(report, as_json, prefix=f"{_now()}  ")
            sys.stdout.flush()


def _now() -> str:
    return f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S %Z}"


def _print(report: "RankReport", as_json: bool, prefix: str = "") -> None:
    if as_json:
        print_json(asdict(report))
    else:
        print(prefix + describe_ranking(report))


def describe_ranking(report: "RankReport") -> str:
    return (
        f"Ranked {counted(report.users, 'user')}, {counted(report.tags, 'tag')} and "
        f"{counted(report.resources, 'resource')} "
        f"in {report.seconds:.1f} s, with an L1 error of at most {report.error_bound:.2g}."
    )
