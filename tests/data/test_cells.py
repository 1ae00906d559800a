"""Lists of tags, ids, texts and data frames."""

import csv
import io
import json

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from folkgraph import FolkGraphError, Folksonomy, read
from folkgraph.data import NO_TIME, checked_text, limits, write
from tests.data.files import MOMENT, skipped, tags, triples, warnings


def table(header, *cells):
    csv.writer(buffer := io.StringIO()).writerows([("url", header), *enumerate(cells)])
    return buffer.getvalue()


@pytest.mark.parametrize("header", ["tags", "Shelf", "tag"])
@pytest.mark.parametrize("separator", [None, ","])
@pytest.mark.parametrize(
    "cells",
    [
        ("['a', 'b c']", "['d']", "[]"),
        ('["a","b c"]', '["d"]', ""),
        ("['a' 'b c']", "['d']"),
        ("[a, b c]", "[d]"),
        ('{a,"b c"}', "{d}"),
        ("('a', 'b c')", "('d',)"),
        ("[{'name': 'a'}, {'name': 'b c'}]", "['d']"),
        ("['a', 'b c']", "['a']", "d"),
    ],
    ids=lambda cells: cells[0],
)
def test_no_bracket_is_left_in_a_tag(save, header, separator, cells):
    assert tags(read(save(table(header, *cells)), columns={"tag": header}, tag_separator=separator)) == {
        "a",
        "b c",
        "d",
    }


@pytest.mark.parametrize(
    ("header", "cells", "offered"),
    [
        ("Shelf", ["a b", "c d", "e"], "space"),
        ("Topics", ["a b", *"cdefgh"], "space"),
        ("Shelf", ["a; b", *"cdefgh"], ";"),
        ("tag", ["a, b", *"abcdef"], ","),
        ("tags", ["a, b", "c|d, e", "f"], ","),
        ("tags", ["[a b]", "[c]"], "space"),
    ],
)
def test_what_may_be_a_list_is_asked_about(save, header, cells, offered):
    with pytest.raises(FolkGraphError, match=f"--tag-separator '{offered}'"):
        read(save(table(header, *cells)), columns={"tag": header})


def test_single_tags_stay_whole(save):
    assert tags(read(save("url,what\n1,hip hop\n1,[live]\n2,jazz\n"), columns="tag=what")) == {
        "hip hop",
        "[live]",
        "jazz",
    }


def test_quotes_hold_a_phrase_together_among_spaces(save):
    assert tags(read(save(table("tags", 'a "b c" d', '5" disk')), tag_separator="space")) == {
        "a",
        "b c",
        "d",
        '5"',
        "disk",
    }


def test_rounded_ids_are_never_merged(save):
    frame = pd.DataFrame({"user": [9.06e17, 12.0], "tag": "t", "resource": "r"})
    for source in (save("user,tag,resource\n9.06E+17,t,r\n12,t,r\n"), frame):
        assert triples(data := read(source)) == {("12", "t", "r")}
        assert "rounded the id" in data.report.incomplete[0]


@pytest.mark.parametrize("written", ["13344473600", "13344473600000", "13344473600000000", "133444736000000000"])
def test_times_from_1601(save, written):
    assert set(read(save(f"user,tag,resource,time\nu,t,r,{written}\nu,t,s,1700000000\n")).times) == {MOMENT}


def test_no_time_lands_centuries_away_in_silence(save):
    with pytest.raises(FolkGraphError, match=r"input:2.*--time-format"):
        read(save("user,tag,resource,time\nu,t,r,99999999999\n"))
    data = read(save("user,tag,resource,time\nu,t,r,0001-01-01T00:00:00Z\nu,t,s,3023-01-01T00:00:00Z\n"))
    assert data.times[0] == NO_TIME
    assert "input:2" in warnings(data) and "input:3" in warnings(data)


