"""The command line: parse, call the library, print. Commands import the library only when they run."""

import sys

from folkgraph.cli.process import keep_interrupts, put_off_collecting, set_up_output
from folkgraph.progress import before_compiling


def main() -> None:
    put_off_collecting()
    keep_interrupts()
    set_up_output()
    if sys.stderr and sys.stderr.isatty():
        before_compiling.append(lambda: print("Compiling for this machine. It happens once.", file=sys.stderr))
    from folkgraph.cli.registry import COMMANDS, app_with

    if named := COMMANDS.keys() & sys.argv[1:2]:  # the others need not be loaded
        app = app_with(*named)
    else:
        from folkgraph.cli.app import app

    # Typer would expand every argument on Windows, where ~ann, a$$b and c* may well be names.
    app(prog_name="folkgraph", windows_expand_args=False)
