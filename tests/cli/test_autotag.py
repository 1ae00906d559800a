"""`folkgraph autotag`."""

import json

from tests.cli.running import run, run_json
from tests.methods.test_autotag import bookmarks, files  # noqa: F401


def test_it_prints_what_it_adds_and_what_to_expect(files):  # noqa: F811
    source, target = files
    report = run_json("autotag", source, "--dry-run", "-k", "1")
    assert (report["added"], report["tagged"][0]["resource"]) == (20, "https://example.org/0")
    assert report["tagged"][0]["tags"][0]["name"] in bookmarks()[0]["truth"]
    assert not target.exists()
    printed = run("autotag", source, target).stdout
    assert bookmarks()[0]["title"] in printed
    assert "to 20 of the file's 200 entries" in printed
    assert f"Expect about {report['trial']['precision']:.0%} to be right" in printed
    assert all(one["tags"] for one in json.loads(target.read_text()))
    assert "--force" in run("autotag", source, target, exit_code=1).stderr


def test_wrong_usage(files):  # noqa: F811
    source, target = files
    for arguments in ([source], [source, target, "--folders-as-tags"], [source, target, "-k", 0]):
        assert "Usage" in run("autotag", *arguments, exit_code=2).stderr
