"""The README's examples give the output that it shows, and the docs' links lead somewhere."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

from tests.cli.running import run

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text("utf-8")
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]


def without_times(text):
    return re.sub(r"\d+\.\d s\b", "some seconds", text)


@pytest.mark.bare
def test_the_commands_print_what_is_shown(database, monkeypatch):
    monkeypatch.chdir(ROOT)
    (session,) = re.findall(r"```console\n(.*?)```", README, re.DOTALL)
    for example in session.split("$ folkgraph ")[1:]:
        command, _, shown = example.partition("\n")
        result = run(*shlex.split(command))
        assert without_times(result.stderr + result.stdout) == without_times(shown)


def test_the_python_gives_what_is_shown(monkeypatch):
    monkeypatch.chdir(ROOT)
    (session,) = re.findall(r"```pycon\n(.*?)```", README, re.DOTALL)
    result = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(session, {}, "README", None, 0))
    assert result.attempted and not result.failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_has_its_target(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_readme_leads_to_every_page():
    paths = [page.relative_to(ROOT).as_posix() for page in PAGES if page.name != "README.md"]
    assert [path for path in paths if f"({path})" not in README] == []
