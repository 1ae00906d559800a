"""XML with a post in the attributes of each element: Stack Exchange's Posts.xml, and Pinboard's and Delicious's."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from xml.parsers import expat

import pyarrow.compute as pc

from folkgraph.data import limits
from folkgraph.data.files.exporters import DELICIOUS, PINBOARD
from folkgraph.data.files.formats.bookmark_html import attribute_encoders
from folkgraph.data.files.headers import Purpose
from folkgraph.data.files.options import ReadOptions
from folkgraph.data.files.sources import Source
from folkgraph.data.files.table import Collected, Record, Slot, Table, fixed_layout
from folkgraph.errors import InputError

Element = tuple[int, str, dict[str, str]]  # its line, name and attributes

# A question's owner is taken to have given its tags.
_QUESTION = {"user": "OwnerUserId", "tag": "Tags", "resource": "Id", "time": "CreationDate", "title": "Title"}
_QUESTION |= {"text": "Body"}
_BOOKMARK = {"tag": "tag", "resource": "href", "time": "time", "title": "description", "text": "extended"}
_BOOKMARK |= {"private": "private", "shared": "shared"}
_VALUE = r"""(?:"[^"]*+"|'[^']*+')"""
_POST = re.compile(
    rf"<!--.*?-->|(?P<post><post(?:\s++(?:tag\s*+=\s*+(?P<tag>{_VALUE})|[^\s=]++\s*+=\s*+{_VALUE}))*)\s*/?>", re.S
)
_BLOCK = 1 << 20
# XML forbids these characters, but published dumps have them.
_FORBIDDEN = re.compile(
    rb"&#(?:x0*(?:[0-8BCEF]|1[\dA-F]|D[89A-F][\dA-F]{2}|FFF[EF])|0*(?:[0-8]|1[124-9]|2\d|3[01]));", re.I
)
_CONTROLS = bytes(32 if byte < 32 and byte not in b"\t\n\r" else byte for byte in range(256))


def read_table(source: Source, purpose: Purpose, options: ReadOptions) -> Table:
    elements = _elements(source)
    (_, _, root), *first = islice(elements, 2)
    elements = chain(first, elements)
    if not (first and first[0][1] == "post") and options.format != "pinboard":
        return _questions(source, elements)
    owner = {"user": root["user"]} if root.get("user") and (options.user is None or options.has_several) else {}
    keys = dict.fromkeys(owner, "user") | _BOOKMARK
    exporter = DELICIOUS if root.keys() & {"update", "total", "tag"} else PINBOARD
    posts = ((line, attributes | owner) for line, name, attributes in elements if name == "post")
    table = _table(source, "pinboard", posts, keys)
    table.layout, table.slots = fixed_layout(keys, exporter), partial(_slots, source)
    if (total := root.get("total", "")).isdecimal() and int(total) > table.length:
        table.page = (int(total), table.place(0) if table.length else "")
    return table


def _slots(source: Source, text: str) -> list[Slot | None]:
    """Expat gives no place within an element, but it has found the text well formed."""
    encoders = attribute_encoders(source, text)
    return [
        Slot(*post.span("tag"), encoders[post["tag"][0]])
        if post["tag"]
        else Slot(post.end("post"), post.end("post"), encoders['"'], " tag=")
        for post in _POST.finditer(text)
        if post["post"]
    ]


def _questions(source: Source, elements: Iterator[Element]) -> Table:
    rows = ((line, _question(attributes)) for line, name, attributes in elements if name == "row")
    table = _table(source, "stackexchange", rows, _QUESTION)
    table.columns["tag"] = pc.replace_substring(table.columns["tag"], "<", "|")  # `<a><b>` becomes `|a|b`
    table.columns["tag"] = pc.replace_substring(table.columns["tag"], ">", "")
    table.tag_separator, table.markup = "|", True
    return table


def _table(source: Source, format: str, records: Iterator[Record], keys: dict[str, str]) -> Table:
    wanted = keys | {"skip": "skip"}
    return Collected(records, set(wanted.values()).__contains__).table(source, format, fixed_layout(keys), wanted)


def _question(attributes: dict[str, str]) -> dict[str, str]:
    if attributes.get("PostTypeId", "1") != "1":
        return {"skip": "not a question"}
    if attributes.get("DeletionDate"):
        return {"skip": "deleted"}
    if attributes.get("OwnerUserId", "").strip() in ("", "-1"):  # -1 is the site's robot, which adopts orphaned posts
        return {"skip": "no owner"}
    return attributes


def _elements(source: Source) -> Iterator[Element]:
    parser = expat.ParserCreate("utf-8")
    found: list[Element] = []
    depth = fed = 0

    def refusal(problem: str) -> InputError:
        return InputError(f"{source.name}:{parser.CurrentLineNumber}: {problem}. Use the file as it was published.")

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > limits.NESTING:
            raise refusal(f"elements are nested more than {limits.NESTING} deep")
        found.append((parser.CurrentLineNumber, name, attributes))

    def end(name: str) -> None:
        nonlocal depth
        depth -= 1

    def entity(*declaration: object) -> None:
        raise refusal("declares an XML entity, and entities are not expanded")

    parser.StartElementHandler, parser.EndElementHandler, parser.EntityDeclHandler = start, end, entity
    with source.open() as file:
        try:
            while block := file.read(_BLOCK) + file.readline(_BLOCK):
                block = _FORBIDDEN.sub(b" ", block).translate(_CONTROLS)
                parser.Parse(block if fed else block.lstrip())
                if (fed := fed + len(block)) - parser.CurrentByteIndex > limits.ROW_BYTES and not found:
                    raise refusal(f"an element is longer than {limits.ROW_BYTES >> 20} MiB")
                yield from found
                found.clear()
            parser.Parse(b"", True)
        except expat.ExpatError as error:
            raise refusal(f"is not valid XML ({expat.ErrorString(error.code)})") from None
    yield from found
