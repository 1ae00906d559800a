"""`folkgraph status`."""

from dataclasses import asdict
from typing import TYPE_CHECKING

from folkgraph.cli.connecting import connected
from folkgraph.cli.options import AsJson
from folkgraph.cli.output import print_json

if TYPE_CHECKING:
    from folkgraph.engine import Status


def status(as_json: AsJson = False) -> None:
    """Count what is stored, and say whether the ranks are up to date."""
    with connected() as graph:
        found = graph.status()
    document = asdict(found)
    if as_json:
        if found.ranking:
            document["ranking"]["ranked_at"] = found.ranking.ranked_at.isoformat()
        print_json(document)
        return
    for counted in ("users", "tags", "resources", "posts", "assignments"):
        print(f"{counted:<12}{document[counted]:>13,}")
    print()
    if last := found.ranking:
        print(
            f"Ranked at {last.ranked_at:%Y-%m-%d %H:%M:%S %Z} with damping {last.damping}, "
            f"to an L1 error of at most {last.error_bound:.2g}."
        )
    print(_freshness(found))


def _freshness(found: "Status") -> str:
    if not found.assignments:
        return "The database holds no assignments. Add some with `folkgraph load FILE`."
    if found.ranking is None:
        return "There are no ranks yet. Run `folkgraph rank`."
    if found.ranking.partly_overwritten:
        return "The ranks are stale: a later ranking is being written or was interrupted. Run `folkgraph rank`."
    if found.stale:
        return "The ranks are stale: the data has changed since. Run `folkgraph rank`."
    return "The ranks are up to date."
