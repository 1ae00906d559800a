"""Running the command line, in this process and in another."""

import json
import subprocess
import sys

from typer.testing import CliRunner

from folkgraph.cli.app import app


def run(*arguments, exit_code=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == exit_code, result.stderr
    assert not (exit_code and result.stdout)
    return result


def run_json(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


def imports_of(*arguments):
    """The modules that a whole process imports. It must succeed and print nothing on standard error."""
    command = [sys.executable, "-X", "importtime", "-m", "folkgraph", *map(str, arguments)]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    assert [line for line in lines if not line.startswith("import time:")] == []
    return {line.rpartition("|")[2].strip() for line in lines}
