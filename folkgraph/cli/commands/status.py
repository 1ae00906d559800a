"""`folkgraph status`."""

from dataclasses import asdict
from typing import TYPE_CHECKING

from folkgraph.cli.options import AsJson
from folkgraph.cli.output import print_json, visible
from folkgraph.cli.sources import connected

if TYPE_CHECKING:
    from folkgraph.jobs.reports import Status, SuggestionStatus


def status(as_json: AsJson = False) -> None:
    """Count what is stored, and show the state of its ranks and its model."""
    with connected() as graph:
        found = graph.status()
    document = asdict(found)
    if as_json:
        if found.ranking:
            document["ranking"]["ranked_at"] = found.ranking.ranked_at.isoformat()
        if found.model:
            document["model"]["trained_at"] = found.model.trained_at.isoformat()
        print_json(document)
        return
    for counted in ("users", "tags", "resources", "posts", "assignments"):
        print(f"{counted:<12}{document[counted]:>13,}")
    print()
    if found.mapping:
        print(visible(f"Read through a saved mapping, with ranks in the property {found.mapping.property}."))
        if kinds := found.mapping.text_kinds:
            print(f"Its {' and '.join(f'{kind}s' for kind in kinds)} have no nodes, so their ranks are not stored.")
    if last := found.ranking:
        print(
            f"Ranked at {last.ranked_at:%Y-%m-%d %H:%M:%S %Z} with damping {last.damping} and tolerance "
            f"{last.tolerance:g}, to an L1 error of at most {last.error_bound:.2g}."
        )
    print(_freshness(found))
    if found.suggestions:
        print(_suggestions(found.suggestions))
    if model := found.model:
        print(visible(f"The model of `learned` was saved at {model.trained_at:%Y-%m-%d %H:%M:%S %Z}, in {model.path}."))


def _suggestions(lists: "SuggestionStatus") -> str:
    subject = f"The lists of {lists.k:,} suggestions, by the {lists.method} method,"
    if lists.done < lists.nodes:
        return f"{subject} are unfinished: {lists.done:,} of {lists.nodes:,}. Run `folkgraph precompute`."
    if lists.stale:
        return f"{subject} are stale: the data has changed since. Run `folkgraph precompute`."
    return f"{subject} are up to date."


def _freshness(found: "Status") -> str:
    if found.mapping and not found.assignments:
        return "The mapping's query returns no assignments."
    if not found.assignments:
        return "The database holds no assignments. Add some with `folkgraph load FILE`."
    if found.ranking is None:
        return "There are no ranks yet. Run `folkgraph rank`."
    if found.ranking.partly_overwritten:
        return "The ranks are stale: a later ranking is being written or was interrupted. Run `folkgraph rank`."
    if found.stale:
        return "The ranks are stale: the data has changed since. Run `folkgraph rank`."
    return "The ranks are up to date."
