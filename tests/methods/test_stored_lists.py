import pytest

from folkgraph import FolkRank
from folkgraph.methods import stored_lists
from tests.folksonomies import folksonomy, lopsided
from tests.text.sites import site


def lists(data, k, first=0):
    ids = {"user": range(first, len(data.users)), "resource": range(len(data.resources))}
    return list(stored_lists.node_lists(FolkRank(data), ids, k))


@pytest.mark.parametrize("k", [3, 1000])
def test_a_solve_for_each_tag_gives_the_lists_of_a_solve_for_each_node(monkeypatch, k):
    data = folksonomy(lopsided())
    monkeypatch.setattr(stored_lists, "_TAGS_AT_ONCE", 4)
    monkeypatch.setattr(stored_lists, "_NODES_AT_ONCE", 5)
    monkeypatch.setattr(stored_lists, "LISTS_FOR_A_TAG", 0)
    by_tag = lists(data, k)
    monkeypatch.setattr(stored_lists, "CELLS", 100)
    assert lists(data, k, first=3) == by_tag[3:]  # to the bit, wherever a pass starts

    monkeypatch.setattr(stored_lists, "LISTS_FOR_A_TAG", 10**9)
    solver = FolkRank(data).tables.solver(0.7, 1e-12)
    nodes = [(kind, id_) for kind in ("user", "resource") for id_ in range(len(data.names(kind)))]
    for ours, theirs, (kind, id_) in zip(by_tag, lists(data, k), nodes, strict=True):
        share = stored_lists._share(solver.layout, kind)
        preference = stored_lists.Preference({solver.layout.node(kind, id_): share}, -share)
        exact = solver.layout.by_id("tag", stored_lists.solve(solver.system, preference, tolerance=1e-10).weights)
        scores = [score for _, score in ours]
        assert scores == pytest.approx([exact[data.tags.find(name)] for name, _ in ours], abs=1e-6)
        assert scores == pytest.approx([exact[data.tags.find(name)] for name, _ in theirs], abs=2e-6)


def test_few_tags_take_no_solve_for_a_node(monkeypatch):
    monkeypatch.delattr(stored_lists, "_lists")
    data = site()
    assert [len(tags) for tags in lists(data, 5)] == [5] * (len(data.users) + len(data.resources))
