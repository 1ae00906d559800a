"""A copy with other tags is the file that its program would have written with them."""

import csv
import gzip
import html
import io
import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from folkgraph import FolkGraphError, read
from folkgraph.data.files.options import ReadOptions
from folkgraph.data.files.rewriting.tagged_file import TaggedFile
from tests.data.files import triples

INPUTS = Path(__file__).parent / "inputs"
TAGS = ["Bread", "rye", "café", "c++", "R&D"]


def url(number):
    return f"https://example.org/{number}?a=1&b=2"


def netscape(posts, end):
    lines = ["<!DOCTYPE NETSCAPE-Bookmark-file-1>", "<DL><p>", "  <DT><H3>Föod</H3>", "  <DL><p>"]
    for number, (title, tags) in enumerate(posts):
        listed = f' TAGS="{html.escape(",".join(tags))}"' * bool(tags)
        lines += [
            f'\t<DT><A HREF="{url(number)}"  PRIVATE="{number % 2}" X=1{listed}>{html.escape(title)}</A>',
            "<DD>n",
        ]
    return end.join([*lines, "  </DL><p>", "</DL>"])


def pocket_html(posts, end):
    links = (
        f"<li><a href='{url(n)}' tags='{html.escape(','.join(t))}' time_added=1700000000>é</a>"
        for n, (_, t) in enumerate(posts)
    )
    return end.join(['<ul><li><a href="x" tags="">', *links, "</ul>"])


def pinboard_xml(posts, end):
    lines = ['<?xml version="1.0"?>', '<posts user="é">', '<!-- <post href="x" tag="y"/> -->']
    for number, (title, tags) in enumerate(posts):
        listed = f' tag="{html.escape(" ".join(tags))}"' * bool(tags)
        lines.append(f'<post href="{html.escape(url(number))}" description="{html.escape(title)} tag=\'>\'"{listed} />')
    return end.join([*lines, "</posts>"])


def table(cell, header="title,url,tags,cover,excerpt", **dialect):
    def render(posts, end):
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\r\n", **dialect)
        writer.writerow(header.split(","))
        for number, (title, tags) in enumerate(posts):
            writer.writerow([title, url(number), cell(tags), "", "é"])
            text.write("\r\n" * (number == 1))
        return text.getvalue().replace("\r\n", end)

    return render


def records(field, *, lacking=False, lines=False, nested=False, **style):
    def render(posts, end):
        made = [
            {"item_id": str(number), "url": url(number), "title": title, "extra": {"tags": 1.0, "é": [[]]}}
            | ({} if lacking and not tags else {"tags": field(tags, number)})
            for number, (title, tags) in enumerate(posts)
        ]
        if lines:
            return "".join(json.dumps(record, **style) + end + end for record in made)
        return json.dumps({"username": "ann", "list": made} if nested else made, **style).replace("\n", end)

    return render


def strings(tags, _):
    return tags


def objects(tags, _):
    return [{"id": TAGS.index(tag), "name": tag} for tag in tags]


def keyed(tags, number):
    return {tag: {"item_id": str(number), "tag": tag} for tag in tags}


SHAPES = {
    "netscape": netscape,
    "pocket html": pocket_html,
    "pinboard xml": pinboard_xml,
    "commas": table(", ".join),
    "all quoted": table(",".join, quoting=csv.QUOTE_ALL),
    "semicolons": table(",".join, delimiter=";"),
    "tabs": table("|".join, "title,url,tags,a,b", delimiter="\t"),
    "spaces": table(" ".join, "description,href,tags,hash,b"),
    "python lists": table(repr, "title,url,tags,a,b"),
    "postgres lists": table(lambda tags: "{" + ",".join(tags) + "}", "title,url,tags,a,b"),
    "angles": table(lambda tags: "".join(f"<{tag}>" for tag in tags), "title,url,tags,a,b"),
    "json text": records(lambda tags, _: "|".join(tags), ensure_ascii=False),
    "json text or nothing": records(lambda tags, _: "|".join(tags), lacking=True, indent=1),
    "json strings": records(strings, indent=2, nested=True),
    "json strings or null": records(lambda tags, _: tags or None, separators=(",", ":"), ensure_ascii=False),
    "json objects": records(objects, indent="\t", lacking=True),
    "json keyed": records(keyed, indent=2, lacking=True, nested=True),
    "json lines": records(strings, lines=True, lacking=True),
}
tag_lists = st.lists(st.sampled_from(TAGS), unique=True, max_size=3)
titles = st.lists(st.sampled_from(["a", "é", '"', ",", ";", "\t", "\r\n", " tags", "]}", "\\", "<", "'"])).map("".join)


