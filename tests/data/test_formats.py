"""Each format as its makers write it, and files as people save them."""

import gzip
import io
import json
import sys
from datetime import datetime
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest

from folkgraph import FolkGraphError, Folksonomy, read
from folkgraph.data import limits, read_queries
from folkgraph.data.files.formats import delimited
from tests.data.files import MOMENT, skipped, triples, zipped

CLEAN = 'user,tag,resource,time\nann,café,12,1700000000\nann,"a, b",12,1700000000\nbob,2.0,7,1700000000\n'
ROWS = {("ann", "café", "12"), ("ann", "a, b", "12"), ("bob", "2.0", "7")}
URL = "https://example.org/?a=1&copy=2&region=x"
REAL = Path(__file__).parents[3] / "shared" / "data"


SAVED = {
    "utf-8-sig": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "late cp1252": CLEAN.replace("\n", "\n" + "bob,2.0,7,1700000000\n" * 60_000, 1).encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "title": "Tags, exported\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "padded": CLEAN.replace(",", " , ").replace("a ,  b", "a, b"),
    "quoted newline": CLEAN.replace("a, b", "a,\nb"),
    "floats": CLEAN.replace(",12,", ",12.0,").replace(",7,", ",7.0,"),
    "semicolons": CLEAN.replace(",", ";").replace("a; b", "a, b"),
    "tabs": CLEAN.replace(",", "\t").replace("a\t b", "a, b"),
    "extra column": CLEAN.replace("\n", ",x\n"),
    "other names": CLEAN.replace("user,tag,resource,time", "User ID,TAG,item_id,Created At"),
    "joined": CLEAN + CLEAN,
    "gzip": gzip.compress(CLEAN.encode()),
    "zip": zipped({"a/tags.csv": CLEAN, "__MACOSX/._tags.csv": "\0", "README.txt": "Hello"}),
    **{
        time: CLEAN.replace("1700000000", time)
        for time in (
            "1700000000000",
            "1700000000000000",
            "1700000000.0",
            "2023-11-14T23:13:20+01:00",
            "14/11/2023 22:13:20",
            "11/14/23 10:13:20 PM",
            "14 November 2023 22:13:20",
            "Tue Nov 14 2023 23:13:20 GMT+0100 (Central European Time)",
        )
    },
}


@pytest.mark.parametrize("variant", SAVED)
def test_a_file_as_people_save_it_gives_the_clean_result(save, variant):
    data = read(save(SAVED[variant]))
    assert (triples(data), set(data.times), skipped(data)) == (ROWS, {MOMENT}, {})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("user,tag,resource\n", "no assignments"),
        ("user,tag,resource\na,b,c\nd,e\n", "input:3: found 2 columns"),
        ("user,tag,resource\na,b,c\nd,e,f,g\n", "input:3: found 4 columns"),
        ('user,resource,tag\na,b,"open\nd,e,f\n', "input:2: a quoted cell"),
        ("ann,jazz,song\n", "--columns"),
        ("user,label,keyword,resource\na,b,c,d\n", "--columns tag=2"),
        ("who,tag,resource\na,b,c\n", "--user"),
        ('user,tags,resource\na,"a, b",c\n', "--tag-separator"),
        ("user,tag,resource,time\na,b,c,01/02/2024\n", "input:2.*--time-format day-first"),
        ("user,tag,resource,time\na,b,c,soon\n", "input:2.*not a time"),
        ("user,tag,resource\na,b," + "x" * 4001, "longer than 4,000"),
        ("user,tags,resource\na," + "x|" * 10_001 + ",c", "more than 10,000 tags"),
        ('{"user": "\\ud800", "tag": "t", "resource": "r"}', "input:1.*surrogate"),
        ("[" * 100_000, "nested more than"),
        ('[{"user": "a",\n', "not valid JSON"),
        ('<!DOCTYPE posts [<!ENTITY a "b">]><posts><row Tags="&a;"/></posts>', "entities are not expanded"),
        ("<posts><row Body='" + "x" * (7 << 20), "longer than 4 MiB"),
        ("<!DOCTYPE NETSCAPE-Bookmark-file-1>" + "<DL>" * 101, "nested more than"),
        ('[{"url": "u", "tag_names": ["a"], "shared": false}]', "--include-private"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "damaged"),
        (gzip.compress(bytes(limits.UNPACKED_FREELY + 1), 1, mtime=0), "unpacks to more than"),
    ],
    ids=lambda value: repr(value[:24]),
)
def test_bad_or_ambiguous_input_names_its_cause(save, content, message):
    with pytest.raises(FolkGraphError, match=message):
        read(save(content))


