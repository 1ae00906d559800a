import csv
import json
from decimal import Decimal

import pytest

from folkgraph import FolkRank
from folkgraph.data import write
from tests.cli.running import run, run_json
from tests.folksonomies import folksonomy, lopsided

ROWS = [*lopsided(), ("u1", "a=2:b", "r1"), ("u1", "=sum", "solo")]
TITLES = {"r1": "Blue Train", "r2": "Twin", "r3": "Twin"}
CANDIDATES = "topic", "--tag", "t3", "--only", "resources"
DATA = folksonomy(ROWS, times=[1.5e9 + 1e5 * i for i in range(len(ROWS))], titles=[TITLES.get(r) for *_, r in ROWS])


@pytest.fixture(scope="module")
def ranker():
    return FolkRank(DATA)


@pytest.fixture
def file(tmp_path):
    write(DATA, tmp_path / "tags.csv")
    return "--data", tmp_path / "tags.csv"


def listed(entries):
    return [(entry["name"], entry["score"]) for entry in entries]


def test_the_database_and_a_file_give_the_same_answers(database, file):
    run("load", file[1])
    for command in (["recommend", "--user", "u2", "--resource", "r1"], ["topic", "--tag", "t3"], ["top"]):
        assert run_json(*command) == run_json(*command, *file)
    assert run_json("trends", "--since", "2018-06-01") == run_json("trends", "--since", "2018-06-01", *file)

    saved = run_json("topic", "--tag", "t3", "--save", "third")
    assert run_json("top", "tags", "--topic", "third")["tags"] == saved["tags"]
    run("topic", "--drop", "third")
    assert "no saved topic" in run("top", "--topic", "third", exit_code=1).stderr


def test_recommend_takes_a_title_for_a_resource(file, ranker):
    found = run_json("recommend", "--user", "u2", "--resource", "blue train", "--tag", "t1", "-k", 3, *file)
    assert listed(found["tags"]) == list(ranker.recommend("u2", "r1", 3, tags=["t1"]))
    for command in (["recommend", "--resource"], ["topic", "--resource"], [*CANDIDATES, "--compare", "--candidate"]):
        assert run(*command, "Blue Train", *file).stderr.count("taken as the title of 'r1'") == 1
        assert not run(*command, "r1", *file).stderr
    assert "'r2', 'r3'" in run("recommend", "--resource", "Twin", *file, exit_code=1).stderr


def test_recommend_says_what_was_unknown_or_approximate(file):
    result = run("recommend", "--user", "who", "--resource", "what", "--fast", "--json", *file)
    assert all(words in result.stderr for words in ("user 'who'", "resource 'what'", "globally best", "approximate"))
    assert json.loads(result.stdout)["approximate"]


@pytest.mark.parametrize("command", [["recommend", "--user", "u2", "--resource", "r3"], ["topic", "--user", "u2"]])
def test_explanations_add_up(file, command):
    for tag in run_json(*command, "--explain", *file)["tags"]:
        why = tag["explanation"]
        parts = [part["score"] for part in why["neighbours"]] + [why["other_neighbours"], why["preference"]]
        assert sum(parts) == pytest.approx(tag["score"]) == sum(why["shares"].values())
    assert "other neighbours" in run(*command, "--explain", *file).stdout


def test_a_batch_keeps_its_order_and_its_names_as_text(file, ranker, tmp_path):
    rows = [("u1", "solo", ""), ("=new", "new", "on t7"), ("u3", "Blue Train", ""), ("u3", "Twin", "")] * 7
    (tmp_path / "posts.csv").write_text("user,resource,title\n" + "".join(",".join(row) + "\n" for row in rows))
    command = "recommend", "--batch", tmp_path / "posts.csv", *file
    lines = [json.loads(line) for line in run(*command, "--json").stdout.splitlines()]
    for line, (user, resource, title) in zip(lines, rows, strict=True):
        single = ranker.recommend(user, resource, title=title)
        assert (line["user"], dict(listed(line["tags"]))) == (user, pytest.approx(dict(single)))
    table = list(csv.DictReader(run(*command).stdout.splitlines()))
    assert (len(table), table[0]["tag"], table[5]["user"]) == (5 * len(rows), "'=sum", "'=new")


