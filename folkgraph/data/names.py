"""Names: how they are normalised, and how they map to numbers and back."""

import unicodedata
from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from folkgraph.settings import Kind

Ids = NDArray[np.int32]


def normalise(name: str, kind: Kind, *, keep_case: bool = False) -> str:
    """Trim; in a tag also join runs of white space and lower-case; then Unicode NFC."""
    if kind == "tag":
        name = " ".join((name if keep_case else name.lower()).split())
    return unicodedata.normalize("NFC", name.strip())


class Names:
    """Distinct names in code point order. A name's position is its id, so ordering by id is ordering by name."""

    def __init__(self, array: pa.LargeStringArray) -> None:
        self.array = array

    @classmethod
    def encode(cls, column: pa.Array) -> tuple["Names", Ids]:
        """The distinct values of a column of strings, and each row's id among them."""
        encoded = pc.dictionary_encode(column.cast(pa.large_string()))
        order = pc.sort_indices(encoded.dictionary).to_numpy()
        ids = np.empty(len(order), np.int32)
        ids[order] = np.arange(len(order), dtype=np.int32)
        return cls(encoded.dictionary.take(order)), ids[encoded.indices.to_numpy()]

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, position: int) -> str:
        name: str = self.array[position].as_py()
        return name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Names) and bool(self.array.equals(other.array))

    def find(self, name: str) -> int | None:
        """The id of a normalised name."""
        position = bisect_left(self, name)
        return position if position < len(self) and self[position] == name else None

    def take(self, ids: Sequence[int] | NDArray[np.integer]) -> list[str]:
        names: list[str] = self.array.take(np.asarray(ids, np.int64)).to_pylist()
        return names
