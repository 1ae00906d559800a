"""Tags that a description names, whatever the case, the separators and a plural s, and how often that was right."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from folkgraph.compiler import kernel
from folkgraph.data import Names
from folkgraph.data.names import Ids, Mask
from folkgraph.text.numbering import Numbering, empty_numbering, number_of, numbered
from folkgraph.text.vectors import Sparse, Weights
from folkgraph.text.words import FIELDS, TEXT, TITLE, WORD, Words, phrase

# Where a tag is mentioned. In a title, a capital tells the language Go from the verb.
IN_TITLE, IN_TITLE_WITH_CAPITAL, IN_ADDRESS, IN_TEXT = range(4)
PLACES = 4
_TITLE = slice(IN_TITLE, IN_TITLE_WITH_CAPITAL + 1)
# A mention is up to four words long, or more where words are single letters.
_WORDS, _LETTERS = 4, 12


class Phrases(NamedTuple):
    """From a phrase to the tags that it spells."""

    first_tags: Numbering
    next_tags: Ids  # by tag: another of the same spelling, or −1

    @classmethod
    def of(cls, tags: Names) -> "Phrases":
        table, next_tags = empty_numbering(len(tags)), np.full(len(tags), -1, np.int32)
        _spell(Words.of_titles(tags.array.to_pylist()), table, next_tags)
        return cls(table, next_tags)


class Mentions(NamedTuple):
    """Parallel arrays, in the order of the descriptions. A tag is listed once for each place."""

    descriptions: Ids
    tags: Ids
    places: Ids
    firsts: Ids  # the mention's words
    ends: Ids


@kernel
def _spell(tags: Words, table: Numbering, next_tags: Ids) -> None:
    for tag in range(len(next_tags)):
        first, end = tags.firsts[FIELDS * tag], tags.firsts[FIELDS * tag + 1]
        earlier = numbered(table, phrase(tags, first, end, WORD), tag) if first < end else tag
        if earlier != tag:
            next_tags[tag], next_tags[earlier] = next_tags[earlier], tag


@kernel
def mentions(words: Words, spellings: Phrases) -> Mentions:
    found, listed_for = [(0, 0, 0, 0, 0)][:0], np.zeros((len(spellings.next_tags), PLACES), np.int32)
    for number in range(len(words.firsts) - 1):
        row, field, start, stop = number // FIELDS, number % FIELDS, words.firsts[number], words.firsts[number + 1]
        for first in range(start, stop):
            place = IN_TITLE + words.capitals[first] if field == TITLE else IN_TEXT if field == TEXT else IN_ADDRESS
            for end in range(first + 1, stop + 1):
                is_whole = field == TITLE and end - first == stop - start
                if end - first > _WORDS and words.starts[end] - words.starts[first] > _LETTERS and not is_whole:
                    if field == TITLE and first == start:
                        continue
                    break
                tag = number_of(spellings.first_tags, phrase(words, first, end, WORD))
                while tag >= 0:
                    if listed_for[tag, place] <= row:
                        listed_for[tag, place] = row + 1
                        found.append((row, tag, place, first, end))
                    tag = spellings.next_tags[tag]
    columns = np.empty((5, len(found)), np.int32)
    for entry, mention in enumerate(found):
        for column in range(5):
            columns[column, entry] = mention[column]
    return Mentions(columns[0], columns[1], columns[2], columns[3], columns[4])


@kernel
def tally(found: Mentions, resources: NDArray[np.intp], tags_of: Sparse, seen: Weights, right: Weights) -> None:
    """Count, by tag and place, the mentions and those where the resource has the tag."""
    for entry, tag in enumerate(found.tags):
        resource = resources[found.descriptions[entry]]
        seen[tag, found.places[entry]] += 1
        for other in range(tags_of.starts[resource], tags_of.starts[resource + 1]):
            if tags_of.columns[other] == tag:
                right[tag, found.places[entry]] += tags_of.weights[other]


def priors(seen: Weights, right: Weights, shared: Mask) -> NDArray[np.float64]:
    """How often a tag's mention is usually right: by place, and last in a title whatever the case.

    Only tags that are `shared` by several resources show that: a mention may be the very reason why another exists.
    """

    def usual(seen: Weights, right: Weights) -> NDArray[np.float64]:
        shares: NDArray[np.float64] = ((right / seen.clip(1)).sum(axis=0) + 0.5) / (np.count_nonzero(seen, axis=0) + 1)
        return shares

    seen, right = seen[shared], right[shared]
    return np.append(usual(seen, right), usual(_in_title(seen), _in_title(right)))


def reliability(seen: Weights, right: Weights, usual: NDArray[np.float64]) -> Weights:
    """How often a mention is right, by tag and place. With few cases, it leans on the `priors`."""
    either_case = ((_in_title(right) + usual[PLACES]) / (_in_title(seen) + 1)).astype(np.float32)
    shares: Weights = ((right + usual[:PLACES]) / (seen + 1)).astype(np.float32)
    shares[:, _TITLE] = (right[:, _TITLE] + 2 * either_case) / (seen[:, _TITLE] + 2)
    return shares


def _in_title(counts: Weights) -> Weights:
    sums: Weights = counts[:, _TITLE].sum(axis=1, keepdims=True)
    return sums