def test_options_settle_what_is_ambiguous(save):
    path = save('ann,song,"a, b",01/02/1970\n')
    data = read(path, columns="user=1,resource=2,tag=3,time=4", tag_separator=",", time_format="day-first")
    assert triples(data) == {("ann", "a", "song"), ("ann", "b", "song")}
    assert set(data.times) == {31 * 86_400_000_000}


def test_a_first_row_that_could_be_a_header_is_pointed_out(save):
    path, columns = save("who,what,where\na,b,c\n"), "user=1,tag=2,resource=3"
    assert "--header" in read(path, columns=columns).report.files[0].warnings[0]
    assert triples(read(path, columns=columns, header=True)) == {("a", "b", "c")}


def test_skipped_rows_are_counted_at_their_lines(save):
    data = read(save('user,tag,resource\na,"x\ny",r\n\n,t,r\na, ,r\na,X  Y,r\n'))
    assert skipped(data) == {"no user": (5,), "no tag": (6,)}
    assert (data.report.rows, data.report.duplicates, data.report.skipped) == (4, 1, 2)


def test_a_streamed_file_and_standard_input(save, monkeypatch):
    monkeypatch.setattr(delimited, "_AT_ONCE", 1)
    monkeypatch.setattr(limits, "ROW_BYTES", 64)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode())))
    assert triples(read("-")) == ROWS


def test_colons_and_quotes_belong_to_the_tag(save):
    data = read(save('1::2::"so bad" it is good::9\n1::2:::-)::9\n1::2::std::map:::9\n'))
    assert data.tags.take(range(3)) == ['"so bad" it is good', ":-)", "std::map:"]


def test_a_zip_of_parts_with_barred_tags(save):
    head = "title,url,time_added,tags,status\n"
    data = read(save(zipped({"0.csv": head + "A,a,1,x|y,unread\nB,b,1,,unread\n", "1.csv": head + "C,c,1,z,unread\n"})))
    assert triples(data) == {("me", "x", "a"), ("me", "y", "a"), ("me", "z", "c")}
    assert skipped(data) == {"no tag": (3,)}


def test_bookmark_html(save):
    path = save(f"""<!DOCTYPE NETSCAPE-Bookmark-file-1>
        <DL><p><DT><H3 PERSONAL_TOOLBAR_FOLDER="true">Bar</H3><DL><p>
        <DT><H3>One</H3><DL><p><DT><A HREF="{URL}" TAGS="machine learning, ,ai ,">A &amp; B</A></DL><p>
        <DT><H3>Two</H3><DL><p><DT><A HREF="{URL.replace("&", "&amp;")}" ADD_DATE="5">A</A></DL><p></DL><p>
        <DT><H3>Three</H3><DL><p><DT><A HREF="{URL}">A</A></DL><p>
        <DT><A HREF="secret" PRIVATE="1" TAGS="s">S</A></DL>""")
    assert triples(read(path)) == {("me", "machine learning", URL), ("me", "ai", URL)}
    assert read(path).titles.to_pylist() == ["A & B"]
    tags = ("machine learning", "ai", "one", "two", "three")
    assert triples(read(path, folders_as_tags=True, user="u")) == {("u", tag, URL) for tag in tags}
    assert ("me", "s", "secret") in triples(read(path, include_private=True))
    with pytest.raises(FolkGraphError, match="--user"):
        read(path, require_user=True)


