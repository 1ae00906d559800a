"""`folkgraph evaluate`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from folkgraph.cli.options import AsJson, Cluster, Damping, Embed, Encoder
from folkgraph.cli.output import note, print_json, print_table
from folkgraph.cli.reading import Reading, with_reading_options
from folkgraph.cli.reporting import showing_progress
from folkgraph.cluster import client_of
from folkgraph.errors import InputError
from folkgraph.methods.catalogue import METHODS
from folkgraph.settings import DAMPING, Split


@with_reading_options
def evaluate(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="The tagging data.")],
    task: Annotated[
        Literal["tags", "resources"], typer.Option(help="What is to be found: a post's tags, or a user's resources.")
    ] = "tags",
    method: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help=f"One of {', '.join(METHODS)}; for resources, related or popular. Repeatable. By default, all.",
        ),
    ] = None,
    split: Annotated[
        Split | None,
        typer.Option(
            help="What is hidden: the latest or a random post of each user, or with time the latest tenth of all "
            "posts. By default, latest; time if there are few users; random if there are no times."
        ),
    ] = None,
    held_out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The test posts, as JSON Lines with user and resource.")
    ] = None,
    core: Annotated[int, typer.Option(metavar="K", min=1, help="Keep what is in at least K posts.")] = 1,
    seed: Annotated[int, typer.Option(min=0, help="For random posts, ties and intervals.")] = 0,
    repeats: Annotated[int, typer.Option(min=1, help="Pool this many splits, from successive seeds.")] = 1,
    no_text: Annotated[bool, typer.Option("--no-text", help="Ignore test posts' titles, texts and addresses.")] = False,
    embed: Embed = False,
    encoder: Encoder = None,
    save_split: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the test posts, and the training data beside them.")
    ] = None,
    predictions: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Another program's lists for the test posts. Repeatable.")
    ] = None,
    report: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Write a page with a plot.")] = None,
    damping: Damping = DAMPING,
    cluster: Cluster = None,
    as_json: AsJson = False,
    *,
    reading: Reading,
) -> None:
    """Compare recommenders on posts that they have not seen. It needs no database."""
    if held_out and (split or repeats > 1):
        raise typer.BadParameter("--held-out is the split, so it goes with neither --split nor --repeats.")
    if repeats > 1 and (save_split or predictions):
        raise typer.BadParameter("--save-split and --predictions are for one split, so they do not go with --repeats.")
    from folkgraph import evaluation
    from folkgraph.evaluation.exchange import training_path
    from folkgraph.evaluation.tasks import task_called

    known = task_called(task).methods
    if wrong := [name for name in method or () if name not in known]:
        raise typer.BadParameter(f"There is no method {wrong[0]!r} for {task}. Choose one of: {', '.join(known)}.")
    inputs = [*files, held_out, *(predictions or ()), reading.tag_names, reading.titles]
    _check_outputs([report, save_split, save_split and training_path(save_split)], inputs)
    data = reading.read(files)
    with client_of(cluster) as client, showing_progress() as progress:
        result = evaluation.evaluate(
            data,
            method or None,
            task=task,
            split=split,
            held_out=held_out,
            core=core,
            seed=seed,
            repeats=repeats,
            text=not no_text,
            embed=embed,
            encoder=encoder,
            predictions=predictions or (),
            save_split=save_split,
            damping=damping,
            client=client,
            progress=progress,
        )
    if report:
        result.save_html(report)
    if as_json:
        print_json(result.to_dict())
    else:
        print_table(result.header(), result.rows())
        note(result.legend())
    for line in result.notes:
        note(line)
    if save_split:
        note(f"The test posts are in {save_split}, and the training data is in {training_path(save_split)}.")


def _check_outputs(outputs: list[Path | None], inputs: list[Path | None]) -> None:
    """Before the work, which can be long."""
    taken = {path.expanduser().resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if (place := path.expanduser().resolve()) in taken:
            raise InputError(f"{path}: writing it would replace another file of this command. Choose another name.")
        if place.is_dir() or not place.parent.is_dir():
            raise InputError(f"{path}: cannot be written. Name a file in a folder that exists.")
        taken.add(place)
