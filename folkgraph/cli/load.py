"""`folkgraph load`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from folkgraph.cli.connecting import connected
from folkgraph.cli.options import AsJson
from folkgraph.cli.output import print_json, visible
from folkgraph.cli.rank import describe_ranking
from folkgraph.cli.reading import Reading, describe, with_reading_options

if TYPE_CHECKING:
    from folkgraph.data import ReadReport
    from folkgraph.engine import Graph, RankReport


@with_reading_options
def load(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Tables with one assignment in each row.")],
    no_rank: Annotated[bool, typer.Option("--no-rank", help="Leave the stored ranks as they are.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show how the files are read.")] = False,
    as_json: AsJson = False,
    *,
    reading: Reading,
) -> None:
    """Add the files' assignments to the database, then rank.

    What is already there stays, so an interrupted load is finished by running it again.
    """
    from folkgraph.store.state import CaseError

    data = reading.read(files, require_user=True)  # all of it, before anything starts or changes
    if dry_run:
        _show_reading(data.report, as_json)
        return
    with connected() as graph:
        try:
            loaded = graph.load(data)
        except CaseError:
            if data.keep_case:
                raise
            loaded = graph.load(
                reading.read(files, keep_case=True, require_user=True)
            )  # as the database's first load said
        del data  # ranking needs the memory
        ranked = None if no_rank else _rank_as_last_time(graph)
    if as_json:
        print_json({**asdict(loaded), "ranking": asdict(ranked) if ranked else None})
        return
    print(f"Added {loaded.assignments_added:,} of {loaded.assignments_read:,} assignments in {loaded.seconds:.1f} s.")
    if ranked:
        print(describe_ranking(ranked))


def _rank_as_last_time(graph: "Graph") -> "RankReport":
    last = graph.last_ranking()
    return graph.rank(damping=last.damping, tolerance=last.tolerance) if last else graph.rank()


def _show_reading(report: "ReadReport | None", as_json: bool) -> None:
    assert report is not None, "data that was read from files has a report"
    if as_json:
        print_json(asdict(report))
    else:
        print("\n".join(map(visible, describe(report))))
