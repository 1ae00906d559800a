"""The README and the guides give the output that they show, and the manual's links lead somewhere."""

import doctest
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from folkgraph.cli.app import app
from folkgraph.localdb.config import STORE_BYTES_PER_ASSIGNMENT, memory_for
from scripts import make_python_reference

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text("utf-8")
DOCS = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [*sorted(ROOT.glob("*.md")), ROOT / "examples" / "README.md", *DOCS]
WITH_NEO4J = ["docs/guides/site.md", "docs/guides/neo4j.md"]
WITHOUT_NEO4J = ["README.md", "docs/concepts.md", "docs/guides/bookmarks.md", "docs/guides/notebook.md"]
SHOWN_ADDRESS = "127.0.0.1:8000"

_VARYING = re.compile(r"\d+\.\d s\b|\d(\.\d)?e-\d+")  # seconds and error bounds
_FIGURE = re.compile(r"(-?\d+\.\d+|\d+%)")


def agrees(shown, printed):
    """Whether it is what the page shows, where `...` is any text. Last digits may differ between machines."""
    shown, printed = (" ".join(re.sub("--+", "--", _VARYING.sub("~", text)).split()) for text in (shown, printed))
    pieces = _FIGURE.split(shown)
    match = re.fullmatch(
        _FIGURE.pattern.join(re.escape(words).replace(r"\.\.\.", ".*?") for words in pieces[::2]), printed
    )
    return bool(match) and all(map(is_close, pieces[1::2], match.groups()))


def is_close(shown, printed):
    if shown.endswith("%"):  # from trees that were fitted to a hundred posts
        return printed.endswith("%") and abs(int(shown[:-1]) - int(printed[:-1])) <= 10
    return not printed.endswith("%") and float(printed) == pytest.approx(float(shown), rel=0.02)


class Terminal:
    """Runs a page's commands: folkgraph's in this process, which is quicker, and the others in bash."""

    def __init__(self, stack, monkeypatch):
        self.stack, self.monkeypatch, self.functions, self.address = stack, monkeypatch, "", None

    def output_of(self, command):
        if command == "folkgraph serve &":
            return self.serve()
        if command.startswith("folkgraph "):
            with redirect_stdout(screen := io.StringIO()), redirect_stderr(screen):
                assert not app(shlex.split(command)[1:], standalone_mode=False), screen.getvalue()
            return screen.getvalue()
        if exported := re.fullmatch(r"export (\w+)=(.*)", command):
            self.monkeypatch.setenv(exported[1], self.output_of(f"printf %s {exported[2]}"))
            return ""
        if re.match(r"\w+\(\) ", command):
            self.functions += f"{command.replace(SHOWN_ADDRESS, self.address)}\n"
            return ""
        return subprocess.check_output(["bash", "-c", self.functions + command], text=True)

    def serve(self):
        command = [sys.executable, "-m", "folkgraph", "serve", "--port", "0"]
        server = self.stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        self.stack.callback(server.terminate)
        url = server.stdout.readline()
        self.address = urlsplit(url).netloc
        return url.replace(self.address, SHOWN_ADDRESS)


@pytest.fixture
def follow(tmp_path, monkeypatch):
    """Does what a page says, from top to bottom, in a folder with the examples."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def follow(page):
        blocks = re.findall(r"```(console|pycon|cypher)\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
        names, wrong = {}, []
        assert blocks
        for kind, block in blocks:
            if kind == "cypher":  # its first line names the file to save it in
                Path(block.split()[1]).write_text(block, encoding="utf-8")
            elif kind == "pycon":
                examples = doctest.DocTestParser().get_doctest(block, names, page, None, 0)
                doctest.DocTestRunner(verbose=False).run(examples, out=wrong.append, clear_globs=False)
                names = examples.globs
            else:
                for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
                    if not agrees(shown, printed := terminal.output_of(command)):
                        wrong.append(f"$ {command}\n{printed}")
        if wrong:
            pytest.fail("\n".join([f"{page} shows something else than this:", *wrong]), pytrace=False)

    with ExitStack() as stack:
        terminal = Terminal(stack, monkeypatch)
        yield follow


@pytest.mark.parametrize("page", WITHOUT_NEO4J)
def test_a_page_gives_what_it_shows(follow, page):
    follow(page)


@pytest.mark.bare
@pytest.mark.skipif(os.name == "nt" or not shutil.which("curl"), reason="the guides use bash and curl")
@pytest.mark.parametrize("page", WITH_NEO4J)
def test_a_page_gives_what_it_shows_on_a_database(database, follow, page):
    follow(page)


def test_the_worked_example_shows_its_data():
    rows = re.findall(
        r"^\| (\w+) \| (.+) \| (.+) \|$", (ROOT / "docs" / "concepts.md").read_text("utf-8"), re.MULTILINE
    )
    shown = [f"{user},{tag},{album}" for user, album, tags in rows[1:] for tag in tags.split(", ")]
    assert sorted(shown) == sorted((ROOT / "examples" / "albums.csv").read_text("utf-8").splitlines()[1:])


def test_every_page_that_shows_output_is_followed():
    showing = [page for page in PAGES if re.search("^```(console|pycon)", page.read_text("utf-8"), re.MULTILINE)]
    assert set(showing) == {ROOT / page for page in WITH_NEO4J + WITHOUT_NEO4J}


@pytest.mark.parametrize(
    "printed", ["rock 0.500 90% and more", "jazz 0.520 90% and more", "jazz 0.500 70% and more", "jazz 0.500 90% or"]
)
def test_other_output_is_noticed(printed):
    assert agrees("jazz 0.500 90% and ...", "jazz   0.5012 88% and more")
    assert not agrees("jazz 0.500 90% and ...", printed)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_has_its_target(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_readme_leads_to_every_page():
    paths = [page.relative_to(ROOT).as_posix() for page in DOCS]
    assert [path for path in paths if f"({path})" not in README] == []


def test_the_python_reference_is_current_and_leaves_nothing_undescribed():
    page = make_python_reference.reference()
    assert make_python_reference.PAGE.read_text("utf-8") == page, "run python scripts/make_python_reference.py"
    assert re.findall(r"^.*`:(?: Attributes: .*| ?)$", page, re.MULTILINE) == []


def test_the_table_of_memory_is_what_a_server_gets():
    page = (ROOT / "docs" / "operations" / "server.md").read_text("utf-8")
    rows = re.findall(r"^\| up to ([\d.]+) M \| ([\d.]+) GB \| ([\d.]+) GB \|$", page, re.MULTILINE)
    assert len(rows) == 5
    for millions, heap, page_cache in (map(float, row) for row in rows):
        at, past = (memory_for(int(n * 1e6) * STORE_BYTES_PER_ASSIGNMENT, 65_536) for n in (millions, 1.1 * millions))
        assert (at.heap_mb, at.page_cache_mb) == (heap * 1024, page_cache * 1024)
        assert past != at
