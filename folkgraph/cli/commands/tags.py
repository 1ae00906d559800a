"""`folkgraph tags`."""

from dataclasses import asdict, astuple
from pathlib import Path
from typing import Annotated

import typer

from folkgraph.cli.commands.edits import DryRun
from folkgraph.cli.options import AsJson, K
from folkgraph.cli.output import counted, note, print_json, print_table, visible
from folkgraph.cli.reading import Reading, with_reading_options
from folkgraph.cli.sources import Data, RankerOptions, connected
from folkgraph.errors import InputError

app = typer.Typer(help="Find and merge tags that mean the same.", no_args_is_help=True)


@app.command()
def merge(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[OLD... TAG]", help="The tags that go, and last the one that stays. It may be new."),
    ] = None,
    table: Annotated[
        Path | None, typer.Option("--from", metavar="FILE", help="A table of tag and into, as `tags similar` writes.")
    ] = None,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Give the assignments of some tags to another. Later loads and queries follow.

    A table is checked whole before anything is merged, and can be applied again.
    """
    names = names or []
    if names if table else len(names) < 2:
        raise typer.BadParameter("Give either the old tags and then the one that stays, or --from FILE.")
    with connected() as graph:
        if table:
            merges = graph.merge_tags_from(table, dry_run=dry_run)
        else:
            merges = [graph.merge_tags(names[:-1], names[-1], dry_run=dry_run)]
    if as_json:
        documents = [{**asdict(merged), "dry_run": dry_run} for merged in merges]
        print_json(documents if table else documents[0])
        return
    for merged in merges:
        moved = f"{'Would move' if dry_run else 'Moved'} {counted(merged.assignments_moved, 'assignment')}"
        print(visible(f"{moved} from {', '.join(merged.aliases)} to {merged.tag}."))
    if not merges:
        note(f"{table} names no merges.")


@app.command()
@with_reading_options
def similar(
    tag: Annotated[str | None, typer.Argument(help="Show only the pairs with this tag.")] = None,
    k: K = 20,
    data: Data = None,
    model: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="Use the embeddings of this model. By default, those of the data's own."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the pairs as CSV, to edit for `tags merge --from`.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file of --output if it exists.")] = False,
    as_json: AsJson = False,
    *,
    reading: Reading,
) -> None:
    """Propose merges, from the names of tags and from what they are used on. It changes no tag."""
    if output:
        _check_output(output.expanduser(), data, force)
    if data is None:
        with connected() as graph:
            found = graph.similar_tags(tag, k + 1, model=model)
    else:
        from folkgraph.methods.merges.proposals import similar_tags

        found = similar_tags(RankerOptions(data=data).open(reading), tag, k + 1, model)
    pairs = found[:k]
    if output:
        from folkgraph.methods.merges.table import write_merges

        write_merges(((pair.tag, pair.into) for pair in pairs), output)
    if as_json:
        print_json([asdict(pair) for pair in pairs])
    elif pairs:
        print_table(["tag", "into", "score", "reason", "assignments", "into's"], map(astuple, pairs))
    else:
        note("No tags look alike.")
    if len(found) > k:
        note("There are more: raise -k to see them.")
    if output:
        note(f"Wrote {counted(len(pairs), 'merge')} to {output}. Edit it, and apply it with `tags merge --from`.")


def _check_output(output: Path, data: Path | None, force: bool) -> None:
    if output.suffix.lower() not in ("", ".csv", ".txt") or str(output) == "-":
        raise typer.BadParameter("The table is a CSV file. End its name in .csv.", param_hint="--output")
    if output.is_file() and data and data.expanduser().exists() and output.samefile(data.expanduser()):
        raise InputError(f"{output} is the data itself. Name another file for --output.")
    if output.is_file() and output.stat().st_size and not force:
        raise InputError(f"{output} exists. Name another file, or add --force to replace it.")


@app.command()
def aliases(
    forget: Annotated[
        str | None, typer.Option(metavar="ALIAS", help="Let this name be a tag of its own again.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the tags that were merged, and what they became."""
    with connected() as graph:
        if forget is not None:
            graph.forget_alias(forget)
        found = graph.aliases()
    if as_json:
        print_json(found)
    else:
        print_table(["alias", "tag"], sorted(found.items()))
