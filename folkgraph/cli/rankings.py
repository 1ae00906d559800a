"""The rankings and explanations of a JSON document, as tables."""

from typing import Any

from folkgraph.cli.output import print_table, visible

_KINDS = ("users", "tags", "resources")


def print_rankings(document: dict[str, Any]) -> None:
    for position, kinds in enumerate(key for key in document if key in _KINDS):
        print(end="\n" if position else "")
        print_entries(kinds.removesuffix("s"), document[kinds])


def print_entries(heading: str, entries: list[dict[str, Any]], *more: str) -> None:
    """A row for each entry, with its name, its score, any `more` fields, and its title if some have one."""
    fields = ["score", *more, *["title"] * any("title" in entry for entry in entries)]
    print_table([heading, *fields], [[entry.get(field) for field in ("name", *fields)] for entry in entries])


def print_explanations(document: dict[str, Any]) -> None:
    for entry in (entry for kinds in _KINDS for entry in document.get(kinds, ()) if "explanation" in entry):
        why = entry["explanation"]
        shares = ", ".join(f"{source} {share:+.6f}" for source, share in why["shares"].items())
        print(f"\n{visible(entry.get('title', entry['name']))}: {entry['score']:.6f} ({shares})")
        parts = [(part["kind"], part.get("title", part["name"]), part["score"]) for part in why["neighbours"]]
        rest = [("other neighbours", "", why["other_neighbours"]), ("preference", "", why["preference"])]
        print_table(["from", "name", "score"], parts + rest)
