"""From a resource's title, address and text to words, and from words to the terms that the index counts."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from folkgraph.compiler import inlined, kernel
from folkgraph.data import Folksonomy
from folkgraph.text.numbering import Hashes

Offsets = NDArray[np.int64]

TITLE, HOST, PATH, TEXT = range(4)
FIELDS = 4
# A term is a hash, whose last two bits say what it is of: a word, four letters, two words in a row, or a whole host.
WORD, LETTERS, PAIR, SITE = range(4)
LONGEST = 500, 100, 200, 3000  # the characters that are read of each field

_ADDRESS = re.compile(
    r"(?:[a-z][a-z0-9+.-]*://|(?=[\w-]+(?:\.[\w-]+)+/))(?:[^/@]*@)?(?:www\.)?([^/?#]*)(.*)", re.I | re.S
)
_GAP, _LETTER, _ALONE, _MARK, _ACCENT, _SUFFIX = range(6)
# Thai and Lao, Tibetan and Myanmar, Khmer, kana, and Han. They put no space between words, so each letter is one.
_UNSPACED = (0xE00, 0x10A0), (0x1780, 0x1800), (0x3040, 0x3100), (0x3400, 0xA000), (0xF900, 0xFB00), (0x20000, 0x32400)
_PRIME, _MIXER = np.uint64(0x100000001B3), np.uint64(0x9E3779B97F4A7C15)
_PLURAL, _STEM = ord("s"), 5


class Description(NamedTuple):
    """What can be read of a resource. Its name counts only if it is a web address."""

    title: str | None = None
    text: str | None = None
    name: str | None = None

    def __bool__(self) -> bool:
        return any(field.strip() for field in self.fields())

    def fields(self) -> tuple[str, str, str, str]:
        address = _ADDRESS.match(self.name or "")
        host, path = address.groups() if address else ("", "")
        return self.title or "", host, path, self.text or ""


def described(data: Folksonomy, resources: NDArray[np.integer]) -> list[Description]:
    columns = (data.titles, data.texts, data.resources.array)
    cells = ([None] * len(resources) if column is None else column.take(resources).to_pylist() for column in columns)
    return list(map(Description, *cells))


class Words(NamedTuple):
    """Word i is `letters[starts[i]:starts[i + 1]]`. Field f of description d starts at `firsts[FIELDS · d + f]`."""

    letters: NDArray[np.uint32]
    starts: Offsets
    firsts: Offsets
    capitals: NDArray[np.bool_]  # whether each word began with one; `letters` are in lower case

    @classmethod
    def of(cls, descriptions: Iterable[Description]) -> "Words":
        fields = [
            unicodedata.normalize("NFKD", field[:longest])
            for description in descriptions
            for field, longest in zip(description.fields(), LONGEST, strict=True)
        ]
        return cls._of_fields(fields)

    @classmethod
    def of_titles(cls, titles: list[str]) -> "Words":
        """Several times quicker for descriptions that have nothing else."""
        fields = [""] * (FIELDS * len(titles))
        fields[TITLE::FIELDS] = [unicodedata.normalize("NFKD", title[: LONGEST[TITLE]]) for title in titles]
        return cls._of_fields(fields)

    @classmethod
    def _of_fields(cls, fields: list[str]) -> "Words":
        letters = np.frombuffer(bytearray("".join(fields), "utf-32-le", "surrogatepass"), np.uint32)
        return cls(*_split(letters, np.fromiter(map(len, fields), np.int64, len(fields)), *_alphabet()))


@cache
def _alphabet() -> tuple[NDArray[np.uint8], NDArray[np.uint32]]:
    """By code point: what it is to a word, with the last entry standing for all later ones; and its lower case."""
    points = np.arange(_UNSPACED[-1][1] + 1, dtype=np.uint32)
    classes = np.strings.isalnum(points.view("U1")).astype(np.uint8)
    for first, end in _UNSPACED:
        classes[first:end] *= _ALONE
    classes[[point for point in range(0x370, 0x3100) if unicodedata.category(chr(point))[0] == "M"]] = _MARK
    classes[0x1F300:0x1FB00] = _ALONE  # emoji
    classes[0x300:0x370] = classes[0xFE00:0xFE10] = classes[[ord("'"), ord("’")]] = _ACCENT
    classes[[ord("+"), ord("#")]] = _SUFFIX
    return classes, np.array([ord(chr(point).casefold()[0]) for point in range(0x600)], np.uint32)


@kernel
def _split(
    letters: NDArray[np.uint32], lengths: Offsets, classes: NDArray[np.uint8], lower: NDArray[np.uint32]
) -> tuple[NDArray[np.uint32], Offsets, Offsets, NDArray[np.bool_]]:
    """Keep only the letters of words, in place. A + or # belongs to the word that it ends, as in c++."""
    starts, firsts = np.empty(len(letters) + 1, np.int64), np.empty(len(lengths) + 1, np.int64)
    capitals, words, kept, end = np.empty(len(letters), np.bool_), 0, 0, 0
    for field, length in enumerate(lengths):
        firsts[field], within, end = words, _GAP, end + length
        for place in range(end - length, end):
            letter = letters[place]
            kind = classes[min(letter, len(classes) - 1)]
            if kind == _SUFFIX:
                joins = place + 1 < end and classes[min(letters[place + 1], len(classes) - 1)] == _LETTER
                kind = _MARK if not joins else _GAP
            if kind == _GAP or (kind == _MARK and within == _GAP):
                within = _GAP
            elif kind != _ACCENT:
                letters[kept] = lower[letter] if letter < len(lower) else letter
                if kind == _ALONE or (kind == _LETTER and within != _LETTER):
                    starts[words], capitals[words], within = kept, letters[kept] != letter, kind
                    words += 1
                kept += 1
    starts[words], firsts[-1] = kept, words
    return letters[:kept], starts[: words + 1], firsts, capitals[:words]


