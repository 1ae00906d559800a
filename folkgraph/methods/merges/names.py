"""How two names can be one name written in two ways. Names meet under what they share, so the time is linear."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from itertools import combinations

from rapidfuzz.distance import OSA, Prefix

Pair = tuple[int, int]


class Likeness(IntEnum):
    """What joins two names, from the surest to none."""

    UNSEEN = 0  # a difference that does not show
    SPELLING = 1
    BRITISH = 2
    PLURAL = 3
    SLIP = 4  # two letters swapped, one doubled, or any edit in a long word
    TYPO = 5
    INITIALS = 6  # three or more, or several words cut short
    TWO_INITIALS = 7
    SHORTENED = 8
    NONE = 9


_CROWD = 20  # more names than this under one key are a series, and no variants
_LONG_WORD = 9
_SKELETONS = 100  # of the names with its first letter, the most used that a name like mgmt is compared with
_TYPO_LENGTHS = range(5, 41)  # shorter words that differ by a letter are mostly different words
# Variation selectors, soft hyphens, spaces of no width, marks of direction, and the dot that İ leaves on an i.
_UNSEEN = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef\xad\u200b\u200e\u200f\u2060\ufeff]|(?<=i)\u0307")
_ACCENTS = re.compile("(?<=[a-zα-ω])[\u0300-\u036f]+")
_LETTERS = str.maketrans({"ı": "i", "ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "&": " n "})
# What stands between digits stays, as 1.0 is not 10. So do the dot of .net, the sign of -1 and the grade b-.
_JOINERS = re.compile(r"(?!^[.-]|-$)(?:(?<!\d)[-‐–—\s_.,:/\"“”]+|[-‐–—\s_.,:/\"“”]+(?!\d))")
_NUMBER = re.compile(r"\d+|[ivx]{2,4}")
_FILLERS = frozenset(["n", "of", "the", "for", "to", "in", "on", "a"])
_AMERICAN = [
    (re.compile(british), american)
    for british, american in (
        (r"(?<=\w{3})our(?=$|s$|ed$|ing|ite|ful|less|hood|abl|al|ist|er|y$)", "or"),
        (r"(?<=\w{3})([iy])s(?=e[sdr]?$|ers$|ing$|ation|able$)", r"\1z"),
        (r"(?<=\w\w[tb])re(?=s?$)", "er"),
        (r"(?<=\w{3})ogue(?=s?$)", "og"),
        (r"(?<=\w{3})ence(?=s?$)", "ense"),
        (r"(?<=\w{3}e)ll(?=ing|ed$|ers?$|ors?$|ous$)", "l"),
        (r"(?<=gram)me(?=s?$)", ""),
        (r"(?<=[a-z])[ao]e(?=[a-z]{3})", "e"),
        (r"^grey", "gray"),
        (r"^scep", "skep"),
        (r"^sulph", "sulf"),
        (r"^aeroplane", "airplane"),
        (r"^aluminium", "aluminum"),
        (r"^jewellery", "jewelry"),
        (r"^tyre(?=s?$)", "tire"),
        (r"^cosy$", "cozy"),
    )
]
_MAYBE_BRITISH = re.compile("|".join(pattern.pattern for pattern, _ in _AMERICAN))
_SINGULAR = (
    (re.compile(r"(?<=\w\w[^s\d])s$"), ""),
    (re.compile(r"(?<=\w\w[sxzo])es$|(?<=\w[cs]h)es$"), ""),
    (re.compile(r"(?<=\w\w)ies$"), "y"),
    (re.compile(r"(?<=\w\w)ves$"), "f"),
    (re.compile(r"(?<=\w\w)ves$"), "fe"),
)


def words(name: str) -> list[str]:
    """Without case, accents, and what joins them."""
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", _UNSEEN.sub("", name.casefold())))
    if not any(map(str.isalnum, plain)):
        return [plain]
    parts = _JOINERS.sub("\0", re.sub("['’`]|^#(?=[a-z])", "", plain).translate(_LETTERS)).split("\0")
    return ["n" if word == "and" else word for word in parts if word] or [plain]


class TagNames:
    """The names of the tags, and the pairs that their spelling suggests."""

    def __init__(self, names: Sequence[str], most_used_first: Iterable[int]) -> None:
        self._names, self._order = names, list(most_used_first)
        self.words = list(map(words, names))
        self._initials, self._letters = list(map(_initials, self.words)), list(map("".join, self.words))
        self._known = {word for name in self.words for word in name}

    def pairs(self) -> dict[Pair, Likeness]:
        """Each with its surest link. Among names that differ only in punctuation, the most used stands for all."""
        found: dict[Pair, Likeness] = {}
        for one, other, link in self._linked():
            if one != other:
                pair = min(one, other), max(one, other)
                found[pair] = min(link, found.get(pair, link))
        return found

    def _linked(self) -> Iterator[tuple[int, int, Likeness]]:
        shown: dict[str, int] = {}
        plain: dict[str, int] = {}
        american: dict[str, int] = {}
        for tag in self._order:
            seen = unicodedata.normalize("NFC", _UNSEEN.sub("", self._names[tag].replace("İ", "I")))
            if (first := shown.setdefault(seen, tag)) != tag:
                yield tag, first, Likeness.UNSEEN
            elif (first := plain.setdefault(self._letters[tag], tag)) != tag:
                yield tag, first, Likeness.SPELLING
            else:
                yield tag, american.setdefault("".join(map(_american, self.words[tag])), tag), Likeness.BRITISH
        for tag in american.values():
            for singular in _singulars(self.words[tag]):
                yield tag, american.get(singular, tag), Likeness.PLURAL
        yield from self._typos(plain)
        yield from self._abbreviations(plain)

    def _typos(self, plain: dict[str, int]) -> Iterator[tuple[int, int, Likeness]]:
        by_length = defaultdict(list)
        for name in plain:
            by_length[len(name)].append(name)
        for length in _TYPO_LENGTHS:
            for one, other in _one_edit_apart(by_length[length], by_length[length - 1]):
                if (link := _typo(self.words[plain[one]], self.words[plain[other]])) is not Likeness.NONE:
                    yield plain[one], plain[other], link

    def _abbreviations(self, plain: dict[str, int]) -> Iterator[tuple[int, int, Likeness]]:
        """A short name is paired with the most used of the names that it could stand for."""
        longer: dict[str, list[int]] = defaultdict(list)
        leaders: dict[str, list[int]] = defaultdict(list)
        for name, tag in plain.items():
            for short in dict.fromkeys((*self._initials[tag], *(name[:end] for end in range(2, 8)))):
                if short != name and short in plain and len(longer[short]) < _CROWD:
                    longer[short].append(tag)
            if len(leaders[name[:1]]) < _SKELETONS:
                leaders[name[:1]].append(tag)
        for name, tag in plain.items():
            for other in (*longer.get(name, ()), *(leaders[name[0]] if _is_skeleton(name) else ())):
                if (link := self.abbreviation(tag, other)) is not Likeness.NONE:
                    yield tag, other, link

    def abbreviation(self, one: int, other: int) -> Likeness:
        """Whether either name could stand for the other."""
        if len(self._letters[one]) > len(self._letters[other]):
            one, other = other, one
        short, long, letters = self.words[one], self.words[other], self._letters[one]
        if letters in self._initials[other]:
            return Likeness.INITIALS if len(letters) > 2 else Likeness.TWO_INITIALS
        if len(short) != len(long) or letters[:1] != long[0][:1] or short == long:
            return Likeness.NONE
        if not all(a == b or self._shortens(a, b) for a, b in zip(short, long, strict=True)):
            return Likeness.NONE
        return Likeness.INITIALS if len(short) > 1 else Likeness.SHORTENED

    def _shortens(self, short: str, long: str) -> bool:
        """To its start, as in config and docs, or to its first letter and some consonants, as in js and mgmt."""
        if len(short) < 2 or len(long) <= len(short) or not (short + long).isalpha():
            return False
        start = short.removesuffix("s") if len(short) > 3 else short
        if long.startswith(start):  # with a short ending or a second word, it is another word: japanese, spaceship
            return len(long) >= len(start) + 4 and (len(start) < 4 or long[len(start) :] not in self._known)
        rest = iter(long[1:])
        return short[0] == long[0] and _is_skeleton(short) and all(letter in rest for letter in short[1:])


def _is_skeleton(word: str) -> bool:
    return bool(re.fullmatch("[a-z][b-df-hj-np-tv-z]{1,4}", word))


def _american(word: str) -> str:
    if _MAYBE_BRITISH.search(word):
        for british, american in _AMERICAN:
            word = british.sub(american, word)
    return word


def _singulars(words: list[str]) -> Iterator[str]:
    if words[-1].endswith("s"):
        start, last = "".join(map(_american, words[:-1])), _american(words[-1])
        yield from (ending.sub(singular, start + last) for ending, singular in _SINGULAR if ending.search(start + last))


def _one_edit_apart(names: list[str], shorter: list[str]) -> Iterator[tuple[str, str]]:
    """Two names that are one edit apart become equal when a letter is left out of one, or of each."""
    groups = defaultdict(list, {name: [name] for name in shorter})
    for name in names:
        for rest in dict.fromkeys(name[:i] + name[i + 1 :] for i in range(len(name))):
            groups[rest].append(name)
    for group in groups.values():
        if 1 < len(group) <= _CROWD:
            yield from (pair for pair in combinations(group, 2) if OSA.distance(*pair, score_cutoff=1) == 1)


def _typo(one: list[str], other: list[str]) -> Likeness:
    """The edit must lie inside a long word. At its start or end it makes another word: gambia, zambia, zambian."""
    changed = [(a, b) for a, b in zip(one, other, strict=False) if a != b]
    if len(one) != len(other) or len(changed) != 1:
        return Likeness.NONE
    short, long = sorted(changed[0], key=len)
    at = Prefix.similarity(short, long)
    if len(long) not in _TYPO_LENGTHS or not (short + long).isalpha() or not at:
        return Likeness.NONE
    if sorted(short) == sorted(long) or (len(short) < len(long) and long[at] == long[at - 1]):
        return Likeness.SLIP
    return Likeness.NONE if at == len(long) - 1 else Likeness.SLIP if len(long) >= _LONG_WORD else Likeness.TYPO


def _initials(words: list[str]) -> list[str]:
    """With and without the small words, and with numbers whole; and i18n for internationalization."""
    if len(words) == 1:
        return [f"{word[0]}{len(word) - 2}{word[-1]}" for word in words if len(word) > 5]
    if not words[0][0].isalpha():
        return []
    letters = [word if _NUMBER.fullmatch(word) else word[0] for word in words]
    main = [letter for letter, word in zip(letters, words, strict=True) if word not in _FILLERS]
    return ["".join(some) for some in (letters, main) if len(some) > 1]
