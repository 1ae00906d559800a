import pytest

from tests.cli.running import run, run_json

TAGS = ["sci-fi"] * 3 + ["sci fi", "color", "color", "colour", "jazz"]


@pytest.fixture
def posts(tmp_path):
    rows = "".join(f"ann,{tag},r{number}\n" for number, tag in enumerate(TAGS))
    (path := tmp_path / "posts.csv").write_text(f"user,tag,resource\n{rows}")
    return path


def test_a_file_gives_a_table_and_nothing_is_overwritten_unasked(posts, tmp_path):
    table, before = tmp_path / "merges.csv", posts.read_text()
    similar = "tags", "similar", "--data", posts
    assert [pair["reason"] for pair in run_json(*similar, "--output", table)] == ["british", "spelling"]
    assert table.read_text() == "tag,into\ncolour,color\nsci fi,sci-fi\n"
    assert "--force" in run(*similar, "--output", table, exit_code=1).stderr
    assert "raise -k" in run(*similar, "--output", table, "--force", "-k", 1).stderr
    assert table.read_text() == "tag,into\ncolour,color\n"
    assert "the data itself" in run(*similar, "--output", posts, "--force", exit_code=1).stderr
    assert posts.read_text() == before
    assert "no model" in run(*similar, "--model", tmp_path / "absent.json", exit_code=1).stderr
    assert "No tags look alike" in run(*similar, "jazz").stderr
    run(*similar, "--output", tmp_path / "merges.xlsx", exit_code=2)


@pytest.mark.parametrize("arguments", [[], ["jazz"], ["a", "b", "--from", "merges.csv"]])
def test_a_merge_takes_names_or_a_table(arguments):
    run("tags", "merge", *arguments, exit_code=2)


def test_a_table_is_checked_whole_and_can_be_applied_twice(database, posts, tmp_path):
    run("load", posts, "--no-rank")
    table = tmp_path / "merges.csv"
    assert run_json("tags", "similar", "--output", table) == run_json("tags", "similar", "--data", posts)
    written = table.read_text()
    table.write_text(f"{written}jaz,sci-fi\n")
    assert "merges.csv:4: There is no tag 'jaz'" in run("tags", "merge", "--from", table, exit_code=1).stderr
    table.write_text(f"{written}Color,hue\n")
    assert (
        "Would move 3 assignments from colour, color to hue."
        in run("tags", "merge", "--from", table, "--dry-run").stdout
    )
    assert run_json("tags", "aliases") == {}
    for moved in ([3, 1], [0, 0]):
        assert [merged["assignments_moved"] for merged in run_json("tags", "merge", "--from", table)] == moved
        assert run_json("tags", "aliases") == {"colour": "hue", "color": "hue", "sci fi": "sci-fi"}
