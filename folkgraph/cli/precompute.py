"""`folkgraph precompute`."""

from dataclasses import asdict
from typing import Annotated

import typer

from folkgraph.cli.connecting import connected
from folkgraph.cli.options import AsJson, Damping, Tolerance, checked
from folkgraph.cli.output import note, print_json
from folkgraph.cli.rank import Overwrite
from folkgraph.settings import DAMPING, TOLERANCE, check_k


def precompute(
    k: Annotated[
        int | None, typer.Option("-k", callback=checked(check_k), help="The length of each list; by default 50.")
    ] = None,
    fast: Annotated[
        bool | None,
        typer.Option("--fast/--exact", help="The local method or the exact one. By default, local for large data."),
    ] = None,
    damping: Damping = DAMPING,
    tolerance: Tolerance = TOLERANCE,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Store each user's and resource's best tags, for the Cypher query suggest_tags.

    An interrupted run is finished by running it again.
    """
    from folkgraph.engine.precompute import LIST_LENGTH

    with connected() as graph:
        report = graph.precompute(
            k=k or LIST_LENGTH, damping=damping, tolerance=tolerance, fast=fast, overwrite=overwrite
        )
    if report.already_done:
        note(f"An earlier run had stored {report.already_done:,} of the {report.users + report.resources:,} lists.")
    if as_json:
        print_json(asdict(report))
    else:
        print(
            f"Stored up to {report.k:,} tags on each of {report.users:,} users and {report.resources:,} resources "
            f"in {report.seconds:.1f} s, by the {report.method} method."
        )
