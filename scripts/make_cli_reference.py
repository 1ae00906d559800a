"""Write docs/reference/cli.md from the commands' own help: python scripts/make_cli_reference.py"""

import inspect
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from folkgraph.cli.app import app

PAGE = Path(__file__).resolve().parents[1] / "docs" / "reference" / "cli.md"
INTRODUCTION = """\
# Command line

<!-- Made by scripts/make_cli_reference.py. Edit the commands' help, not this page. -->

Standard output holds only the result: a table, or with `--json` one JSON document. Progress, notes and errors go to
standard error. The exit code is 0 when done, 1 after a failure and 2 for wrong usage. A table spells out control
characters in a name, such as `\\x1b`; JSON holds the name itself.

Without a terminal, a long job prints a line of progress every 10 seconds. `FOLKGRAPH_PROGRESS_SECONDS` sets that pause,
and 0 turns the lines off, as you may want under cron.

Every command takes `--help`, and `--debug` to show the traceback of an error. All but `serve` take `--json`.
`folkgraph --version` prints the version.
"""
ROOT = typer.main.get_command(app)
EVERYWHERE = {"--debug", "--json"}
READING = "Reading files"  # the panel that those options name


def commands(group: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{path}{name} ")
        else:
            yield path + name, command


def options(command: Any) -> list[Any]:
    return [each for each in command.params if each.param_type_name == "option" and not EVERYWHERE & set(each.opts)]


def is_for_reading(option: Any) -> bool:
    return option.rich_help_panel == READING


def entry(parameter: Any) -> str:
    spelling, meaning = parameter.get_help_record(ROOT.context_class(ROOT))
    if parameter.param_type_name == "argument":
        spelling = spelling.partition(" <")[0]
    spelling = re.sub(r"<(int|float)[ \w]*>", "N", spelling).replace(" / ", "/")
    return f"- `{spelling}`: {' '.join(meaning.split())}"


def section(name: str, command: Any, shared: list[str]) -> str:
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    plain = [option for option in options(command) if not is_for_reading(option)]
    own = [entry(each) for each in arguments + plain if entry(each) not in shared]
    others = [f"`{option.opts[0]}`" for option in plain if entry(option) in shared]
    others += ["[reading options](#reading-options)"] * any(map(is_for_reading, options(command)))
    parts = [f"## {name}", inspect.cleandoc(command.help), "\n".join(own), others and f"Shared: {', '.join(others)}."]
    return "\n\n".join(filter(None, parts)) + "\n"


def reference() -> str:
    found = dict(commands(ROOT))
    every = [option for command in found.values() for option in options(command)]
    reading = dict.fromkeys(entry(option) for option in every if is_for_reading(option))
    uses = Counter(entry(option) for option in every if not is_for_reading(option))
    # Of the meanings that one spelling has, only the commonest is shared, so that a name leads to one entry.
    meanings = {line.split("`")[1].split()[0]: line for line, count in reversed(uses.most_common()) if count > 1}
    shared = sorted(meanings.values())
    lists = {"Shared options": shared, "Reading options": reading}
    ending = ["\n".join([f"## {title}\n", *lines, ""]) for title, lines in lists.items()]
    return "\n".join([INTRODUCTION, *(section(name, command, shared) for name, command in found.items()), *ending])


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
