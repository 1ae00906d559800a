"""What a ranker returns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, NamedTuple, overload

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from folkgraph.data import NO_TIME, Folksonomy, parse_times
from folkgraph.data.display import frame, right_digits
from folkgraph.data.names import Mask
from folkgraph.data.scored import Scored, Scores, best
from folkgraph.data.times import Times
from folkgraph.data.vocabulary import Name, Vocabulary
from folkgraph.errors import InputError
from folkgraph.ranking.explanation import Explanation
from folkgraph.ranking.queries import Unknown
from folkgraph.ranking.seeds import Seed
from folkgraph.ranking.solver.kernels.lanes import Floats
from folkgraph.ranking.solver.system import Preference
from folkgraph.ranking.tables import Solvable
from folkgraph.settings import KINDS, Kind, Variant, check_k, check_kind, check_offset
from folkgraph.text.evidence import TITLE_MENTION
from folkgraph.text.index import Match

if TYPE_CHECKING:
    import pandas as pd

Moment = date | str | float


class Solved(NamedTuple):
    """How a ranking was made, which is what its explanations and trends must follow."""

    source: Solvable
    damping: float
    variant: Variant | None  # None for plain counting
    tolerance: float
    parts: Mapping[str, Preference]
    match: Match | None = None  # of its title


@dataclass(frozen=True, eq=False, repr=False)
class Ranking:
    """A score for every user, tag and resource."""

    solved: Solved
    _scores: dict[Kind, Floats]
    seeds: tuple[Seed, ...]  # those given by name
    title: str | None
    error_bound: float  # on the sum of all scores' errors
    sweeps: int

    @property
    def vocabulary(self) -> Vocabulary:
        return self.solved.source.vocabulary

    @property
    def is_global(self) -> bool:
        return not (self.seeds or any(part.seeds for part in self.solved.parts.values()))

    @property
    def named(self) -> tuple[Seed, ...]:
        """The seeds given by name, and the tags that the title names."""
        match = self.solved.match
        mentioned = match.tags[match.evidence[:, TITLE_MENTION] > 0].tolist() if match else []
        given = {seed.id for seed in self.seeds if seed.kind == "tag"}
        return (*self.seeds, *(Seed("tag", tag) for tag in mentioned if tag not in given))

    def names(self, kind: Kind) -> NDArray[np.object_]:
        """Every name of a kind, as an array."""
        check_kind(kind)
        names: NDArray[np.object_] = self.vocabulary.names(kind).array.to_numpy(zero_copy_only=False)
        return names

    def scores(self, kind: Kind) -> Floats:
        """Parallel to `names(kind)`."""
        check_kind(kind)
        return self._scores[kind]

    def top(
        self,
        kind: Kind,
        k: int = 10,
        *,
        offset: int = 0,
        exclude_seeds: bool = False,
        new_to: Name | None = None,
        among: Iterable[Name] | None = None,
        all_tags: bool = False,
        since: Moment | None = None,
    ) -> Scores:
        """The best of a kind after the first `offset`, with equal scores in the order of their names.

        `new_to` leaves out a user and that user's own tags and resources. `among` keeps to some names, known or not.
        `all_tags` keeps to the resources and users that have every tag of the topic, and `since` to what has an
        assignment from that date on.
        """
        check_k(k)
        check_offset(offset)
        scores, vocabulary = self.scores(kind), self.vocabulary
        for allowed in self._filters(kind, exclude_seeds, new_to, among, all_tags, since):
            scores = np.where(allowed, scores, -np.inf)
        ids = best(scores, offset + k)[offset:]
        names = vocabulary.names(kind).take(ids)
        titles = vocabulary.titles_of(names) if kind == "resource" else None
        return Scores(map(Scored, names, scores[ids].tolist()), titles, self.error_bound)

    def to_pandas(self, kind: Kind) -> "pd.DataFrame":
        """Every node of a kind, best first: `name`, `score` and `title`."""
        order, titles = np.argsort(-self.scores(kind), kind="stable"), self.vocabulary.titles
        titles = titles.take(order) if kind == "resource" and titles is not None else pa.nulls(len(order), pa.string())
        names = self.vocabulary.names(kind).array.take(order)
        return frame(pa.table({"name": names, "score": self.scores(kind)[order], "title": titles}))

    def __repr__(self) -> str:
        counts = ", ".join(f"{len(self._scores[kind]):,} {kind}s" for kind in KINDS)
        return f"<Ranking of {counts}; best tags: {', '.join(repr(name) for name, _ in self.top('tag', 3))}>"

    def _repr_html_(self) -> str:
        return "".join(f"<h4>The best {kind}s</h4>{self.top(kind, 5)._repr_html_()}" for kind in KINDS)

    def _filters(
        self,
        kind: Kind,
        exclude_seeds: bool,
        new_to: Name | None,
        among: Iterable[Name] | None,
        all_tags: bool,
        since: Moment | None,
    ) -> Iterator[Mask]:
        source = self.solved.source

        def only(ids: Sequence[int] | NDArray[np.integer]) -> Mask:
            chosen = np.zeros(len(self._scores[kind]), bool)
            chosen[ids] = True
            return chosen

        if among is not None:
            yield self.vocabulary.among(kind, among)
        if exclude_seeds:
            yield ~only([seed.id for seed in self.named if seed.kind == kind])
        if new_to is not None:
            user = self.vocabulary.require("user", new_to)
            first, end = source.data.user_ids.searchsorted(np.array([user, user + 1], np.int32))
            yield ~only(source.data.ids(kind)[first:end])
        if all_tags:
            if not (tags := [seed.id for seed in self.named if seed.kind == "tag"]):
                raise InputError("Only a topic of tags can be narrowed to what has all of them. Give at least one tag.")
            yield from (only(source.data.ids(kind)[source.data.tag_ids == tag]) for tag in tags if kind != "tag")
        if since is not None:
            times, moment = checked_since(source.data, since)
            yield only(source.data.ids(kind)[(times >= moment) & (times != NO_TIME)])


def checked_since(data: Folksonomy, since: Moment) -> tuple[Times, int]:
    """The assignments' times, and the moment to compare them with. Four digits are a year."""
    if data.times is None:
        raise InputError("`since` needs to know when tags were given, and this data has no times. Add a time column.")
    try:
        (moment,) = parse_times([f"{since}-01-01" if str(since).isdigit() and len(str(since)) == 4 else since])
    except InputError:
        moment = NO_TIME
    if moment == NO_TIME:
        raise InputError(f"{since!r} is not a clear date. Write it as year-month-day, such as 2024-01-31.")
    return data.times, int(moment)


