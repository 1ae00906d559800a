"""The exports of real programs. The files in `inputs` were written for these tests, in the shape of each program's."""

import json
from datetime import datetime
from pathlib import Path

import pyarrow as pa
import pytest

from folkgraph import FolkGraphError, read
from folkgraph.data import read_queries
from folkgraph.data.files.formats.bookmark_html import scan
from folkgraph.data.posts import to_datetime
from tests.data.files import BREAD, MOMENT, A, B, skipped, tags, triples, warnings

INPUTS = Path(__file__).with_name("inputs")
EXPECTED = json.loads((INPUTS / "expected.json").read_text())


def page(*entries, head=""):
    return f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n{head}<DL><p>\n" + "\n".join(entries) + "\n</DL><p>\n"


def link(href, tags, title="T", more=""):
    return f'<DT><A HREF="{href}" {more}TAGS="{tags}">{title}</A>'


@pytest.mark.parametrize("name", EXPECTED)
def test_each_sample_gives_its_assignments(name):
    case, options = EXPECTED[name], {}
    words = iter(case["options"])
    for word in words:
        options[word[2:].replace("-", "_")] = word == "--include-private" or next(words)
    if case.get("may_ask") and name.endswith(".csv"):
        with pytest.raises(FolkGraphError, match="--tag-separator ','"):
            read(INPUTS / name, **options)
        options["tag_separator"] = ","
    data = read(INPUTS / name, **options)
    assert triples(data) == set(map(tuple, case["assignments"]))
    if "time" in case:
        assert set(map(to_datetime, data.times.tolist())) == {datetime.fromisoformat(case["time"])}


