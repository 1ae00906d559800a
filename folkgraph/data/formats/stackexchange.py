"""Posts.xml of a Stack Exchange dump, streamed. A question's owner is taken to have given its tags."""

import re
from collections.abc import Iterator
from xml.parsers import expat

from folkgraph.data import limits
from folkgraph.data.layout import Purpose
from folkgraph.data.options import ReadOptions
from folkgraph.data.sources import Source
from folkgraph.data.table import Record, Table, fixed_table
from folkgraph.errors import InputError

_ORIGINS = {
    "user": "OwnerUserId",
    "tag": "Tags",
    "resource": "Id",
    "time": "CreationDate",
    "title": "Title",
    "text": "Body",
}
_TAG = re.compile(r"[^<>|]+")  # in `<a><b>` and in `|a|b|`
_BLOCK = 1 << 20


def read_table(source: Source, purpose: Purpose, options: ReadOptions) -> Table:
    table = fixed_table(source, "stackexchange", _posts(source), _ORIGINS)
    table.markup = True
    return table


def _posts(source: Source) -> Iterator[Record]:
    parser = expat.ParserCreate("utf-8")
    found: list[Record] = []
    depth = 0

    def refusal(problem: str) -> InputError:
        return InputError(f"{source.name}:{parser.CurrentLineNumber}: {problem}. Use Posts.xml as it was published.")

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > limits.NESTING:
            raise refusal(f"elements are nested more than {limits.NESTING} deep")
        if name == "row":
            found.append((parser.CurrentLineNumber, _post(attributes)))

    def end(name: str) -> None:
        nonlocal depth
        depth -= 1

    def entity(*declaration: object) -> None:
        raise refusal("declares an XML entity, and entities are not expanded")

    parser.StartElementHandler, parser.EndElementHandler, parser.EntityDeclHandler = start, end, entity
    with source.path.open("rb") as file:
        try:
            while block := file.read(_BLOCK):
                parser.Parse(block)
                if not found and file.tell() - parser.CurrentByteIndex > limits.ROW_BYTES:
                    raise refusal(f"an element is longer than {limits.ROW_BYTES >> 20} MiB")
                yield from found
                found.clear()
            parser.Parse(b"", True)
        except expat.ExpatError as error:
            raise refusal(f"is not valid XML ({expat.ErrorString(error.code)})") from None
    yield from found


def _post(attributes: dict[str, str]) -> dict[str, object]:
    if attributes.get("PostTypeId", "1") != "1":
        return {"skip": "not a question"}
    if attributes.get("DeletionDate"):
        return {"skip": "deleted"}
    if attributes.get("OwnerUserId", "").strip() in ("", "-1"):  # -1 is the site's robot, which adopts orphaned posts
        return {"skip": "no owner"}
    post: dict[str, object] = {name: attributes.get(attribute) for name, attribute in _ORIGINS.items()}
    return post | {"tag": _TAG.findall(attributes.get("Tags", ""))}
