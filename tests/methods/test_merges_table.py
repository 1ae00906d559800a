import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from folkgraph.data.names import normalise
from folkgraph.errors import InputError
from folkgraph.methods.merges.table import read_merges, write_merges

MERGES = {"js": "javascript", "café": "coffee"}


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (path := tmp_path / "merges.csv").write_bytes(text.encode(encoding))
        return path

    return save


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("tag,into\njs,javascript\ncafé,coffee", "utf-8"),
        ("Tag;Into\r\nJS;JavaScript \r\n;\r\n\r\ncafé;coffee\r\n", "cp1252"),
        ("into\tnote\ttag\r\njavascript\tsure\tjs\r\ncoffee\t\tcafé\r\n", "utf-16"),
        ("sep=,\nMy merges,\ntag,into\njs,javascript\njs,javascript\ntag,into\ncafé,coffee\n", "utf-8-sig"),
        ("tag,into\njs,javascript\ndiving,\nRock,rock\ncafé,coffee\n", "utf-8"),
    ],
)
def test_a_table_is_read_as_people_save_it(saved, text, encoding):
    assert read_merges(saved(text, encoding)) == MERGES


def test_chains_are_followed_and_case_can_be_kept(saved):
    assert read_merges(saved("tag,into\nb,c\na,b\nc,d\n")) == dict.fromkeys("abc", "d")
    assert read_merges(saved("tag,into\nRock,rock\n"), keep_case=True) == {"Rock": "rock"}
    assert read_merges(saved("tag,into\n")) == {}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tag,into\nx,a\na,b\nb,c\nc,a\n", "merges.csv:3: .* circle: 'a' into 'b' into 'c' into 'a'"),
        ("tag,into\na,b\n\nA,c\n", "merges.csv:4: 'a' goes into 'c', but .*merges.csv:2 merges it into 'b'"),
        ("tag,into\na,b\n,c\n", "merges.csv:3: there is no tag"),
        ("user,tag,resource\nann,jazz,song\n", "header tag,into"),
        ("js,javascript\n", "header tag,into"),
        ("", "is empty"),
    ],
)
def test_a_faulty_table_is_refused_with_its_place(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_merges(saved(text))


def test_a_spreadsheet_runs_and_converts_no_name(tmp_path):
    names = ["=1+1", "@cmd", "-x", "+1", "007", "1.10", "9/11", "may 2008", "true", "1e5", "50%"]
    write_merges(merges := [(name, "'80s") for name in names], path := tmp_path / "merges.csv")
    assert list(csv.reader(path.read_text().splitlines()))[1:] == [[f"'{name}", "'80s"] for name in names]
    assert read_merges(path) == dict(merges)


@given(st.sets(st.text("'\"=-,;|:# 01.aé❤", min_size=1).map(lambda name: normalise(name, "tag")).filter(bool)))
def test_what_is_written_is_read_back(tmp_path, names):
    merges = dict(zip(sorted(names)[::2], sorted(names)[1::2], strict=False))
    write_merges(merges.items(), path := tmp_path / "merges.csv")
    assert read_merges(path) == merges