@pytest.mark.parametrize(
    "document",
    [
        [
            {"href": "u", "description": "T", "time": "2023-11-14T22:13:20Z", "shared": "yes", "tags": "a b"},
            {"href": "v", "description": "S", "time": "2023-11-14T22:13:20Z", "shared": "no", "tags": "c"},
        ],
        {
            "results": [
                {"id": 1, "url": "u", "title": "T", "shared": True, "tag_names": ["a", "b"], "date_added": MOMENT}
            ]
        },
        {"bookmarks": [{"createdAt": 1700000000, "title": "T", "tags": ["a", "b"], "content": {"url": "u"}}]},
    ],
    ids=["pinboard", "linkding", "karakeep"],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_bookmark_json(save, document, indent):
    expected = Folksonomy.from_columns(
        users=["me"] * 2, tags=["a", "b"], resources=["u"] * 2, times=[MOMENT] * 2, titles=["T"] * 2
    )
    assert read(save(json.dumps(document, indent=indent))) == expected


def test_stack_exchange(save):
    path = save("""<posts>
        <row Id="1" PostTypeId="1" OwnerUserId="7" Tags="&lt;c++&gt;&lt;b&gt;" CreationDate="2020-01-01T00:00:00.120" />
        <row Id="2" PostTypeId="1" OwnerUserId="7" Tags="|c#|b|" />
        <row Id="3" PostTypeId="1" Tags="|b|" />
        <row Id="4" PostTypeId="1" OwnerUserId="7" Tags="|b|" DeletionDate="2021-01-01T00:00:00" />
        <row Id="5" PostTypeId="2" OwnerUserId="8" /></posts>""")
    assert triples(read(path)) == {("7", "c++", "1"), ("7", "b", "1"), ("7", "c#", "2"), ("7", "b", "2")}
    assert skipped(read(path)) == {"no owner": (4,), "deleted": (5,), "not a question": (6,)}


def test_bibsonomy_joins_posts_of_one_resource(save):
    save("10\thash\thttp://a\tTwo\r\\\nlines\t\\N\t2009-01-01 00:00:00\n11\thash\thttp://a\tB\t\t\n", "bookmark")
    data = read(save("1\tweb\t10\t1\t2009-01-01 00:00:00\n2\ta,b\t11\t1\t2009-01-01 00:00:00\n", "tas"))
    assert triples(data) == {("1", "web", "hash"), ("2", "a,b", "hash")}
    assert data.titles.to_pylist() == ["Two\r\nlines"]


def test_tagrec(save):
    data = read(save('"1";"9";"1700000000";"a,b";"";""\n"2";"9";"1700000000";"a";"";"";"A title"\n'))
    assert triples(data) == {("1", "a", "9"), ("1", "b", "9"), ("2", "a", "9")}


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Tags")
    moment = datetime(2023, 11, 14, 22, 13, 20)
    for row in [[], ["Our tags"], ["User", "Tag", "Item", "Date"], *([u, t, int(r), moment] for u, t, r in ROWS)]:
        sheet.append(row)
    sheet.append(["cy", None, 1])
    book.save(tmp_path / "a.xlsx")
    data = read(tmp_path / "a.xlsx")
    assert (triples(data), set(data.times), skipped(data)) == (ROWS, {MOMENT}, {"no tag": (7,)})


def test_a_far_cell_is_refused_before_the_sheet_is_allocated(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["CA1000000"] = "x"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(FolkGraphError, match="spans more than"):
        read(tmp_path / "a.xlsx")


def test_a_row_with_only_a_title_is_counted(save):
    assert skipped(read(save("url,tags,title\nu,a,A\n,,B\n,,\n"))) == {"no resource": (3,)}


def test_parquet_with_lists(tmp_path):
    table = pa.table({"user": [1.0, 2.0, 3.0], "url": ["u", "v", "w"], "tags": [["a, b", "c"], None, ["c"]]})
    pyarrow.parquet.write_table(table, tmp_path / "a", row_group_size=2)
    assert triples(read(tmp_path / "a")) == {("1", "a, b", "u"), ("1", "c", "u"), ("3", "c", "w")}


@pytest.mark.parametrize(
    "content",
    [
        "user,resource,title\nb,r,\n,,only a title\n,,\n\nb,r,\n,,\n",
        '{"user": "b", "resource": "r"}\n{}\n{"user": "b", "resource": "r", "top10": ["x"]}\n',
    ],
)
def test_queries_keep_their_order_and_lose_only_empty_rows(save, content):
    assert read_queries(save(content)).pairs == [("b", "r"), ("", ""), ("b", "r")]


@pytest.mark.skipif(not REAL.is_dir(), reason="the real data sets are not beside the checkout")
@pytest.mark.parametrize(
    ("path", "options", "counts"),
    [
        ("lastfm", {}, (1892, 9743, 12523, 186477, 71064)),
        ("lastfm/user_taggedartists.dat", {"tag_names": False}, (1892, 9749, 12523, 186479, 71064)),
        ("ml-10m/tags.dat", {}, (4009, 15234, 7601, 95574, 55484)),
        ("ml-latest-small", {}, (58, 1475, 1572, 3683, 1775)),
    ],
)
def test_real_data(path, options, counts):
    data = read(REAL / path, **options)
    assert (len(data.users), len(data.tags), len(data.resources), len(data), len(data.post_starts) - 1) == counts
    assert data.titles is not None
