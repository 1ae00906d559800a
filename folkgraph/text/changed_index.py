"""An index with changes on top. A match works out anew the few rows that it reads, and hands them to the same kernels.

Tags have their steady ids here: see `Renumbering`. A resource that changed gets a new *row*, after all of the base's.
The trust, the priors of mentions and the rough cosines that choose candidates are those of the base.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from folkgraph.data.changes import Changed
from folkgraph.data.names import Ids, Names
from folkgraph.text import changed_rows, index, vectors
from folkgraph.text.evidence import evidence, newest_of_host
from folkgraph.text.index import ENTRIES_READ, FEWEST_TRIED, SIMILAR, Match, Nearest, TextIndex, Vector
from folkgraph.text.mentions import PLACES, Mentions, Phrases, mentions, reliability, tally
from folkgraph.text.numbering import Numbering, empty_numbering, numbers_of
from folkgraph.text.revisions import Revisions
from folkgraph.text.shares import shifted
from folkgraph.text.vectors import NO_ROWS, Sparse, Weights, gathered, rarities
from folkgraph.text.words import Description, Words, described, terms

RECOUNTED = 200  # resources. A term that lists more has its shares shifted, and not counted again


class _Reading(NamedTuple):
    """One description's terms, numbered from 0."""

    numbering: Numbering
    terms: Ids  # their steady numbers
    vector: Vector
    steady: Vector  # the same, by steady numbers


