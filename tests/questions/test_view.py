from folkgraph.questions.view import Solving, View
from folkgraph.text.index import TextIndex
from tests.text.sites import posts, site


def test_a_change_rebuilds_the_text_index_only_once_a_request_has_read_one(monkeypatch):
    built, build, data = [], TextIndex.of, site(posts(40))
    monkeypatch.setattr(TextIndex, "of", lambda counts: built.append(counts) or build(counts))

    def after(earlier):
        (view := View(data, {}, Solving())).prepare(earlier)
        return view

    view = after(after(after(None)))
    assert len(built) == 1  # for the first request after a start
    view.ranker.recommend(title="Rye")
    after(after(view))
    assert len(built) == 4
