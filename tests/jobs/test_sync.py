import numpy as np
import pytest

import folkgraph
from folkgraph.errors import InputError
from folkgraph.store.native.editing import removal
from folkgraph.store.native.loading import sync
from tests.cli.running import run
from tests.folksonomies import folksonomy, lopsided
from tests.store.stores import Interrupted, awkward_data, interrupt_at, stored_triples

OLD = sorted(set(lopsided(1)))
NEW = sorted({row for row in lopsided(2) if row[0] != "u2"})


@pytest.fixture(autouse=True)
def _small_batches(monkeypatch):
    monkeypatch.setattr(removal, "BATCH_SIZE", 60)


@pytest.mark.parametrize(("mode", "by_user_below"), [("sync", 0), ("sync", 100), ("replace", 100)])
def test_a_sync_writes_the_difference_that_its_dry_run_shows(graph, store, cypher, monkeypatch, mode, by_user_below):
    monkeypatch.setattr(sync, "_BY_USER_BELOW", by_user_below)
    graph.load(folksonomy(OLD))
    cypher("MATCH ()-[a:TAGGED]->() SET a.old = true")
    users = {user for user, _, _ in NEW}
    expected = {*NEW, *(row for row in OLD if mode == "sync" and row[0] not in users)}
    added, removed = expected - set(OLD), set(OLD) - expected

    before = store.bookmark()
    preview = graph.load(folksonomy(NEW), dry_run=True, **{mode: True})
    assert store.bookmark() == before
    assert set() < set(preview.first_added) <= added
    assert set() < set(preview.first_removed) <= removed
    for report in (preview, graph.load(folksonomy(NEW), force=True, **{mode: True})):
        assert (report.assignments_added, report.assignments_removed) == (len(added), len(removed))
        assert report.assignments_present == len(NEW) - len(added)
    assert stored_triples(cypher) == sorted(expected)
    assert cypher("MATCH ()-[a:TAGGED {old: true}]->() RETURN count(a)") == [(len(expected & set(OLD)),)]
    assert graph.check().ok

    before = store.bookmark()
    graph.load(folksonomy(NEW), **{mode: True})
    assert store.bookmark() == before


@pytest.mark.parametrize("by_user_below", [0, 100])
def test_a_sync_takes_the_files_times_and_follows_aliases(graph, store, monkeypatch, by_user_below):
    monkeypatch.setattr(sync, "_BY_USER_BELOW", by_user_below)
    data = awkward_data()
    rows = [(data.users[u], "old", data.resources[r]) for u, r in zip(data.user_ids, data.resource_ids, strict=True)]
    graph.load(folksonomy([*rows, ("007", "007", "007")], times=["1900-01-01"] * (len(rows) + 1)))
    graph.load(data, sync=True, force=True)
    assert graph.export() == data
    graph.merge_tags("t", "merged")
    before = store.bookmark()
    graph.load(data, sync=True)
    assert store.bookmark() == before


def test_an_interrupted_sync_leaves_each_post_old_or_new(graph, cypher):
    graph.load(folksonomy(OLD))
    with folkgraph.connect(progress=interrupt_at("Removing assignments")) as other, pytest.raises(Interrupted):
        other.load(folksonomy(NEW), replace=True, force=True)
    partial = stored_triples(cypher)
    assert partial not in (OLD, NEW)
    for post in {row[::2] for row in OLD + NEW}:
        now, old, new = ([row for row in rows if row[::2] == post] for rows in (partial, OLD, NEW))
        assert now in (old, new)
    graph.load(folksonomy(NEW), replace=True, force=True)
    assert stored_triples(cypher) == NEW
    assert graph.check().ok


def test_an_empty_or_much_smaller_file_needs_force(graph, store, cypher):
    graph.load(folksonomy(OLD))
    cut_short = folksonomy(OLD[::3])
    empty = cut_short.select(np.zeros(len(cut_short), bool))
    before = store.bookmark()
    for data in (cut_short, empty):
        assert graph.load(data, replace=True, dry_run=True).needs_force
        for mode in ("sync", "replace"):
            with pytest.raises(InputError, match=r"--yes|no assignments"):
                graph.load(data, **{mode: True})
    assert graph.load(empty, sync=True, force=True).assignments_removed == 0
    assert store.bookmark() == before
    graph.load(cut_short, replace=True, force=True)
    assert stored_triples(cypher) == OLD[::3]
    graph.load(empty, replace=True, force=True)
    assert cypher("MATCH (n:!FolkGraphChange) RETURN labels(n)") == [(["FolkGraph"],)]


@pytest.mark.parametrize("by_user_below", [0, 99])
def test_a_user_whose_every_row_is_private_or_untagged_loses_their_posts(
    graph, cypher, tmp_path, monkeypatch, by_user_below
):
    monkeypatch.setattr(sync, "_BY_USER_BELOW", by_user_below)
    stays, file = [("dee", "web", "page")], tmp_path / "tags.csv"
    graph.load(folksonomy([("ann", "a", "one"), ("ann", "b", "one"), ("bob", "a", "two"), ("cy", "a", "two"), *stays]))
    file.write_text("user,tag,resource,private\nann,a,one,no\nann,b,one,no\nbob,a,two,yes\ncy,,two,no\n")
    run("load", file, "--sync", "--no-rank")
    assert stored_triples(cypher) == [("ann", "a", "one"), ("ann", "b", "one"), *stays]

    file.write_text("user,tag,resource,private\nann,a,one,yes\n")
    with pytest.raises(InputError, match="would remove 2 of the 2"):
        graph.load(folkgraph.read(file, allow_empty=True), sync=True)
    run("load", file, "--sync", "--yes")
    assert stored_triples(cypher) == stays
