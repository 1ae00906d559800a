"""Every command, in the order of `--help`."""

from typing import Annotated

import typer

from folkgraph import __version__
from folkgraph.cli.commands import (
    autotag,
    check,
    db,
    demo,
    edits,
    evaluate,
    export,
    load,
    precompute,
    query,
    rank,
    recommend,
    related,
    serve,
    status,
    tags,
    top,
    topic,
    train,
)
from folkgraph.cli.failures import report_failures

# Plain help, because Rich takes longer to import than everything else that `--help` needs.
app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False, add_completion=False)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"folkgraph {__version__}")
        raise typer.Exit


@app.callback()
def folkgraph(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
    debug: Annotated[bool, typer.Option("--debug", hidden=True)] = False,
) -> None:
    """FolkRank for tagging data in Neo4j.

    Commands use the server at NEO4J_URI. Without that setting, they start one of their own.
    """
    import logging

    # The driver logs each dropped connection, which is either mended or reported in our own words.
    logging.getLogger("neo4j").addHandler(logging.NullHandler())


for command in (
    demo.demo,
    load.load,
    rank.rank,
    top.top,
    recommend.recommend,
    related.related,
    topic.topic,
    topic.trends,
    query.query,
    status.status,
    serve.serve,
    evaluate.evaluate,
    train.train,
    autotag.autotag,
    precompute.precompute,
    edits.add,
    edits.remove,
    edits.clear,
    check.check,
    export.export,
):
    prefix = serve.ENVIRONMENT_PREFIX if command is serve.serve else None
    app.command(context_settings={"auto_envvar_prefix": prefix})(command)
app.add_typer(tags.app, name="tags")
app.add_typer(db.app, name="db")
report_failures(app)
