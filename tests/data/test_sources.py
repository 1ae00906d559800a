"""Folders, archives, pipes and encodings."""

import io
import lzma
import sys

import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest

from folkgraph import FolkGraphError, read
from folkgraph.errors import EmptyFileError
from tests.data.files import seven_zipped, tags, tarred, triples, warnings, zipped

HEAD = "user,tag,resource\n"
PACKERS = pytest.mark.parametrize("pack", [zipped, tarred, seven_zipped])


def posts(user, question):
    return f'<posts><row Id="{question}" OwnerUserId="{user}" Tags="|x|" /></posts>'


@pytest.mark.parametrize("pack", [zipped, tarred, seven_zipped, None])
def test_every_file_is_read_or_reported(save, tmp_path, pack):
    parts = {
        "a.csv": HEAD + "u,a,r",
        "deep/er/licensed_photos.csv": HEAD + "u,b,r",
        "inner.zip": zipped({"readme_tags.csv": HEAD + "u,c,r"}),
        "prices.csv": "thing,price\na,1",
        "LICENSE.txt": "Free",
    }
    for name, content in ({"all": pack(parts)} if pack else parts).items():
        save(content, name)
    data = read(tmp_path / "all" if pack else tmp_path)
    assert tags(data) == {"a", "b", "c"}
    assert ["prices.csv" in cause for cause in data.report.incomplete] == [True]
    assert any("LICENSE.txt" in note for note in data.report.files[0].notes)


@PACKERS
def test_stack_exchange_sites_stay_apart(save, pack):
    dump = {"one/Posts.xml": posts(7, 1), "one/Votes.xml": "<votes/>", "two/Posts.xml": posts(7, 1)}
    data = read(save(pack(dump)))
    assert (triples(data), data.report.incomplete) == ({("one/7", "x", "one/1"), ("two/7", "x", "two/1")}, ())
    assert triples(read(save(pack({"Posts.xml": posts(7, 1), "Users.xml": "<users/>"})))) == {("7", "x", "1")}


@PACKERS
@pytest.mark.parametrize("share", [0.2, 0.5, 0.9])
def test_an_archive_cut_short_is_an_error_and_not_an_empty_file(save, pack, share):
    packed = pack({"a.csv": HEAD + "u,a,r"})
    with pytest.raises(FolkGraphError, match="cut short"):
        read(save(packed[: int(len(packed) * share)]))


def test_only_a_source_with_no_rows_at_all_is_empty(save, monkeypatch):
    full, empty = save(HEAD + "u,a,r", "full"), save("", "empty")
    assert read([full, empty]).report.incomplete == (f"{empty} is empty.",)
    with pytest.raises(EmptyFileError):
        read(empty)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO()))
    failed = save("", "a.csv.gz"), save("<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>", "cut")
    for path, options in (("-", {}), *((path, {}) for path in failed), (full, {"titles": empty})):
        with pytest.raises(FolkGraphError) as raised:
            read(path, **options)
        assert not isinstance(raised.value, EmptyFileError)


@pytest.mark.parametrize("by", [["user"], ["tag", "user"], ["year"]])
def test_partitioned_parquet(tmp_path, by):
    table = pa.table({"user": ["a b", "c"], "tag": ["x/y", "z"], "resource": ["r", "s"], "year": [2023, 2024]})
    pyarrow.parquet.write_to_dataset(table, tmp_path, by)
    assert triples(read(tmp_path)) == {("a b", "x/y", "r"), ("c", "z", "s")}


def test_many_small_files_keep_their_places(save):
    parts = {f"{number:03}.csv": HEAD + f"u,t,{number}\n" for number in range(150)}
    data = read(save(zipped(parts | {"077.csv": HEAD + "u,t,77\n,t,r\n"})))
    assert len(data) == 150
    assert "line 3 of" in data.report.incomplete[0] and "077.csv: no user" in data.report.incomplete[0]


@pytest.mark.parametrize(
    "text",
    [HEAD + "u,café,r\nu,it?s,r\n", '[{"tags": ["café"],\n"url":\n"it?s"}]', '<DT><A HREF="a" TAGS="café">\n\n?'],
)
def test_a_stray_byte_in_utf_8_is_pointed_out(save, text):
    with pytest.raises(FolkGraphError, match="input:3: the byte 0x92"):
        read(save(text.encode().replace(b"?", b"\x92")))


def test_windows_1252_says_which_line_made_it_so(save):
    data = read(save((HEAD + "u,a,r\nu,größe,r\n").encode("cp1252")))
    assert tags(data) == {"a", "größe"}
    assert "line 3 is not UTF-8" in warnings(data)


def test_tiny_files_that_stand_for_huge_ones_are_refused(save, tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["Z1000000"] = "x"
    book.save(tmp_path / "a.xlsx")
    rows = '<table:table-row table:number-rows-repeated="900000"><table:table-cell table:number-columns-repeated="50"/>'
    sheet = f'<table:table name="a">{rows}<table:table-cell office:value-type="float"/></table:table-row>'
    nested = zipped({f"{number}.xz": lzma.compress(bytes(3 << 20), preset=0) for number in range(3)})
    for path in (tmp_path / "a.xlsx", save(zipped({"content.xml": sheet}), "a.ods"), save(nested)):
        with pytest.raises(FolkGraphError, match=r"(spans|unpacks to) more than"):
            read(path)


@pytest.mark.parametrize("stray", [b"\x92", b"\xe9", b"\xc3", b"\xff"])
def test_a_stray_byte_is_pointed_out_wherever_it_is(save, stray):
    before, after = (HEAD + "u,a,r\nu,").encode(), b",r\n"
    for rest in (stray + b"caf\xc3\xa9", b"caf" + stray + b"\xc3\xa9", b"caf\xc3\xa9" + stray):
        with pytest.raises(FolkGraphError, match="input:3: the byte"):
            read(save(before + rest + after))
    with pytest.raises(FolkGraphError, match="input:3: the byte"):
        read(save(before + stray + after + b"u,tag,resource\n" * 200_000 + "u,café,r\n".encode()))


def test_windows_1252_may_look_like_utf_8_here_and_there(save):
    words = {"fuß“", "„größe", "café\xa0»", "élan", "à", "über", "naïve"}
    data = read(save((HEAD + "".join(f"u,{word},r\n" for word in sorted(words))).encode("cp1252")))
    assert tags(data) == {word.replace("\xa0", " ") for word in words}


@pytest.mark.parametrize("line", [b"\n", b"\r", b" \n", b",,\n"])
def test_a_tiny_file_of_millions_of_blank_lines_is_refused(save, line):
    with pytest.raises(FolkGraphError, match="unpacks to more than 1,100,000 lines"):
        read(save(lzma.compress(HEAD.encode() + line * 2_000_000, preset=0)))


def test_the_report_names_users_whose_entries_are_left_out(save):
    rows = "user,tag,resource,private\nbob,t,r,yes\ncat,,r,no\n"
    data = read([save(rows + "ann,t,r,no\n"), save('<DT><A HREF="a">A</A></DL>', "b.html")], user="dan")
    assert data.report.users.array.to_pylist() == ["ann", "bob", "cat", "dan"]
    assert data.lower_cased().report.users == data.report.users
    with pytest.raises(FolkGraphError, match="every row was skipped"):
        read(save(rows))
    empty = read(save(rows), allow_empty=True, keep_case=True).lower_cased()
    assert (len(empty), empty.report.private, empty.report.users.array.to_pylist()) == (0, 1, ["bob", "cat"])
    with pytest.raises(FolkGraphError, match="every row was skipped"):
        read(save(HEAD + ",t,r\n"), allow_empty=True)
