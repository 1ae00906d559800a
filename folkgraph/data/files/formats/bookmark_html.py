"""The HTML that browsers and bookmark services export.

It is scanned for entries rather than parsed, because exporters write addresses, tags, titles and notes unescaped: to
an HTML parser, a title about `<style>` swallows the rest of the file.
"""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from folkgraph.data import limits
from folkgraph.data.files.exporters import Exporter
from folkgraph.data.files.headers import Purpose
from folkgraph.data.files.options import ReadOptions
from folkgraph.data.files.sources import Source
from folkgraph.data.files.table import LIST_MARK, Slot, Table, fixed_layout
from folkgraph.data.texts import unescaped
from folkgraph.errors import InputError


def _until(stop: str) -> str:
    """Any text up to a `<` that `stop` follows."""
    return rf"[^<]*+(?:<(?!{stop})[^<]*+)*+"


# A quote ends a value only if another attribute or the end of the tag follows it. No value or title runs past the
# next link, which keeps the scan linear.
_VALUE_ENDS = r"""\s*+[\w:-]++\s*+=\s*+["']|\s++[\w:-]++=|(?:\s++[\w:-]++){0,4}+(?:\s*+/?>|\s++[\w:-]++=["'])"""
_QUOTED = r"{0}[^{0}<]*+(?:(?:{0}(?!{1})|<(?!A\s))[^{0}<]*+)*+{0}"
_VALUE = "|".join(
    [*(_QUOTED.replace("{0}", mark).replace("{1}", _VALUE_ENDS) for mark in "\"'"), r"""(?!["'])[^\s<>]*+"""]
)
_ENTRY = r"DT>\s*+<(?:A|H3)\b"
_LIST_ENDS = r"/DL>\s*+(?:<p>\s*+)?(?:<(?:/D[DLT]|DT|HR|/body|/html|!--)|\Z)"
_NOTE = _until(rf"{_ENTRY}|{_LIST_ENDS}|DL>\s*+(?:<p>|<{_ENTRY})|A\s[^<>]*\s(?:ADD_DATE|TAGS)=")
_TITLE = _until(rf"/A>|{_ENTRY}|A\s[^<>=]*+=")
_ATTRIBUTES = {"href": "HREF", "tags": "TAGS", "added": "ADD_DATE|TIME_ADDED", "private": "PRIVATE", "shared": "SHARED"}
_KNOWN = "|".join(rf"(?:{names})\s*+=\s*+(?P<{group}>{_VALUE})" for group, names in _ATTRIBUTES.items())
_TOKEN = re.compile(
    rf"""<(?:(?P<link>A(?=\s[^<>=]*+=)(?:(?>\s*+(?:{_KNOWN}|[^\s=<>"']++(?:\s*+=\s*+(?:{_VALUE}))?)))*\s*+>)"""
    rf"(?P<title>{_TITLE}(?=</A>)|[^<]*+)(?:</A>)?(?:\s*+(?:</DT>\s*+)?<DD>(?P<note>{_NOTE}))?"
    rf"|(?P<broken>A\s++HREF[^>]{{0,20}})"
    rf"|H3\b(?P<traits>[^<>]*+)>(?P<folder>{_until(f'/H3>|{_ENTRY}|DL>')})(?:</H3>\s*+(?:</DT>\s*+)?<DD>{_NOTE})?"
    rf"|(?P<list>/?DL)\b|!--(?:(?!<!--).)*?-->)",
    re.IGNORECASE | re.DOTALL,
)
_FIELDS = ("href", "tags", "added", "private", "shared", "title", "note", "broken")
_ORIGINS = {
    "tag": "TAGS",
    "resource": "HREF",
    "time": "ADD_DATE",
    "title": "link text",
    "text": "DD",
    "private": "PRIVATE",
}
_BROWSERS_OWN = re.compile("personal_toolbar_folder|unfiled_bookmarks_folder", re.IGNORECASE)
_PLACEHOLDERS = ("linkding:archived", "linkding:bookmarks.archived", "no_tag", "system:unfiled")
_HIDES_TAGS = re.compile(r"<H1>Shaarli export|<!--[^>]*Shaarli|<TITLE>Pinboard Bookmarks", re.IGNORECASE)


def scan(text: str, name: str) -> Iterator[tuple[re.Match[str], tuple[str, ...]]]:
    """Each bookmark, with the folders above it. Both are still escaped.

    The match's groups give places in the text: `link` is the opening tag without its `<`, and `href`, `tags`, `added`
    and `private` are values with their quotes. A link that cannot be made out has only the group `broken`.
    """
    folders: tuple[str, ...] = ()
    heading = ""
    for token in _TOKEN.finditer(text):
        if token["href"] is not None or token["broken"]:
            yield token, folders
        elif token["folder"] is not None:
            heading = "" if _BROWSERS_OWN.search(token["traits"]) else token["folder"]
        elif token["list"]:
            folders, heading = folders[:-1] if token["list"][0] == "/" else (*folders, heading), ""
            if len(folders) > limits.NESTING:
                place = f"{name}:{_line(text, token.start())}"
                raise InputError(f"{place}: folders are nested more than {limits.NESTING} deep. Flatten them.")


