"""Tagging the untagged entries of a file."""

import json
import os
import random

import pytest

from folkgraph import FolkGraphError
from folkgraph.methods.autotag import Trial, autotag

TOPICS = {
    "Bread": "rye sourdough oven flour",
    "jazz": "trumpet bebop quartet swing",
    "SQL": "index join query table",
    "hiking": "trail summit boots ridge",
}


def bookmarks(count=200):
    """Each is about one topic, and a tenth is untagged. Only private ones are about hiking."""
    chance, made = random.Random(0), []
    for number in range(count):
        tag = chance.choice(list(TOPICS))
        tags = [tag, "food"] if tag == "Bread" else [tag]
        made.append(
            {
                "url": f"https://example.org/{number}",
                "title": " ".join(chance.sample(TOPICS[tag].split(), 3)),
                "time": 1_700_000_000 + 3600 * number,
                "private": tag == "hiking",
                "tags": tags if number % 10 else [],
                "truth": tags,
            }
        )
    return made


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.setenv("FOLKGRAPH_HOME", str(tmp_path / "home"))
    (tmp_path / "in.json").write_text(json.dumps(bookmarks()))
    return tmp_path / "in.json", tmp_path / "out.json"


def test_untagged_entries_get_their_owners_tags_and_nothing_is_kept(files, tmp_path):
    source, target = files
    source.chmod(0o600)
    report = autotag(source, target)
    copy = json.loads(target.read_text())
    assert [sorted(one["tags"]) for one in copy] == [one["truth"] for one in copy]
    assert [one | {"tags": []} for one in copy] == [one | {"tags": []} for one in bookmarks()]
    assert (report.entries, report.untagged, report.still_untagged, len(report.tagged)) == (200, 20, 0, 20)
    assert report.trial.precision > 0.9
    assert len(report.to_pandas()) == report.added == sum(len(one["truth"]) for one in copy[::10])
    assert source.read_text() == json.dumps(bookmarks())
    assert not list((tmp_path / "home").glob("models/*"))
    assert os.name == "nt" or not target.stat().st_mode & 0o077


def test_all_completes_tagged_entries_and_merges_come_first(files, tmp_path):
    source, target = files
    posts = bookmarks()
    partial = next(one for one in posts if "food" in one["tags"])
    partial["tags"] = ["Bread"]
    source.write_text(json.dumps(posts))
    (tmp_path / "merges.csv").write_text("tag,into\nsql,Databases\n")
    report = autotag(source, target, all=True, merges=tmp_path / "merges.csv")
    copy = json.loads(target.read_text().replace("Databases", "SQL"))
    assert [sorted(one["tags"]) for one in copy] == [one["truth"] for one in copy]
    assert not any("SQL" in one["tags"] for one in json.loads(target.read_text()))
    assert report.merged == sum("SQL" in one["tags"] for one in posts)


def test_a_small_trial_has_a_wide_range():
    assert Trial(0.8, 0.4, 10).precision_range == pytest.approx((0.490, 0.943), abs=0.001)


def test_a_merge_that_the_file_cannot_say_is_reported(tmp_path):
    (tmp_path / "in.csv").write_text("url,tags\na,x|y\nb,Z|y|z2\n")
    (tmp_path / "merges.csv").write_text("tag,into\nx,a|b\nz2,z\n")
    report = autotag(tmp_path / "in.csv", tmp_path / "out.csv", merges=tmp_path / "merges.csv")
    assert (tmp_path / "out.csv").read_text() == "url,tags\na,x|y\nb,Z|y\n"
    assert (report.unwritten, report.merged) == (("a|b",), 1)


@pytest.mark.parametrize("count", [1, 2, 3, 12])
def test_too_few_tags(files, count):
    source, target = files
    source.write_text(json.dumps(bookmarks(count)))
    with pytest.raises(FolkGraphError, match=f"too few tags to learn from: .* of its {count} entries"):
        autotag(source, target)
    assert not target.exists()


def test_no_file_is_replaced_unasked(files, tmp_path):
    source, target = files
    target.write_text("mine")
    os.link(source, tmp_path / "link.json")
    with pytest.raises(FolkGraphError, match="--force"):
        autotag(source, target)
    for same in (source, tmp_path / "link.json"):
        with pytest.raises(FolkGraphError, match="is never changed"):
            autotag(source, same, force=True)
    with pytest.raises(FolkGraphError, match="plain text"):
        autotag(source, tmp_path / "out.json.gz")
    assert autotag(source, target, dry_run=True, k=1).added == 20
    assert target.read_text() == "mine"
    autotag(source, target, force=True)
    assert len(json.loads(target.read_text())) == 200