@pytest.mark.parametrize("shape", SHAPES)
@settings(derandomize=True, max_examples=8, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(
    posts=st.lists(st.tuples(titles, tag_lists, tag_lists.filter(bool)), min_size=1, max_size=5),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from([("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-be"), ("\ufeff", "utf-16-le")]),
    adds=st.booleans(),
)
def test_only_tags_differ(save, shape, posts, end, encoding, adds):
    def saved(tagged):
        return (encoding[0] + SHAPES[shape]([("All", TAGS), *tagged], end)).encode(encoding[1])

    wanted = [(title, list(dict.fromkeys(old * adds + new))) for title, old, new in posts]
    expected = saved(wanted)
    file = TaggedFile(save(saved([(title, old) for title, old, _ in posts])), ReadOptions())
    entries = {entry.resource: entry for entry in file.entries}
    copy = file.copy({entries[url(number)]: tags for number, (_, tags) in enumerate(wanted, 1)})
    if not adds and shape in ("commas", "python lists", "postgres lists"):  # a cell that shrinks stays quoted
        copy, expected = (one.decode(encoding[1]).replace('"', "") for one in (copy, expected))
    assert copy == expected


@pytest.mark.parametrize("name", sorted(json.loads((INPUTS / "expected.json").read_text())))
def test_real_exports_take_a_tag_and_give_it_up_again(save, name):
    options = {"tag_separator": ","} if name.startswith("raindrop") else {}
    if name.startswith("shelves"):
        options = {"columns": {"tag": "Bookshelves"}, "tag_separator": ","}
    file = TaggedFile(INPUTS / name, ReadOptions(**options))
    assert file.copy({}) == (INPUTS / name).read_bytes()
    path = save(file.copy({entry: [*entry.tags, "New"] for entry in file.entries}))
    before, after = (triples(read(one, include_private=True, **options)) for one in (INPUTS / name, path))
    assert after == before | {(user, "new", resource) for user, _, resource in before}
    again = TaggedFile(path, ReadOptions(**options))
    restored = again.copy({entry: entry.tags[:-1] for entry in again.entries})
    # A cell stays quoted, and a bare quote comes back escaped.
    assert restored.replace(b"&quot;", b"").replace(b'"', b"") == (INPUTS / name).read_bytes().replace(b'"', b"")


def last_with(save, content, tags, **options):
    file = TaggedFile(save(content), ReadOptions(**options))
    return file.copy({file.entries[-1]: tags}) if file.can_hold(file.entries[-1], tags) else None


@pytest.mark.parametrize(
    ("content", "tags"),
    [
        ('<DT><A HREF="a" TAGS="a,b"></A><DT><A HREF="b"></A>', ["x,y"]),
        ("url,tags\na,a|b\nb,\n", ["x|y"]),
        ("url,tags\na,a\nb,\n", ["x", "y"]),
        ("url,tags\na,a|b\nb,\n", ["=cmd()"]),
        ("url,tags\na,\"['a', 'b']\"\nb,[]\n", ["it's"]),
        ("url,tags\na,é|b\nb,\n".encode("cp1252"), ["日本"]),
        ('url\ttags\ttitle\na\ta|b\t5" disk\nb\t\t\n', ["x\ty"]),
        ("url,tags\na,a|b\nb,\n", ["[x]"]),
    ],
)
def test_a_tag_that_the_file_cannot_say_is_not_written(save, content, tags):
    assert last_with(save, content, ["ok"]) is not None
    assert last_with(save, content, tags) is None


@pytest.mark.parametrize(
    ("before", "old", "new", "tags"),
    [
        ("href,description,hash,tags\na,,,a b\nb,,,", "", '"""x y"" z"', ["x y", "z"]),
        ('url,tags\na, "a|b" \nb,  ', '"c"  \n', '"c|d"  \n', ["c", "d"]),
        ('<DT><A HREF="a" TAGS="caf&eacute;', '">', ',th&#233;,&quot;&lt;">', ["café", "thé", '"<']),
        ('<DT><A HREF="a" TAGS="a,b"></A><DT><A HREF="b" TAGS=', "c>", '"c,d">', ["c", "d"]),
        ('<DT><A HREF="a" TAGS="a,b"></A><DT><A HREF="b"', " />", ' TAGS="a" />', ["a"]),
        ('<DT><A HREF="a" TAGS="', 'no_tag,linkding:archived">', 'linkding:archived,a">', ["a"]),
        ('[{"url": "a", "tags": [{"id": 1, "label": "a"}', "]}]", ',{"label": "b"}]}]', ["a", "b"]),
    ],
)
def test_odd_places(save, before, old, new, tags):
    assert last_with(save, before + old, tags) == (before + new).encode()


def test_windows_1252_stays_so_and_a_packed_file_is_unpacked(save):
    text = "url;tags\r\na;thé|b\r\nb;"
    assert last_with(save, gzip.compress(text.encode("cp1252")), ["thé"]) == f"{text}thé".encode("cp1252")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("url,tags\n", "holds no entries"),
        ("user,tag,resource\nann,a,r\nann,b,r\nann,,s\n", "has a row for each tag"),
        (
            '{"user": "u", "tag": "a", "resource": "r"}\n{"user": "u", "tag": "b", "resource": "r"}',
            "a row for each tag",
        ),
        ('<posts><row Id="1" OwnerUserId="1" Tags="|a|"/></posts>', "Export the entries as bookmark HTML, CSV or JSON"),
    ],
)
def test_other_files_get_a_clear_answer(save, content, message):
    with pytest.raises(FolkGraphError, match=message):
        TaggedFile(save(content), ReadOptions())
