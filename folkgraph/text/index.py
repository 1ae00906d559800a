"""The index of resources by the terms of their descriptions. It is derived from the data, and needs no training."""

import zlib
from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from folkgraph.data import Folksonomy, Names
from folkgraph.data.counts import Counts
from folkgraph.data.names import Arrays, Ids, as_mask, offsets_and_bytes
from folkgraph.data.scored import best
from folkgraph.data.times import Times
from folkgraph.text import vectors
from folkgraph.text.evidence import evidence, newest_of_host
from folkgraph.text.mentions import PLACES, Phrases, mentions, priors, reliability, tally
from folkgraph.text.numbering import Numbering, empty_numbering
from folkgraph.text.shares import tags_by_term
from folkgraph.text.vectors import NO_ROWS, Sparse, Weights
from folkgraph.text.words import Description, Words, described, terms
from folkgraph.threads import in_order

SIMILAR = 60  # resources that vote
# A term lists only its newest resources, and a look-up reads only the lists of its rarest terms. That bounds its cost.
LISTED, ENTRIES_READ = 2000, 15_000
_COMPARED = 2  # candidates that are compared exactly, for each one that is wanted
_TRIED, FEWEST_TRIED = 100, 30  # resources
_AT_ONCE = 10_000  # descriptions
_NO_RESOURCES = np.empty(0, np.int32)


class Vector(NamedTuple):
    """A description's known terms, heaviest first."""

    terms: Ids
    weights: Weights

    @classmethod
    def of(cls, terms: Ids, weights: Weights) -> "Vector":
        order = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
        return cls(terms[order], weights[order])

    def times(self, rows: Sparse) -> Weights:
        return vectors.products(rows, rows.rows(), *self)


class Nearest(NamedTuple):
    """Resources, most similar first."""

    resources: Ids
    cosines: Weights

    @classmethod
    def among(
        cls, resources: Ids, sums: Weights, cosines_of: Callable[[Ids], Weights], k: int, without: int
    ) -> "Nearest":
        """The `sums` are rough cosines, which choose the resources that are compared exactly."""
        resources = resources[best(sums, _COMPARED * k + 1)]
        resources = resources[resources != without]
        order = best(cosines := cosines_of(resources), k)
        return cls(resources[order], cosines[order])


class Match(NamedTuple):
    """What the index knows about a description."""

    description: Description
    words: Words
    vector: Vector
    tags: Ids
    evidence: Weights  # a row for each tag, with the columns of `evidence.py`
    similar: Nearest
    trust: float  # the index's


class Matcher(Protocol):
    """An index as questions read it, with or without changes on top."""

    @property
    def overall(self) -> Weights:
        """By tag: P(tag)."""

    def counted(self, words: Words) -> Sparse:
        """A row for each description, as `vectors.counted` gives it. An unknown term is −1."""

    def spread(self, terms: Ids) -> tuple[Ids, Weights]:
        """How many resources have each term, and its rarity."""

    def vector(self, words: Words) -> Vector: ...

    def vectors_of(self, resources: Ids) -> Sparse: ...

    def similar(self, vector: Vector, k: int, without: int = -1) -> Nearest: ...

    def match(self, description: Description, resource: int = -1) -> Match:
        """A stored `resource` is not among its own similar ones."""

    def grounds(self, match: Match) -> tuple[Sparse, Sparse]:
        """P(tag | term) for each term of its vector, and the tags of each of its similar resources."""


class Tallies(NamedTuple):
    """The counts behind an index's shares, which changes are added to."""

    uses: Ids  # by term, and last for a term that it lacks: the resources that have it
    posts: Ids  # by resource
    times: Times  # by resource: when it was first tagged
    seen: Weights  # by tag and place of mention
    right: Weights
    priors: NDArray[np.float64]  # of mentions