@inlined
def _extended(state: np.uint64, letters: NDArray[np.uint32], first: int, end: int) -> np.uint64:
    for place in range(first, end):
        state = (state ^ np.uint64(letters[place])) * _PRIME
    return state


@inlined
def _term(state: np.uint64, kind: int) -> np.uint64:
    """Never 0, which marks a free slot."""
    state = (state ^ (state >> np.uint64(29))) * _MIXER
    return (state & ~np.uint64(3)) | np.uint64(4 + kind)


@inlined
def phrase(words: Words, first: int, end: int, kind: int) -> np.uint64:
    """The term of some words in a row. It ignores what separates them, and a plural s."""
    start, stop = words.starts[first], words.starts[end]
    if stop - start > 3 and words.letters[stop - 1] == _PLURAL and words.letters[stop - 2] != _PLURAL:
        stop -= 1
    return _term(_extended(_MIXER, words.letters, start, stop), kind)


@inlined
def _is_short_name(words: Words, word: int, has_no_case: bool) -> bool:
    """Go, IT and US are not go, it and us."""
    return bool(words.starts[word + 1] - words.starts[word] == 2 and (has_no_case or words.capitals[word]))


@inlined
def pair(words: Words, first: int) -> np.uint64:
    """The term of a word and the next."""
    term = phrase(words, first, first + 2, PAIR)
    is_name = _is_short_name(words, first, False) or _is_short_name(words, first + 1, False)
    return _term(term, PAIR) if is_name else term


@kernel
def terms(words: Words) -> tuple[Hashes, NDArray[np.uint8], Offsets]:
    """Every term as often as it occurs, the field that it is in, and where each description's terms begin."""
    letters, starts, firsts, _ = words
    most = len(letters) + 2 * len(starts) + len(firsts)
    found, fields = np.empty(most, np.uint64), np.empty(most, np.uint8)
    bounds, count = np.zeros(len(firsts) // FIELDS + 1, np.int64), 0
    for number in range(len(firsts) - 1):
        field, first, end, before = number % FIELDS, firsts[number], firsts[number + 1], count
        if field == HOST and first < end:
            found[count] = phrase(words, first, end, SITE)
            count += 1
        for word in range(first, end):
            start, stop = starts[word], starts[word + 1]
            term = phrase(words, word, word + 1, WORD)
            # An address has no case, and is seldom a sentence.
            found[count] = _term(term, WORD) if _is_short_name(words, word, field in (HOST, PATH)) else term
            count += 1
            if word > first and (field == TITLE or letters[start] >= 0xE00):
                found[count] = pair(words, word - 1)
                count += 1
            if field != TEXT and stop - start > 2:
                # A word's edge counts as a letter, so that a half-typed word has the first terms of the whole one.
                for place in range(start - 1, stop - 2):
                    state = _extended(np.uint64(place < start), letters, max(place, start), min(place + 4, stop))
                    found[count] = _term(state, LETTERS)
                    count += 1
        fields[before:count], bounds[number // FIELDS + 1] = field, count
    return found[:count], fields[:count], bounds


@kernel
def stems(words: Words) -> tuple[Hashes, NDArray[np.uint8], Offsets]:
    """Like `terms`, but only the first letters of each word, which Japan and Japanese share."""
    found, fields = np.empty(len(words.capitals), np.uint64), np.empty(len(words.capitals), np.uint8)
    for number in range(len(words.firsts) - 1):
        for word in range(words.firsts[number], words.firsts[number + 1]):
            start, fields[word] = words.starts[word], number % FIELDS
            if words.starts[word + 1] - start > _STEM:
                found[word] = _term(_extended(_MIXER, words.letters, start, start + _STEM), WORD)
            else:
                found[word] = phrase(words, word, word + 1, WORD)
    return found, fields, words.firsts[::FIELDS].copy()


@kernel
def host_term(words: Words) -> np.uint64:
    """Of one description, or 0 if it has no address."""
    first, end = words.firsts[HOST], words.firsts[HOST + 1]
    return phrase(words, first, end, SITE) if first < end else np.uint64(0)
