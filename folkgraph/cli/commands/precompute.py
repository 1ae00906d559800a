"""`folkgraph precompute`."""

from dataclasses import asdict
from typing import Annotated

import typer

from folkgraph.cli.commands.rank import Overwrite
from folkgraph.cli.options import AsJson, Cluster, Damping, K, Tolerance
from folkgraph.cli.output import counted, note, print_json
from folkgraph.cli.sources import connected
from folkgraph.cluster import client_of
from folkgraph.settings import DAMPING, SUGGESTIONS, TOLERANCE


def precompute(
    k: K = SUGGESTIONS,
    fast: Annotated[
        bool | None,
        typer.Option("--fast/--exact", help="The local method or the exact one. By default, local for large data."),
    ] = None,
    damping: Damping = DAMPING,
    tolerance: Tolerance = TOLERANCE,
    overwrite: Overwrite = False,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Store lists of suggested tags for Cypher to read.

    Each user and resource gets one, and the query suggest_tags adds two.
    Titles are indexed for the query suggest_tags_for_title.
    An interrupted run is finished by running it again.
    """
    with client_of(cluster) as client, connected() as graph:
        report = graph.precompute(
            k=k, damping=damping, tolerance=tolerance, fast=fast, overwrite=overwrite, client=client
        )
    if report.already_done:
        note(f"An earlier run had stored {report.already_done:,} of the {report.users + report.resources:,} lists.")
    if as_json:
        print_json(asdict(report))
    else:
        # A mapped kind that is text has no nodes.
        nodes = [counted(n, kind) for kind, n in (("user", report.users), ("resource", report.resources)) if n]
        print(
            f"Stored up to {counted(report.k, 'tag')} on each of {' and '.join(nodes) or 'no nodes'} "
            f"in {report.seconds:.1f} s, by the {report.method} method."
        )
