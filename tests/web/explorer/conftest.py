"""The explorer in real Chromium. The tests of a file share one browser."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from folkgraph import FolkRank
from tests.web.explorer.pages import films
from tests.web.serving import TOKEN, MemorySource, serving

QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    """While it is open, this thread runs Playwright's event loop, which other tests must not meet."""
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("there is no Chromium on the PATH")
    ranker = FolkRank(films())  # a page would wait for these kernels to compile for longer than a test does
    ranker.similar_tags()
    ranker.related("3")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[*QUIET.split(), "--disable-sync"])


@pytest.fixture(scope="package")
def cinema():
    """A client of a server that tests only read from."""
    with serving(MemorySource(films())) as client:
        yield client


@pytest.fixture
def editable():
    """A source of this test's own, and a client of its server."""
    source = MemorySource(films())
    with serving(source) as client:
        yield source, client


@pytest.fixture
def visit(browser):
    """Opens a page. Afterwards, none may have had a script error or a dialog, or have asked another server."""
    faults, contexts = [], []

    def visit(client, query="", token=TOKEN, **options):
        contexts.append(context := browser.new_context(**options))
        url = str(client.base_url)
        context.on("weberror", lambda fault: faults.append(fault.error))
        context.on("dialog", lambda dialog: faults.append(dialog))
        context.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        context.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
        page = context.new_page()
        page.goto(f"{url}{query}" + (f"#token={token}" if token else ""))
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []
