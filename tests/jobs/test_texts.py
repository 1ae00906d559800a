"""A resource's text goes wherever its title does, and leaves with it."""

import sqlite3
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
from neo4j.exceptions import ClientError

import folkgraph
from folkgraph.errors import InputError
from folkgraph.progress import silent
from folkgraph.settings import home
from folkgraph.store.native.loading import sync
from folkgraph.store.statements import CYPHER
from tests.folksonomies import folksonomy
from tests.jobs.applications import MAPPING, QUERY, add_bookmarks

ROWS = [("ann", "bread", "loaf"), ("ann", "rust", "crate"), ("bob", "rust", "book")]
TEXTS = ["Sourdough needs a starter.", "The borrow checker.", None]
DATA = folksonomy(ROWS, titles=[None, "A crate", "A book"], texts=TEXTS)
ADD_POST = (CYPHER / "applications" / "add_post.cypher").read_text()


def texts(data):
    return {name: text for name, text in zip(data.resources, data.texts.to_pylist(), strict=True) if text}


def test_loads_syncs_and_edits_store_the_text(graph, monkeypatch):
    graph.load(DATA.to_arrow())
    assert graph.export() == graph.ranker().data == graph.ranker().data == DATA
    for by_user_below in (0, 99):
        monkeypatch.setattr(sync, "_BY_USER_BELOW", by_user_below)
        graph.load(folksonomy(ROWS, texts=[None, f"Take {by_user_below}", None]), sync=True)
        assert texts(graph.export()) == {"loaf": TEXTS[0], "crate": f"Take {by_user_below}"}
    assert graph.add("bob", "book", "web", text=" Ownership ").title == "A book"
    graph.add("bob", "book", "web", title="The book")
    assert texts(graph.export())["book"] == "Ownership"
    with pytest.raises(InputError, match="20,000"):
        graph.add("bob", "book", "web", text="x" * 20_001)
    assert graph.remove(resource="book").kept == 0


def test_an_application_adds_a_title_and_a_text_in_cypher(graph, cypher):
    graph.load(DATA)
    cypher(ADD_POST, user="cy", resource={"name": " new", "title": "New ", "text": "Its body"}, tags=["web"])
    cypher(ADD_POST, user="dee", resource={"name": "new", "title": " "}, tags=["web"])
    cypher(ADD_POST, user="eve", resource="new", tags=["web"])
    assert cypher("MATCH (r:Resource {name: 'new'}) RETURN r.title, r.text, COUNT { (r)--() }") == [
        ("New", "Its body", 3)
    ]
    for resource, reason in (({"name": "new", "text": "x" * 20_001}, "20,000"), (None, "blank"), ({}, "blank")):
        with pytest.raises(ClientError, match=reason):
            cypher(ADD_POST, user="cy", resource=resource, tags=["web"])
    cypher("MATCH (r:Resource {name: 'new'}) SET r.text = $text", text="y" * 30_000)
    assert texts(graph.export())["new"] == "y" * 20_000


def test_a_query_gives_the_text_as_a_property_or_an_expression(graph, cypher):
    add_bookmarks(cypher, ROWS)
    for column, expected in (("page.headline", "On loaf"), ("toUpper(page.headline)", "ON LOAF")):
        graph.rank(**MAPPING | {"query": QUERY.replace("AS title", f"AS title, {column} AS text")})
        assert texts(graph.ranker().data)["loaf"] == expected
    assert graph.top("resource").titles["loaf"] == "On loaf"


def test_words_and_embeddings_leave_with_their_texts(graph, cypher):
    graph.load(DATA)
    graph.ranker().recommend(title="sourdough")
    assert list(home().glob("snapshots/*/*/text-*"))
    cypher("MATCH (r:Resource {name: 'loaf'}) SET r.text = 'Yeast'")
    embeddings = graph.ranker().model.embeddings
    assert not list(home().glob("snapshots/*/*/text-*"))

    encoder = SimpleNamespace(name="ones", signature=np.ones(4), encode=lambda some: np.ones((len(some), 4)))
    embeddings.vectors(encoder, "resource", ["loaf", "crate"], ["Yeast", "A crate"], silent)
    embeddings.vectors(encoder, "tag", ["bread", "rust"], ["bread", "rust"], silent)
    graph.remove(resource="loaf")
    with closing(sqlite3.connect(*home().glob("models/*.embeddings"))) as file:
        assert file.execute("SELECT count(*) FROM vectors").fetchone() == (2,)


def test_a_topic_saved_from_words_is_refreshed_from_them(graph):
    graph.load(DATA)
    saved = graph.save_topic("baking", title="sourdough starter")
    assert (graph.topics()["baking"].title, graph.top("tag", 1, topic="baking")[0].name) == (
        "sourdough starter",
        "bread",
    )
    graph.add("cy", "bun", "yeast", text="A sourdough starter for buns.")
    graph.rank()
    expected = dict(folkgraph.FolkRank(graph.export()).topic(title="sourdough starter").top("tag"))
    assert dict(graph.top("tag", topic="baking")) == pytest.approx(expected, abs=1e-6) != dict(saved.top("tag"))

    for ranking, more in ((graph.ranker().rank(), {}), (["bread"], {}), (saved, {"tags": ["rust"]})):
        with pytest.raises(InputError, match="Give"):
            graph.save_topic("other", ranking, **more)
    assert list(graph.topics()) == ["baking"]