def read_table(source: Source, purpose: Purpose, options: ReadOptions) -> Table:
    text = source.text()
    starts, rows, folders = [], [], []
    for link, above in scan(text, source.name):
        starts.append(link.start())
        rows.append(link.group(*_FIELDS))
        folders.append(above)
    columns = _columns(rows)
    if options.folders_as_tags:
        columns["folders"] = unescaped(pa.array([LIST_MARK.join(above) for above in folders], pa.large_string()))
    exporter = Exporter("", (), _separator(columns["tag"]), {}, bool(_HIDES_TAGS.search(text, 0, 2000)), _PLACEHOLDERS)

    def lines(rows: Sequence[int]) -> list[int]:
        return [_line(text, starts[row]) for row in rows]

    chunked = {name: pa.chunked_array([column]) for name, column in columns.items()}
    table = Table(source, "netscape", chunked, lines, fixed_layout(_ORIGINS, exporter), markup=True)
    table.slots = partial(_slots, source)
    if not re.compile(r"</(DL|UL|OL|BODY|HTML)\b", re.IGNORECASE).search(text, starts[-1] if starts else 0):
        table.gaps.append(f"{source.name} ends before its list of bookmarks does, so it may be cut short.")
    return table


def attribute_encoders(source: Source, text: str) -> dict[str, Callable[[str], str]]:
    """By quote mark. A file that is all ASCII stays so."""
    charset = "ascii" if text.isascii() else source.encoding or "utf-8"

    def encode(mark: str, cell: str) -> str:
        escaped = html.escape(cell, quote=False).replace(mark, html.escape(mark))
        return f"{mark}{escaped.encode(charset, 'xmlcharrefreplace').decode(charset)}{mark}"

    return {mark: partial(encode, mark) for mark in "\"'"}


def _slots(source: Source, text: str) -> list[Slot | None]:
    encoders = attribute_encoders(source, text)
    usual = encoders['"']

    def slot(link: re.Match[str]) -> Slot | None:
        if link["tags"] is not None:
            return Slot(*link.span("tags"), encoders.get(link["tags"][:1], usual))
        if link["link"] is None:
            return None
        end = link.start("link") + len(re.sub(r"""(?<=["'\s])/$""", "", link["link"][:-1]).rstrip())
        return Slot(end, end, usual, " tags=" if link["link"].startswith("a") else " TAGS=")

    return [slot(link) for link, _ in scan(text, source.name)]


def _columns(rows: list[tuple[str | None, ...]]) -> dict[str, pa.Array]:
    found = {name: pa.array([row[at] for row in rows], pa.large_string()) for at, name in enumerate(_FIELDS)}
    href, tags, added, private, shared = (_unquoted(found[name]) for name in _ATTRIBUTES)
    is_script = pc.match_substring_regex(
        pc.coalesce(href, found["broken"]), r"(?i)^(A\s+HREF\W+)?(javascript|place|data):"
    )
    return {
        "tag": tags,
        "resource": href,
        "time": pc.if_else(pc.equal(added, "0"), None, added),
        "title": unescaped(found["title"]),
        "text": pc.replace_substring_regex(found["note"], r"\[/?linkding-notes\]", " "),
        "private": private,
        "shared": shared,
        "skip": pc.if_else(is_script, pa.scalar("a script or a query, not a page"), None),
        "broken": pc.if_else(found["broken"].is_valid(), pa.scalar("a quote or the tag of the link never ends"), None),
    }


def _unquoted(values: pa.Array) -> pa.Array:
    quoted = pc.or_(pc.starts_with(values, '"'), pc.starts_with(values, "'"))
    return unescaped(pc.if_else(quoted, pc.utf8_slice_codeunits(values, 1, -1), values))


def _separator(tags: pa.Array) -> str | None:
    """Commas, unless there are none and most bookmarks have spaces, as in some old exports. Then the user is asked."""
    if pc.match_substring(tags, ",").true_count:
        return ","
    spaced, tagged = (pc.match_substring_regex(tags, pattern).true_count for pattern in (r"\S \S", r"\S"))
    return None if spaced > max(2, tagged / 2) else ","


def _line(text: str, position: int) -> int:
    return 1 + (text.count("\n", 0, position) or text.count("\r", 0, position))
