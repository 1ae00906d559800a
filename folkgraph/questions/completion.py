"""Names for the letters typed so far, best first."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from folkgraph.data.changes import Changed
from folkgraph.data.folksonomy import Folksonomy
from folkgraph.data.names import Names, as_mask, normalise, offsets_and_bytes
from folkgraph.data.scored import Scored, best
from folkgraph.settings import Kind

_PAGE = 16_384
_SPARE = 20  # more names to choose from after a change, which moves every rank a little
_WORDS, _LETTERS = 20, 200  # of a longer text or word, the rest is not looked for
_BYTES_A_LETTER = 4  # the most in UTF-8
# Letters that Unicode does not take apart into a plain letter and an accent.
_PLAIN = dict(zip("øłđðħıŧŋæœþ", [*"olddhitn", "ae", "oe", "th"], strict=True))


class _Folding(dict[int, str]):
    """For `str.translate`: a letter loses its case and accents, white space is " ", and all else is "-"."""

    def __missing__(self, code: int) -> str:
        parts = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", chr(code)).casefold())
        self[code] = "".join(
            _PLAIN.get(part, part) if unicodedata.category(part)[0] in "LNM" else " " if part.isspace() else "-"
            for part in parts
        )
        return self[code]


_FOLDING = _Folding()
_ASCII_FOLDING = "".join(map(chr, range(128))).translate(_FOLDING).encode() + bytes(range(128, 256))
_CODES = bytes(0 if byte in b" -" else 1 + byte**3 % 251 for byte in range(256))


class Completion:
    """Reads one kind's names and titles a page at a time in the order of their scores, until it has enough."""

    def __init__(
        self, kind: Kind, names: Names, titles: pa.Array | None, scores: NDArray[np.floating], *, keep_case: bool
    ) -> None:
        self._kind, self._names, self._scores, self._keep_case = kind, names, scores, keep_case
        self._columns = [names.array, *([] if titles is None else [titles.fill_null("")])]
        self._pages: dict[int, tuple[NDArray[np.intp], pa.Array, bytes]] = {}

    @classmethod
    def of(cls, data: Folksonomy, kind: Kind, scores: NDArray[np.floating]) -> "Completion":
        return cls(
            kind, data.names(kind), data.titles if kind == "resource" else None, scores, keep_case=data.keep_case
        )

    def after(self, changed: Changed, scores: NDArray[np.floating], text: str, k: int) -> list[Scored]:
        """`complete` for a later state of the data, among the names that changed and the best of the others."""
        kind, numbering = self._kind, changed.numbering(self._kind)
        touched = np.append(
            changed.gains(kind)[0], np.fromiter(changed.captions if kind == "resource" else (), np.int32)
        )
        skipped, wanted = set(touched.tolist()), 2 * k + _SPARE
        others = islice((id_ for id_ in self._found(text, wanted + len(skipped)) if id_ not in skipped), wanted)
        ids = np.unique(numbering.current(np.append(touched, np.fromiter(others, np.int32))))
        ids = ids[ids >= 0]
        names = Names(pa.array(changed.names(kind).take(ids), pa.large_string()))
        titles = (
            pa.array([title for title, _ in changed.captions_of(ids)], pa.large_string())
            if kind == "resource"
            else None
        )
        return (
            Completion(kind, names, titles, scores[ids], keep_case=self._keep_case).complete(text, k)
            if len(ids)
            else []
        )

    def complete(self, text: str, k: int) -> list[Scored]:
        """Those in which each word of `text` starts a word, in any order, whatever the case, accents and punctuation.

        What `text` spells in full comes first, since typing on could never bring it up.
        """
        ids = list(islice(self._found(text, k), k))
        return list(map(Scored, self._names.take(ids), self._scores[ids].tolist()))

    def _found(self, text: str, k: int) -> Iterator[int]:
        """At least `k`, if there are so many."""
        text = text.strip()
        named = self._names.find(normalise(text, self._kind, keep_case=self._keep_case))
        if self._kind == "user":  # the explorer shows the user 12 as "user 12"
            text = re.sub(r"(?i)^user\s+(?=\d+$)", "", text)
        if words := [word for part in text.translate(_FOLDING).split() if (word := part.strip("-"))]:
            found: Iterable[int] = chain(self._in_full(text), self._starting(words))
        else:
            found = self._holding(text, k) if text else self._starting([])
        return _once(chain([] if named is None else [named], found))

    def _in_full(self, text: str) -> list[int]:
        """Those with the same words or the same letters. The ones that also have its punctuation lead."""
        words = _words(text)
        (wanted,) = _sums(pa.array([" ".join(words)], pa.large_string()))
        longest, found = "[ -]*".join(max(words, key=len)[:_LETTERS]), []
        for column, (lengths, sums) in zip(self._columns, self._summed, strict=True):
            # Longer ones cannot be it, so the first letters typed after a change of the data stay quick.
            unsummed = np.flatnonzero((sums < 0) & (lengths <= _BYTES_A_LETTER * (len(text) + 2)))
            for first in range(0, len(unsummed), _PAGE):
                sums[unsummed[first : first + _PAGE]] = _sums(column.take(unsummed[first : first + _PAGE]))
            ids = np.flatnonzero(sums == wanted)
            ids = ids[as_mask(pc.match_substring_regex(_folded(column.take(ids)), longest))]
            for id_, label in zip(ids.tolist(), column.take(ids).to_pylist(), strict=True):
                if sorted(own := _words(label)) == sorted(words) or "".join(own) == "".join(words):
                    found.append((label != text, label.casefold() != text.casefold(), -self._scores[id_], id_))
        return [id_ for *_, id_ in sorted(found)]

    def _starting(self, words: list[str]) -> Iterator[int]:
        words = [word[:_LETTERS] for word in sorted(set(words), key=len, reverse=True)[:_WORDS]]
        for first in range(0, len(self._scores), _PAGE):
            ids, labels, letters = self._page(first)
            if all(word.replace("-", "").encode() in letters for word in words):
                for word in words:
                    starting = as_mask(pc.match_substring_regex(labels, _starts(word)))
                    ids, labels = ids[starting], labels.filter(starting)
                yield from ids.tolist()

    def _holding(self, signs: str, k: int) -> list[int]:
        """For a text with no letters, such as the band "!!!"."""
        ids: list[int] = []
        for test in (pc.equal, pc.match_substring):
            passing = np.any([as_mask(test(column, signs)) for column in self._columns], axis=0)
            ids += best(np.where(passing, self._scores, -np.inf), k).tolist()
        return ids

    @cached_property
    def _summed(self) -> list[tuple[NDArray[np.int32], NDArray[np.int32]]]:
        """For each column, its lengths in bytes and its `_sums`, which are -1 until they are needed."""
        lengths = (np.diff(offsets_and_bytes(column)[0]).astype(np.int32) for column in self._columns)
        return [(each, np.full(len(each), -1, np.int32)) for each in lengths]

    @cached_property
    def _order(self) -> NDArray[np.intp]:
        return np.argsort(-self._scores, kind="stable")

    def _page(self, first: int) -> tuple[NDArray[np.intp], pa.Array, bytes]:
        """Its ids, their folded labels, and all their letters in a row, where a missing word is quickly missed."""
        if first not in self._pages:
            ids, space = self._order[first : first + _PAGE], pa.scalar(" ", pa.large_string())
            labels = _folded(pc.binary_join_element_wise(*(column.take(ids) for column in self._columns), space))
            self._pages[first] = ids, labels, _buffers(labels)[1].translate(None, b"-")
        return self._pages[first]


