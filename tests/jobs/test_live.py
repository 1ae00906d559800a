import pytest

from folkgraph.errors import InputError
from folkgraph.graph import GraphSource
from folkgraph.jobs.live import FileSource, Live
from folkgraph.jobs.patches import Patch
from folkgraph.questions.view import Solving
from tests.folksonomies import folksonomy

DATA = folksonomy([("ann", "js", "page"), ("bob", "javascript", "book"), ("cy", "web", "book")])


def test_an_edit_of_the_whole_store_shows_before_it_returns(graph):
    graph.load(DATA)
    live = Live(GraphSource(graph), Solving())  # with no threads, so nothing else can make it show
    written = live.write(Patch("cy", "blog", ("web",), text="A body"))
    assert live.remove("user", "cy", dry_run=True).assignments == 2
    assert live.remove("user", "cy").users == 1
    assert written.visible.done() and list(live.state.view.data.users) == ["ann", "bob"]
    assert live.merge_tags(["JS"], "javascript").assignments_moved == 1
    assert (list(live.state.view.data.tags), live.state.view.aliases) == (["javascript"], {"js": "javascript"})
    assert live.state.view.data == graph.export()


def test_a_file_is_served_and_never_changed():
    live = Live(FileSource(DATA), Solving())
    assert live.state.view.data == DATA and not live.state.writable
    for edit in (
        lambda: live.write(Patch("ann", "page", ("web",))),
        lambda: live.remove("user", "ann"),
        lambda: live.merge_tags(["js"], "web"),
    ):
        with pytest.raises(InputError, match="cannot be changed"):
            edit()
