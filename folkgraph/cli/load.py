"""`folkgraph load`."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from folkgraph.cli.connecting import connected
from folkgraph.cli.options import AsJson
from folkgraph.cli.output import counted, print_json, print_table, visible
from folkgraph.cli.rank import describe_ranking
from folkgraph.cli.reading import Reading, describe, with_reading_options
from folkgraph.errors import EmptyFileError

if TYPE_CHECKING:
    from folkgraph.data import Folksonomy, ReadReport
    from folkgraph.engine import Graph, RankReport
    from folkgraph.engine.edit_reports import LoadReport


@with_reading_options
def load(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Tables with one assignment in each row.")],
    no_rank: Annotated[bool, typer.Option("--no-rank", help="Leave the stored ranks as they are.")] = False,
    sync: Annotated[bool, typer.Option("--sync", help="Remove what else the files' users have.")] = False,
    replace: Annotated[bool, typer.Option("--replace", help="Remove all that is not in the files.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only show how the files are read, and what a sync would change.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Sync even with an empty or much smaller file.")] = False,
    as_json: AsJson = False,
    *,
    reading: Reading,
) -> None:
    """Add the files' assignments to the database, then rank.

    Without --sync or --replace, what is already there stays. An interrupted load is finished by running it again.
    """
    from folkgraph.store.state import CaseError

    if sync and replace:
        raise typer.BadParameter("Give either --sync, for the files' users, or --replace, for the whole store.")
    read = partial(_read, reading, files, may_be_empty=(sync or replace) and (yes or dry_run))
    data = read(keep_case=None)  # all of it, before anything starts or changes
    if dry_run and not (sync or replace):
        _show_preview(data.report, None, as_json)
        return
    mode = {"sync": sync, "replace": replace, "dry_run": dry_run, "force": yes}
    with connected() as graph:
        try:
            loaded = graph.load(data, **mode)
        except CaseError:
            if data.keep_case:
                raise
            loaded = graph.load(data := read(keep_case=True), **mode)  # as the database's first load said
        understood = data.report
        del data  # ranking needs the memory
        emptied = not loaded.assignments_read
        ranked = None if no_rank or dry_run or emptied else _rank_as_last_time(graph)
    if dry_run:
        _show_preview(understood, loaded, as_json)
    elif as_json:
        print_json({**asdict(loaded), "ranking": asdict(ranked) if ranked else None})
    else:
        print(_describe_load(loaded))
        if ranked:
            print(describe_ranking(ranked))


def _read(reading: Reading, files: list[Path], *, keep_case: bool | None, may_be_empty: bool) -> "Folksonomy":
    from folkgraph.data import Folksonomy

    try:
        return reading.read(files, keep_case=keep_case, require_user=True)
    except EmptyFileError:
        if not may_be_empty:
            raise
    return Folksonomy.from_columns(users=[], tags=[], resources=[], keep_case=bool(keep_case))


def _describe_load(loaded: "LoadReport") -> str:
    others = {
        "already there": loaded.assignments_present,
        "repeats in the files": loaded.duplicates,
        "rows skipped": loaded.rows_skipped,
        "removed": loaded.assignments_removed,
    }
    read = counted(loaded.assignments_read, "assignment")
    added = f"Added {loaded.assignments_added:,} of {read} in {loaded.seconds:.1f} s."
    return " ".join([added, *(f"{what.capitalize()}: {number:,}." for what, number in others.items() if number)])


def _rank_as_last_time(graph: "Graph") -> "RankReport":
    last = graph.last_ranking()
    return graph.rank(damping=last.damping, tolerance=last.tolerance) if last else graph.rank()


def _show_preview(report: "ReadReport | None", loaded: "LoadReport | None", as_json: bool) -> None:
    if as_json:
        print_json((asdict(report) if report else {}) | (asdict(loaded) if loaded else {}))
        return
    if report:
        print("\n".join(map(visible, describe(report))))
    if not loaded:
        return
    print(
        f"Would add {loaded.assignments_added:,}, remove {loaded.assignments_removed:,} and keep "
        f"{loaded.assignments_present:,}."
    )
    if rows := [("+", *row) for row in loaded.first_added] + [("-", *row) for row in loaded.first_removed]:
        print_table(["", "user", "tag", "resource"], rows)
    if more := loaded.assignments_added + loaded.assignments_removed - len(rows):
        print(f"and {more:,} more")
    if loaded.needs_force:
        print("That is most of what is stored, so it needs --yes.")