@pytest.mark.parametrize(("options", "owner"), [([], "me"), (["--user", "me"], "me"), (["--user", "ann"], "ann")])
def test_bookmarks_as_data_and_as_batch(tmp_path, options, owner):
    links = '<DT><A HREF="https://example.org/a" TAGS="jazz">A</A>\n<DT><A HREF="https://example.org/b">B</A>'
    (file := tmp_path / "b.html").write_text(f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n{links}\n</DL>")
    output = run("recommend", "--data", file, "--batch", file, "--json", *options).stdout
    found = [(line["user"], line["tags"][0]["name"], line["unknown"]) for line in map(json.loads, output.splitlines())]
    assert found == [(owner, "jazz", []), (owner, "jazz", [{"kind": "resource", "name": "https://example.org/b"}])]


def test_a_batch_reads_text_and_keeps_to_its_limits(file, ranker, tmp_path):
    (posts := tmp_path / "posts.csv").write_text("user,resource,text\nu1,new,about t7 and t3\n")
    (allowed := tmp_path / "allowed.txt").write_text("t7\nt1\n")
    *expected, last = ranker.recommend("u1", "new", text="about t7 and t3", among=["t7", "t1", "t3"])
    limits = "--candidates", allowed, "--candidate", "t3", f"--min-score={(expected[-1].score + last.score) / 2}", *file
    assert len(expected) == 2
    for post in (["--batch", posts], ["--user", "u1", "--resource", "new", "--text", "about t7 and t3"]):
        assert dict(listed(run_json("recommend", *post, *limits)["tags"])) == pytest.approx(dict(expected))


def test_every_digit_that_is_printed_is_right(file, ranker, tmp_path):
    exact = ranker.using(tolerance=1e-12)
    (posts := tmp_path / "posts.csv").write_text("user,resource\nu2,r1\nu2,r1\n")
    post, loose = dict(exact.recommend("u2", "r1", 99, precise=True)), ["--tolerance", 1e-4]
    for arguments, scores, columns in [
        (["recommend", "--user", "u2", "--resource", "r1"], post, slice(0, 2)),
        (["recommend", "--batch", posts], post, slice(3, 5)),
        (
            ["topic", "--tag", "t3", "--only", "tags", *loose],
            dict(exact.topic(tags=["t3"]).top("tag", 99)),
            slice(0, 2),
        ),
        (["top", "tags", *loose], dict(exact.rank().top("tag", 99)), slice(0, 2)),
    ]:
        rows = [line.replace(",", " ").split()[columns] for line in run(*arguments, *file).stdout.splitlines()[2:]]
        proven = [(name, Decimal(score)) for name, score in rows if name in scores and not score.startswith("~")]
        assert len(proven) >= 3
        assert [(name, Decimal(scores[name]).quantize(score)) for name, score in proven] == proven


def test_a_database_reads_words_as_a_file_does(database, file):
    run("load", file[1])
    for question in (
        ["recommend", "--title", "Blue t3"],
        ["recommend", "--resource", "https://example.org/blue-train"],
        ["topic", "--title", "Blue Train", "--since", "2018"],
        ["related", "--title", "Blue Train"],
    ):
        assert run_json(*question) == run_json(*question, *file)


def test_tables_give_reasons_in_words(file):
    explained = run("recommend", "--title", "Blue t1", "--explain", *file).stdout
    assert "It is named in the title." in explained
    assert "A similar resource has it: Blue Train" in explained
    assert "tags: " in run("related", "--resource", "Blue Train", *file).stdout
    assert "best overall" in run("related", "--user", "nobody", *file).stderr


def test_an_untagged_bookmark_is_related_by_its_title_unless_it_is_private(tmp_path):
    entries = [("1", 'TAGS="bread"', "Sourdough loaf"), ("2", 'TAGS="jazz"', "Bebop"), ("3", "", "Sourdough bagels")]
    entries.append(("4", 'PRIVATE="1"', "Bebop lessons"))
    lines = (f'<DT><A HREF="https://example.org/{page}" {more}>{title}</A>\n' for page, more, title in entries)
    (path := tmp_path / "bookmarks.html").write_text(f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL>{''.join(lines)}</DL>")
    asked = "related", "--data", path, "--resource"
    assert run_json(*asked, "https://example.org/3")["resources"][0]["title"] == "Sourdough loaf"
    assert "There is no resource" in run(*asked, "https://example.org/4", exit_code=1).stderr


def test_a_name_cannot_break_a_weight(file, ranker):
    found = run_json("topic", "--weighted-tag", "2.5:a=2:b", "--tag", "t2", "--resource", "Blue Train", *file)
    assert listed(found["users"]) == ranker.topic(tags={"t2": 1, "a=2:b": 2.5}, resources=["r1"]).top("user")


def test_a_topics_lists_can_be_narrowed_and_compared(file, ranker, tmp_path):
    (tmp_path / "names.txt").write_bytes("r1\r\n\r\nr4\r\nTwin".encode("utf-16"))
    found = run_json("topic", "--tag", "t3", "--only", "resources", "--candidates", tmp_path / "names.txt", *file)
    assert (found.keys(), {name for name, _ in listed(found["resources"])}) == (
        {"resources", "error_bound", "seeds"},
        {"r1", "r4"},
    )
    compared = run_json("topic", "--tag", "t1", "--exclude-seeds", "--compare", *file)["compare"]
    adapted = ranker.using("adapted-pagerank").topic(tags=["t1"])
    assert listed(compared["adapted-pagerank"]["tags"]) == adapted.top("tag", exclude_seeds=True)
    assert compared["degree"]["tags"][0]["name"] == "t2"
    assert "tag by degree" in run("topic", "--tag", "t1", "--compare", *file).stdout


@pytest.mark.parametrize(
    ("arguments", "exit_code", "message"),
    [
        (["topic"], 2, "no seeds"),
        (["topic", "--tag", "t3x"], 1, "nearest are 't3'"),
        (["topic", "--resource", "Blue Trane"], 1, "'r1' (Blue Train)"),
        (["topic", "--tag", "t3", "--save", "a-b"], 2, "plain identifier"),
        (["topic", "--tag", "t3", "--save", "a"], 2, "--data"),
        *[(["topic", "--weighted-tag", f"{weight}:t3"], 2, "above 0") for weight in ("0", "-1", "nan", "inf")],
        (["topic", "--weighted-tag", "t3:2"], 2, "WEIGHT:NAME"),
        (["recommend", "--batch", "posts.csv", "--tag", "t1"], 2, "go with --tag."),
        (["recommend"], 2, "--user"),
        (["recommend", "--user", "u1", "-k", "0"], 2, "from 1"),
        (["recommend", "--user", "u1", "--max-age", "soon"], 2, "length of time"),
        (["trends", "--since", "2018-06-01", "--columns", "time=none"], 1, "no times"),
    ],
)
def test_bad_input_is_named(file, arguments, exit_code, message):
    assert message in run(*arguments, *file, exit_code=exit_code).stderr
