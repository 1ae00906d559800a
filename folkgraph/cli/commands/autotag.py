"""`folkgraph autotag`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from folkgraph.cli.options import AsJson, checked
from folkgraph.cli.output import counted, note, print_json, print_table, visible
from folkgraph.cli.reading import Reading, left_out, with_reading_options
from folkgraph.cli.reporting import showing_progress
from folkgraph.settings import check_k, check_min_score

if TYPE_CHECKING:
    from folkgraph.methods.autotag import AutotagReport

_NOT_FOR_COPIES = ("tag_names", "no_tag_names", "titles", "folders_as_tags", "sheet")


@with_reading_options
def autotag(
    source: Annotated[Path, typer.Argument(metavar="IN", help="Bookmark HTML, CSV or JSON. It is never changed.")],
    target: Annotated[Path | None, typer.Argument(metavar="OUT", help="Where to write the copy.")] = None,
    min_score: Annotated[
        float, typer.Option(callback=checked(check_min_score), help="The least chance of being right that a tag needs.")
    ] = 0.5,
    k: Annotated[int, typer.Option("-k", callback=checked(check_k), help="The most tags to add to an entry.")] = 5,
    every: Annotated[bool, typer.Option("--all", help="Also add to entries that have tags.")] = False,
    merges: Annotated[Path | None, typer.Option(metavar="FILE", help="Apply this table of tag and into.")] = None,
    embed: Annotated[bool, typer.Option("--embed", help="Also use the default embedding model.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the tags, and write nothing.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace OUT if it exists.")] = False,
    as_json: AsJson = False,
    *,
    reading: Reading,
) -> None:
    """Copy a file, with tags for its untagged entries.

    It learns from the file's own tagged entries, private ones included, and needs no database. Only tags differ in
    the copy.
    """
    if target is None and not dry_run:
        raise typer.BadParameter("Give OUT, or --dry-run.")
    options = {name: value for name, value in vars(reading).items() if name != "include_private"}
    for name in _NOT_FOR_COPIES:
        if options.pop(name):
            raise typer.BadParameter(f"--{name.replace('_', '-')} does not apply to autotag.")
    from folkgraph.methods import autotag as job

    options |= {"all": every, "merges": merges, "embed": embed, "dry_run": dry_run, "force": force}
    with showing_progress() as progress:
        report = job.autotag(source, target, min_score=min_score, k=k, progress=progress, **options)
    for line in left_out(report.read):
        note(f"{report.read.name}: {line}")
    if report.unwritten:
        note(f"The file has no way to say these tags in some entries: {', '.join(map(repr, report.unwritten))}.")
    if as_json:
        tagged = [vars(entry) | {"tags": [tag._asdict() for tag in entry.tags]} for entry in report.tagged]
        print_json(asdict(report) | {"tagged": tagged, "added": report.added})
        return
    if report.tagged:
        rows = ((_shown(one.title or one.resource), *tag) for one in report.tagged for tag in one.tags)
        print_table(["entry", "tag", "chance"], ((entry, tag, f"{score:.0%}") for entry, tag, score in rows))
    print(*(visible(line) for line in _summary(report, target)), sep="\n")


def _shown(title: str) -> str:
    return title if len(title) <= 70 else f"{title[:69]}…"


def _summary(report: "AutotagReport", target: Path | None) -> list[str]:
    verb = "Would add" if report.dry_run else "Added"
    lines = [
        f"{verb} {counted(report.added, 'tag')} to {len(report.tagged):,} of the file's {report.entries:,} entries. "
        f"Untagged before: {report.untagged:,}. After: {report.still_untagged:,}."
    ]
    if report.merged:
        lines.append(f"Entries with a merged tag: {report.merged:,}.")
    if trial := report.trial:
        low, high = trial.precision_range
        lines += [
            f"Expect about {trial.precision:.0%} to be right (probably {low:.0%} to {high:.0%}).",
            f"That is from a trial on tagged entries, which gave {counted(trial.tags, 'tag')} and found "
            f"{trial.recall:.0%} of their real ones.",
        ]
    elif report.tagged:
        lines.append("A trial on the file's own tagged entries gave too few tags to tell how many are right.")
    if report.still_untagged:
        lines.append("A lower --min-score tags more entries, less surely.")
    return lines if report.dry_run else [*lines, f"Wrote {target}."]
