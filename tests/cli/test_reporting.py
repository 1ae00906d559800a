import io
import json
import re
import sys
import threading
import time
from pathlib import Path

import pytest

from folkgraph.cli import reporting
from folkgraph.cli.reporting import showing_progress
from tests.cli.running import run

DATA = Path(reporting.__file__).with_name("demo.csv")


class Stream(io.StringIO):
    def __init__(self, *, terminal):
        super().__init__()
        self.isatty = lambda: terminal

    def wait_for(self, text):
        deadline = time.monotonic() + 60
        while text not in self.getvalue():
            assert time.monotonic() < deadline, self.getvalue()
            time.sleep(0.01)


def test_a_log_gets_plain_lines_while_the_job_is_silent(monkeypatch, capsys):
    monkeypatch.setenv("FOLKGRAPH_PROGRESS_SECONDS", "0.01")
    monkeypatch.setattr(sys, "stderr", log := Stream(terminal=False))
    threads = set(threading.enumerate())
    with showing_progress("Reading") as progress:
        log.wait_for(" s] Reading\n")
        progress("Writing\x1b posts", 1200, 5000)
        log.wait_for(" s] Writing\\x1b posts: 1,200 of 5,000\n")
    assert set(threading.enumerate()) <= threads
    assert all(re.fullmatch(r"\[\d+ s\] [ -~]+", line) for line in log.getvalue().splitlines())
    assert capsys.readouterr().out == ""


def test_a_terminal_gets_a_bar(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", terminal := Stream(terminal=True))
    with showing_progress() as progress:
        for label, done, share in (("Writing posts", 1, "25%"), ("Writing ranks", 3, "75%")):
            progress(label, done, 4)
            terminal.wait_for(label)
            terminal.wait_for(share)


@pytest.mark.parametrize("seconds", ["0", "3600"])
def test_a_quick_job_and_a_setting_of_zero_say_nothing(monkeypatch, capsys, seconds):
    monkeypatch.setenv("FOLKGRAPH_PROGRESS_SECONDS", seconds)
    with showing_progress() as progress:
        progress("Writing posts", 1, 2)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("seconds", ["soon", "-1", "nan", "inf"])
def test_a_bad_setting_is_named(monkeypatch, seconds):
    monkeypatch.setenv("FOLKGRAPH_PROGRESS_SECONDS", seconds)
    assert "FOLKGRAPH_PROGRESS_SECONDS" in run("top", "--data", DATA, exit_code=1).stderr


@pytest.fixture
def lines_of(monkeypatch):
    """Runs a command in which every step that is reported lasts long enough for a line."""

    class Patient(reporting._Job):
        def __init__(self, label):
            super().__init__(label)
            self.labels = {}

        def report(self, label, done, total):
            self.labels[label] = label, done, total

        def steps(self, seconds):
            self.ended.wait()
            return self.labels.values()

    def lines_of(*arguments):
        result = run(*arguments, "--json")
        assert [json.loads(line) for line in result.stdout.splitlines()]
        return result.stderr

    monkeypatch.setattr(reporting, "_Job", Patient)
    monkeypatch.delenv("FOLKGRAPH_PROGRESS_SECONDS")
    return lines_of


def test_long_jobs_on_a_database_report(database, lines_of):
    for command in (["load", DATA, "--no-rank"], ["rank"], ["precompute"]):
        assert re.search(r"^\[\d+ s\] .+: [\d,]+ of [\d,]+$", lines_of(*command), re.MULTILINE), command


def test_long_jobs_on_a_file_report(lines_of, tmp_path):
    (posts := tmp_path / "posts.csv").write_text("user,resource\nbytewren,new\n")
    assert "] Recommending: 1 of 1\n" in lines_of("recommend", "--data", DATA, "--batch", posts)
    assert "] Testing popular: " in lines_of("evaluate", DATA, "--method", "popular")
    assert "] Describing posts: " in lines_of("train", "--data", DATA, "--model", tmp_path / "model")
    rows = [f"https://example.org/{number},About {tag},{tag}" for number, tag in enumerate(["jazz", "rye"] * 30)]
    (links := tmp_path / "links.csv").write_text("\n".join(["url,title,tags", *rows, "https://example.org/x,Jazz,"]))
    assert "] Tagging entries: " in lines_of("autotag", links, "--dry-run")
