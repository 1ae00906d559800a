import pytest

import folkgraph
from tests.store.stores import ADD_POST, RELEASED, RELEASED_ADD_POST, stored_triples

BLUE = "https://example.org/blue"


@pytest.mark.bare
def test_a_store_of_format_1_opens_whole_and_takes_every_kind_of_write(graph, cypher, exports):
    for statement in (RELEASED / "store.cypher").read_text("utf-8").split(";\n"):
        cypher(statement)
    status, data = graph.status(), graph.export()
    assert (status.assignments, status.stale, status.suggestions.stale, graph.check().ok) == (6, False, False, True)
    assert (data.titles.to_pylist(), int(data.times.max())) == ([None, "Kind of Blue"], 1614834367890123)
    assert (graph.aliases(), graph.top("tag", 1, topic="cool")[0].name) == ({"jaz": "jazz"}, "modal")
    assert graph.query("suggest_tags", user="ann")[0]["tag"] == "modal"

    for statement, user in ((ADD_POST, "before the upgrade"), (RELEASED_ADD_POST, "cy")):
        cypher(statement, user=user, resource=BLUE, tags=["Jaz"])
        assert graph.ranker().data == graph.export()
    graph.remove(tag="modal")
    assert "modal" not in str(cypher("MATCH (node) RETURN properties(node)"))
    graph.add("dee", BLUE, "live")
    cypher(RELEASED_ADD_POST, user="cy", resource=BLUE, tags=["late"])
    assert len(graph.ranker().data) == len(stored_triples(cypher)) == 9

    exports.clear()
    cypher(ADD_POST, user="cy", resource=BLUE, tags=["later"])
    with folkgraph.connect() as other:
        assert (len(other.ranker().data), exports) == (10, [])
