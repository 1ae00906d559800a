import io
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import typer

from folkgraph import cli
from folkgraph.cli import process
from folkgraph.cli.registry import report_failures

# A command that gets Ctrl-C at a place where Python drops exceptions.
COMMAND = """
import ctypes, signal, sys, weakref
from folkgraph.cli import main
from folkgraph.cli.app import app

def ctrl_c(*_):
    signal.raise_signal(signal.SIGINT)

class Finalised:
    __del__ = ctrl_c

class Faulty:
    def __del__(self):
        raise ValueError("still reported")

def generator():
    try:
        yield
    finally:
        ctrl_c()

@app.command()
def work(place: str):
    try:
        exec(place)
        print("went on")
    finally:
        print("cleaned up")

signal.signal(signal.SIGINT, signal.default_int_handler)
main()
"""
PLACES = [
    "Finalised()",
    "[Finalised(), Finalised()]",
    "weakref.finalize(set(), ctrl_c)",
    "ctypes.CFUNCTYPE(None)(ctrl_c)()",
    "next(generator())",
]


def work(place):
    return subprocess.run([sys.executable, "-c", COMMAND, "work", place], capture_output=True, text=True)


@pytest.mark.parametrize("place", PLACES)
def test_ctrl_c_ends_the_command_wherever_it_lands(place):
    ended = work(place)
    assert (ended.returncode, ended.stdout, ended.stderr) == (130, "cleaned up\n", "")


def test_another_error_in_a_finaliser_is_reported_and_ends_nothing():
    ended = work("Faulty()")
    assert (ended.returncode, ended.stdout) == (0, "went on\ncleaned up\n")
    assert "still reported" in ended.stderr


@pytest.fixture
def on_windows(monkeypatch, tmp_path):
    """Runs a command that echoes its arguments, redirected as on Windows, and returns the lines of both streams."""
    app = typer.Typer()

    @app.command()
    def echo(files: list[Path], tag: list[str] = typer.Option([]), one: Path = Path("none")):  # noqa: B008
        print(*tag, sep="\n")
        print(*(path.as_posix() for path in (*files, one)), sep="\n", file=sys.stderr)

    report_failures(app)
    monkeypatch.setattr("folkgraph.cli.app.app", app)
    monkeypatch.setattr(cli, "put_off_collecting", lambda: None)
    monkeypatch.setattr(process, "_on_windows", lambda: True)
    monkeypatch.setattr("typer.core.os", SimpleNamespace(**{**vars(os), "name": "nt"}))
    monkeypatch.setattr(sys, "unraisablehook", sys.unraisablehook)
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        streams = [io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True) for _ in range(2)]
        with monkeypatch.context() as patch, pytest.raises(SystemExit, match="0"):
            patch.setattr(sys, "argv", ["folkgraph", *arguments])
            patch.setattr(sys, "stdout", streams[0])
            patch.setattr(sys, "stderr", streams[1])
            cli.main()
        return [stream.buffer.getvalue().decode().splitlines() for stream in streams]

    return run


def test_redirected_output_is_utf_8_on_windows(on_windows):
    assert on_windows("東京.csv", "--tag", "café ☕") == [["café ☕"], ["東京.csv", "none"]]


def test_windows_expands_files_and_leaves_names_alone(on_windows, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    for name in ("b.csv", "a.csv", "c[1].tsv", "c1.tsv"):
        (tmp_path / name).touch()
    names = ["~", "~ann", "a$$b", "$HOME", "%HOME%", "*.csv", "?.csv"]
    tags, files = on_windows(
        "*.csv", "c[1].tsv", "~/new", "x*", "--one", "a.*", *(a for n in names for a in ("--tag", n))
    )
    assert tags == names
    assert files == ["a.csv", "b.csv", "c[1].tsv", (tmp_path / "new").as_posix(), "x*", "a.csv"]
