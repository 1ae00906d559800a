"""Which column holds what: from header names, from `--columns`, or from a format's fixed order."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from folkgraph.data.columns import quote
from folkgraph.data.files.exporters import Exporter, exporter_of
from folkgraph.data.files.options import ReadOptions
from folkgraph.errors import InputError

TIME_PARTS = ("year", "month", "day", "hour", "minute", "second")
MARKS = ("private", "shared", "visibility")
FIELDS = ("user", "tag", "resource", "time", "title", "text", *MARKS, *TIME_PARTS)
EXPORT_HEADER = ("user", "tag", "resource", "time", "title")
LINKS = ("url", "href", "link", "uri", "givenurl")

_SINGLE_TAGS = ("tag", "tagname", "tagvalue", "tagid", "label", "keyword", "hashtag")
_TIMES = "timestamp datetime taggedat at ts createdat created creationdate timeadded dateadded addedat added adddate"
_TIMES += " savedat saveddate"
_THINGS = "item movie artist bookmark book product document doc article question song track album photo image video"
_THINGS += " paper page object post"
_TEXTS = "text description desc body abstract abstractnote excerpt summary extended content textcontent"
_TEXTS += " websitedescription selection note notes"
_BYLINE = "author"
_CERTAIN_USERS = 3  # so many tiers name the tagger for certain; the others are guesses


class ForeignFileError(InputError):
    """A file holds something other than tagging data, as opposed to tagging data with a fault."""


def _with_ids(names: str) -> str:
    return " ".join(f"{name} {name}id" for name in names.split())


@lru_cache(maxsize=4096)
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
    "user": [
        "user",
        "userid username",
        _with_ids("tagger owneruser"),
        "owner",
        f"ownerid authorid {_with_ids('member account customer person')}",
        "uid",
        _BYLINE,
    ],
    "resource": [
        "resource",
        "resourceid resourcename",
        f"{' '.join(LINKS[:-1])} {_with_ids(_THINGS)} contentid",
        LINKS[-1],
        "isbn isbnuid doi sku",
        "id",
    ],
    "tag": [
        "tag tags",
        "tagname tagvalue taglist tagnames documenttags",
        "tagid",
        "label labels keyword keywords hashtag hashtags",
    ],
    "private": ["private isprivate"],
    "shared": ["shared isshared public ispublic"],
    "visibility": ["visibility privacy"],
    "time": ["time", *_TIMES.split()],
    "date": ["date"],
    "title": ["title", "resourcetitle itemtitle movietitle pagetitle", "resolvedtitle", "giventitle websitetitle"],
    "text": _TEXTS.split(),
    **{part: [f"{part} date{part}"] for part in TIME_PARTS},
}
ASSIGNMENTS = Purpose(
    _SHARED,
    required=("tag", "resource"),
    remedy="Name the columns by header or number, as in --columns user=1,tag=2,resource=3.",
)
QUERIES = Purpose(_SHARED, ("resource",), remedy="Give it a header with the columns user and resource.")
TAG_NAMES = Purpose(
    {"key": ["id tagid"], "value": ["tagvalue tagname name value", "tag label"]},
    required=("key", "value"),
    usual_order={"key": "1", "value": "2"},
    remedy="Give it the two columns id and name.",
)
TITLES = Purpose(
    {"key": ["resource resourceid", f"id {_with_ids(_THINGS)}", " ".join(LINKS)], "value": ["title", "name"]},
    required=("key", "value"),
    usual_order={"key": "1", "value": "2"},
    remedy="Give it the two columns resource and title.",
)


@dataclass(frozen=True)
class ColumnMap:
    positions: dict[str, int]  # by field. `title 2` stands in where `title` is empty, and so on
    header: Sequence[str] | None
    exporter: Exporter = field(default_factory=Exporter)
    partition: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # a field's key and value in a folder's name
    has_byline: bool = False  # whether the user is a column that may name who wrote the resource
    passed_user: str | None = None  # a column that would have been the user, but for --user

    @cached_property
    def origins(self) -> dict[str, str]:
        header = self.header or ()
        return {
            name: header[at].strip() if at < len(header) else f"column {at + 1}" for name, at in self.positions.items()
        } | {name: f"{key}= in the path" for name, (key, _) in self.partition.items()}

    def _key(self, name: str) -> str:
        return self.partition[name][0] if name in self.partition else header_key(self.origins.get(name, ""))

    @property
    def has_tag_lists(self) -> bool:
        """Whether the header of the tags is a plural."""
        return self._key("tag").endswith(("s", "list")) and not self._key("tag").endswith(("ss", "status", "genus"))

    @property
    def has_single_tags(self) -> bool:
        return self._key("tag") in _SINGLE_TAGS

    @property
    def has_links(self) -> bool:
        return self._key("resource") in LINKS

    @cached_property
    def is_export(self) -> bool:
        return sorted(map(header_key, self.header or ())) in (sorted(EXPORT_HEADER), sorted([*EXPORT_HEADER, "text"]))

    @property
    def is_one_persons(self) -> bool:
        """Whether a missing user means that there is none, rather than that its column was not recognised."""
        is_bookmarks = bool(self.exporter.name) or (self.has_tag_lists and self.has_links)
        return self.header is None or is_bookmarks or len(self.header) == len(set(self.positions.values()))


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


def choose_columns(
    place: str,
    header: Sequence[str] | None,
    width: int,
    purpose: Purpose,
    options: ReadOptions,
    usual: Mapping[str, str] | None = None,
) -> ColumnMap:
    """What the user named comes first, then what is known of the exporter, then what the headers suggest."""
    own = [header_key(cell) for cell in header or ()]
    folders = {key: value for key, value in options.partition.items() if header and header_key(key) not in own}
    names, keys = [*(header or ()), *folders], [*own, *map(header_key, folders)]
    found = f"found {', '.join(map(quote, header[:12]))}" if header else f"found {width} columns and no header"
    columns = {**(usual or {}), **options.columns}
    positions = _named(f"{place}: there is no column", found, names, width, columns)
    settled, exporter = set(columns), exporter_of(keys)
    if settled & {"time", *TIME_PARTS[:3]}:
        settled |= {"time", "date", *(TIME_PARTS if "time" in columns else ())}
    if settled & set(MARKS):
        settled |= set(MARKS)
    for name, known in exporter.columns.items():
        if name in purpose.tiers and name not in settled:
            positions |= _in_turn(name, [keys.index(key) for key in known.split() if key in keys])
            settled.add(name)
    guessed, user_tier = _recognise(place, names, purpose, settled, positions)
    positions |= guessed
    _settle_times(place, positions, columns)
    if "resource" not in positions and "resource" not in columns and "content" in keys:  # alone, it is the thing
        at = keys.index("content")
        positions = {name: other for name, other in positions.items() if other != at} | {"resource": at}
    if missing := [name for name in purpose.required if name not in positions]:
        problem = f"cannot tell which column is the {' or the '.join(missing)}"
        raise ForeignFileError(f"{place}: {problem}; {found}. {purpose.remedy}")
    byline = "user" in guessed and keys[guessed["user"]] == _BYLINE
    passed = None
    # Among several files, --user is meant for those that have no user.
    if options.user is not None and user_tier >= _CERTAIN_USERS and (byline or not options.has_several):
        byline, passed = False, names[positions.pop("user")]
    partition = {name: (keys[at], folders[names[at]]) for name, at in positions.items() if folders and at >= len(own)}
    positions = {name: at for name, at in positions.items() if name not in partition}
    return ColumnMap(positions, header, exporter, partition, byline, passed)


def _named(absent: str, found: str, header: list[str], width: int, columns: Mapping[str, str]) -> dict[str, int]:
    keys, positions = list(map(header_key, header)), {}
    for name, column in columns.items():
        if column.isdecimal() and 1 <= int(column) <= width:
            positions[name] = int(column) - 1
        elif column in header:
            positions[name] = header.index(column)
        elif header_key(column) in keys:
            positions[name] = keys.index(header_key(column))
        elif column.lower() != "none":
            remedy = "Correct --columns; numbers start at 1."
            raise ForeignFileError(f"{absent} {quote(column)} for the {name}; {found}. {remedy}")
    return positions


def _in_turn(name: str, positions: list[int]) -> dict[str, int]:
    return {f"{name} {number}" if number > 1 else name: at for number, at in enumerate(positions, 1)}


def _settle_times(place: str, positions: dict[str, int], columns: Mapping[str, str]) -> None:
    if "date" in positions and "time" not in positions:
        positions["time"] = positions.pop("date")
    missing = [part for part in TIME_PARTS[:3] if part not in positions]
    if missing and columns.keys() & set(TIME_PARTS):
        raise InputError(f"{place}: a date in parts also needs the {missing[0]}. Add it to --columns.")
    if missing or "time" in positions:
        for part in TIME_PARTS:
            positions.pop(part, None)


def _recognise(
    place: str, header: Sequence[str], purpose: Purpose, settled: set[str], taken: Mapping[str, int]
) -> tuple[dict[str, int], int]:
    """The positions of the fields that headers name, and the tier of the user's header."""
    matches: dict[str, list[tuple[int, int]]] = {}
    for at, cell in enumerate(header):
        name, rank = purpose.field_of.get(header_key(cell), ("", 0))
        if name and name not in settled and at not in taken.values():
            matches.setdefault(name, []).append((rank, at))
    tag = taken.get("tag", min(matches.get("tag", [(0, None)]))[1])
    has_lists = tag is not None and tag < len(header) and header_key(header[tag]).endswith("s")
    positions: dict[str, int] = {}
    for name, ranked in matches.items():
        ranked.sort()
        best = [at for rank, at in ranked if rank == ranked[0][0]]
        if name == "resource" and has_lists:  # a bookmark is its link, whatever ids and images it has too
            best = [at for at in best if header_key(header[at]) in LINKS] or best
        if len(best) > 1 and (name in ("user", "resource") or (name == "tag" and name in purpose.required)):
            rivals = f"{quote(header[best[0]])} (column {best[0] + 1}) or {quote(header[best[1]])}"
            remedy = f"Choose one, as in --columns {name}={best[0] + 1}."
            raise InputError(f"{place}: the {name} could be {rivals}. {remedy}")
        positions |= _in_turn(name, [at for _, at in ranked] if name in ("title", "text", *MARKS) else best[:1])
    return positions, min(matches.get("user", [(0, 0)]))[0]
