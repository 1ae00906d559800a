import csv
import json
import unicodedata

import pytest
from typer.testing import CliRunner

import folkgraph
from folkgraph.cli.app import app
from folkgraph.data import limits
from tests.cli.running import run, run_json
from tests.store.stores import AWKWARD, stored_triples

ROWS = [("ann", "jazz", "one"), ("ann", "jazz", "two"), ("ann", "jaz z", "three"), ("bob", "rock", "one")]


@pytest.fixture
def table(tmp_path):
    def write(rows):
        with (path := tmp_path / "tags.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("user", "tag", "resource"), *rows])
        return path

    return write


def test_a_load_counts_everything_and_a_sync_shows_its_difference(cypher, table):
    run("load", table(ROWS[:2]), "--no-rank")
    shown = run("load", table([*ROWS, ROWS[0], ("", "x", "y")]), "--no-rank").stdout
    assert shown.startswith("Added 2 of 4 assignments")
    assert shown.endswith("Already there: 2. Repeats in the files: 1. Rows skipped: 1.\n")
    file = table([("ann", "new", "one")])
    shown = run("load", file, "--sync", "--dry-run").stdout
    assert "Would add 1, remove 3 and keep 0." in shown
    assert ["-", "ann", "jazz", "two"] in [line.split() for line in shown.splitlines()]
    assert "--yes" in run("load", file, "--sync", exit_code=1).stderr
    run("load", file, "--sync", "--replace", exit_code=2)
    assert stored_triples(cypher) == sorted(ROWS)
    assert run_json("load", file, "--sync", "--yes", "--no-rank")["assignments_removed"] == 3
    run("load", table([("", "x", "y")]), "--replace", "--yes", exit_code=1)
    run("load", table([]), "--replace", exit_code=1)
    assert stored_triples(cypher) == [("ann", "new", "one"), ROWS[3]]
    run("load", table([]), "--replace", "--yes")
    assert stored_triples(cypher) == []


def test_a_pipe_is_read_once_and_one_that_gave_nothing_is_no_empty_file(store, cypher, table):
    rows = [*ROWS, ("bob", "Rock", "one")]
    run("load", file := table(rows), "--keep-case", "--no-rank")
    before = store.bookmark()
    for piped, exit_code in ((file.read_bytes(), 0), (b"", 1)):
        ran = CliRunner().invoke(app, ["load", "-", "--replace", "--yes", "--no-rank"], input=piped)
        assert ran.exit_code == exit_code, ran.stderr
    run("load", table([]), file.with_name("absent.csv"), "--replace", "--yes", exit_code=1)
    assert (stored_triples(cypher), store.bookmark()) == (sorted(rows), before)


def test_a_sync_that_removes_over_half_is_refused_whatever_it_adds(cypher, table):
    run("load", file := table(ROWS), "--no-rank")
    swapped = ["load", file, "--replace", "--columns", "user=resource,resource=user"]
    assert "remove 4 of the 4" in run(*swapped, exit_code=1).stderr
    assert "needs --yes" in run(*swapped, "--dry-run").stdout
    assert "remove 1 of the 1" in run("load", table([("bob", t, "one") for t in "abc"]), "--sync", exit_code=1).stderr
    assert stored_triples(cypher) == sorted(ROWS)
    assert run_json("load", table(ROWS[:2]), "--replace", "--no-rank")["assignments_removed"] == 2


def test_a_sync_of_incomplete_data_is_refused_and_private_bookmarks_go(cypher, table, tmp_path):
    def linkding(changes=(), **page):
        marks = [{"url": f"https://example.org/{i}", "tag_names": ["a"], **dict(changes).get(i, {})} for i in range(6)]
        whole = {"count": 6, "next": None, "previous": None, "results": [{"shared": True, **m} for m in marks]}
        (path := tmp_path / "page.json").write_text(json.dumps(whole | page))
        return ["load", path, "--user", "me", "--sync", "--no-rank"]

    run("load", table(ROWS), "--no-rank")
    run(*linkding())
    before = stored_triples(cypher)
    broken = ["load", table([*ROWS[1:], ("", "jazz", "one")]), "--sync", "--no-rank"]
    assert "line 5" in run(*broken, exit_code=1).stderr
    assert "line 5" in run_json(*broken, "--dry-run")["refusal"]
    refused = run(*linkding(count=9, next="https://example.org/api/bookmarks/?offset=6"), exit_code=1).stderr
    assert "incomplete" in refused and "--yes" in refused
    assert stored_triples(cypher) == before
    assert run_json(*broken, "--yes")["assignments_removed"] == 1
    shown = run(*linkding({0: {"shared": False}, 1: {"tag_names": []}})).stdout
    assert "Removed: 2." in shown and "1 private and 1 untagged" in shown


def test_a_removal_of_several_posts_asks_first(cypher, table, monkeypatch):
    run("load", table(ROWS), "--no-rank")
    for command in (["remove", "--user", "ann"], ["clear"]):
        assert "--yes" in run(*command, exit_code=1).stderr
    assert "3 assignments from 3 posts" in run("remove", "--user", "ann", "--dry-run").stdout
    run("remove", "--user", "ann", "--user", "bob", "--yes", exit_code=2)
    run("remove", "--user", "ann", "--tag", "jazz", "--yes", exit_code=2)
    monkeypatch.setattr("folkgraph.cli.output._has_terminal", lambda: True)
    for answer in ("n\n", "\n", ""):
        assert CliRunner().invoke(app, ["remove", "--tag", "jazz"], input=answer).exit_code == 1
    assert stored_triples(cypher) == sorted(ROWS)
    asked = CliRunner().invoke(app, ["remove", "--tag", "jazz"], input="y\n")
    assert "2 assignments from 2 posts" in asked.stderr
    run("add", "--user", "bob", "--resource", "one", "--tag", "a", "--tag", "b")
    assert run_json("remove", "--user", "bob", "--resource", "one", "--tag", "a", "--tag", "b")["assignments"] == 2
    assert run_json("remove", "--user", "bob")["users"] == 1
    assert run_json("clear", "--yes")["assignments"] == 1


def test_tags_are_proposed_merged_and_checked(cypher, table):
    run("load", table(ROWS), "--no-rank")
    (pair,) = run_json("tags", "similar")
    assert run_json("tags", "merge", pair["tag"], pair["into"])["assignments_moved"] == 1
    assert run_json("tags", "aliases") == {"jaz z": "jazz"}
    assert run_json("add", "--user", "cy", "--resource", "one", "--tag", "Jaz Z")["tags"] == ["jazz"]
    assert run("check").stdout == "No problems.\n"
    cypher("CREATE (:Tag {name: 'unused'})")
    found = CliRunner().invoke(app, ["check", "--json"])
    assert (found.exit_code, json.loads(found.stdout)["problems"][0]["examples"]) == (1, ["tag unused"])
    assert "mended" in run("check", "--repair").stdout


def test_awkward_names_stay_text_in_the_terminal_and_in_csv(graph, table, tmp_path):
    names = [name for name in AWKWARD if "\0" not in name] + ["=1+1", "@cmd"]
    shown = [run("add", "--user", name, "--resource", name, "--tag", name, "--title", name) for name in names]
    run("export", exported := tmp_path / "out.csv")
    assert folkgraph.read(exported) == graph.export()
    with exported.open(newline="", encoding="utf-8-sig") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell.startswith(("=", "@"))]
    shown += [
        run("load", table(ROWS), "--replace", "--dry-run"),
        run("tags", "merge", "\x1b[31mred", "שלום\u202e"),
        run("tags", "aliases"),
        run("remove", "--user", "\x1b[2J", exit_code=1),
    ]
    text = "".join(result.stdout + result.stderr for result in shown)
    assert r"\x1b[31mred" in text
    assert {letter for letter in text if unicodedata.category(letter) in ("Cc", "Cf")} == {"\n"}


