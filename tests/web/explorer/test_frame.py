"""What holds in every view: the token, the fit and accessibility."""

import pytest
from playwright.sync_api import expect

from tests.web.explorer.pages import button, chips, link, listed
from tests.web.serving import READ_TOKEN, TOKEN

VIEWS = [
    "?resource=3&tag=sci-fi&tag=action&tag=clasic",
    "?view=trends",
    "?view=tag&user=ann&resource=The+Matrix&title=A+hacker&tag=cult",
    "?view=merges",
    "docs",
]
CUT = "names => names.filter(name => name.scrollWidth > name.clientWidth).map(name => name.textContent)"


def test_the_token_form_takes_the_whole_link_and_a_new_tab_needs_none(cinema, visit):
    page = visit(cinema, "?tag=horror", token=None)
    page.get_by_label("Link or token").fill("wröng")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("That token was refused.")
    page.get_by_label("Link or token").fill(f"{cinema.base_url}#token={READ_TOKEN}")
    page.keyboard.press("Enter")
    with page.context.expect_page() as opened:
        listed(page, "Users").filter(has_text="bob").click(modifiers=["ControlOrMeta"])
    expect(chips(opened.value)).to_have_text(["bob"])
    assert page.evaluate("localStorage.length") == 0
    link(page, "Tag this").click()
    expect(button(page, "Save post")).to_be_disabled()


def test_a_token_that_stops_working_brings_the_form_and_loses_no_draft(cinema, visit):
    page = visit(cinema, "?view=tag")
    page.get_by_label("Text (optional)").fill("Half a thought")
    page.evaluate("sessionStorage.setItem('folkgraph-token', 'from-before-the-restart')")
    page.get_by_label("Link or token").fill(TOKEN)
    expect(page.locator("body")).not_to_contain_text("Authorization")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Text (optional)")).to_have_value("Half a thought")


@pytest.mark.parametrize(("width", "scheme"), [(320, "dark"), (1280, "light")])
def test_every_view_fits_and_passes_axe(cinema, visit, width, scheme):
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    page = visit(cinema, viewport={"width": width, "height": 700}, color_scheme=scheme)
    expect(page.locator("body")).to_have_css("color", "rgb(232, 234, 237)" if scheme == "dark" else "rgb(27, 32, 39)")
    for query in VIEWS:
        page.goto(f"{cinema.base_url}{query}")
        expect(page.locator("main .card :is(li, tr)").first).to_be_visible()
        expect(page.locator("[aria-busy=true]")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") == width, query
        assert page.locator(".label").evaluate_all(CUT) == []
        if query == "?view=trends":
            page.get_by_role("combobox").fill("a")
            expect(page.get_by_role("option").first).to_be_visible()
        found = axe.run(page)
        assert not found.violations_count, f"{query}\n{found.generate_report()}"
