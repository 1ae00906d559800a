"""The explorer in real Chromium."""

import re
import shutil
from itertools import combinations

import pytest
from playwright.sync_api import expect, sync_playwright

from folkgraph.data.vocabulary import Vocabulary
from folkgraph.graph import GraphSource
from tests.web.serving import MARKUP, READ_TOKEN, TOKEN, MemorySource, get, names, sample, serving

QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
BLUE = "https://example.org/kind-of-blue"
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("there is no Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[*QUIET.split(), "--disable-sync"])


@pytest.fixture
def visit(browser):
    """Opens a page. Afterwards, none may have had a script error or a dialog, or have asked another server."""
    faults, pages = [], []

    def visit(client, query="", token=TOKEN, **options):
        pages.append(page := browser.new_page(**options))
        url = str(client.base_url)
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
        page.goto(f"{url}{query}" + (f"#token={token}" if token else ""))
        return page

    yield visit
    for page in pages:
        page.context.close()
    assert faults == []


def listed(page, heading):
    return page.get_by_role("region", name=heading, exact=True).locator(".name")


def test_searching_and_moving_by_keyboard(client, visit):
    page = visit(client)
    expect(listed(page, "Tags")).to_have_text(names(get(client, "top")["tags"]))
    assert page.url == client.base_url  # the token has left the address
    page.keyboard.type("/ja")
    expect(page.get_by_role("option")).to_have_count(3)
    page.keyboard.type("zz\n")
    expect(listed(page, "Tags")).to_have_text(names(get(client, "topic", tag="jazz")["tags"]))
    page.keyboard.type("bob")
    page.keyboard.press("Shift+Enter")
    expect(page).to_have_url(f"{client.base_url}?tag=jazz&user=bob")
    expect(page.locator(".chip bdi")).to_have_text(["jazz", "bob"])
    listed(page, "Resources").filter(has_text="Kind of Blue").press("Enter")
    expect(page.locator(".chip bdi")).to_have_text(["Kind of Blue"])
    page.go_back()
    page.get_by_role("button", name="Remove jazz").press("Enter")
    expect(page).to_have_url(f"{client.base_url}?user=bob")


def test_the_switch_and_the_explanation_are_in_the_url(client, visit):
    page, compared = visit(client, "?tag=jazz"), get(client, "topic", tag="jazz", compare=True)["compare"]
    for label, method in [("Degree", "degree"), ("Adapted PageRank", "adapted-pagerank")]:
        page.get_by_role("link", name=label).click()
        expect(listed(page, "Users")).to_have_text(names(compared[method]["users"]))
        expect(page.get_by_role("link", name=label)).to_be_focused()
    page.get_by_role("button", name="Explain ann", exact=True).click()
    page.reload()
    (score,) = [user["score"] for user in compared["adapted-pagerank"]["users"] if user["name"] == "ann"]
    expect(page.locator(".why h2")).to_have_text(f"Why ann scores {score:#.3g}")
    shares = [float(text[:-1].replace("−", "-")) for text in page.locator(".flows .figure").all_inner_texts()]
    assert sum(shares) == pytest.approx(100, abs=0.5)


def test_names_are_text_and_only_web_addresses_are_links(client, visit):
    page = visit(client, "?user=ann")
    expect(listed(page, "Tags").filter(has_text=MARKUP)).to_have_count(1)
    expect(listed(page, "Resources").filter(has_text="javascript:alert(1)")).to_have_count(1)
    expect(page.locator("main img")).to_have_count(0)
    links = page.locator("main a").evaluate_all("links => links.map(link => link.getAttribute('href'))")
    assert [link for link in links if not link.startswith("/?")] == ["https://example.org/kind-of-blue"]


@pytest.mark.parametrize("width", [360, 1300])
def test_the_picture_has_no_overlaps_and_its_nodes_lead_on(client, visit, width):
    page = visit(client, "?user=ann", viewport={"width": width, "height": 800})
    expect(page.locator(".canvas line").first).to_be_attached()
    boxes = page.locator(".canvas text").evaluate_all("all => all.map(text => text.getBoundingClientRect().toJSON())")
    assert len(boxes) > 8
    for a, b in combinations(boxes, 2):
        assert a["right"] <= b["left"] or b["right"] <= a["left"] or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]
    page.locator(".canvas a[href='/?tag=jazz'] circle").click()
    expect(page.locator(".chip bdi")).to_have_text(["jazz"])


