"""Pairs of tags that may mean the same, by their names and by what they are used on."""

from dataclasses import dataclass, fields
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from folkgraph.data.counts import Floats
from folkgraph.data.display import Columns, frame, html_table
from folkgraph.data.vocabulary import Name
from folkgraph.methods.learned.places import ModelPlace
from folkgraph.methods.merges import rules
from folkgraph.methods.merges.names import Likeness, Pair, TagNames
from folkgraph.methods.merges.usage import Usage
from folkgraph.ranking.tables import Tables
from folkgraph.settings import check_k
from folkgraph.text.words import Description, Words
from folkgraph.threads import run_together

if TYPE_CHECKING:
    import pandas as pd

    from folkgraph.methods.folkrank import FolkRank, ModelLike
    from folkgraph.text.embeddings.embedder import Embedder

_REASONS = {
    **dict.fromkeys([Likeness.UNSEEN, Likeness.SPELLING], "spelling"),
    Likeness.BRITISH: "british",
    Likeness.PLURAL: "plural",
    **dict.fromkeys([Likeness.SLIP, Likeness.TYPO], "typo"),
    **dict.fromkeys([Likeness.INITIALS, Likeness.TWO_INITIALS, Likeness.SHORTENED], "abbreviation"),
    Likeness.NONE: "usage",
}
_MISSPELLED = 0.1  # descriptions have a typo less often than this, for each time that they have its word


@dataclass(frozen=True)
class SimilarTags:
    """A proposal to merge the less used `tag`."""

    tag: str  # the less used
    into: str
    score: float  # from 0 to 1
    reason: str  # "spelling", "british", "plural", "typo", "abbreviation" or "usage"
    assignments: int
    into_assignments: int


class Proposals(list[SimilarTags]):
    """A list, surest first. No tag goes into two others, and no merges go in a circle."""

    def to_pandas(self) -> "pd.DataFrame":
        """A column for each field of `SimilarTags`."""
        return frame(self._columns())

    def _repr_html_(self) -> str:
        return html_table("", self._columns())

    def _columns(self) -> Columns:
        return {field.name: [getattr(pair, field.name) for pair in self] for field in fields(SimilarTags)}


def similar_tags(
    source: "FolkRank | Tables", tag: Name | None = None, k: int = 20, model: "ModelLike | None" = None
) -> Proposals:
    """The likeliest merges, or those that involve one tag. A model that was trained with embeddings adds those."""
    check_k(k)
    tables, place = (source, ModelPlace()) if isinstance(source, Tables) else (source.tables, source.model)
    only = None if tag is None else tables.data.tags[tables.vocabulary.require("tag", tag)]
    embedder = place.at(model).embedder() if isinstance(source, Tables) else place.at(model).embedder(source.progress)
    every = tables.kept((Proposals, embedder and embedder.encoder), lambda: _proposed(tables, embedder))
    return Proposals([pair for pair in every if only in (None, pair.tag, pair.into)][:k])


def _proposed(tables: Tables, embedder: "Embedder | None") -> list[SimilarTags]:
    if len(tables.data.tags) < 2:
        return []
    names, counts, popular = tables.data.tags.array.to_pylist(), tables.counts.of_tags, tables.counts.popular
    spellings, usage = TagNames(names, popular.tolist()), Usage(tables, embedder)
    # Comparing names keeps Python busy, and comparing uses leaves it free.
    by_use, by_name = run_together(partial(_used_alike, usage, spellings, counts), spellings.pairs)
    linked = by_use | by_name
    places = np.sort(np.argsort(popular)[np.array(list(linked), np.int32).reshape(-1, 2)])
    common, rare = (popular[column].astype(np.int32) for column in places.T)
    links = np.fromiter(linked.values(), np.int8, len(linked))
    for pair in np.flatnonzero(np.isin(links, [Likeness.SLIP, Likeness.TYPO])):
        typed, meant = _described(tables, spellings.words[rare[pair]], spellings.words[common[pair]])
        if typed > _MISSPELLED * meant and (meant or counts[rare[pair]] < rules.ESTABLISHED):
            links[pair] = Likeness.NONE  # a word of its own, as trail is beside trial
    scores = rules.scores(links, rare, common, counts, usage.evidence(rare, common)).round(3)
    found: dict[int, SimilarTags] = {}
    for pair in np.lexsort((common, rare, -counts[rare], -scores))[: np.count_nonzero(scores)]:
        tag, into, reason = rare[pair], common[pair], _REASONS[Likeness(links[pair])]
        sizes = int(counts[tag]), int(counts[into])
        found.setdefault(tag, SimilarTags(names[tag], names[into], float(scores[pair]), reason, *sizes))
    return list(found.values())


def _used_alike(usage: Usage, spellings: TagNames, counts: Floats) -> dict[Pair, Likeness]:
    near = np.concatenate(
        [
            usage.neighbours(np.flatnonzero(counts >= least).astype(np.int32), following=following)
            for least, following in ((rules.COMPARED, False), (rules.FOLLOWED, True))
        ]
    )
    pairs = dict.fromkeys(zip(near.min(axis=1).tolist(), near.max(axis=1).tolist(), strict=True))
    return {pair: spellings.abbreviation(*pair) for pair in pairs}


def _described(tables: Tables, one: list[str], other: list[str]) -> tuple[int, int]:
    """How many descriptions have the word in which two names differ, in each spelling."""

    def described(word: str) -> int:
        terms = tables.text.vector(Words.of([Description(text=word)])).terms
        return len(tables.text.postings.row(terms[0])[0]) if len(terms) else 0

    return next((described(a), described(b)) for a, b in zip(one, other, strict=True) if a != b)
