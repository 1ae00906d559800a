"""`folkgraph tags`."""

from dataclasses import asdict, astuple
from typing import Annotated

import typer

from folkgraph.cli.commands.edits import DryRun
from folkgraph.cli.connecting import connected
from folkgraph.cli.options import AsJson, K
from folkgraph.cli.output import counted, note, print_json, print_table, visible

app = typer.Typer(help="Find and merge tags that mean the same.", no_args_is_help=True)


@app.command()
def merge(
    tags: Annotated[list[str], typer.Argument(metavar="OLD...", help="The tags that go.")],
    into: Annotated[str, typer.Argument(metavar="TAG", help="The tag that stays. It may be new.")],
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Give the assignments of some tags to another. Later loads and queries follow."""
    with connected() as graph:
        merged = graph.merge_tags(tags, into, dry_run=dry_run)
    if as_json:
        print_json({**asdict(merged), "dry_run": dry_run})
        return
    moved = f"{'Would move' if dry_run else 'Moved'} {counted(merged.assignments_moved, 'assignment')}"
    print(visible(f"{moved} from {', '.join(merged.aliases)} to {merged.tag}."))


@app.command()
def similar(
    tag: Annotated[str | None, typer.Argument(help="Show only the pairs with this tag.")] = None,
    k: K = 20,
    as_json: AsJson = False,
) -> None:
    """Propose merges, from spelling and from how tags are used. It changes nothing."""
    with connected() as graph:
        pairs = graph.similar_tags(tag, k)
    if as_json:
        print_json([asdict(pair) for pair in pairs])
    elif pairs:
        print_table(["tag", "into", "score", "reason", "assignments", "into's"], map(astuple, pairs))
    else:
        note("No tags look alike.")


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