def test_every_view_fits_a_dark_phone(client, visit):
    for query in ("?resource=debut", "?view=trends", "?view=tag&user=ann", "docs"):
        page = visit(client, query, viewport={"width": 360, "height": 700}, color_scheme="dark")
        expect(page.locator("main .card :is(li, tr)").first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        expect(page.locator("body")).to_have_css("background-color", "rgb(17, 20, 24)")


def test_trends(client, visit):
    page = visit(client, "?view=trends&since=1999-01-01")
    expect(page.get_by_role("alert")).to_contain_text("Give a later date")
    page.get_by_label("Since").fill("2022-01-01")
    page.get_by_role("button", name="Compare").click()
    trends = get(client, "trends", since="2022-01-01", k=8)
    expect(listed(page, "Tags")).to_have_text(names(trends["rising"]["tags"] + trends["falling"]["tags"]))


def test_the_token_form_and_an_unknown_seed(client, visit):
    page = visit(client, "?tag=jaz", token=None)
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("That token was refused.")
    page.get_by_label("Token").fill(READ_TOKEN)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("The nearest are 'jazz'")
    page.get_by_role("link", name="Tag this").click()
    expect(page.get_by_role("button", name="Save post")).to_be_disabled()


def test_suggestions_follow_the_chosen_tags_and_survive_an_outage(visit):
    source = MemorySource(sample())
    with serving(source) as client:
        page = visit(client, "?view=tag&user=u1&resource=Kind+of+Blue")
        page.get_by_role("button", name=f"Use {BLUE}").click()
        expect(page.locator("form .hint", has_text="Kind of Blue")).to_have_text("Kind of Blue")
        page.get_by_role("button", name="Add jazz").click()
        expected = get(client, "recommend", user="u1", resource=BLUE, tag="jazz", k=10)
        expect(page.locator(".suggestions bdi")).to_have_text(names(expected["tags"]))
        source.down = True
        page.get_by_role("button", name="Save post").click()
        expect(page.get_by_role("alert")).to_contain_text("Cannot reach")
        expect(page.locator("#outage")).to_contain_text("Neo4j cannot be reached")
        source.down = False
        page.get_by_role("button", name="Save post").click()
        expect(page.locator("form .hint", has_text="already")).to_have_text("Kind of Blue · already tagged jazz")


def test_saving_sends_the_name_as_typed_and_renames_nothing(visit):
    source = MemorySource(sample())
    with serving(source) as client:
        page = visit(client, "?view=tag&user=u1&resource=Kind+of+Blue&tag=paint&title=A+colour")
        expect(page.locator("form")).to_contain_text("A new resource.")
        page.get_by_role("button", name="Save post").click()
        expect(page.get_by_label("Title (optional)")).to_have_value("")
        page = visit(client, "?view=tag&user=u1&resource=debut&tag=pop&title=Leek+soup")
        page.get_by_role("button", name="Save post").click()
        expect(page.locator(".success")).to_contain_text("keeps its title")
    titles = Vocabulary.of(source.data).titles_of(["Kind of Blue", BLUE, "debut"])
    assert titles == {"Kind of Blue": "A colour", BLUE: "Kind of Blue", "debut": "Björk: Début"}


def test_the_first_post_of_an_empty_database(graph, cypher, visit):
    with serving(GraphSource(graph)) as client:
        page = visit(client)
        page.get_by_role("link", name="Add the first post").click()
        page.get_by_label("User", exact=True).fill("ann")
        page.get_by_label("Resource", exact=True).fill("https://example.org/")
        page.get_by_label("Tags", exact=True).press_sequentially("jazz\npiano\n")
        expect(page).to_have_url(re.compile("tag=jazz&tag=piano"))
        page.get_by_role("button", name="Save post").click()
        page.get_by_role("link", name="Explore it").click()
        expect(listed(page, "Tags")).to_have_text(["jazz", "piano"])
    assert cypher("MATCH (t:Tag) RETURN t.name ORDER BY t.name") == [("jazz",), ("piano",)]
