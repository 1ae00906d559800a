from folkgraph import FolkRank
from folkgraph.data.changes import Changed
from folkgraph.questions.details import counts_document, names_document
from tests.folksonomies import folksonomy

ROWS = ["ann jazz blue", "bob jazz blue", "ann piano blue", "bob piano blue", "cy jazz gold", "cy rock red"]
DATA = folksonomy([row.split() for row in ROWS], titles=["Kind of Blue"] * 4 + [None] * 2)
BLUE = {"kind": "resource", "name": "blue", "title": "Kind of Blue"}


def test_names_come_as_stored_or_as_unknown():
    assert names_document(Changed.of(DATA), {"jaz": "jazz"}, {"tag": ["JAZ", "pianno"], "resource": ["blue"]})[
        "names"
    ] == [
        {"kind": "tag", "name": "jazz", "known": True},
        {"kind": "tag", "name": "pianno", "known": False},
        BLUE | {"known": True},
    ]


def test_counts():
    counts = counts_document(FolkRank(DATA).topic(tags=["jazz"]), "tag", "piano", [("resource", "blue")])
    assert (counts["degree_position"], counts["assignments"]) == (2, 2)
    assert counts["shared"] == [{"kind": "tag", "name": "jazz", "count": 1}, BLUE | {"count": 2}]
    assert {each["name"]: each["count"] for each in counts["closest"]} == {"ann": 1, "bob": 1, "blue": 2}


def test_a_position_is_that_in_the_list_also_among_equal_scores():
    ranking = FolkRank(DATA).topic(tags=["jazz"])
    assert [counts_document(ranking, "user", name, [])["position"] for name, _ in ranking.top("user")] == [1, 2, 3]
