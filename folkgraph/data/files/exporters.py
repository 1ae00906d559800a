"""What is known of the tables and records that some programs export, which are recognised by their column names."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Exporter:
    name: str = ""
    marks: tuple[str, ...] = ()  # sets of header keys, one of which it always writes in full
    separator: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)  # by field; later keys stand in for an empty first
    hides_dotted_tags: bool = False
    placeholders: tuple[str, ...] = ()  # what it writes among the tags that is no tag


_DELICIOUS_COLUMNS = {"title": "description", "text": "extended"}
PINBOARD = Exporter(
    "Pinboard",
    tuple(f"href description {key}" for key in ("shared", "toread", "extended", "hash")),
    "space",
    _DELICIOUS_COLUMNS,
    hides_dotted_tags=True,
)
DELICIOUS = Exporter("Delicious", (), "space", _DELICIOUS_COLUMNS, placeholders=("system:unfiled",))
_EXPORTERS = (
    PINBOARD,
    Exporter("Shaarli", ("url shorturl tags private",), hides_dotted_tags=True),
    Exporter("Goodreads", ("bookid author bookshelves",), ",", {"tag": "bookshelves", "user": ""}),
    Exporter(
        "Zotero",
        ("key itemtype manualtags",),
        ";",
        {"tag": "manualtags", "resource": "url doi key", "time": "dateadded", "user": ""},
    ),
    Exporter("Raindrop", ("url tags excerpt cover",), ","),
    Exporter("Pocket", ("url tags timeadded status",), "|"),
    Exporter("Pocket", ("itemid givenurl",), None, {"resource": "givenurl resolvedurl"}),
    Exporter("wallabag", ("url tags content mimetype",), ",", {"user": "username"}),
    Exporter("Firefox", ("uri dateadded guid", "uri dateadded type"), ",", {"tag": "tags"}),
    Exporter("Diigo", ("url tags readlater annotations",), ",", placeholders=("no_tag",)),
    Exporter("Diigo", ("url tags comments annotations",), placeholders=("no_tag",)),
)


def exporter_of(keys: Collection[str]) -> Exporter:
    present = set(keys)
    return next((one for one in _EXPORTERS if any(present.issuperset(mark.split()) for mark in one.marks)), Exporter())
