"""`folkgraph add`, `remove` and `clear`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from folkgraph.cli.options import AsJson, Yes
from folkgraph.cli.output import confirm, counted, note, print_json, visible
from folkgraph.cli.sources import connected

if TYPE_CHECKING:
    from folkgraph.jobs.reports import RemovalReport

DryRun = Annotated[bool, typer.Option("--dry-run", help="Only say how much it would change.")]


def add(
    user: Annotated[str, typer.Option(metavar="NAME", help="Whose post it is.")],
    resource: Annotated[str, typer.Option(metavar="NAME", help="What it is about.")],
    tags: Annotated[list[str], typer.Option("--tag", metavar="NAME", help="A tag. Repeat it for more.")],
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="The resource's title.")] = None,
    text: Annotated[
        str | None, typer.Option("--text", metavar="TEXT", help="The resource's description or body.")
    ] = None,
    at: Annotated[str | None, typer.Option(metavar="TIME", help="When it was tagged, if not now.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Remove the post's other tags.")] = False,
    as_json: AsJson = False,
) -> None:
    """Add tags to a post, or replace its tags. It does not rank."""
    with connected() as graph:
        post = graph.add(user, resource, tags, title=title, text=text, at=at, replace=replace)
    if as_json:
        print_json({**asdict(post), "at": post.at.isoformat()})
        return
    removed = f" and removed {post.assignments_removed:,}" if replace else ""
    print(f"Added {counted(post.assignments_added, 'assignment')}{removed}.")
    print(visible(f"{post.user} on {post.resource}: {', '.join(post.tags)}"))


def remove(
    user: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A user.")] = None,
    resource: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A resource.")] = None,
    tag: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A tag. For a post, repeat it for more.")
    ] = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Remove a post, some of its tags, or all that a name has.

    --user and --resource together name a post, and with --tag only those tags go. Any one of them alone removes that
    user, resource or tag everywhere, and asks first if more than one post is affected.
    """
    given = {kind: names for kind, names in (("user", user), ("tag", tag), ("resource", resource)) if names}
    target: dict[str, Any] = {kind: names[0] for kind, names in given.items()}
    repeated = [kind for kind, names in given.items() if len(names) > 1 and not (kind == "tag" and user and resource)]
    if not given or (len(given) == 2 and tag) or repeated:
        raise typer.BadParameter("Give one --user, --tag or --resource; or one --user and --resource, with any --tag.")
    if tag:
        target["tag"] = tag
    if len(target) == 1 and not (yes or dry_run):
        with connected() as graph:
            extent = graph.remove(**target, dry_run=True)
        if extent.posts_affected > 1:
            confirm(f"This removes {_extent(extent)}.")
    with connected() as graph:
        removed = graph.remove(**target, dry_run=dry_run)
    _show(removed, as_json)


def clear(dry_run: DryRun = False, yes: Yes = False, as_json: AsJson = False) -> None:
    """Remove all that folkgraph stored, and nothing else."""
    if not (yes or dry_run):
        with connected() as graph:
            extent = graph.clear(dry_run=True)
        confirm(f"This removes {_extent(extent)}, and all ranks, topics, aliases and settings.")
    with connected() as graph:
        removed = graph.clear(dry_run=dry_run)
    _show(removed, as_json)


def _extent(report: "RemovalReport") -> str:
    assignments = f"{counted(report.assignments, 'assignment')} from {counted(report.posts_affected, 'post')}"
    went = "the saved mapping" if report.mapping else assignments
    values = f"the values of {', '.join(report.properties)} that folkgraph wrote to your nodes"
    return visible(f"{went} and {values}") if report.properties else went


def _show(report: "RemovalReport", as_json: bool) -> None:
    if report.kept:
        note(f"Kept {counted(report.kept, 'node')} with labels, relationships or properties that are not folkgraph's.")
    if as_json:
        print_json(asdict(report))
        return
    print(f"{'Would remove' if report.dry_run else 'Removed'} {_extent(report)}.")
    gone = {"post": report.posts, "user": report.users, "tag": report.tags, "resource": report.resources}
    if any(gone.values()):
        print(f"Gone with them: {', '.join(counted(number, noun) for noun, number in gone.items() if number)}.")
