"""Names: how they are normalised, and how they map to numbers and back."""

import hashlib
import os
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from folkgraph.settings import Kind

Ids = NDArray[np.int32]
Mask = NDArray[np.bool_]
Arrays = Sequence[NDArray[Any]]


def normalise(name: str, kind: Kind, *, keep_case: bool = False) -> str:
    """Trim; in a tag also join runs of white space and lower-case; then Unicode NFC."""
    if kind == "tag":
        name = " ".join((name if keep_case else name.lower()).split())
    return unicodedata.normalize("NFC", name.strip())


def normalise_all(names: pa.Array | pa.ChunkedArray, kind: Kind, *, keep_case: bool = False) -> pa.LargeStringArray:
    """`normalise` for a column of strings. Nulls stay null. Only names that might change reach Python."""
    names = names.cast(pa.large_string())
    if isinstance(names, pa.ChunkedArray):
        names = names.combine_chunks()
    if kind == "tag":
        names = names if keep_case else pc.ascii_lower(names)
        normal = pc.match_substring_regex(names, r"^[!-~]+( [!-~]+)*$")
    else:
        trimmed = pc.ascii_trim(names, " \t\n\v\f\r\x1c\x1d\x1e\x1f")
        names, normal = trimmed, pc.string_is_ascii(trimmed)
    doubtful = pc.invert(normal).fill_null(False)
    if not doubtful.true_count:
        return names
    changed = [normalise(name, kind, keep_case=keep_case) for name in names.filter(doubtful).to_pylist()]
    return pc.replace_with_mask(names, doubtful, pa.array(changed, pa.large_string()))


def as_mask(flags: pa.Array | pa.ChunkedArray) -> Mask:
    """Arrow's booleans as NumPy's, with null as false."""
    return np.asarray(flags.fill_null(False), bool)


def offsets_and_bytes(strings: pa.LargeStringArray) -> tuple[NDArray[np.int64], NDArray[np.uint8]]:
    """String i is the UTF-8 from `offsets[i]` up to `offsets[i + 1]`. Nothing is copied."""
    _, offsets, text = strings.buffers()
    ends = np.frombuffer(offsets, np.int64)[strings.offset :][: len(strings) + 1]
    return ends, np.frombuffer(text, np.uint8)[: ends[-1]]


def _ascending(strings: pa.LargeStringArray) -> NDArray[np.intp]:
    """An argsort. Eight bytes after the prefix that all share sort as integers, and only their ties as strings."""
    raw = strings.view(pa.large_binary())
    shared = len(os.path.commonprefix(list(pc.min_max(raw).as_py().values())))  # noqa: RUF071, as these are no paths
    heads = pc.ascii_rpad(pc.binary_slice(raw, shared, shared + 8).view(pa.large_string()), 8, "\0")
    keys = offsets_and_bytes(heads)[1].view(">u8").astype(np.uint64)
    order = keys.argsort()
    keys = keys[order]
    same = keys[:-1] == keys[1:]
    tied = np.flatnonzero(np.append(same, False) | np.append(False, same))
    order[tied] = order[tied][pc.sort_indices(strings.take(order[tied])).to_numpy()]
    return order


class Names:
    """Distinct names in code point order. A name's position is its id, so ordering by id is ordering by name."""

    def __init__(self, array: pa.LargeStringArray) -> None:
        self.array = array

    @classmethod
    def encode(cls, column: pa.Array) -> tuple["Names", Ids]:
        """The distinct values of a column of strings, and each row's id among them."""
        encoded = pc.dictionary_encode(column.cast(pa.large_string()))
        rows = encoded.indices.to_numpy()
        names, ids = cls.used(encoded.dictionary, rows)
        return names, ids[rows]

    @classmethod
    def used(cls, strings: pa.Array, positions: NDArray[np.integer]) -> tuple["Names", Ids]:
        """The strings at some positions, and each string's id among them (-1 at other positions)."""
        strings = strings.cast(pa.large_string())
        if isinstance(strings, pa.ChunkedArray):
            strings = strings.combine_chunks()
        ids = np.full(len(strings), -1, np.int32)
        wanted = np.zeros(len(strings), bool)
        wanted[positions] = True
        order = np.flatnonzero(wanted)
        if len(order) < len(strings):
            strings = strings.take(order)
        distinct = np.ones(len(order), bool)
        if pc.less(strings[:-1], strings[1:]).false_count:
            ascending = _ascending(strings)
            strings, order = strings.take(ascending), order[ascending]
            distinct[1:] = as_mask(pc.not_equal(strings[:-1], strings[1:]))
        ids[order] = np.cumsum(distinct, dtype=np.int32) - 1
        return cls(strings if distinct.all() else strings.filter(distinct)), ids

    def __reduce__(self) -> tuple[Any, ...]:
        return Names, (self.array,)  # or the cached views would be pickled as copies

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, position: int) -> str:
        name: str = self.array[position].as_py()
        return name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Names) and bool(self.array.equals(other.array))

    @cached_property
    def buffers(self) -> tuple[NDArray[np.int64], NDArray[np.uint8]]:
        return offsets_and_bytes(self.array)

    def find(self, name: str) -> int | None:
        """The id of a normalised name."""
        position, found = self.place(name)
        return position if found else None

    def place(self, name: str) -> tuple[int, bool]:
        """How many names sort before this one, and whether it is here."""
        offsets, text = (buffer.data for buffer in self.buffers)  # several times faster than Arrow's scalars

        def stored(position: int) -> bytes:
            return text[offsets[position] : offsets[position + 1]].tobytes()

        wanted = name.encode(errors="surrogatepass")
        position = bisect_left(range(len(self)), wanted, key=stored)
        return position, position < len(self) and stored(position) == wanted

    def find_all(self, names: pa.Array | pa.ChunkedArray | Sequence[str]) -> Ids:
        """The ids of normalised names, with -1 for those that are absent."""
        if not isinstance(names, pa.Array | pa.ChunkedArray):
            names = pa.array(names, pa.large_string())
        if len(names) * 200 < len(self):  # a few binary searches cost less than hashing every name
            found = (None if name is None else self.find(name) for name in names.to_pylist())
            return np.array([-1 if position is None else position for position in found], np.int32)
        return np.array(pc.index_in(names.cast(pa.large_string()), self.array).fill_null(-1), np.int32)

    def take(self, ids: Sequence[int] | NDArray[np.integer]) -> list[str]:
        if len(ids) < 64:
            offsets, text = (buffer.data for buffer in self.buffers)
            return [str(text[offsets[id_] : offsets[id_ + 1]], "utf-8") for id_ in np.asarray(ids, np.int64).tolist()]
        names: list[str] = self.array.take(np.asarray(ids, np.int64)).to_pylist()
        return names


def fingerprint(kinds: Sequence[Names], of_assignments: int) -> str:
    """Of the users, tags and resources, and of the `Triples.digest` of their assignments."""
    digest = hashlib.sha256(b"%d " % of_assignments)
    for offsets, text in (names.buffers for names in kinds):
        digest.update(np.array(len(offsets) - 1, "<i8").data)
        digest.update(np.diff(offsets).astype("<i8").data)
        digest.update(text[offsets[0] :].data)
    return digest.hexdigest()