EXPORTS = {
    "goodreads": f'Book Id,Title,Author,ISBN,Bookshelves\n{A},Rye,W,"=""01""","bread, rye"\n{B},Trio,X,,jazz\n',
    "zotero": "Key,Item Type,Author,Title,ISBN,DOI,Url,Abstract Note,Date,Date Added,Manual Tags,Automatic Tags\n"
    f"K1,book,W,Rye,1,,{A},,1850,2023-11-14 22:13:20,bread; rye,x\nK2,book,X,Trio,2,{B},,,,2023-11-14 22:13:20,jazz,\n",
    "raindrop": f'id,title,note,excerpt,url,tags,cover\n1,Rye,,,{A},"bread, rye",\n2,Trio,,,{B},jazz,\n',
    "readwise": f"Title,Author,URL,ID,Document tags\nRye,W,{A},1,\"['bread', 'rye']\"\nTrio,X,{B},2,['jazz']\n,,c,3,\n",
    "wallabag": f'Title;URL;Content;Tags;"MIME Type"\nRye;{A};<p>x</p>;"bread, rye";\nTrio;{B};;jazz;\n',
    "wallabag api": {
        "page": 1,
        "total": 2,
        "_links": {"self": {"href": "x"}},
        "_embedded": {
            "items": [
                {"uid": None, "url": A, "given_url": None, "tags": [{"id": 1, "label": "bread"}, {"label": "rye"}]},
                {"uid": None, "url": B, "given_url": B, "tags": [{"label": "jazz"}]},
            ]
        },
    },
    "diigo": [
        {"url": url, "user": "ann", "tags": tags, "shared": "yes", "readlater": "no", "annotations": []}
        for url, tags in ((A, "bread,rye"), (B, "jazz"), ("c", "no_tag"))
    ],
    "omnivore": [
        {"id": "1", "url": A, "author": "W", "labels": ["bread", "rye"]},
        {"id": "2", "url": B, "author": ["X", "Y"], "labels": ["jazz"]},
    ],
    "linkwarden": {
        "username": "a.smith",
        "isPrivate": True,
        "collections": [
            {
                "id": 1,
                "isPublic": True,
                "links": [{"url": A, "image": "i", "tags": [{"name": "bread"}, {"name": "rye"}]}],
            },
            {"id": 2, "isPublic": True, "links": [{"url": B, "tags": [{"name": "jazz"}]}, {"url": None, "tags": []}]},
            {"id": 3, "isPublic": False, "links": [{"url": "c", "tags": [{"name": "health"}]}]},
        ],
        "pinnedLinks": [{"url": "c", "tags": [{"name": "health"}]}],
    },
    "firefox": {
        "id": 1,
        "children": [
            {"id": 2, "type": "text/x-moz-place-separator"},
            *(
                {"id": 3, "guid": "g", "dateAdded": MOMENT, "uri": uri, "keyword": "k", **more}
                for uri, more in (("c", {}), (A, {"tags": "bread,rye"}), (B, {"tags": "jazz"}))
            ),
        ],
    },
    "pages on lines": "\n".join(
        json.dumps({"results": [{"url": url, "tags": tags}]}) for url, tags in ((A, ["bread", "rye"]), (B, ["jazz"]))
    ),
    "delicious": f'<posts user="x" total="3" tag=""><post href="{A}" tag="bread rye"/><post href="{B}" tag="jazz"/>'
    '<post href="c" tag="system:unfiled"/></posts>',
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_needs_only_its_owner(save, name):
    content = EXPORTS[name]
    data = read(save(content if isinstance(content, str) else json.dumps(content)), user="ann")
    assert (triples(data), data.report.incomplete) == (BREAD, ())


def test_a_compressed_firefox_backup(save):
    plain = (INPUTS / "firefox-backup.json").read_bytes()
    packed = b"mozLz40\0" + len(plain).to_bytes(4, "little") + pa.compress(plain, "lz4_raw", asbytes=True)
    assert triples(read(save(packed), user="ann")) == BREAD


def test_folders_in_json_become_tags(save):
    folder = {
        "name": "Food",
        "type": "folder",
        "children": [{"name": "Rye", "url": A, "date_added": "13344473600000000"}],
    }
    data = read(
        save(json.dumps({"roots": {"other": {"folderType": "other", "children": [folder]}}})), folders_as_tags=True
    )
    assert (triples(data), set(data.times), data.titles.to_pylist()) == ({("me", "food", A)}, {MOMENT}, ["Rye"])


def test_nested_records_keep_their_users(save):
    users = [{"username": name, "bookmarks": [{"url": A, "tags": [name]}]} for name in "ab"]
    assert triples(read(save(json.dumps({"users": users})), user="x")) == {("a", "a", A), ("b", "b", A)}


def test_tagged_items_need_no_user(save):
    rows = "id,title,tags,price\n1,Rye,a|b,3\n2,Trio,a,4\n"
    data = read(save(rows))
    assert triples(data) == {("me", "a", "1"), ("me", "b", "1"), ("me", "a", "2")}
    assert "--columns user=COLUMN" in warnings(data)
    with pytest.raises(FolkGraphError, match="has no user column"):
        read(save(rows + "2,Trio,b,5\n"))


def test_a_byline_is_not_taken_for_the_tagger(save):
    path = save("Title,Author,URL,Tags\nRye,W,a,x\nTrio,X,b,y\n")
    with pytest.raises(FolkGraphError, match=r"--user NAME.*user=Author"):
        read(path)
    assert triples(data := read(path, user="ann")) == {("ann", "x", "a"), ("ann", "y", "b")}
    assert "user=Author" in warnings(data)
    assert len(read(path, columns="user=Author").users) == 2
    assert len(read(save("Title,Author,URL,Tags\nRye,W,a,x\nRye,X,a,y\n")).users) == 2


def test_real_users_stay_and_the_choice_is_named(save):
    data = read(save("user,author,tag,url\nbob,W,x,a\n"), user="ann")
    assert triples(data) == {("bob", "x", "a")}
    assert "--columns user=none" in warnings(data)


@pytest.mark.parametrize(
    ("column", "public", "private"),
    [
        ("shared", "yes", "no"),
        ("shared", "TRUE", ""),
        ("is_public", "1", "0"),
        ("private", "FALSCH", "WAHR"),
        ("visibility", "public", "private"),
    ],
)
@pytest.mark.parametrize("as_json", [False, True])
def test_a_private_mark_counts_in_any_format(save, column, public, private, as_json):
    rows = [("url", "tags", column), ("a", "x", public), ("b", "y", private)]
    records = [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
    path = save(json.dumps(records) if as_json else "\n".join(map(",".join, rows)))
    assert (tags(data := read(path)), data.report.private, data.report.incomplete) == ({"x"}, 1, ())
    assert tags(read(path, include_private=True)) == tags(read(path, columns="private=none")) == {"x", "y"}


@pytest.mark.parametrize(
    ("content", "public"),
    [
        (page(link(A, "x,.net"), head="<H1>Shaarli export of all bookmarks</H1>"), {"x"}),
        ('[{"url": "a", "shorturl": "s", "private": false, "tags": ["x", ".net"]}]', {"x"}),
        ('[{"href": "a", "description": "", "shared": "yes", "tags": "x .net"}]', {"x"}),
        (page(link(A, "x,.net")), {"x", ".net"}),
        ('<posts user="u" update="1"><post href="a" tag="x .net"/></posts>', {"x", ".net"}),
    ],
)
def test_a_dot_hides_a_tag_only_where_its_maker_says_so(save, content, public):
    data = read(save(content))
    assert (tags(data), data.report.files[0].private_tags) == (public, 2 - len(public))
    assert tags(read(save(content), include_private=True)) == {"x", ".net"}


@pytest.mark.parametrize(
    "markup",
    [
        "<style>",
        "<script>",
        "<textarea>",
        "<title>",
        "<!--",
        "<![x",
        "<plaintext>",
        "<dl>",
        "<a href>",
        "a < b",
        '<x y="',
    ],
)
def test_markup_in_a_title_or_a_note_swallows_nothing(save, markup):
    entries = link(A, "bread,rye", f"The {markup} tag"), f"<DD>Use {markup} here", link(B, "jazz"), "<DD>--> too"
    data = read(save(page(*entries)), user="ann", folders_as_tags=True)
    assert (triples(data), data.titles[0].as_py(), skipped(data)) == (BREAD, f"The {markup} tag", {})


@pytest.mark.parametrize("written", ['"', 'a"', '"a', 'say "hi" there', "a>b", "<b>", "5'"])
def test_a_tag_may_hold_anything(save, written):
    for entry in (link(A, f"x,{written}"), f'<DT><A TAGS="{written},x" HREF="{A}">T</A>'):
        assert tags(read(save(page(entry, link(B, "y"))))) == {"x", "y", written}


def test_a_link_that_cannot_be_read_and_a_file_cut_short_are_reported(save):
    whole = page(f'<DT><A HREF="{A}" TAGS="x>T</A>', link(B, "y"))
    assert "line 3: a quote" in read(save(whole)).report.incomplete[0]
    assert "cut short" in read(save(page(link(A, "x"), link(B, "y"))[:-20])).report.incomplete[-1]


def test_the_scanner_gives_places_in_the_text():
    text = page("<DT><H3>F</H3><DL><p>", link(A, "x,y"), "</DL><p>").replace("\n", "\r\n")
    ((found, folders),) = scan(text, "name")
    assert (text[slice(*found.span("tags"))], folders) == ('"x,y"', ("", "F"))


def test_one_page_of_an_answer_is_partial_until_all_are_read(save):
    def answer(url, **links):
        return json.dumps({"count": 2, **links, "results": [{"url": url, "tag_names": ["x"]}]})

    first, last = save(answer("a", next="p2"), "1"), save(answer("b", next=None, previous="p1"), "2")
    for paths in (first, last, [first, first]):
        assert "partial" in read(paths).report.incomplete[0]
    assert read([first, last]).report.incomplete == ()
    cursor = {"bookmarks": [{"tags": [{"name": "x"}], "content": {"url": "a"}}], "nextCursor": "c"}
    assert "partial" in read(save(json.dumps(cursor))).report.incomplete[0]


def test_what_is_left_out_is_told_apart():
    assert "longer than 4,000 bytes" in read(INPUTS / "long-url.html").report.incomplete[0]
    assert read(INPUTS / "karakeep-lists.json").report.incomplete == ()


@pytest.mark.parametrize("character", ["&#x0E;", "&#xb;", "&#27;", "&#x0;", "&#xFFFE;", "&#xD83D;", "\x0c"])
def test_stack_exchange_with_a_control_character(save, character):
    body = f"&lt;p&gt;a{character}b &amp;amp; &lt;b&gt;c&lt;/b&gt;&lt;/p&gt;&#xA;&lt;p&gt;d&lt;/p&gt;"
    data = read(save(f'<posts><row Id="1" OwnerUserId="7" Tags="|x|" Body="{body}" /></posts>'))
    assert data.texts.to_pylist() == ["a b & c d"]


def test_bibsonomy_s_tas_alone_is_refused_with_the_cause(save):
    path = save("1\tweb\t10\t1\t2009-01-01 00:00:00\n2\tweb\t11\t1\t2009-01-01 00:00:00\n", "tas")
    with pytest.raises(FolkGraphError, match="bookmark and bibtex"):
        read(path)
    assert len(read(path, format="bibsonomy")) == 2


def test_a_bookmark_file_as_a_batch(save):
    entries = link(A, "x", "Rye"), "<DD>Dark", link(B, ""), link("c", "", more='PRIVATE="1" '), link("javascript:x", "")
    path = save(page(*entries))
    queries = read_queries(path, user="ann")
    assert (queries.pairs, queries.titles, queries.texts) == ([("ann", A), ("ann", B)], ["Rye", "T"], ["Dark", ""])
    assert read_queries(path, include_private=True).pairs == [("me", A), ("me", B), ("me", "c")]
    for name in ("karakeep-lists.json", "firefox-backup.json", "pocket-api.json", "pinboard-posts.xml"):
        assert read_queries(INPUTS / name, user="ann").pairs == [("ann", A), ("ann", B)]
