"""Write docs/reference/cli.md from the commands' own help: python scripts/make_cli_reference.py"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from folkgraph.cli.app import app

PAGE = Path(__file__).resolve().parents[1] / "docs" / "reference/cli.md"
INTRODUCTION = """\
# Command line

<!-- Made by `python scripts/make_cli_reference.py` from the commands' help. Edit that, not this page. -->

Standard output holds the result and nothing else: a table, or with `--json` one JSON document. Progress, notes and
errors go to standard error. The exit code is 0 when done, 1 after a failure and 2 for wrong usage. A table spells out
any control characters in a name, such as `\\x1b`; JSON holds the name itself.
"""


def sections(command: Any, name: str, parent: Any = None) -> Iterator[str]:
    context = command.context_class(
        command, info_name=name, parent=parent, terminal_width=110, **command.context_settings
    )
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    for child_name, child in getattr(command, "commands", {}).items():
        yield from sections(child, child_name, context)


def reference() -> str:
    return "\n".join([INTRODUCTION, *sections(typer.main.get_command(app), "folkgraph")])


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
