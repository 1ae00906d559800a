"""The command line: parse, call the library, print. Commands import the library only when they run."""

from folkgraph.cli.process import keep_interrupts, set_up_output


def main() -> None:
    keep_interrupts()
    set_up_output()
    from folkgraph.cli.app import app

    # Typer would expand every argument on Windows, where ~ann, a$$b and c* may well be names.
    app(prog_name="folkgraph", windows_expand_args=False)
