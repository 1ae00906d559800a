"""`folkgraph check`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from folkgraph.cli.options import AsJson
from folkgraph.cli.output import print_json, visible
from folkgraph.cli.sources import connected

if TYPE_CHECKING:
    from folkgraph.jobs.reports import Finding


def check(
    repair: Annotated[bool, typer.Option("--repair", help="Mend what is unambiguous.")] = False,
    as_json: AsJson = False,
) -> None:
    """Check the store's integrity.

    It finds broken and duplicate posts, orphans, odd names and missing constraints.
    The exit code is 1 while a problem remains.
    """
    with connected() as graph:
        report = graph.check(repair=repair)
    if as_json:
        print_json({"ok": report.ok, **asdict(report)})
    elif not report.found:
        print("No problems.")
    else:
        _show("Found:", report.found)
        if not repair:
            print("`folkgraph check --repair` mends what is unambiguous.")
        elif report.ok:
            print("All of it is mended. Run `folkgraph rank` to bring the ranks up to date.")
        else:
            _show("Left for you to decide, in Cypher:", report.problems)
    if not report.ok:
        raise typer.Exit(1)


def _show(heading: str, problems: "tuple[Finding, ...]") -> None:
    from folkgraph.data.columns import quote

    print(heading)
    for problem in problems:
        examples = f" (such as {', '.join(map(quote, problem.examples))})" if problem.examples else ""
        print(visible(f"  {problem.description}: {problem.count:,}{examples}"))
