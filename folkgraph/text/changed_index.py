"""An index with changes on top. A match works out anew the few rows that it reads, and hands them to the same kernels.

Tags have their steady ids here: see `Renumbering`. A resource that changed gets a new *row*, after all of the base's.
The trust, the priors of mentions and the rough cosines that choose candidates are those of the base.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from folkgraph.data.changes import Changed
from folkgraph.data.names import Ids, Names
from folkgraph.text import changed_rows, index, vectors
from folkgraph.text.evidence import evidence, newest_of_host
from folkgraph.text.index import ENTRIES_READ, FEWEST_TRIED, SIMILAR, Grounds, Match, Nearest, TextIndex, Vector
from folkgraph.text.mentions import PLACES, Mentions, Phrases, mentions, reliability, tally
from folkgraph.text.numbering import Hashes, Numbering, empty_numbering, numbers_of
from folkgraph.text.revisions import Revisions
from folkgraph.text.shares import shifted
from folkgraph.text.vectors import NO_ROWS, Sparse, Weights, gathered, rarities
from folkgraph.text.words import Description, Words, described, terms

RECOUNTED = 200  # resources. A term that lists more has its shares shifted, and not counted again


class _Reading(NamedTuple):
    """One description's terms, numbered from 0."""

    numbering: Numbering
    vector: Vector
    terms: Ids  # their steady numbers
    recent: Ids  # their numbers among the revisions' terms, or −1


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
        base, found = self._base, terms(words)
        self._recent = empty_numbering(len(found[0]))
        own = vectors.counted(*found, self._recent, 0)
        (steady, _), uses = self._numbers(self._recent.in_order()), np.bincount(own.columns)
        self._gained = np.zeros(len(base.rarity) + len(steady), np.int32)
        self._gained[steady] = uses
        np.subtract.at(self._gained, gathered(base.vectors, NO_ROWS, self._revised.former).columns, np.int32(1))
        vectors.weigh(own, rarities(self._uses(steady), self._rarities))
        self._vectors = own._replace(columns=steady[own.columns])
        newest_first = np.argsort(self._revised.times, kind="stable")[::-1].copy()
        self._postings = vectors.transposed(own, newest_first, np.append(0, uses.cumsum()))

    def _count_tags(self, changed: Changed) -> None:
        numbering, count = changed.numbering("tag"), len(self._data.tags) + len(changed.later_names["tag"])
        self._current_tags, self._born = numbering.current(np.arange(count)), numbering.born
        names = changed.names("tag").take(self._current_tags[self._born])
        self._born_names = dict(zip(self._born.tolist(), names, strict=True))
        self._spellings = Phrases.of(Names(pa.array(names, pa.large_string())))
        lost, gained = gathered(self._base.tags_of, NO_ROWS, self._revised.former), self._revised.tags_of
        sums = np.zeros(count)
        sums[: numbering.before] = self._base.overall * np.float64(self._numbering.before)
        sums += np.bincount(gained.columns, gained.weights, count) - np.bincount(lost.columns, lost.weights, count)
        self._overall = (sums / len(self._numbering)).clip(1e-12).astype(np.float32)

    def _count_mentions(self, words: Words, former: Words) -> None:
        """`_tallies` has the mentions and the right ones, by tag and place."""
        base, revised = self._base, self._revised
        lost, self._tallies = np.zeros((2, 2, len(self._current_tags), PLACES), np.float32)
        self._tallies[:, : len(base.overall)] = base.tallies.seen, base.tallies.right
        tally(mentions(former, base.spellings), revised.former.astype(np.intp), base.tags_of, *lost)
        tally(self._mentions(words), np.arange(len(revised.resources)), revised.tags_of, *self._tallies)
        self._tallies = (self._tallies - lost).clip(0)
        self._seen_before: dict[int, Weights] = {}

    def vector(self, words: Words) -> Vector:
        read = self._read(words)
        return Vector(read.terms[read.vector.terms], read.vector.weights)

    def match(self, description: Description, resource: int = -1) -> Match:
        read = self._read(words := Words.of([description]))
        vector, (postings, of_terms) = Vector(read.terms[read.vector.terms], read.vector.weights), self._listed(read)
        without = -1 if resource < 0 else int(self._rows(np.array([resource]))[0])
        rough = vectors.combined(postings, *read.vector, ENTRIES_READ)
        rows, cosines = Nearest.among(*rough, partial(self._cosines, vector), SIMILAR, without)
        voters = np.append(rows, newest_of_host(read.numbering, *postings[:2], words))
        tags_of, places = (
            gathered(self._base.tags_of, self._revised.tags_of, voters),
            np.arange(len(voters), dtype=np.int32),
        )
        tables, found = (read.numbering, postings.starts, tags_of, of_terms, self._overall), self._mentions(words)
        nearest, lately = places[: len(rows)], places[len(rows) :]
        tags, table = evidence(*tables, words, *read.vector, nearest, cosines, lately, found, self._reliability(found))
        tags, is_revised = self._current_tags[tags], rows >= self._numbering.before
        rows[is_revised] = self._revised.resources[rows[is_revised] - self._numbering.before]
        similar = Nearest(self._numbering.current(rows), cosines)
        return Match(description, words, vector, tags[tags >= 0], table[tags >= 0], similar, self._trust)

    def grounds(self, match: Match) -> Grounds:
        read, current = self._read(match.words), self._current_tags
        of_terms = gathered(self._listed(read)[1], NO_ROWS, read.vector.terms)
        tags_of = gathered(self._base.tags_of, self._revised.tags_of, self._rows(match.similar.resources))
        overall = np.zeros(len(current), np.float32)
        overall[current[current >= 0]] = self._overall[current >= 0]
        of_terms, tags_of = (rows._replace(columns=current[rows.columns]) for rows in (of_terms, tags_of))
        return Grounds(of_terms, tags_of, overall)

    def _numbers(self, keys: Hashes) -> tuple[Ids, Ids]:
        """Steady ones, and those among the revisions' terms."""
        earlier, recent = numbers_of(self._base.terms, keys), numbers_of(self._recent, keys)
        return np.where(earlier >= 0, earlier, self._unknown + 1 + recent), recent

    def _uses(self, terms: Ids) -> Ids:
        uses: Ids = self._base.tallies.uses.take(terms, mode="clip") + self._gained[terms]
        return uses

    def _rows(self, resources: Ids) -> Ids:
        """Of some current ids."""
        revised, rows = self._revised.current, self._numbering.steady(resources)
        is_revised = revised.searchsorted(resources, "right") > (places := revised.searchsorted(resources))
        rows[is_revised] = self._numbering.before + places[is_revised]
        return rows

    def _read(self, words: Words) -> _Reading:
        found = terms(words)
        row = vectors.counted(*found, numbering := empty_numbering(len(found[0])), 0)
        steady, recent = self._numbers(numbering.in_order())
        vectors.weigh(row, rarities(uses := self._uses(steady), self._rarities))
        return _Reading(numbering, Vector.of(row.columns, row.weights * (uses > 0)), steady, recent)

    def _listed(self, read: _Reading) -> tuple[Sparse, Sparse]:
        """The postings of its terms, and P(tag | term)."""
        base, revised = self._base, self._revised
        earlier = base.postings, read.terms, base.tallies.times, self._replaced
        later = self._postings, read.recent, revised.times, revised.places
        postings, moves, before = changed_rows.merged(*earlier, *later, index.LISTED, RECOUNTED)
        tags = base.tags_of, revised.tags_of, len(self._overall)
        return postings, shifted(base.of_terms, read.terms, before, postings.starts, moves, *tags)

    def _cosines(self, vector: Vector, rows: Ids) -> Weights:
        base = self._base
        rarity = base.rarity, base.tallies.uses, self._gained, self._rarities
        return changed_rows.cosines(base.vectors, self._vectors, *rarity, *vector, rows)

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
