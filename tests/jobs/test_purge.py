"""A removed name stays gone, whatever runs beside the removal and whatever the file system allows."""

import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

import folkgraph
from folkgraph.jobs.snapshots import array_files
from folkgraph.store.native import schema
from tests.folksonomies import folksonomy

OTHERS = [("ann", "web", "page"), ("bob", "web", "book"), ("bob", "js", "page")]
ROWS = [*OTHERS, ("zelda", "secret", "page")]
SEEDS = {"tags": ["secret", "web"], "users": ["zelda"]}


@pytest.fixture
def loaded(graph):
    graph.load(folksonomy(ROWS))
    return graph


def in_database(cypher):
    return json.dumps(cypher("MATCH (n:!FolkGraphAlias) RETURN properties(n)"), default=str)


def on_disk(home):
    return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())


@pytest.mark.parametrize("edit", ["remove", "merge"])
def test_an_edit_while_a_topic_is_solved_reaches_its_seeds(loaded, cypher, edit):
    ranking = loaded.ranker().topic(**SEEDS)
    loaded.remove(user="zelda") if edit == "remove" else loaded.merge_tags("secret", "js")
    loaded.save_topic("mine", ranking, keep=None)
    seeds = {name for _, name, _ in loaded.topics()["mine"].seeds}
    assert seeds == ({"web"} if edit == "remove" else {"web", "js", "zelda"})
    assert "secret" not in in_database(cypher)


@pytest.mark.parametrize("writer", ["topic", "lists"])
def test_a_removal_between_a_writers_check_and_its_commit_waits_for_it(loaded, cypher, monkeypatch, writer):
    unused_names, removals = schema.unused_names, []

    def overtaken(transaction, kind, names):
        unused = unused_names(transaction, kind, names)
        if kind == "tag" and not removals:
            removals.append(pool.submit(loaded.remove, user="zelda"))
            while not (removals[0].done() or cypher("SHOW TRANSACTIONS YIELD status WHERE status =~ 'Blocked.*'")):
                time.sleep(0.01)
        return unused

    monkeypatch.setattr(schema, "unused_names", overtaken)
    with ThreadPoolExecutor(1) as pool:
        loaded.save_topic("mine", **SEEDS) if writer == "topic" else loaded.precompute()
    assert removals[0].result().users == 1
    assert "secret" not in in_database(cypher) and "zelda" not in in_database(cypher)


@pytest.mark.parametrize("job", ["drop", "rank"])
def test_dropping_or_refreshing_topics_brings_no_seed_back(loaded, cypher, job):
    loaded.save_topic("first", tags=["web"])
    loaded.save_topic("second", **SEEDS)
    loaded.add("cy", "book", "web")

    def remove(label, done, total):
        if label == "Writing the users of first":
            loaded.remove(user="zelda")

    with folkgraph.connect(progress=remove) as other:
        other.drop_topic("first") if job == "drop" else other.rank()
    assert "secret" not in in_database(cypher) and "zelda" not in in_database(cypher)


@pytest.mark.parametrize(("job", "step"), [("rank", "Solving"), ("precompute", "Computing suggestions")])
def test_a_node_that_a_removal_kept_gets_no_score_or_list_back(loaded, cypher, job, step):
    loaded.save_topic("mine", tags=["web"], keep=None)
    cypher("MATCH (n:User|Tag WHERE n.name IN ['zelda', 'secret']) SET n.note = 1")

    def remove(label, done, total):
        if label == step:
            loaded.remove(user="zelda")

    with folkgraph.connect(progress=remove) as other:
        getattr(other, job)()
    assert [sorted(keys) for (keys,) in cypher("MATCH (n {note: 1}) RETURN keys(n)")] == [["name", "note"]] * 2
    assert not cypher("MATCH (n) WHERE 'secret' IN n.suggestedTags RETURN n")


def test_an_export_from_before_a_removal_is_not_saved_in_a_folder_made_after_it(loaded, isolated_settings):
    def remove_and_read(label, done, total):
        if (label, done) == ("Reading the graph", total):
            loaded.remove(user="zelda")
            loaded.ranker()

    with folkgraph.connect(progress=remove_and_read) as other:
        other.ranker()
    assert b"zelda" not in on_disk(isolated_settings)


def test_another_homes_snapshot_is_not_used_after_a_removal(loaded, isolated_settings, monkeypatch, tmp_path):
    loaded.ranker()
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("FOLKGRAPH_HOME", str(tmp_path))
        loaded.remove(user="zelda")
    assert loaded.ranker(max_age=3600).data.users.find("zelda") is None
    assert b"zelda" not in on_disk(isolated_settings)


def refuse(monkeypatch, functions, when):
    """Permissions do not bind the administrator, and no other system has the rules of Windows."""

    def guarded(function):
        def call(path, *arguments, **options):
            folder = options.get("dir_fd")
            if when(Path(f"/proc/self/fd/{folder}" if folder else "", path).resolve()):
                raise PermissionError(13, "Permission denied", str(path))
            return function(path, *arguments, **options)

        return call

    for name in functions:
        monkeypatch.setattr(os, name, guarded(getattr(os, name)))


imitated = pytest.mark.skipif(sys.platform != "linux", reason="the imitation reads /proc")


@imitated
@pytest.mark.parametrize("has_snapshot", [False, True])
def test_a_read_only_home_fails_no_edit_and_hides_no_name(loaded, isolated_settings, monkeypatch, caplog, has_snapshot):
    if has_snapshot:
        loaded.ranker()
    with monkeypatch.context() as patch:
        refuse(patch, ["rename", "unlink", "rmdir", "mkdir"], lambda path: path.is_relative_to(isolated_settings))
        assert loaded.remove(user="zelda").users == 1
        assert (f"snapshot in {isolated_settings}" in caplog.text) == has_snapshot
        assert loaded.load(folksonomy([("cy", "js", "page")])).assignments_added == 1
        assert loaded.ranker(max_age=3600).data.users.find("zelda") is None
        assert loaded.check().ok
    loaded.ranker()
    assert b"zelda" not in on_disk(isolated_settings)


@imitated
@pytest.mark.parametrize("mapped", [False, True])
def test_an_edit_beside_a_ranker_where_mapped_files_cannot_go(loaded, isolated_settings, monkeypatch, caplog, mapped):
    """Windows gets `mapped=False`. The other case shows that the imitation bites, and that the edit survives it."""
    monkeypatch.setattr(array_files, "MAPPED", mapped)
    expected = loaded.ranker().recommend("ann", "page")
    ranker = loaded.ranker()
    assert ranker.recommend("ann", "page") == expected
    in_use = [Path(area.path) for area in psutil.Process().memory_maps()]
    refuse(monkeypatch, ["rename", "unlink"], lambda path: any(file.is_relative_to(path) for file in in_use))
    assert loaded.remove(user="zelda").users == 1
    assert (b"zelda" in on_disk(isolated_settings), "cannot be deleted" in caplog.text) == (mapped, mapped)
    assert ranker.recommend("ann", "page") == expected
    assert loaded.ranker().data == folksonomy(OTHERS)
