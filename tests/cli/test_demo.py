import tempfile

import psutil

from tests.cli.running import run


def test_the_demo_finds_a_hidden_topic_in_a_database_of_its_own(store, isolated_settings, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    before = store.bookmark()
    overall, _, rest = run("demo").stdout.partition("FolkRank for the tag")
    topic, _, cypher = rest.partition("MATCH")
    for tag in ("sourdough", "baking", "bread"):
        assert f"\n{tag} " in topic and tag not in overall
    assert "\nprogramming " in overall and "\nprogramming " in cypher and "programming" not in topic

    assert store.bookmark() == before
    assert list(isolated_settings.iterdir()) == list(tmp_path.iterdir()) == []
    running = [" ".join(process.info["cmdline"] or []) for process in psutil.process_iter(["cmdline"])]
    assert not [command for command in running if str(tmp_path) in command]
