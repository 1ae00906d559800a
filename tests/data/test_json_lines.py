"""Arrow reads most blocks of a long file of JSON Lines. What comes out must be what Python's decoder alone gives."""

import json

import pytest

from folkgraph import FolkGraphError, read
from folkgraph.data import limits
from folkgraph.data.files.formats.json_columns import FlatRecords

USUAL = {"user": 7, "url": "https://example.org/a", "tags": ["jazz", "Rye"], "time": 1_700_000_000, "title": None}
USUAL |= {"private": False, "score": 0.5}
VALUES = [
    *("null", "true", "12", "-0", "012", "1.0", "1e3", "1e999", "NaN", "Inf", "-Infinity", "9" * 19, "9" * 4400),
    *('""', '"12"', '"true"', '"2020-01-02"', '"é\\u00e9\\ud83d\\ude00"', '"\\ud800"', '"\\udc00"', '"a\\u0000b"'),
    *('"a\tb"', '"a\\u001fb"', '"a,b"', '"a\u2028b"', '"\\x"', "[]", "[null]", '[null, "a", ""]', '["a\\u001fb"]'),
    *("[1]", '[["a"]]', '[{"name": "a"}]', "{}", '{"name": "a"}', "[" * 5000 + "]" * 5000),
]
LINE = json.dumps(USUAL)
ODD_LINES = [
    *("", "  ", "{}", "null", "[]", "3", LINE[:-1], LINE + ",", LINE + LINE, f" {LINE} ", f"\ufeff{LINE}"),
    *(LINE.replace(", ", end, 1).replace(end, "," + end) for end in ("\n", "\r")),
    LINE + LINE + "\n" + LINE.replace(", ", ",\n", 1),
    LINE.replace("{", '{"user": 8, '),
    LINE.replace("{", '{"new": 8, '),
    LINE.replace("{", '{"text": "On jazz", '),
    LINE.replace("{", '{"\\ud800": 1, '),
    LINE.replace("jazz", "é" * 30 + "\udcff"),
    json.dumps({"user": 8, "url": "https://example.org/b"}),
]


def usual_lines(count, **fields):
    return [json.dumps(USUAL | {"user": number} | fields) for number in range(count)]


@pytest.fixture
def compare(tmp_path, monkeypatch):
    """Reads the lines both ways, and returns how many records Arrow gave."""
    path, by_arrow, counts = tmp_path / "posts.jsonl", FlatRecords.read, []

    def counting(*arguments):
        found = by_arrow(*arguments)
        counts.append(len(found[0]) if found else 0)
        return found

    def outcome(reader):
        monkeypatch.setattr(FlatRecords, "read", reader)
        try:
            return (data := read(path)), data.report
        except FolkGraphError as error:
            return str(error)

    def compare(lines, end="\n"):
        counts.clear()
        path.write_bytes(end.join(lines).encode(errors="surrogateescape"))
        assert outcome(counting) == outcome(lambda *arguments: None), max(lines, key=len)[:200]
        return sum(counts)

    return compare


@pytest.mark.parametrize("key", ["user", "tags", "title", "private", "score"])
def test_any_value_in_a_later_record(compare, key):
    for value in VALUES:
        odd = json.dumps(USUAL | {key: "?"}).replace('"?"', value)
        compare([*usual_lines(40), odd, LINE])


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_any_later_line(compare, end):
    for line in ODD_LINES:
        compare([*usual_lines(100), line, json.dumps(USUAL | {"tags": []})], end)


@pytest.mark.parametrize(
    ("first", "later"),
    [({"shared": True}, {"shared": None}), ({"name": "A", "title": "B"}, {"name": "C"}), ({"user": 1.5}, {"user": 2})],
)
def test_what_columns_cannot_tell_apart(compare, first, later):
    record = {key: value for key, value in USUAL.items() if key != "title"} | {"url": "https://example.org/b"}
    compare([*usual_lines(40, **first), json.dumps(record | later), LINE])


@pytest.mark.parametrize("end", ["\n", "\r\n", "\n\n"])
def test_arrow_reads_nearly_all_and_takes_up_a_new_key(compare, end):
    assert compare([*usual_lines(50), *usual_lines(3000, text="On jazz")], end) > 2800


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_lines_are_counted_across_blocks(tmp_path, monkeypatch, end):
    monkeypatch.setattr(limits, "ROW_BYTES", 1000)
    for last, problem in (("{", "is not valid JSON"), ("é" * 50_000, "the line is longer")):
        (path := tmp_path / "posts.jsonl").write_bytes(end.join(["\ufeff" + LINE, *usual_lines(999), last]).encode())
        with pytest.raises(FolkGraphError, match=f":1001: {problem}"):
            read(path)
