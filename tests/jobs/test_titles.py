import pytest

import folkgraph
from folkgraph.data.splits import hold_out
from folkgraph.errors import DatabaseError, InputError
from folkgraph.methods import title_facts
from tests.cli.running import run_json
from tests.jobs.stored_lists import FOR_TITLE, f1_from_titles, tags_for_title
from tests.store.test_export import operators
from tests.text.sites import START, posts, site

RARE = [
    ("ann", "tokyo", ["japan"], "東京の地下鉄", None, START),
    ("ann", "moscow", ["russia"], "Метро Москвы", None, START),
    ("ann", "plain", ["c++", "機械学習", "Ελλάδα"], "Untold", None, START),
]
INDEXES = "SHOW INDEXES YIELD name, type, state WHERE type = 'FULLTEXT' RETURN state"


@pytest.fixture
def loaded(graph):
    graph.load(site([*posts(300), *RARE]))
    return graph


def test_a_title_finds_its_tags_by_neighbours_and_mentions(loaded, driver, cypher):
    with pytest.raises(DatabaseError, match="folkgraph precompute"):
        loaded.query("suggest_tags_for_title", title="rye")
    assert cypher(INDEXES) == []
    loaded.precompute()
    assert cypher(INDEXES) == [("ONLINE",)] * 2  # of the titles, and of the lists
    assert loaded.check().found == ()
    expected = {
        "Why I had to go back to sourdough loaves": "bread",
        "On Time-Travels": "time travel",
        "東京に行く": "japan",
        "МЕТРО": "russia",
        "😀 Modern C++!": "c++",
        "機械学習入門": "機械学習",
        "ΕΛΛΆΔΑ": "ελλάδα",
    }
    assert {title: tags_for_title(driver, title, "nobody")[0] for title in expected} == expected
    assert tags_for_title(driver, None, "ann")[0] in {tag.lower() for _, _, tags, *_ in RARE for tag in tags}
    assert run_json("query", "suggest_tags_for_title", "--param", "title=bebop")[0]["tag"] == "jazz"
    plan = driver.execute_query("EXPLAIN " + FOR_TITLE).summary.plan
    assert not [operator for operator in operators(plan) if "LabelScan" in operator or "AllNodes" in operator]


def test_a_title_is_only_text(loaded, driver):
    loaded.precompute()
    plain, nothing = tags_for_title(driver, "bebop swing"), tags_for_title(driver, "")
    assert plain[0] == "jazz" and len(nothing) == 5
    for form in ['"{} {}', "{} AND NOT {}", "-{} !{}", "{}:{}", "/{}/ {}~", "({}^ [{} TO", "+{} && {}\\", "*{}? {}++"]:
        assert tags_for_title(driver, form.format("bebop", "swing")) == plain, form
    for title in [
        None,
        " \t\n\u3000",
        "the of",
        "OR",
        "*",
        "*:*",
        "beb*",
        "+",
        "#",
        "\\",
        "\0",
        "😀" * 400,
        "x" * 9000,
    ]:
        assert tags_for_title(driver, title) == nothing, title
    assert tags_for_title(driver, "bebop " + " ".join(f"w{n}" for n in range(5000)))[0] == "jazz"
    assert len(tags_for_title(driver, "".join(map(chr, range(0x4E00, 0x5E00))))) == 5
    assert loaded.query("suggest_tags_for_title", title="bebop \ud83d")[0]["tag"] == "jazz"
    with pytest.raises(InputError, match="A title is text"):
        loaded.query("suggest_tags_for_title", title=7)


def test_a_much_used_word_is_not_searched_for_but_is_a_mention(loaded, driver, monkeypatch):
    monkeypatch.setattr(title_facts, "COMMON_FROM", 5)
    loaded.precompute()
    assert tags_for_title(driver, "bebop") == tags_for_title(driver, "")
    assert tags_for_title(driver, "jazz")[0] == "jazz"
    assert tags_for_title(driver, "метро")[0] == "russia"


def test_what_is_removed_is_not_suggested(loaded, driver, cypher):
    loaded.precompute()
    loaded.remove(resource="moscow")
    loaded.remove(tag="jazz")
    assert not {"russia", "jazz"} & {*tags_for_title(driver, "метро russia jazz bebop", "ann", k=100)}
    assert not cypher("CALL db.index.fulltext.queryNodes('folkgraph_resource_title', 'метро')")
    assert not cypher("MATCH (tag:Tag) WHERE tag.name IN ['russia', 'jazz'] RETURN tag")
    cypher("MATCH (resource:Resource {name: 'tokyo'}) SET resource.theirs = 1")
    loaded.clear()
    assert cypher(INDEXES) == []


@pytest.mark.slow
def test_real_questions_get_their_tags(graph, driver, real_data):
    held_out = hold_out(folkgraph.read(real_data / "travel" / "posts.jsonl.gz"), "time", seed=0)
    graph.load(held_out.training)
    graph.precompute()
    assert f1_from_titles(driver, held_out, most=2000) >= 0.36