def test_text_is_plain_and_comes_from_the_first_column_that_has_it(save):
    records = [
        {"url": "a", "tags": ["x"], "note": "mine", "excerpt": "if a<b and c>d"},
        {"url": "b", "tags": ["x"], "note": "mine", "excerpt": ""},
        {"url": "c", "tags": ["x"], "content": "<p>One&amp;<i>two</i></p><script>x()</script><p>three</p>"},
        {"url": "d", "tags": ["x"], "note": "word " * limits.TEXT_CHARACTERS},
        {"url": "e", "tags": ["x"], "note": "secret", "private": True},
        {"url": "e", "tags": ["x"], "note": {"by": {"a": 1}}},
    ]
    data = read(path := save(json.dumps(records)))
    cut = ("word " * (limits.TEXT_CHARACTERS // 5)).strip()
    assert data.texts.to_pylist() == ["if a<b and c>d", "mine", "One&two three", cut, None]
    assert data.report.files[0].texts_cut == 1
    assert read(path, columns="text=note").texts[0].as_py() == "mine"
    assert read(path, columns="text=none").texts is None


@pytest.mark.parametrize(
    ("text", "message"),
    [("a\0b", "binary"), ("\ud800", "binary"), ("x" * 20_001, "20,000"), (b"x", "string")],
    ids=["nul", "surrogate", "long", "bytes"],
)
def test_typed_text_is_checked(text, message):
    assert (checked_text(" a\tb\n"), checked_text(" "), checked_text(None)) == ("a\tb", None, None)
    with pytest.raises(FolkGraphError, match=message):
        checked_text(text)


def test_case_can_be_decided_after_reading(save):
    path = save("user,tag,resource,text\nu,Jazz,r,x\nu,jazz,r,\nu,É,s,y\nu,,s,\n")
    data = read(path, keep_case=True).lower_cased()
    assert (data, data.report, data.keep_case, data.report.untagged) == (read(path), read(path).report, False, 1)


ROWS = {"userId": [1, 2, 3], "url": ["a", "b", "c"], "tags": [["X", "y"], [], ["x"]], "title": ["<A>", None, None]}


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(ROWS | {"other": [1, "a", {}]}),
        pd.DataFrame(ROWS).set_index("url"),
        pl.DataFrame(ROWS),
        pl.DataFrame(ROWS).cast({"url": pl.Categorical, "tags": pl.List(pl.Categorical)}),
        pa.table(ROWS),
        pa.record_batch(ROWS),
    ],
    ids=lambda frame: type(frame).__module__,
)
def test_a_frame_is_read_like_a_file(frame):
    data = read(frame)
    assert (triples(data), skipped(data)) == ({("1", "x", "a"), ("1", "y", "a"), ("3", "x", "c")}, {"no tag": (2,)})
    assert read(data.to_pandas()) == read(data.to_arrow()) == read([frame, frame]) == data
    assert data.to_pandas()["title"].tolist()[:2] == ["<A>", "<A>"]
    assert "&lt;A&gt;" in data._repr_html_()


@pytest.mark.parametrize(
    "given",
    [pd.DataFrame({"a": [1]}), pd.Series([1]), pl.DataFrame(ROWS).lazy(), 5, [{"a": 1}]],
    ids=lambda given: type(given).__name__,
)
def test_what_is_no_table_of_tags_is_refused(given):
    with pytest.raises(FolkGraphError):
        read(given)


def test_data_without_text_is_still_exported_as_version_1(tmp_path):
    write(Folksonomy.from_columns(users=["u"], tags=["t"], resources=["r"], texts=[None]), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == "user,tag,resource,time,title\nu,t,r,,\n"


def test_an_exact_id_in_r_s_notation_is_the_same_id(save):
    assert triples(read(save("user,tag,resource\n1e+05,t,r\n100000,t,r\n"))) == {("100000", "t", "r")}


def test_a_title_is_composed_like_a_name(save):
    assert read(save("url,tag,title\nr,t,cafe\u0301\n")).titles.to_pylist() == ["caf\u00e9"]


def test_movielens_tags_are_never_lists(save):
    assert tags(read(save("1::2::so bad::9\n2::2::a, b::9\n"))) == {"so bad", "a, b"}


TYPED = pd.DataFrame({"user": [1, 2], "tag": ["café", "b"], "item": [12, 7], "time": pd.Timestamp(MOMENT * 1000)})
SAVERS = {
    "pandas": TYPED.to_parquet,
    "index": TYPED.set_index(["user", "item"]).to_parquet,
    "categories": TYPED.astype("category").to_parquet,
    "floats": TYPED.astype({"user": float, "item": "float32"}).to_parquet,
    "text": TYPED.astype(str).to_parquet,
    "bytes": TYPED.assign(tag=TYPED["tag"].str.encode("utf-8")).to_parquet,
    "zone": TYPED.assign(time=TYPED["time"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")).to_parquet,
    "headers": TYPED.rename(columns=lambda name: f" {name.upper()} ").to_parquet,
    "spark": lambda path: TYPED.to_parquet(path, flavor="spark", version="1.0", row_group_size=1, compression="gzip"),
    "polars": pl.from_pandas(TYPED).with_columns(pl.col("tag").cast(pl.Categorical)).write_parquet,
    "polars lists": pl.from_pandas(TYPED).with_columns(pl.concat_list("tag")).write_parquet,
}


@pytest.mark.parametrize("saver", SAVERS)
def test_parquet_as_other_programs_save_it(tmp_path, saver):
    SAVERS[saver](tmp_path / "a.parquet")
    data = read(tmp_path / "a.parquet")
    assert (triples(data), set(data.times)) == ({("1", "café", "12"), ("2", "b", "7")}, {MOMENT})
