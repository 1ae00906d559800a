"""The command line with all its commands."""

from folkgraph.cli.registry import COMMANDS, app_with

app = app_with(*COMMANDS)
