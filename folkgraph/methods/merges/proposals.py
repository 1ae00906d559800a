"""Pairs of tags that may mean the same, by their spelling and by how they are used."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA
from scipy import sparse

from folkgraph.data import Folksonomy

Pair = tuple[int, int]

_TYPO_LENGTHS = range(5, 41)  # shorter words that differ by a letter are mostly different words
_CROWD = 20  # more names than this that differ in one place are a series, not typos
_TYPO_RARITY = 3  # a typo is this many times rarer than its word, unless both are on the same resources
_COMPARED_BY_USE = 2_000  # the most used tags
_SHARED_RESOURCES = 3
_SAME_USE = 0.5
_ENTRIES_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class SimilarTags:
    tag: str  # the less used
    into: str
    score: float  # from 0 to 1
    reason: str  # "spelling", "plural", "typo" or "usage"
    assignments: int
    into_assignments: int


def similar_tags(data: Folksonomy, k: int, only: int | None = None) -> list[SimilarTags]:
    names = data.tags.array.to_pylist()
    counts = np.bincount(data.tag_ids, minlength=len(names))
    usage = _Usage(data, counts)
    candidates = np.argsort(-counts, kind="stable")[:_COMPARED_BY_USE]
    reasons: dict[Pair, str] = {}
    for (one, other), reason in (*_by_spelling(names, counts), *usage.pairs(candidates, only)):
        if only in (None, one, other):
            rare, common = sorted((one, other), key=lambda tag: (counts[tag], -tag))
            reasons.setdefault((rare, common), reason)
    if not reasons:
        return []
    proposals = []
    for ((rare, common), reason), alike in zip(reasons.items(), usage.likeness(list(reasons)).tolist(), strict=True):
        sizes = int(counts[rare]), int(counts[common])
        if score := _score(reason, alike, *sizes):
            proposals.append(SimilarTags(names[rare], names[common], round(score, 3), reason, *sizes))
    return sorted(proposals, key=lambda pair: (-pair.score, -pair.assignments, pair.tag, pair.into))[:k]


def _score(reason: str, alike: float, rare: int, common: int) -> float:
    if reason == "typo":
        return 0.3 + 0.3 * (1 - rare / common) + 0.4 * alike if alike or rare * _TYPO_RARITY <= common else 0
    if reason == "usage":
        return 0.8 * alike if alike >= _SAME_USE else 0
    floor = 0.9 if reason == "spelling" else 0.7
    return floor + (1 - floor) * alike


def _by_spelling(names: Sequence[str], counts: NDArray[np.int64]) -> Iterator[tuple[Pair, str]]:
    """In linear time: names meet in a dict, under what they have in common."""
    most_used: dict[str, int] = {}
    for tag in np.argsort(-counts, kind="stable").tolist():
        if (plain := _plain(names[tag])) and most_used.setdefault(plain, tag) != tag:
            yield (tag, most_used[plain]), "spelling"
    by_length = defaultdict(list)
    for plain, tag in most_used.items():
        by_length[len(plain)].append(plain)
        for singular in _singulars(plain):
            if singular in most_used:
                yield (tag, most_used[singular]), "plural"
    for length in _TYPO_LENGTHS:
        for one, other in _one_edit_apart(by_length[length], by_length[length - 1]):
            if re.findall(r"\d+|[+#]", one) == re.findall(r"\d+|[+#]", other):
                yield (most_used[one], most_used[other]), "typo"


def _plain(name: str) -> str:
    """Without case, accents, and what joins words. A dot or a dash between digits stays: 1.0 is not 10."""
    letters = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.casefold()))
    return re.sub(r"(?<!\d)[-\s_.,/'’\"]+|[-\s_.,/'’\"]+(?!\d)", "", letters)


def _singulars(plain: str) -> Iterator[str]:
    for ending, singular in ((r"(?<!s)s", ""), (r"(?:(?<=[sxzo])|(?<=[cs]h))es", ""), ("ies", "y")):
        if plain.endswith("s") and (match := re.fullmatch(f"(.{{3,}}){ending}", plain)):
            yield match[1] + singular


def _one_edit_apart(words: list[str], shorter: list[str]) -> Iterator[tuple[str, str]]:
    """Two words that are one edit apart become equal when a letter is left out of one, or of each."""
    groups = defaultdict(list, {word: [word] for word in shorter})
    for word in words:
        for rest in {word[:i] + word[i + 1 :] for i in range(len(word))}:
            groups[rest].append(word)
    for group in groups.values():
        if 1 < len(group) <= _CROWD:
            yield from (pair for pair in combinations(group, 2) if OSA.distance(*pair, score_cutoff=1) == 1)


class _Usage:
    """Synonyms are on the same resources, but in different people's posts."""

    def __init__(self, data: Folksonomy, counts: NDArray[np.int64]) -> None:
        posts = np.repeat(np.arange(len(data.post_starts) - 1), np.diff(data.post_starts))
        ones = np.ones(len(data))
        self._counts = counts
        self._posts = sparse.csr_array((ones, (data.tag_ids, posts)))
        self._resources = sparse.csr_array((ones, (data.tag_ids, data.resource_ids)))
        self._norms = np.sqrt(self._resources.multiply(self._resources).sum(axis=1))

    def pairs(self, tags: NDArray[np.int64], only: int | None) -> Iterator[tuple[Pair, str]]:
        left, right = (tags, tags) if only is None else (np.array([only]), np.arange(len(self._counts)))
        first, second = self._resources[left], self._resources[right].T
        cosines = (first @ second).toarray() / np.outer(self._norms[left], self._norms[right])
        shared = (first.sign() @ second.sign()).toarray()
        for i, j in np.argwhere((cosines >= _SAME_USE) & (shared >= _SHARED_RESOURCES)):
            if left[i] != right[j]:
                yield (int(left[i]), int(right[j])), "usage"

    def likeness(self, pairs: list[Pair]) -> NDArray[np.float64]:
        """The cosine of two tags' counts on resources, times the share of the rarer one's posts that lack the other."""
        rare, common = (np.array(tags, np.int64) for tags in zip(*pairs, strict=True))
        products, together = (_row_products(table, rare, common) for table in (self._resources, self._posts))
        return np.asarray(products / (self._norms[rare] * self._norms[common]) * (1 - together / self._counts[rare]))


def _row_products(
    table: "sparse.csr_array[np.float64]", rows: NDArray[np.int64], others: NDArray[np.int64]
) -> NDArray[np.float64]:
    """The dot product of each pair of rows. Each pair copies its rows, so only some are taken at a time."""
    lengths = np.diff(table.indptr).astype(np.int64)
    cuts = np.flatnonzero(np.diff(np.cumsum(lengths[rows] + lengths[others]) // _ENTRIES_AT_ONCE)) + 1
    parts = zip(np.split(rows, cuts), np.split(others, cuts), strict=True)
    return np.concatenate([table[some].multiply(table[their]).sum(axis=1) for some, their in parts])
