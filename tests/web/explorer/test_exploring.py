from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.web.explorer.pages import button, chips, held, link, listed, region
from tests.web.serving import MARKUP, get, names


def raised(answer, kind):
    return [entry["name"] for entry in answer[kind] if entry["score"] > answer["error_bound"]]


def test_searching_and_moving_by_keyboard(client, visit):
    page = visit(client)
    expect(listed(page, "Tags")).to_have_text(names(get(client, "top")["tags"]))
    assert page.url == client.base_url  # the token has left the address
    page.keyboard.type("/ja")
    expect(page.get_by_role("option")).to_have_count(3)
    page.keyboard.type("zz\n")
    expect(listed(page, "Tags")).to_have_text(raised(get(client, "topic", tag="jazz"), "tags"))
    page.keyboard.type("bob")
    page.keyboard.press("Shift+Enter")
    expect(page).to_have_url(f"{client.base_url}?tag=jazz&user=bob")
    expect(chips(page)).to_have_text(["jazz", "bob"])
    listed(page, "Resources").filter(has_text="Kind of Blue").press("Enter")
    expect(page).to_have_title("Kind of Blue · folkgraph")
    page.go_back()
    button(page, "Remove jazz").press("Enter")
    expect(chips(page)).to_have_text(["bob"])
    expect(button(page, "Remove bob")).to_be_focused()


def test_the_search_finds_what_the_page_shows(cinema, visit):
    page = visit(cinema)
    for text, shown in [("user 1249", "user 1249"), ("the matrix", "Matrix, The (1999)"), ("amelie", "Amélie (2001)")]:
        page.get_by_role("combobox").fill(text)
        page.keyboard.press("Enter")
        expect(chips(page)).to_have_text([shown])


def test_controls_used_while_the_page_waits_all_count(cinema, visit):
    page = visit(cinema, "?tag=HORROR")
    expect(chips(page)).to_have_text(["horror"])
    with held(page, "**/api/topic?*"):
        button(page, "Add bob to the topic").click()
        button(page, "Add user 1249 to the topic").click()
        button(page, "Explain Alien (1979)").click()
        link(page, "Degree").click()
        expect(page.get_by_role("main")).to_have_attribute("aria-busy", "true")
    expect(page).to_have_url(f"{cinema.base_url}?tag=HORROR&user=bob&user=1249&by=degree&why=resource%3A3")
    expect(chips(page)).to_have_text(["horror", "bob", "user 1249"])
    expect(region(page, "Explanation")).to_contain_text("Alien (1979) is number 1 of 5 resources by use")
    expect(link(page, "Degree")).to_be_focused()
    button(page, "Take horror out of the topic").click()
    expect(button(page, "Add horror to the topic")).to_be_focused()
    page.keyboard.press("Enter")
    expect(button(page, "Take horror out of the topic")).to_be_focused()


def test_explanations_count_taggings(cinema, visit):
    page = visit(cinema, "?tag=horror")
    why = region(page, "Explanation")
    for name, story, first_row in [
        (
            "Alien (1979)",
            "Alien (1979) is number 1 of 5 resources for this topic, and got a tag 7 times in all. "
            "2 people tagged Alien (1979) “horror”.",
            "2 people gave it this tag",
        ),
        ("bob", "bob put “horror” on 1 resource.", "they put it on 1 resource"),
        ("horror", "You chose it for the topic.", "Your choice"),
    ]:
        button(page, f"Explain {name}").click()
        expect(why.locator(".story")).to_contain_text(story)
        expect(why.locator("li").first).to_contain_text(first_row)
        shares = [int(text[:-1].replace("<1", "0")) for text in why.locator(".figure").all_inner_texts()]
        assert min(shares) >= 0
        assert sum(shares) == pytest.approx(100, abs=3)
    link(page, "Degree").click()
    expect(region(page, "Tags").locator("li").first).to_contain_text("sci-fi 5 times")
    expect(why.locator(".story")).to_contain_text("by use, and was given 2 times in all.")
    expect(why.locator("li", has_text="Alien")).to_contain_text("2 people gave it this tag100%")
    link(page, "Adapted PageRank").click()
    compared = get(cinema, "topic", tag="horror", compare=True)["compare"]
    expect(listed(page, "Tags")).to_have_text(names(compared["adapted-pagerank"]["tags"]))
    button(page, "Explain sci-fi").click()
    expect(why.locator(".story")).to_contain_text("1 resource has both “sci-fi” and “horror”.")