class TextIndex(NamedTuple):
    terms: Numbering
    rarity: Weights  # by term, and last for a term that it lacks
    vectors: Sparse  # by resource
    postings: Sparse  # by term: its resources, newest first
    tags_of: Sparse  # by resource: the share of its posts that have each tag
    of_terms: Sparse  # by term: P(tag | term)
    overall: Weights  # by tag: P(tag)
    spellings: Phrases
    reliability: Weights  # by tag and place of mention
    tallies: Tallies
    descriptions: int
    trust: float = 1.0  # from 0 to 1: how much words say about tags in this data

    @classmethod
    def of(cls, counts: Counts) -> "TextIndex":
        data, posts = counts.data, np.diff(counts.resource_starts).astype(np.int32)
        resources = _readable(data)
        newest_first = resources[np.argsort(counts.resource_times[resources], kind="stable")[::-1]]
        index = _built(data.tags, tag_shares(counts), data, resources, newest_first)
        tallies = index.tallies._replace(posts=posts, times=counts.resource_times)
        return index._replace(tallies=tallies, trust=_trust(index, counts, newest_first))

    @classmethod
    def of_tags(cls, tags: Names) -> "TextIndex":
        """One with no resources, which finds only mentions."""
        nothing = np.empty(0, np.intp)
        return _built(tags, NO_ROWS, None, nothing, nothing)._replace(trust=0.0)

    def arrays(self) -> Arrays:
        tables = self.terms, self.vectors, self.postings, self.tags_of, self.of_terms, self.spellings.first_tags
        plain = self.spellings.next_tags, self.rarity, self.overall, self.reliability
        numbers = np.array([self.descriptions, self.trust])
        return [*(array for table in (*tables, self.tallies) for array in table), *plain, numbers]

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "TextIndex":
        *tables, next_tags, rarity, overall, reliability, (descriptions, trust) = arrays
        by_resource, postings, tags_of, of_terms = (Sparse(*tables[first : first + 3]) for first in (2, 5, 8, 11))
        spellings = Phrases(Numbering(*tables[14:16]), next_tags)
        return cls(
            Numbering(*tables[:2]),
            rarity,
            by_resource,
            postings,
            tags_of,
            of_terms,
            overall,
            spellings,
            reliability,
            Tallies(*tables[16:]),
            int(descriptions),
            float(trust),
        )

    def counted(self, words: Words) -> Sparse:
        return vectors.counted(*terms(words), self.terms, -1)

    def spread(self, terms: Ids) -> tuple[Ids, Weights]:
        return self.tallies.uses[terms], self.rarity[terms]

    def vectors_of(self, resources: Ids) -> Sparse:
        return vectors.gathered(self.vectors, NO_ROWS, resources)

    def vector(self, words: Words) -> Vector:
        row = self.counted(words)
        vectors.weigh(row, self.rarity)
        return Vector.of(row.columns, row.weights)

    def similar(self, vector: Vector, k: int, without: int = -1) -> Nearest:
        rough = vectors.combined(self.postings, *vector, ENTRIES_READ)
        return Nearest.among(*rough, lambda some: vectors.products(self.vectors, some, *vector), k, without)

    def match(self, description: Description, resource: int = -1) -> Match:
        vector = self.vector(words := Words.of([description]))
        similar = self.similar(vector, SIMILAR, resource)
        tables = self.terms, self.postings.starts, self.tags_of, self.of_terms, self.overall
        lately, found = newest_of_host(self.terms, *self.postings[:2], words), mentions(words, self.spellings)
        tags, table = evidence(
            *tables, words, *vector, *similar, lately, found, self.reliability[found.tags, found.places]
        )
        return Match(description, words, vector, tags, table, similar, self.trust)

    def grounds(self, match: Match) -> tuple[Sparse, Sparse]:
        of_terms = vectors.gathered(self.of_terms, NO_ROWS, match.vector.terms)
        return of_terms, vectors.gathered(self.tags_of, NO_ROWS, match.similar.resources)


def tag_shares(counts: Counts) -> Sparse:
    """By resource: the share of its posts that have each tag."""
    starts, tags, uses = counts.of_resources
    return Sparse(starts, tags, (uses / np.diff(counts.resource_starts).repeat(np.diff(starts))).astype(np.float32))


def digest(data: Folksonomy) -> str:
    """Of what the index depends on beside the assignments."""
    parts = [offsets_and_bytes(column) for column in (data.titles, data.texts) if column is not None]
    arrays = [*(array for part in parts for array in part), *([] if data.times is None else [data.times])]
    return "-".join(f"{zlib.crc32(np.ascontiguousarray(array).data):08x}" for array in arrays)


