"""The HTML that browsers, Delicious, linkding, Shaarli and buku export bookmarks as."""

import re
from html.entities import html5
from html.parser import HTMLParser
from typing import Any

from folkgraph.data import limits
from folkgraph.data.layout import Purpose
from folkgraph.data.options import ReadOptions
from folkgraph.data.sources import Source
from folkgraph.data.table import Record, Table, fixed_table
from folkgraph.errors import InputError

_ORIGINS = {"tag": "TAGS", "resource": "HREF", "time": "ADD_DATE", "title": "link text", "private": "PRIVATE"}
_AMPERSAND = re.compile(r"&(?!#\d{1,8};|#[xX][0-9a-fA-F]{1,8};)(\w{1,32};)?")
_BROWSERS_OWN = {"personal_toolbar_folder", "unfiled_bookmarks_folder"}
_NOT_PAGES = ("javascript:", "place:", "data:")
_NOT_TAGS = {"linkding:archived", "linkding:bookmarks.archived"}


def read_table(source: Source, purpose: Purpose, options: ReadOptions) -> Table:
    # Exporters leave URLs unescaped, and html.parser would read the `&copy` of `&copy=2` as ©.
    text = source.path.read_text(encoding="utf-8-sig")
    text = _AMPERSAND.sub(lambda match: match[0] if match[1] in html5 else f"&amp;{match[1] or ''}", text)
    parser = _Bookmarks(source, options)
    try:
        parser.feed(text)
    except AssertionError as error:  # how html.parser rejects a declaration
        raise InputError(f"{source.name}:{parser.getpos()[0]}: is not valid HTML ({error}). Export it again.") from None
    if parser.rawdata.startswith("<"):
        raise InputError(f"{source.name}:{parser.getpos()[0]}: a tag or a comment never ends. Export the file again.")
    return fixed_table(source, "netscape", parser.records, _ORIGINS)


class _Bookmarks(HTMLParser):
    def __init__(self, source: Source, options: ReadOptions) -> None:
        super().__init__()
        self.records: list[Record] = []
        self._source, self._options = source, options
        self._folders: list[str] = []
        self._text: list[str] | None = None  # of the link or heading that is open
        self._heading: list[str] = []
        self._link: dict[str, Any] | None = None
        self._in_description = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        if tag in ("dt", "dd", "dl"):
            self.handle_endtag("a")
            self._in_description = tag == "dd"
        if tag == "dl":
            self._folders.append("".join(self._heading))
            self._heading = []
            if len(self._folders) > limits.NESTING:
                place = f"{self._source.name}:{self.getpos()[0]}"
                raise InputError(f"{place}: folders are nested more than {limits.NESTING} deep. Flatten them.")
        elif tag == "h3":
            self._heading = []
            self._text = None if _BROWSERS_OWN & attributes.keys() else self._heading
        elif tag == "a" and (not self._in_description or "add_date" in attributes):
            self.handle_endtag("a")
            self._link, self._text = self._bookmark(attributes), []
            self.records.append((self.getpos()[0], self._link))

    def handle_data(self, data: str) -> None:
        if self._text is not None:
            self._text.append(data)

    def handle_endtag(self, tag: str) -> None:
        if tag == "a" and self._link is not None:
            self._link["title"] = "".join(self._text or ())
        if tag in ("a", "h3"):
            self._link = self._text = None
        elif tag == "dl" and self._folders:
            self._folders.pop()

    def _bookmark(self, attributes: dict[str, str]) -> dict[str, Any]:
        separator = self._options.tag_separator or ","
        text, url, added = (attributes.get(name, "") for name in ("tags", "href", "add_date"))
        tags = [text] if separator == "none" else text.split(None if separator == "space" else separator)
        return {
            "tag": [tag for tag in tags if tag not in _NOT_TAGS] + self._folders * self._options.folders_as_tags,
            "resource": url,
            "time": None if added == "0" else added,
            "private": attributes.get("private"),
            "skip": "a script or a query, not a page" if url.lower().startswith(_NOT_PAGES) else None,
        }