def _once(ids: Iterator[int]) -> Iterator[int]:
    seen = set()
    for id_ in ids:
        if id_ not in seen:
            seen.add(id_)
            yield id_


def _words(text: str) -> list[str]:
    return text.translate(_FOLDING).replace("-", " ").split()


def _starts(word: str) -> str:
    """A pattern for a word's start, so that "acdc" finds "AC/DC", and "jay-z" finds "Jay Z"."""
    # Only ASCII letters and digits continue a word, so scripts without spaces match anywhere.
    return "(^|[^a-z0-9])" * word[0].isascii() + "[ -]*".join(map("-*".join, filter(None, word.split("-"))))


def _buffers(texts: pa.Array) -> tuple[NDArray[np.int64], bytes]:
    offsets, content = offsets_and_bytes(texts)
    return offsets - offsets[0], content[offsets[0] : offsets[-1]].tobytes()


def _folded(texts: pa.Array) -> pa.Array:
    """Only texts with more than ASCII reach Python."""
    if not len(texts):
        return texts
    offsets, content = _buffers(texts)
    folded = pa.LargeStringArray.from_buffers(
        len(texts), pa.py_buffer(offsets), pa.py_buffer(content.translate(_ASCII_FOLDING))
    )
    if content.isascii():
        return folded
    others = pc.invert(pc.string_is_ascii(texts))
    changed = [text.translate(_FOLDING) for text in texts.filter(others).to_pylist()]
    return pc.replace_with_mask(folded, others, pa.array(changed, pa.large_string()))


def _sums(texts: pa.Array) -> NDArray[np.uint16]:
    """A number for each text that depends only on its letters, and not on their order."""
    offsets, content = _buffers(_folded(texts))
    codes = np.frombuffer(content.translate(_CODES) + b"\0", np.uint8)
    sums: NDArray[np.uint16] = np.add.reduceat(codes, offsets[:-1], dtype=np.uint16) * (np.diff(offsets) > 0)
    return sums