def test_a_name_past_the_limit_is_refused_before_any_write(store, table):
    before, long = store.bookmark(), "x" * (limits.NAME_BYTES + 1)
    for command in (
        ["add", "--user", long, "--resource", "one", "--tag", "jazz"],
        ["tags", "merge", "jazz", long],
    ):
        assert "at most 4,000" in run(*command, exit_code=1).stderr
    # A plain load skips such a row, and says so.
    assert "longer than 4,000" in run("load", table([*ROWS, ("ann", long, "one")]), "--sync", exit_code=1).stderr
    assert store.bookmark() == before


def test_every_command_refuses_a_newer_format_untouched(store, cypher, table, tmp_path):
    run("load", file := table(ROWS))
    cypher("MATCH (state:FolkGraph) SET state.formatVersion = 2")
    cypher("DROP INDEX folkgraph_tag_rank")
    (query := tmp_path / "mine.cypher").write_text("MATCH (user:User) RETURN user, user AS tag, user AS resource")
    before = store.bookmark()
    commands = [
        *(["load", file, *options] for options in ([], ["--sync"], ["--replace", "--dry-run"])),
        ["add", "--user", "a", "--resource", "b", "--tag", "c"],
        ["remove", "--user", "ann", "--yes"],
        ["rank", "--query", query, "--property", "score"],
        ["export", tmp_path / "out.csv"],
        *map(str.split, ["clear --yes", "check --repair", "tags merge jazz rock", "tags similar", "tags aliases"]),
        *map(str.split, ["rank", "top", "status", "precompute", "train", "query top_tags", "topic --tag jazz"]),
        *map(str.split, ["topic --drop x", "recommend --user ann --resource one", "trends --since 2001-01-01"]),
    ]
    results = [(command, CliRunner().invoke(app, list(map(str, command)))) for command in commands]
    assert [command for command, ran in results if ran.exit_code != 1 or "format version 2" not in ran.stderr] == []
    assert store.bookmark() == before