class ChangedIndex:
    """A term's steady number is the base's. The next is for all unknown terms, and the revisions' new ones follow."""

    def __init__(self, base: TextIndex, changed: Changed) -> None:
        self._base, self._data, self._numbering = base, changed.base.data, changed.numbering("resource")
        self._unknown = len(base.rarity) - 1
        self._revised = revised = Revisions.of(base, changed)
        self._replaced = np.zeros(self._numbering.before, bool)
        self._replaced[revised.former] = True
        words, former = Words.of(revised.descriptions), described(self._data, revised.former)
        count = base.descriptions + sum(map(_counts, revised.descriptions)) - sum(map(_counts, former))
        self._trust = base.trust if min(base.descriptions, count) >= FEWEST_TRIED else min(count, 1.0)
        self._rarities = np.zeros(count + 1, np.float32)
        self._count_terms(words)
        self._count_tags(changed)
        self._count_mentions(words, Words.of(former))

    def _count_terms(self, words: Words) -> None:
        """By steady term, `_gained` has the change in its uses, and `_listings` its row of `_postings` plus 1."""
        base, self._recent = self._base, empty_numbering(0)
        own, self._recent, steady = self._counted(words)
        is_new, uses = steady == self._unknown, np.bincount(own.columns)
        steady[is_new] += 1 + np.flatnonzero(is_new)
        self._gained, self._listings = np.zeros((2, len(base.rarity) + len(steady)), np.int32)
        self._gained[steady], self._listings[steady] = uses, 1 + np.arange(len(steady))
        np.subtract.at(self._gained, gathered(base.vectors, NO_ROWS, self._revised.former).columns, np.int32(1))
        vectors.weigh(own, self.spread(steady)[1])
        self._vectors = own._replace(columns=steady[own.columns])
        newest_first = np.argsort(self._revised.times, kind="stable")[::-1].copy()
        self._postings = vectors.transposed(own, newest_first, np.append(0, uses.cumsum()))

    def _count_tags(self, changed: Changed) -> None:
        numbering, count = changed.numbering("tag"), len(self._data.tags) + len(changed.later_names["tag"].by_id)
        self._current_tags, self._born = numbering.current(np.arange(count)), numbering.born
        names = changed.names("tag").take(self._current_tags[self._born])
        self._born_names = dict(zip(self._born.tolist(), names, strict=True))
        self._spellings = Phrases.of(Names(pa.array(names, pa.large_string())))
        lost, gained = gathered(self._base.tags_of, NO_ROWS, self._revised.former), self._revised.tags_of
        sums = np.zeros(count)
        sums[: numbering.before] = self._base.overall * np.float64(self._numbering.before)
        sums += np.bincount(gained.columns, gained.weights, count) - np.bincount(lost.columns, lost.weights, count)
        self._overall = (sums / len(self._numbering)).clip(1e-12).astype(np.float32)
        self.overall = self._overall[numbering.steady(np.arange(len(numbering)))]

    def _count_mentions(self, words: Words, former: Words) -> None:
        """`_tallies` has the mentions and the right ones, by tag and place."""
        base, revised = self._base, self._revised
        lost, self._tallies = np.zeros((2, 2, len(self._current_tags), PLACES), np.float32)
        self._tallies[:, : len(base.overall)] = base.tallies.seen, base.tallies.right
        tally(mentions(former, base.spellings), revised.former.astype(np.intp), base.tags_of, *lost)
        tally(self._mentions(words), np.arange(len(revised.resources)), revised.tags_of, *self._tallies)
        self._tallies = (self._tallies - lost).clip(0)
        self._seen_before: dict[int, Weights] = {}

    def counted(self, words: Words) -> Sparse:
        rows, _, steady = self._counted(words)
        return rows._replace(columns=np.where(self._uses(steady) > 0, steady, -1)[rows.columns])

    def spread(self, terms: Ids) -> tuple[Ids, Weights]:
        return (uses := self._uses(terms)), rarities(uses, self._rarities)

    def vector(self, words: Words) -> Vector:
        return self._read(words).steady

    def vectors_of(self, resources: Ids) -> Sparse:
        return self._reweighed(self._rows(resources))

    def similar(self, vector: Vector, k: int, without: int = -1) -> Nearest:
        postings = self._merged(vector.terms)[0]
        rough = vectors.combined(postings, postings.rows(), vector.weights, ENTRIES_READ)
        return self._current(self._nearest(rough, vector, k, without))

    def match(self, description: Description, resource: int = -1) -> Match:
        read = self._read(words := Words.of([description]))
        postings, of_terms = self._listed(read.terms)
        rough = vectors.combined(postings, *read.vector, ENTRIES_READ)
        rows, cosines = similar = self._nearest(rough, read.steady, SIMILAR, resource)
        voters = np.append(rows, newest_of_host(read.numbering, *postings[:2], words))
        tags_of, found = gathered(self._base.tags_of, self._revised.tags_of, voters), self._mentions(words)
        tables = read.numbering, postings.starts, tags_of, of_terms, self._overall
        nearest, lately = tags_of.rows()[: len(rows)], tags_of.rows()[len(rows) :]
        tags, table = evidence(*tables, words, *read.vector, nearest, cosines, lately, found, self._reliability(found))
        kept = (tags := self._current_tags[tags]) >= 0
        return Match(description, words, read.steady, tags[kept], table[kept], self._current(similar), self._trust)

    def grounds(self, match: Match) -> tuple[Sparse, Sparse]:
        of_terms = self._listed(match.vector.terms)[1]
        tags_of = gathered(self._base.tags_of, self._revised.tags_of, self._rows(match.similar.resources))
        of_terms, tags_of = (rows._replace(columns=self._current_tags[rows.columns]) for rows in (of_terms, tags_of))
        return of_terms, tags_of

    def _counted(self, words: Words) -> tuple[Sparse, Numbering, Ids]:
        """With the terms numbered from 0. Last come their steady numbers."""
        found = terms(words)
        rows = vectors.counted(*found, numbering := empty_numbering(len(found[0])), 0)
        earlier = numbers_of(self._base.terms, keys := numbering.in_order())
        return rows, numbering, np.where(earlier >= 0, earlier, self._unknown + 1 + numbers_of(self._recent, keys))

    def _uses(self, terms: Ids) -> Ids:
        uses: Ids = self._base.tallies.uses.take(terms, mode="clip") + self._gained[terms]
        return uses

    def _rows(self, resources: Ids) -> Ids:
        """Of some current ids."""
        revised, rows = self._revised.current, self._numbering.steady(resources)
        is_revised = revised.searchsorted(resources, "right") > (places := revised.searchsorted(resources))
        rows[is_revised] = self._numbering.before + places[is_revised]
        return rows

    def _current(self, nearest: Nearest) -> Nearest:
        steady, later = nearest.resources.copy(), nearest.resources - self._numbering.before
        steady[later >= 0] = self._revised.resources[later[later >= 0]]
        return Nearest(self._numbering.current(steady), nearest.cosines)

    def _read(self, words: Words) -> _Reading:
        row, numbering, steady = self._counted(words)
        uses, rarity = self.spread(steady)
        vectors.weigh(row, rarity)
        vector = Vector.of(row.columns, row.weights * (uses > 0))
        return _Reading(numbering, steady, vector, Vector(steady[vector.terms], vector.weights))

    def _merged(self, terms: Ids) -> tuple[Sparse, Sparse, Ids]:
        earlier = self._base.postings, terms, self._base.tallies.times, self._replaced
        later = self._postings, self._listings[terms] - 1, self._revised.times, self._revised.places
        return changed_rows.merged(*earlier, *later, index.LISTED, RECOUNTED)

    def _listed(self, terms: Ids) -> tuple[Sparse, Sparse]:
        """Their postings, and P(tag | term)."""
        postings, moves, before = self._merged(terms)
        tags = self._base.tags_of, self._revised.tags_of, len(self._overall)
        return postings, shifted(self._base.of_terms, terms, before, postings.starts, moves, *tags)

    def _reweighed(self, rows: Ids) -> Sparse:
        rarity = self._base.rarity, self._base.tallies.uses, self._gained, self._rarities
        return changed_rows.reweighed(self._base.vectors, self._vectors, *rarity, rows)

    def _nearest(self, rough: tuple[Ids, Weights], vector: Vector, k: int, without: int) -> Nearest:
        """As rows, though `without` is a current id."""
        row = -1 if without < 0 else int(self._rows(np.array([without]))[0])
        return Nearest.among(*rough, lambda rows: vector.times(self._reweighed(rows)), k, row)

    def _mentions(self, words: Words) -> Mentions:
        found = mentions(words, self._base.spellings)
        if not len(self._born):
            return found
        later = mentions(words, self._spellings)
        return Mentions(*map(np.append, found, later._replace(tags=self._born[later.tags])))

    def _reliability(self, found: Mentions) -> Weights:
        seen, right = self._tallies[:, found.tags]
        for entry in np.flatnonzero(found.tags >= len(self._base.overall)):
            seen[entry] += self._mentions_before(int(found.tags[entry]))
        return reliability(seen, right, self._base.tallies.priors)[np.arange(len(seen)), found.places]

    def _mentions_before(self, tag: int) -> Weights:
        """Of a new tag in unchanged resources, by place. Those most like its name show whether it is a common word."""
        if tag not in self._seen_before:
            name = self._born_names[tag]
            resources = self._base.similar(self._base.vector(Words.of([Description(name)])), SIMILAR).resources
            found = mentions(Words.of(described(self._data, resources[~self._replaced[resources]])), self._spellings)
            places = found.places[self._born[found.tags] == tag]
            self._seen_before[tag] = np.bincount(places, minlength=PLACES).astype(np.float32)
        return self._seen_before[tag]


def _counts(description: Description) -> bool:
    """Whether the index counts it among its descriptions."""
    return description.title is not None or description.text is not None or "/" in (description.name or "")
