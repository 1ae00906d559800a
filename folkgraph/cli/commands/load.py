"""`folkgraph load`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from folkgraph.cli.commands.rank import describe_ranking
from folkgraph.cli.options import AsJson
from folkgraph.cli.output import counted, print_json, print_table, visible
from folkgraph.cli.reading import Reading, describe, with_reading_options
from folkgraph.cli.sources import connected
from folkgraph.errors import EmptyFileError

if TYPE_CHECKING:
    from folkgraph.data import Folksonomy, ReadReport
    from folkgraph.graph import Graph
    from folkgraph.jobs.reports import LoadReport, RankReport


@with_reading_options
def load(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Tables with one assignment in each row.")],
    no_rank: Annotated[bool, typer.Option("--no-rank", help="Leave the stored ranks as they are.")] = False,
    sync: Annotated[bool, typer.Option("--sync", help="Remove what else the files' users have.")] = False,
    replace: Annotated[bool, typer.Option("--replace", help="Remove all that is not in the files.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only show how the files are read, and what a sync would change.")
    ] = False,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Sync even if over half would go, or the data is incomplete.")
    ] = False,
    as_json: AsJson = False,
    *,
    reading: Reading,
) -> None:
    """Add the files' assignments to the database, then rank.

    Without --sync or --replace, what is already there stays. An interrupted load is finished by running it again.
    """
    if sync and replace:
        raise typer.BadParameter("Give either --sync, for the files' users, or --replace, for the whole store.")
    # Once, since a pipe gives its rows once, and before anything starts or changes. The store may keep the case.
    as_written = _read(reading, files, may_be_empty=(sync or replace) and (yes or dry_run), sync=sync or replace)
    data = as_written if reading.keep_case else as_written.lower_cased()
    if dry_run and not (sync or replace):
        _show_preview(data.report, None, as_json)
        return
    mode = {"sync": sync, "replace": replace, "dry_run": dry_run, "force": yes}
    with connected() as graph:
        from folkgraph.store.state import CaseError

        try:
            loaded = graph.load(data, **mode)
        except CaseError:
            if data.keep_case:
                raise
            loaded = graph.load(data := as_written, **mode)  # as the database's first load said
        understood = data.report
        del data, as_written  # ranking needs the memory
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


def _read(reading: Reading, files: list[Path], *, may_be_empty: bool, sync: bool) -> "Folksonomy":
    from folkgraph.data import Folksonomy

    try:
        return reading.read(files, keep_case=True, require_user=True, allow_empty=sync)
    except EmptyFileError:
        if not may_be_empty:
            raise
    return Folksonomy.from_columns(users=[], tags=[], resources=[], keep_case=True)


def _describe_load(loaded: "LoadReport") -> str:
    others = {
        "already there": loaded.assignments_present,
        "repeats in the files": loaded.duplicates,
        "rows skipped": loaded.rows_skipped,
        "removed": loaded.assignments_removed,
    }
    read = counted(loaded.assignments_read, "assignment")
    added = f"Added {loaded.assignments_added:,} of {read} in {loaded.seconds:.1f} s."
    counts = (f"{what.capitalize()}: {number:,}." for what, number in others.items() if number)
    return "\n".join([" ".join([added, *counts]), *_why_removed(loaded)])


def _why_removed(loaded: "LoadReport") -> list[str]:
    left_out = {"private": loaded.private, "untagged": loaded.untagged}
    kinds = " and ".join(f"{number:,} {kind}" for kind, number in left_out.items() if number)
    if not (kinds and loaded.assignments_removed):
        return []
    return [f"A sync also removes entries that are now private or untagged, and the files have {kinds}."]


def _rank_as_last_time(graph: "Graph") -> "RankReport":
    """From a snapshot with every detail, so that the next command needs no export of its own."""
    from folkgraph.jobs.rankers import snapshot_of
    from folkgraph.store.exports import ALL_DETAILS

    graph.connection.run(snapshot_of, ALL_DETAILS)
    last = graph.last_ranking()
    return graph.rank(damping=last.damping, tolerance=last.tolerance) if last else graph.rank()


def _show_preview(report: "ReadReport | None", loaded: "LoadReport | None", as_json: bool) -> None:
    if as_json:
        read = {key: value for key, value in asdict(report).items() if key not in ("users", "origin")} if report else {}
        print_json(read | (asdict(loaded) if loaded else {}))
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
    for line in _why_removed(loaded):
        print(line)
    if loaded.refusal:
        print(visible(f"{loaded.refusal} So it needs --yes."))
