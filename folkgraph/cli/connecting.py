"""The database, for the length of a command's work."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from folkgraph.cli.output import progress_bars

if TYPE_CHECKING:
    from folkgraph.graph import Graph


@contextmanager
def connected() -> Iterator["Graph"]:
    """Print after the block: progress bars have the terminal inside it."""
    from folkgraph.graph import connect

    with progress_bars() as progress, connect(progress=progress) as graph:
        yield graph
