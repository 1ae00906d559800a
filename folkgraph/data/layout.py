"""Which column holds what: from header names, from `--columns`, or from a format's fixed order."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from folkgraph.data.columns import quote
from folkgraph.data.options import ReadOptions
from folkgraph.errors import EmptyFileError, InputError

Row = tuple[int, list[str]]  # a line number and its cells

TIME_PARTS = ("year", "month", "day", "hour", "minute", "second")
FIELDS = ("user", "tag", "resource", "time", "title", "text", "private", *TIME_PARTS)
EXPORT_HEADER = ("user", "tag", "resource", "time", "title")
HEAD_ROWS = 100

_TAG_LISTS = "tags taglist tagnames labels keywords hashtags"
_TIMES = "timestamp datetime taggedat at ts createdat created creationdate timeadded dateadded addedat added"
_LINKS = "url href link uri"
_THINGS = "item movie artist bookmark book product document doc article question song track album photo image video"
_THINGS += " paper page object post"
_TEXTS = (
    "text description desc body abstract abstractnote excerpt summary extended content websitedescription note notes"
)
_NUMBER = re.compile(r"\s*-?\d+(\.\d+)?\s*")
_DATE = re.compile(r"\s*\d+[-/.]\d+[-/.]\d+")


def _with_ids(names: str) -> str:
    return " ".join(f"{name} {name}id" for name in names.split())


def header_key(name: str) -> str:
    """`User ID`, `user_id` and `userId` are one name."""
    return re.sub(r"[\W_]+", "", name.casefold())


@dataclass(frozen=True)
class Purpose:
    """What is wanted from a table. Each field has tiers of header names: a match in an earlier tier wins."""

    tiers: Mapping[str, Sequence[str]]
    required: tuple[str, ...]
    usual_order: Mapping[str, str] = field(default_factory=dict)  # where the header does not help
    remedy: str = ""

    @cached_property
    def field_of(self) -> dict[str, tuple[str, int]]:
        tiers = [(name, rank, tier) for name, tiers in self.tiers.items() for rank, tier in enumerate(tiers)]
        return {key: (name, rank) for name, rank, tier in tiers for key in tier.split()}


_SHARED = {
    "user": ["user", "userid username uid", _with_ids("owner owneruser author tagger member account customer person")],
    "resource": ["resource", "resourceid resourcename", f"{_LINKS} {_with_ids(_THINGS)} isbn doi sku contentid", "id"],
    "time": ["time", *_TIMES.split()],
    "date": ["date"],
    "title": ["title", "resourcetitle itemtitle movietitle pagetitle", "resolvedtitle", "giventitle websitetitle"],
    "text": _TEXTS.split(),
    **{part: [f"{part} date{part}"] for part in TIME_PARTS},
}
ASSIGNMENTS = Purpose(
    {
        **_SHARED,
        "tag": [
            "tag tags",
            "tagname tagvalue taglist tagnames",
            "tagid",
            "label labels keyword keywords hashtag hashtags",
        ],
        "private": ["private isprivate"],
    },
    required=("tag", "resource"),
    remedy="Name the columns by header or number, as in --columns user=1,tag=2,resource=3.",
)
QUERIES = Purpose(_SHARED, ("user", "resource"), remedy="Give it a header with the columns user and resource.")
TAG_NAMES = Purpose(
    {"key": ["id tagid"], "value": ["tagvalue tagname name value", "tag label"]},
    required=("key", "value"),
    usual_order={"key": "1", "value": "2"},
    remedy="Give it the two columns id and name.",
)
TITLES = Purpose(
    {"key": ["resource resourceid", f"id {_with_ids(_THINGS)}", _LINKS], "value": ["title", "name"]},
    required=("key", "value"),
    usual_order={"key": "1", "value": "2"},
    remedy="Give it the two columns resource and title.",
)


@dataclass(frozen=True)
class Layout:
    positions: dict[str, int]
    header: Sequence[str] | None

    @property
    def origins(self) -> dict[str, str]:
        header = self.header or ()
        return {
            name: header[at].strip() if at < len(header) else f"column {at + 1}" for name, at in self.positions.items()
        }

    def _key(self, name: str) -> str | None:
        return header_key(self.origins[name]) if name in self.positions else None

    @property
    def has_tag_lists(self) -> bool:
        return self._key("tag") in _TAG_LISTS.split()

    @property
    def is_export(self) -> bool:
        return sorted(map(header_key, self.header or ())) in (sorted(EXPORT_HEADER), sorted([*EXPORT_HEADER, "text"]))

    @property
    def is_one_persons(self) -> bool:
        """Whether a missing user means that there is none, rather than that its column was not recognised."""
        is_bookmarks = self.has_tag_lists and self._key("resource") in _LINKS.split()
        return self.header is None or is_bookmarks or len(self.header) == len(self.positions)


def parse_columns(columns: str | Mapping[str, str | int | None] | None) -> dict[str, str]:
    """`user=A,tag=2` or a mapping. The value `none` leaves a field out."""
    if isinstance(columns, str):
        pairs = [item.partition("=") for item in re.split(r",(?=\s*\w+\s*=)", columns.strip(", ")) if item]
        columns = {name: column for name, _, column in pairs}
    chosen = {name.strip().lower(): str(column).strip() for name, column in (columns or {}).items()}
    chosen = {"tag" if name == "tags" else name: column for name, column in chosen.items()}
    for name, column in chosen.items():
        if name not in FIELDS or not column:
            example = "Write FIELD=COLUMN, as in --columns user=who,tag=2,resource=url."
            raise InputError(f"--columns cannot use {quote(name)}. {example} The fields are {', '.join(FIELDS)}.")
    return chosen


def header_score(cells: Sequence[str], purpose: Purpose, options: ReadOptions) -> int:
    """How many fields a row names."""
    keys = set(map(header_key, cells))
    named = {name for name, column in options.columns.items() if not column.isdecimal() and header_key(column) in keys}
    return len(named | {purpose.field_of[key][0] for key in keys if key in purpose.field_of})


def find_layout(
    name: str, head: Sequence[Row], purpose: Purpose, options: ReadOptions, fixed: Mapping[str, str] | None = None
) -> tuple[Layout, int]:
    """The layout of a table from its first rows that are not empty, and how many of them come before the data."""
    if not head:
        raise EmptyFileError(f"{name}: is empty. Check that it was saved or exported completely.")
    first = next((at for at, (_, cells) in enumerate(head) if sum(bool(cell.strip()) for cell in cells) > 1), 0)
    numbered = {field: column for field, column in options.columns.items() if column.isdecimal()}
    by_position = bool(fixed or purpose.usual_order) or all(field in numbered for field in purpose.required)
    # Where positions suffice, a later row that happens to look like a header is data.
    candidates = [first] if by_position else range(len(head))
    at = max(candidates, key=lambda at: header_score(head[at][1], purpose, options))
    has_header = header_score(head[at][1], purpose, options) > 1
    if not has_header:
        at = first
        named = any(not column.isdecimal() and column.lower() != "none" for column in options.columns.values())
        has_header = named or not by_position or _stands_out(head[at][1], [cells for _, cells in head[at + 1 :]])
    if options.header is not None:
        has_header, at = options.header, at if options.header else first
    line, cells = head[at]
    width = len(cells) if has_header else max(len(cells) for _, cells in head)
    usual = {field: column for field, column in (fixed or purpose.usual_order).items() if int(column) <= width}
    if has_header and header_score(cells, purpose, options) > 1:
        usual = {}
    layout = choose_columns(
        f"{name}:{line}", cells if has_header else None, width, purpose, {**usual, **options.columns}
    )
    return layout, at + has_header


def _stands_out(row: list[str], below: list[list[str]]) -> bool:
    """Whether a row has a word above a column of numbers or dates, as a header of unknown names does."""
    for at, cell in enumerate(row):
        cells = [cells[at] for cells in below if at < len(cells) and cells[at].strip()]
        if cells and cell.strip() and not any(character.isdigit() for character in cell):
            times = all(_DATE.match(cell) or (_NUMBER.fullmatch(cell) and len(cell) > 8) for cell in cells)
            if times or (len(cells) > 4 and all(map(_NUMBER.fullmatch, cells))):
                return True
    return False


def choose_columns(
    place: str, header: Sequence[str] | None, width: int, purpose: Purpose, columns: Mapping[str, str]
) -> Layout:
    keys = [header_key(cell) for cell in header or ()]
    found = f"found {', '.join(map(quote, header[:12]))}" if header else f"found {width} columns and no header"
    positions = {}
    for name, column in columns.items():
        if column.isdecimal() and 1 <= int(column) <= width:
            positions[name] = int(column) - 1
        elif header and column in header:
            positions[name] = header.index(column)
        elif header_key(column) in keys:
            positions[name] = keys.index(header_key(column))
        elif column.lower() != "none":
            remedy = "Correct --columns; numbers start at 1."
            raise InputError(f"{place}: there is no column {quote(column)} for the {name}; {found}. {remedy}")
    settled = set(columns)
    if settled & {"time", *TIME_PARTS[:3]}:
        settled |= {"time", "date", *(TIME_PARTS if "time" in columns else ())}
    positions |= _recognise(place, header or (), purpose, settled, taken=set(positions.values()))
    if (
        "resource" not in positions and "content" in keys and "resource" not in columns
    ):  # with no rival, it is the thing
        at = keys.index("content")
        positions = {name: other for name, other in positions.items() if other != at} | {"resource": at}
    if "date" in positions and "time" not in positions:
        positions["time"] = positions.pop("date")
    missing_parts = [part for part in TIME_PARTS[:3] if part not in positions]
    if missing_parts and columns.keys() & set(TIME_PARTS):
        raise InputError(f"{place}: a date in parts also needs the {missing_parts[0]}. Add it to --columns.")
    if missing_parts or "time" in positions:
        positions = {name: at for name, at in positions.items() if name not in TIME_PARTS}
    if missing := [name for name in purpose.required if name not in positions]:
        raise InputError(
            f"{place}: cannot tell which column is the {' or the '.join(missing)}; {found}. {purpose.remedy}"
        )
    return Layout(positions, header)


def _recognise(
    place: str, header: Sequence[str], purpose: Purpose, settled: set[str], taken: set[int]
) -> dict[str, int]:
    matches: dict[str, list[tuple[int, int]]] = {}
    for at, cell in enumerate(header):
        name, rank = purpose.field_of.get(header_key(cell), ("", 0))
        if name and name not in settled and at not in taken:
            matches.setdefault(name, []).append((rank, at))
    positions = {}
    for name, ranked in matches.items():
        (rank, at), *others = sorted(ranked)
        if others and others[0][0] == rank and name in ("user", "tag", "resource"):
            rivals = f"{quote(header[at])} (column {at + 1}) or {quote(header[others[0][1]])}"
            raise InputError(f"{place}: the {name} could be {rivals}. Choose one, as in --columns {name}={at + 1}.")
        positions[name] = at
        if name in ("title", "text"):  # where one is empty, the next stands in
            positions |= {f"{name} {number}": other for number, (_, other) in enumerate(others, 2)}
    return positions