def _readable(data: Folksonomy) -> NDArray[np.intp]:
    """The resources that may have a description."""
    chosen = as_mask(pc.match_substring(data.resources.array, "/"))
    for column in (data.titles, data.texts):
        chosen = chosen if column is None else chosen | as_mask(column.is_valid())
    return np.flatnonzero(chosen)


def _trust(index: TextIndex, counts: Counts, resources: NDArray[np.intp]) -> float:
    """Similar resources against the user's habits, in finding the tags of some resources' first posts.

    Headlines win that trial, and keep all their weight. Names of bands find under half as many, and keep none.
    """
    if len(resources) < FEWEST_TRIED:
        return 1.0 if len(resources) else 0.0
    by_text = by_habit = 1
    for resource in resources[:: len(resources) // _TRIED + 1].tolist():
        post = counts.by_resource[counts.resource_starts[resource]]
        given = counts.data.tag_ids[slice(*counts.posts.starts[post : post + 2])]
        terms, weights = index.vectors.row(resource)
        order = np.argsort(-weights, kind="stable")
        similar, cosines = index.similar(Vector(terms[order], weights[order]), SIMILAR, resource)
        tags, votes = vectors.combined(index.tags_of, similar, cosines**2, ENTRIES_READ)
        by_text += len(set(given) & set(tags[best(votes, 5)]))
        tags, uses = counts.of_users.row(counts.posts.users[post])
        uses[tags.searchsorted(given)] -= 1
        by_habit += len(set(given) & set(tags[best(np.where(uses > 0, uses, -np.inf), 5)]))
    return min(max(2 * by_text / by_habit - 1, 0.0), 1.0)


def _read_ahead(data: Folksonomy, resources: NDArray[np.intp]) -> Iterator[tuple[NDArray[np.intp], Words]]:
    """Some resources at a time, with their words. Python reads the next ones while kernels work on these."""
    parts = [resources[first : first + _AT_ONCE] for first in range(0, len(resources), _AT_ONCE)]
    return zip(parts, in_order(lambda some: Words.of(described(data, some)), parts), strict=True)


def _built(
    tags: Names, tags_of: Sparse, data: Folksonomy | None, resources: NDArray[np.intp], newest_first: NDArray[np.intp]
) -> TextIndex:
    spellings, (seen, right) = Phrases.of(tags), np.zeros((2, len(tags), PLACES), np.float32)
    table, known, lengths = empty_numbering(0), 0, np.zeros(len(tags_of.starts), np.int64)
    columns, weights = [_NO_RESOURCES], [np.empty(0, np.float32)]
    for some, words in _read_ahead(data, resources) if data is not None else ():
        tally(mentions(words, spellings), some, tags_of, seen, right)
        found = terms(words)
        part = vectors.counted(*found, table := table.with_room(known + len(found[0])), known)
        known, lengths[some + 1] = max(known, int(part.columns.max(initial=-1)) + 1), np.diff(part.starts)
        columns.append(part.columns)
        weights.append(part.weights)
    uses = np.zeros(known + 1, np.int32)
    for each in columns:
        np.add.at(uses, each, np.int32(1))
    rows = Sparse(lengths.cumsum(), np.concatenate(columns), np.concatenate(weights))
    del columns, weights
    rarity = vectors.rarities(uses, np.zeros(len(resources) + 1, np.float32))
    vectors.weigh(rows, rarity)
    postings = vectors.transposed(rows, newest_first, np.append(0, uses[:-1].clip(0, LISTED).cumsum()))
    overall = np.bincount(tags_of.columns, tags_of.weights, len(tags)) / max(len(tags_of.starts) - 1, 1)
    of_terms = tags_by_term(postings, tags_of, len(tags))
    usual = priors(seen, right, np.bincount(tags_of.columns, minlength=len(tags)) > 1)
    return TextIndex(
        table.resized(known),
        rarity,
        rows,
        postings,
        tags_of,
        of_terms,
        overall.astype(np.float32),
        spellings,
        reliability(seen, right, usual),
        Tallies(uses, _NO_RESOURCES, np.empty(0, np.int64), seen, right, usual),
        len(resources),
    )
