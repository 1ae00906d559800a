from playwright.sync_api import expect

from folkgraph.graph import GraphSource
from tests.web.explorer.pages import button, films
from tests.web.serving import READ_TOKEN, serving


def test_only_accepted_pairs_are_merged_and_rejected_ones_stay_away(graph, cypher, visit):
    graph.load(films())
    with serving(GraphSource(graph)) as client:
        page = visit(client, "?view=merges")
        button(page, "Reject classics into classic").click()
        page.reload()
        button(page, "Accept scifi into sci-fi").click()
        expect(button(page, "Accept classics into classic")).to_have_count(0)
        page.route("**/api/tags/merge", lambda route: route.abort(), times=1)
        page.get_by_role("button", name="Merge 1").click()
        expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
        page.get_by_role("button", name="Merge 1").click()
        expect(page.locator(".success")).to_have_text("Merged 1 pair.")
        expect(button(page, "Accept scifi into sci-fi")).to_have_count(0)
        button(page, "Show 1 rejected").click()
        button(page, "Restore classics into classic").click()
        button(page, "Back to the proposals").click()
        expect(button(page, "Accept classics into classic")).to_be_visible()
    left = cypher("MATCH (t:Tag) WHERE t.name =~ '(sci|classic).*' RETURN t.name ORDER BY t.name")
    assert left == [("classic",), ("classics",), ("sci-fi",)]


def test_a_reader_cannot_accept(cinema, visit):
    expect(button(visit(cinema, "?view=merges", READ_TOKEN), "Accept scifi into sci-fi")).to_be_disabled()
