import re

import pytest
from playwright.sync_api import expect

from folkgraph.data.vocabulary import Vocabulary
from folkgraph.graph import GraphSource
from tests.web.explorer.pages import button, chips, held, link, listed, region
from tests.web.serving import get, serving


def field(page, label):
    return page.get_by_role("combobox", name=label, exact=True)


def title_of(source, resource):
    return Vocabulary.of(source.data).titles_of([resource]).get(resource)


def tags_of(client, user, resource):
    return sorted(get(client, "posts", user=user, resource=resource)["tags"])


def save(page):
    button(page, "Save post").click()
    expect(page.locator(".success")).to_contain_text("Saved")


def test_saving_clears_the_form_and_renames_only_on_request(editable, visit):
    source, client = editable
    page = visit(client, "?view=tag&user=dee&resource=https://example.org/soup&title=Leek+soup&tag=food")
    save(page)
    for emptied in (field(page, "Resource"), page.get_by_label("Title")):
        expect(emptied).to_have_value("")
    page.get_by_label("Title").fill("Left over")
    expect(page.locator(".success")).to_have_count(0)
    page.get_by_label("Text (optional)").fill("Also left over")
    field(page, "Resource").fill("gump")
    page.get_by_role("option", name="Forrest Gump").click()
    expect(field(page, "Resource")).to_have_value("Forrest Gump (1994)")
    expect(page).to_have_title("Tag Forrest Gump (1994) · folkgraph")
    field(page, "Tags").fill("long")
    save(page)
    assert (title_of(source, "https://example.org/soup"), title_of(source, "1")) == ("Leek soup", "Forrest Gump (1994)")
    assert "Also left over" not in source.data.texts.to_pylist()
    field(page, "Resource").fill("1")
    field(page, "Resource").press("Enter")
    button(page, "Change its title or text…").click()
    page.get_by_label("Title").fill("Gump")
    save(page)
    assert (title_of(source, "1"), tags_of(client, "dee", "1")) == ("Gump", ["long"])


def test_a_saved_post_is_edited_and_deleted(editable, visit):
    _, client = editable
    page = visit(client, "?view=tag&user=ann&resource=1")
    expect(chips(page)).to_have_text(["classic", "drama", "wrong"])
    suggested = page.locator(".suggestions .label > bdi")
    expect(suggested.first).to_be_visible()
    assert not {"classic", "drama", "wrong"} & set(suggested.all_inner_texts())
    button(page, "Remove wrong").click()
    expect(button(page, "Remove drama")).to_be_focused()
    expect(suggested.first).to_have_text("wrong")
    field(page, "Tags").press_sequentially("horror, space, epic\n")
    expect(chips(page)).to_have_text(["classic", "drama", "horror", "space", "epic"])
    client.post("/api/posts", json={"user": "ann", "resource": "1", "tags": ["unseen"]})
    save(page)
    assert tags_of(client, "ann", "1") == ["classic", "drama", "epic", "horror", "space", "unseen"]
    field(page, "Resource").fill("2")
    field(page, "Resource").press("Enter")
    button(page, "Delete post").click()
    button(page, "Yes, delete it").click()
    expect(page.locator(".success")).to_have_text("Deleted the post on Matrix, The (1999).")
    assert tags_of(client, "ann", "2") == []


def test_a_title_never_makes_a_duplicate_in_silence(editable, visit):
    source, client = editable
    page = visit(client, "?view=tag&user=dee&tag=cult")
    field(page, "Resource").fill("The Matrix")
    page.keyboard.press("Enter")
    button(page, "Save post").click()
    expect(page.get_by_role("alert")).to_contain_text("Nothing is saved yet")
    assert source.commits == 0
    button(page, "Use Matrix, The (1999)").click()
    save(page)
    assert tags_of(client, "dee", "2") == ["cult"]
    field(page, "Resource").fill("The Matrix")
    field(page, "Tags").fill("book")
    button(page, "No, make a new resource").click()
    save(page)
    expect(page.locator(".success")).to_contain_text("the new resource The Matrix")
    assert tags_of(client, "dee", "The Matrix") == ["book"]


def test_a_save_shows_that_it_is_busy_and_that_it_failed(editable, visit):
    source, client = editable
    page = visit(client, "?view=tag&user=dee&resource=2&tag=cult")
    expect(chips(page)).to_have_text(["cult"])
    with held(page, "**/api/posts"):
        source.down = True
        button(page, "Save post").click()
        expect(page.get_by_text("Saving…")).to_be_visible()
        expect(button(page, "Save post")).to_be_disabled()
    expect(page.get_by_role("alert")).to_contain_text("Cannot reach")
    expect(page.locator("#outage")).to_contain_text("Neo4j cannot be reached")
    source.down = False
    save(page)
    assert tags_of(client, "dee", "2") == ["cult"]


def test_suggestions_follow_the_text_and_the_draft_outlasts_a_move(cinema, visit):
    page = visit(cinema, "?view=tag&resource=new-film", viewport={"width": 320, "height": 700})
    text, first = page.get_by_label("Text (optional)"), page.locator(".suggestions li").first
    text.fill("A baker in Paris")
    expect(first).to_contain_text("parisnamed in the text")
    expect(listed(page, "Related resources").first).to_have_text("Amélie (2001)")
    assert region(page, "Suggestions").bounding_box()["y"] < button(page, "Save post").bounding_box()["y"]
    button(page, "Add paris").click()
    expect(button(page, "Add paris")).to_have_count(0)
    text.fill("A creature hunts in a spaceship")
    expect(page.locator(".suggestions li", has_text="horror")).to_contain_text(re.compile("hunts|creature|Alien"))
    field(page, "Tags").fill("half")
    link(page, "Trends").click()
    expect(page).to_have_title("Trends · folkgraph")
    link(page, "Tag this").click()
    expect(text).to_have_value("A creature hunts in a spaceship")
    expect(field(page, "Resource")).to_have_value("new-film")
    expect(field(page, "Tags")).to_have_value("half")
    expect(chips(page)).to_have_text(["paris"])
    page.get_by_label("Suggest by").select_option(label="Most used")
    expect(first).to_contain_text("sci-fi")
    offered = page.get_by_label("Suggest by").locator("option").all_inner_texts()
    assert len(offered) == len(methods := get(cinema, "status")["methods"])
    assert not set(offered) & set(methods)  # each has words of its own


@pytest.mark.bare
def test_the_first_post_of_an_empty_database(graph, cypher, visit):
    with serving(GraphSource(graph)) as client:
        page = visit(client)
        link(page, "Add the first post").click()
        field(page, "User").fill("ann")
        field(page, "Resource").fill("https://example.org/")
        field(page, "Tags").press_sequentially("jazz\npiano\n")
        expect(page).to_have_url(re.compile("tag=jazz&tag=piano"))
        save(page)
        link(page, "Explore it").click()
        expect(chips(page)).to_have_text(["https://example.org/"])
    assert cypher("MATCH (t:Tag) RETURN t.name ORDER BY t.name") == [("jazz",), ("piano",)]
