"""The command line: parse, call the library, print. Commands import the library only when they run."""

import io
import sys


def main() -> None:
    from folkgraph.cli.app import app

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name must not fail in a terminal that cannot show it
    app(prog_name="folkgraph")