def test_a_topic_lists_only_what_it_raises(cinema, visit):
    expect(visit(cinema, "?tag=paris").locator(".lists .name")).to_have_text(["paris", "Amélie (2001)", "hermit"])


def test_an_unknown_seed_offers_the_nearest_and_the_good_one_stays(cinema, visit):
    page = visit(cinema, "?tag=horror&tag=clasic&resource=Forrest+Gump")
    expect(chips(page)).to_have_text(["horror"])
    page.get_by_role("alert").get_by_role("link", name="classic", exact=True).click()
    page.get_by_role("alert").get_by_role("link", name="Forrest Gump (1994)").click()
    expect(chips(page)).to_have_text(["horror", "classic", "Forrest Gump (1994)"])


def test_searching_for_all_tags(cinema, visit):
    page = visit(cinema, "?tag=sci-fi&tag=action")
    expect(listed(page, "Resources").filter(has_text="Aliens")).to_be_visible()
    page.get_by_label("Only what has all of these tags").check()
    expect(listed(page, "Resources")).to_have_text(["Matrix, The (1999)"])
    page.goto(f"{cinema.base_url}?tag=paris&tag=action&all=1")
    expect(region(page, "Resources")).to_contain_text("No resource has all of these tags.")


def test_related_resources(cinema, visit):
    page = visit(cinema, "?resource=3")
    titles = [entry["title"] for entry in get(cinema, "related", resource="3")["resources"]]
    expect(listed(page, "Related resources")).to_have_text(titles)
    expect(region(page, "Related resources").locator("li", has_text="Matrix")).to_contain_text("sci-fi")
    listed(page, "Users").filter(has_text="dee").click()
    expect(listed(page, "New to dee").filter(has_text="Matrix")).to_be_visible()


def test_trends_show_what_moved_or_say_why_not(cinema, visit):
    page = visit(cinema, "?view=trends&since=1999-01-01")
    expect(page.get_by_role("alert")).to_contain_text("Give a later date")
    page.get_by_label("Since").fill("2030-01-01")
    button(page, "Compare").click()
    expect(page.get_by_role("alert")).to_contain_text("the last tag was given on 2022-03-01")
    page.get_by_role("link", name="Compare with 2021-03-01").click()
    trends = get(cinema, "trends", since="2021-03-01", k=8)
    expect(listed(page, "Tags")).to_have_text(names(trends["rising"]["tags"] + trends["falling"]["tags"]))
    assert all(len(set(move.split(" → "))) == 2 for move in page.locator(".moves .figure").all_inner_texts())


def test_names_are_text_and_only_web_addresses_are_links(client, visit):
    page = visit(client, "?user=ann")
    expect(listed(page, "Tags").filter(has_text=MARKUP)).to_have_count(1)
    expect(listed(page, "Resources").filter(has_text="javascript:alert(1)")).to_have_count(1)
    expect(page.locator("main img")).to_have_count(0)
    links = page.locator("main a").evaluate_all("links => links.map(link => link.getAttribute('href'))")
    assert [link for link in links if not link.startswith("/?")] == ["https://example.org/kind-of-blue"]


@pytest.mark.parametrize("width", [320, 1280])
def test_the_picture_has_no_overlaps_and_its_nodes_lead_on(client, visit, width):
    page = visit(client, "?user=ann", viewport={"width": width, "height": 800})
    expect(page.locator(".canvas line").first).to_be_attached()
    boxes = page.locator(".canvas text").evaluate_all("all => all.map(text => text.getBoundingClientRect().toJSON())")
    assert len(boxes) > 6
    for a, b in combinations(boxes, 2):
        assert a["right"] <= b["left"] or b["right"] <= a["left"] or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]
    page.locator(".canvas a[href='/?tag=jazz'] circle").click()
    expect(chips(page)).to_have_text(["jazz"])
