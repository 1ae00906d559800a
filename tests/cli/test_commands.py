import pytest

import folkgraph
from folkgraph.errors import DatabaseError
from tests.cli.running import imports_of, run, run_json
from tests.oracle import Oracle
from tests.store.stores import stored_triples

TRIPLES = [("007", "jazz", "s1"), ("007", "piano", "s1"), ("7", "jazz", "s2"), ("7", "[red]\x1b[2j", "s1")]


def table(folder, rows, name="tags.csv"):
    path = folder / name
    path.write_text("".join(f"{','.join(row)}\n" for row in [("user", "tag", "resource"), *rows]), encoding="utf-8")
    return path


@pytest.fixture
def file(tmp_path):
    return table(tmp_path, TRIPLES)


def test_from_a_file_to_ranks_and_back(database, file, tmp_path):
    assert run_json("load", file, "--no-rank")["assignments_added"] == 4
    expected = {"users": 2, "tags": 3, "resources": 2, "posts": 3, "assignments": 4, "stale": True}
    assert run_json("status").items() >= expected.items()
    assert run_json("rank", "--damping", 0.5)["damping"] == 0.5
    again = run_json("load", file)
    assert (again["assignments_added"], again["ranking"]["damping"]) == (0, 0.5)
    assert run_json("status")["stale"] is False
    assert "up to date" in run("status").stdout

    best = {"name": "jazz", "score": pytest.approx(Oracle(TRIPLES, 0.5).rank()["tag", "jazz"], abs=1e-6)}
    assert run_json("top", "tags", "-k", 1)["tags"] == [best]
    assert list(run_json("top")) == ["users", "tags", "resources", "error_bound", "seeds"]
    assert "[red]\\x1b[2j" in run("top").stdout

    copy = tmp_path / "copy.csv"
    run("export", copy)
    assert folkgraph.read(copy) == folkgraph.read(file)
    assert "--force" in run("export", copy, exit_code=1).stderr
    run("export", copy, "--force")
    assert len(run("export", "-", "--format", "jsonl").stdout.splitlines()) == len(TRIPLES)


def test_query_parameters_are_text_unless_they_say_otherwise(database, file, tmp_path):
    run("load", file)
    assert [row["tag"] for row in run_json("query", "tags_of_user", "--param", "user=007")] == ["jazz", "piano"]
    assert len(run_json("query", "top-tags", "--param", "k=2")) == 2
    own = tmp_path / "own.cypher"
    own.write_text("RETURN $a AS a, $b AS b, date('2020-01-02') AS c, 0.0 / 0 AS d LIMIT $n;\n", encoding="utf-8-sig")
    found = run_json("query", own, "--param", "a=1e5:=", "--param", "b:=[7]", "--param", "n=1")
    assert found == [{"a": "1e5:=", "b": [7], "c": "2020-01-02", "d": "nan"}]
    assert "KEY=VALUE" in run("query", own, "--param", "a", exit_code=2).stderr
    assert "lists the library" in run("query", "absent", exit_code=1).stderr


def test_later_loads_keep_the_case_if_the_first_did(database, cypher, tmp_path):
    run("load", table(tmp_path, [("ann", "Jazz", "s1")]), "--keep-case", "--no-rank")
    run("load", table(tmp_path, [("bob", "JAZZ", "s1")]), "--no-rank")
    assert stored_triples(cypher) == [("ann", "Jazz", "s1"), ("bob", "JAZZ", "s1")]


def test_a_bad_file_or_option_starts_and_changes_nothing(file, tmp_path, isolated_settings):
    short = table(tmp_path, [*TRIPLES, ("ann", "jazz")], "short.csv")
    assert "short.csv:6" in run("load", file, short, exit_code=1).stderr
    assert "absent.csv" in run("load", tmp_path / "absent.csv", exit_code=1).stderr
    assert "rating" in run("load", file, "--columns", "tag=rating", exit_code=1).stderr
    for damping in ("1", "-0.1", "nan"):
        assert "below 1" in run("rank", "--damping", damping, exit_code=2).stderr
    assert run_json("load", file, "--dry-run")["assignments"] == 4
    assert "4 assignments" in run("load", file, "--dry-run").stdout
    run("top", "-k", 0, exit_code=2)
    assert {"top_tags", "tags_of_user"} <= {row["name"] for row in run_json("query")}
    assert not list(isolated_settings.iterdir())


def test_a_traceback_only_with_debug(database):
    assert run("rank", exit_code=1).stderr.startswith("Error: The database holds no assignments.")
    for arguments in (["rank", "--debug"], ["--debug", "rank"]):
        with pytest.raises(DatabaseError):
            run(*arguments)
    run("db", "status", "--debug")


def test_commands_that_do_not_solve_import_no_numba_and_print_no_notifications(database, file, tmp_path):
    assert "numba" in imports_of("load", file)
    others = [["load", file, "--no-rank"], ["status"], ["top"], ["query", "top_tags"], ["export", tmp_path / "out.csv"]]
    for arguments in others:
        assert "numba" not in imports_of(*arguments)


def test_a_suggestion_loads_neither_pandas_nor_the_readers_nor_other_commands(database, file):
    run("load", file)
    asked = "recommend", "--user", run_json("top")["users"][0]["name"]
    run(*asked)  # which compiles
    unwanted = {"pandas.core", "scipy.linalg", "folkgraph.data.files", "folkgraph.cli.commands.load"}
    assert not unwanted & imports_of(*asked)


def test_help_imports_nothing_heavy():
    assert not imports_of("--help") & {"neo4j", "numba", "numpy", "pyarrow", "rich", "scipy"}
