"""Asking before a command destroys data."""

import sys
from typing import Annotated

import typer

from folkgraph.cli.output import visible
from folkgraph.errors import InputError

Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]


def confirm(consequence: str) -> None:
    """Only a terminal is asked: what a pipe holds is no answer, and a script must not wait for one."""
    if not _has_terminal():
        raise InputError(f"{consequence} Nothing was changed. To go ahead, add --yes.")
    if not typer.confirm(f"{visible(consequence)} Go ahead?", err=True):
        raise InputError("Nothing was changed.")


def _has_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())