@dataclass(frozen=True, repr=False)
class Recommendation(Sequence[Scored]):
    """Tags for a post, as a sequence of `Scored`, best first.

    `unknown` lists the names that the data lacks, and `is_global` means that nothing was known.
    """

    tags: tuple[Scored, ...]
    error_bound: float  # on each score
    approximate: bool = False  # made by the local method, so not proven to be the converged list
    unknown: tuple[Unknown, ...] = ()  # the names of the query that the graph lacks
    is_global: bool = False  # nothing was known, so these are the globally best tags
    explanations: tuple[Explanation, ...] = ()  # one for each tag, if asked for

    @overload
    def __getitem__(self, index: int) -> Scored: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Scored]: ...
    def __getitem__(self, index: int | slice) -> Scored | Sequence[Scored]:
        return self.tags[index]

    def __iter__(self) -> Iterator[Scored]:
        return iter(self.tags)

    def __len__(self) -> int:
        return len(self.tags)

    def to_pandas(self) -> "pd.DataFrame":
        """The columns `name`, `score` and `title`, as for any list."""
        return Scores(self.tags).to_pandas()

    def __repr__(self) -> str:
        first = [f"{name!r} {right_digits(score, self.error_bound)}" for name, score in self.tags[:5]]
        more = f" and {len(self) - 5:,} more" * (len(self) > 5)
        return f"<Recommendation: {', '.join(first) or 'no tags'}{more}>"

    def _repr_html_(self) -> str:
        return Scores(self.tags, None, self.error_bound)._repr_html_()
