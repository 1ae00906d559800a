"""A set of tag assignments, as names and integer arrays."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from folkgraph.data.columns import Column, RowError
from folkgraph.data.display import SHOWN_ROWS, frame, html_table
from folkgraph.data.names import Ids, Mask, Names, fingerprint, normalise, normalise_all
from folkgraph.data.report import ReadReport
from folkgraph.data.texts import fitted
from folkgraph.data.times import NO_TIME, Times, parse_times
from folkgraph.data.triples import Triples
from folkgraph.errors import InputError
from folkgraph.settings import KINDS, Kind

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")
Given = dict[Kind, tuple[pa.Array, NDArray[np.integer]]]  # names, and the position of each assignment among them

_WORTH_THREADS = 50_000


def for_each_kind(work: Callable[[Kind], T], rows: int) -> dict[Kind, T]:
    """Arrow and NumPy release the GIL, so the three columns can be worked on at once."""
    if rows < _WORTH_THREADS:
        return {kind: work(kind) for kind in KINDS}
    with ThreadPoolExecutor(len(KINDS)) as pool:
        return dict(zip(KINDS, pool.map(work, KINDS), strict=True))


@dataclass(frozen=True, eq=False, repr=False)
class Folksonomy:
    """Distinct assignments, sorted by user, resource and tag, so that a post is a run of rows.

    Every name has at least one assignment. Equal sets of assignments therefore give equal arrays.
    """

    users: Names
    tags: Names
    resources: Names
    user_ids: Ids
    tag_ids: Ids
    resource_ids: Ids
    times: Times | None = None  # microseconds since 1970 UTC for each assignment, or NO_TIME
    titles: pa.LargeStringArray | None = None  # one for each resource, or null
    keep_case: bool = False
    report: ReadReport | None = None  # set by `read`
    texts: pa.LargeStringArray | None = None  # like `titles`: each resource's description or body

    @classmethod
    def from_columns(
        cls,
        *,
        users: Any,
        tags: Any,
        resources: Any,
        times: Any = None,
        titles: Any = None,
        texts: Any = None,
        keep_case: bool = False,
    ) -> "Folksonomy":
        """From lists, arrays or series with one assignment in each row.

        Names are normalised. A repeated assignment keeps its earliest time, and a resource its first title
        and text. A text is cut to `limits.TEXT_CHARACTERS`.
        """
        given: dict[Kind, Any] = {"user": users, "tag": tags, "resource": resources}
        columns = for_each_kind(
            lambda kind: Column.of(given[kind], whole_numbers=kind != "tag").normalised(kind, keep_case=keep_case),
            len(users) if hasattr(users, "__len__") else 0,
        )
        times = None if times is None else parse_times(times)
        titles = None if titles is None else Column.of(titles).trimmed()
        texts = None if texts is None else Column.of(texts).trimmed()
        every = [*columns.items(), ("time", times), ("title", titles), ("text", texts)]
        lengths = {name: len(column) for name, column in every if column is not None}
        if len(set(lengths.values())) > 1:
            found = ", ".join(f"{length:,} {name}s" for name, length in lengths.items())
            raise InputError(f"The columns differ in length: {found}. Give each one a value for every assignment.")
        for kind, column in columns.items():
            if (blank := column.equals("")).any():
                raise RowError(int(blank.argmax()), f"the {kind} is missing or blank. Fill it in, or drop such rows.")
            column.refuse_long(kind)
        user, tag, resource = columns.values()
        titles = None if titles is None else titles.first_for(resource.codes, len(resource.values))
        texts = None if texts is None else fitted(texts.first_for(resource.codes, len(resource.values)))[0]
        names, ids = (user.values, tag.values, resource.values), (user.codes, tag.codes, resource.codes)
        return cls.from_ids(*names, *ids, times, titles, keep_case, texts)

    @classmethod
    def from_ids(
        cls,
        users: pa.Array,
        tags: pa.Array,
        resources: pa.Array,
        user_ids: NDArray[np.integer],
        tag_ids: NDArray[np.integer],
        resource_ids: NDArray[np.integer],
        times: Times | None = None,
        titles: pa.Array | None = None,
        keep_case: bool = False,
        texts: pa.Array | None = None,
    ) -> "Folksonomy":
        """From names that are already normal, in any order, and each assignment's positions among them.

        Names may repeat or be unused, and rows may repeat. `titles` and `texts` run parallel to `resources`.
        """
        given: Given = {"user": (users, user_ids), "tag": (tags, tag_ids), "resource": (resources, resource_ids)}
        return canonical(given, times, titles, texts, keep_case=keep_case)[0]

    @classmethod
    def concat(cls, parts: Iterable["Folksonomy"]) -> "Folksonomy":
        """The union. An assignment keeps its earliest time, and a resource its first title and text."""
        parts = list(parts)
        if not parts:
            return cls.from_columns(users=[], tags=[], resources=[])
        if len({part.keep_case for part in parts}) > 1:
            raise InputError("Some parts keep the case of tags and some do not. Read them with the same keep_case.")
        if len(parts) == 1:
            return parts[0]
        users, tags, resources = (pa.concat_arrays([part.names(kind).array for part in parts]) for kind in KINDS)
        user_ids, tag_ids, resource_ids = (_joined_ids(parts, kind) for kind in KINDS)
        times = np.concatenate([np.full(len(part), NO_TIME) if part.times is None else part.times for part in parts])
        titles = _joined_values(parts, [part.titles for part in parts])
        texts = _joined_values(parts, [part.texts for part in parts])
        ids = user_ids, tag_ids, resource_ids
        return cls.from_ids(users, tags, resources, *ids, times, titles, parts[0].keep_case, texts)

    def select(self, mask: Mask | NDArray[np.integer]) -> "Folksonomy":
        """Some of the assignments. Names that lose their last assignment go, so ids change."""
        users, tags, resources = (self.names(kind).array for kind in KINDS)
        user_ids, tag_ids, resource_ids = (self.ids(kind)[mask] for kind in KINDS)
        times = None if self.times is None else self.times[mask]
        return self.from_ids(
            users, tags, resources, user_ids, tag_ids, resource_ids, times, self.titles, self.keep_case, self.texts
        )

    def lower_cased(self) -> "Folksonomy":
        """What reading without `keep_case` would have given, so that a source need not be read twice."""
        if not self.keep_case:
            return self
        names = self.users.array, normalise_all(self.tags.array, "tag"), self.resources.array
        data = self.from_ids(*names, *self.triples, self.times, self.titles, False, self.texts)
        return replace(data, report=self.report and replace(self.report, assignments=len(data)))

    def __len__(self) -> int:
        return len(self.user_ids)

    def __eq__(self, other: object) -> bool:
        """Whether assignments, times, titles and texts are the same."""
        return (
            isinstance(other, Folksonomy)
            and all(self.names(kind) == other.names(kind) for kind in KINDS)
            and all(np.array_equal(self.ids(kind), other.ids(kind)) for kind in KINDS)
            and np.array_equal(np.asarray(self.times), np.asarray(other.times))
            and bool(self.titles == other.titles)
            and bool(self.texts == other.texts)
        )

    def __hash__(self) -> int:
        return hash((len(self), len(self.users), len(self.tags), len(self.resources)))

    def __repr__(self) -> str:
        counts = ", ".join(f"{len(self.names(kind)):,} {kind}s" for kind in KINDS)
        return f"<Folksonomy: {len(self):,} assignments, {counts}>"

    def _repr_html_(self) -> str:
        """The first rows, for a notebook."""
        return html_table(repr(self)[1:-1], self._rows(slice(SHOWN_ROWS)).to_pydict())

    def to_arrow(self) -> pa.Table:
        """A row for each assignment: `user`, `tag`, `resource`, `time` and `title`, and `text` if there is any."""
        return self._rows(slice(None))

    def to_pandas(self) -> "pd.DataFrame":
        """The rows of `to_arrow`."""
        return frame(self.to_arrow())

    def _rows(self, rows: slice) -> pa.Table:
        columns: dict[str, pa.Array] = {kind: self.names(kind).array.take(self.ids(kind)[rows]) for kind in KINDS}
        resources = self.resource_ids[rows]
        times = np.full(len(resources), NO_TIME) if self.times is None else self.times[rows]
        columns["time"] = pa.array(times, pa.timestamp("us", "UTC"), mask=times == NO_TIME)
        columns["title"] = (
            pa.nulls(len(times), pa.large_string()) if self.titles is None else self.titles.take(resources)
        )
        return pa.table(columns if self.texts is None else columns | {"text": self.texts.take(resources)})

    def names(self, kind: Kind) -> Names:
        return {"user": self.users, "tag": self.tags, "resource": self.resources}[kind]

    def ids(self, kind: Kind) -> Ids:
        """Each assignment's user, tag or resource."""
        return {"user": self.user_ids, "tag": self.tag_ids, "resource": self.resource_ids}[kind]

    def find(self, kind: Kind, name: str) -> int | None:
        """The id of a name as a user would type it."""
        return self.names(kind).find(normalise(name, kind, keep_case=self.keep_case))

    @property
    def triples(self) -> Triples:
        return Triples(self.user_ids, self.tag_ids, self.resource_ids)

    @cached_property
    def post_starts(self) -> NDArray[np.int64]:
        """Post i is the rows from `post_starts[i]` up to `post_starts[i + 1]`."""
        starts = np.ones(len(self) + 1, bool)
        starts[1:-1] = (self.user_ids[1:] != self.user_ids[:-1]) | (self.resource_ids[1:] != self.resource_ids[:-1])
        return np.flatnonzero(starts)

    def fingerprint(self) -> str:
        """Equal for equal sets of assignments, whatever their times, titles and texts."""
        return fingerprint([self.users, self.tags, self.resources], self.triples.digest())

    def posts_of(self, rows: NDArray[np.integer]) -> NDArray[np.intp]:
        """The number of each row's post."""
        return np.searchsorted(self.post_starts, rows, side="right") - 1


