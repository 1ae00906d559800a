"""`folkgraph rank`."""

from dataclasses import asdict
from typing import TYPE_CHECKING

from folkgraph.cli.connecting import connected
from folkgraph.cli.options import AsJson, Damping, Tolerance
from folkgraph.cli.output import print_json
from folkgraph.settings import DAMPING, TOLERANCE

if TYPE_CHECKING:
    from folkgraph.engine import RankReport


def rank(damping: Damping = DAMPING, tolerance: Tolerance = TOLERANCE, as_json: AsJson = False) -> None:
    """Compute every node's rank and store it."""
    with connected() as graph:
        report = graph.rank(damping=damping, tolerance=tolerance)
    if as_json:
        print_json(asdict(report))
    else:
        print(describe_ranking(report))


def describe_ranking(report: "RankReport") -> str:
    return (
        f"Ranked {report.users:,} users, {report.tags:,} tags and {report.resources:,} resources "
        f"in {report.seconds:.1f} s, with an L1 error of at most {report.error_bound:.2g}."
    )