def canonical(
    given: Given, times: Times | None, titles: pa.Array | None, texts: pa.Array | None, *, keep_case: bool
) -> tuple[Folksonomy, dict[Kind, Ids]]:
    """As `Folksonomy.from_ids`, and also the id of each name that was given, or -1 where no row uses it."""

    def renumber(kind: Kind) -> tuple[Names, Ids, Ids]:
        names, new_ids = Names.used(*given[kind])
        return names, new_ids, new_ids[given[kind][1]]

    user, tag, resource = for_each_kind(renumber, len(given["user"][1])).values()
    if times is not None:
        times = np.asarray(times, np.int64)
        times = times if len(times) and times.min() != NO_TIME else None
    triples, times = Triples(user[2], tag[2], resource[2]).distinct(times)
    titles, texts = (_for_each_resource(values, resource[1], len(resource[0])) for values in (titles, texts))
    data = Folksonomy(user[0], tag[0], resource[0], *triples, times, titles, keep_case, texts=texts)
    return data, {"user": user[1], "tag": tag[1], "resource": resource[1]}


def _for_each_resource(values: pa.Array | None, new_ids: Ids, count: int) -> pa.LargeStringArray | None:
    """The first title or text of each of `count` resources, or None if none has one."""
    if values is None or values.null_count == len(values):
        return None
    text = pa.chunked_array(values if isinstance(values, pa.ChunkedArray) else [values]).cast(pa.large_string())
    each = Column(text.combine_chunks().fill_null(""), np.arange(len(values), dtype=np.int32))
    first = each.first_for(new_ids, count)
    return first if first.null_count < len(first) else None


def _joined_values(parts: Sequence[Folksonomy], values: Sequence[pa.Array | None]) -> pa.Array:
    blanks = (pa.nulls(len(part.resources), pa.large_string()) for part in parts)
    return pa.concat_arrays([blank if own is None else own for own, blank in zip(values, blanks, strict=True)])


def _joined_ids(parts: Sequence[Folksonomy], kind: Kind) -> Ids:
    starts = np.cumsum([0, *(len(part.names(kind)) for part in parts[:-1])], dtype=np.int32)
    return np.concatenate([part.ids(kind) + start for part, start in zip(parts, starts, strict=True)])
