"""Names for the letters typed so far, best first."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from folkgraph.data.folksonomy import Folksonomy
from folkgraph.data.names import as_mask
from folkgraph.data.scored import Scored
from folkgraph.settings import Kind

_PAGE = 16_384


class Completion:
    """Reads one kind's names and titles a page at a time in the order of their scores, until it has enough."""

    def __init__(self, data: Folksonomy, kind: Kind, scores: NDArray[np.floating]) -> None:
        self._data, self._kind, self._scores = data, kind, scores
        self._order = np.argsort(-scores, kind="stable")
        self._pages: dict[int, pa.Array] = {}

    def complete(self, text: str, k: int) -> list[Scored]:
        """Those with a word that starts with `text`, whatever its case and accents.

        The name that is `text` itself is always among them, since typing on could never bring it up.
        """
        wanted = _folded(pa.array([" ".join(text.split())], pa.large_string()))[0].as_py()
        # Only ASCII letters and digits continue a word, so scripts without spaces match anywhere.
        pattern = r"(^|[^a-z0-9])" + re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", wanted)
        ids: list[int] = []
        for first in range(0, len(self._order), _PAGE):
            labels = self._page(first)
            holding = np.flatnonzero(as_mask(pc.match_substring(labels, wanted)))
            if wanted[:1].isascii() and wanted[:1].isalnum():
                holding = holding[as_mask(pc.match_substring_regex(labels.take(holding), pattern))]
            ids += self._order[first + holding[: k - len(ids)]].tolist()
            if len(ids) == k:
                break
        if (exact := self._data.find(self._kind, text)) is not None and exact not in ids:
            ids = sorted([*ids[: k - 1], exact], key=lambda id_: (-self._scores[id_], id_))
        return list(map(Scored, self._data.names(self._kind).take(ids), self._scores[ids].tolist()))

    def _page(self, first: int) -> pa.Array:
        if first not in self._pages:
            ids = self._order[first : first + _PAGE]
            labels = self._data.names(self._kind).array.take(ids)
            if self._kind == "resource" and self._data.titles is not None:
                between = pa.scalar("\n", pa.large_string())
                labels = pc.binary_join_element_wise(self._data.titles.take(ids).fill_null(""), labels, between)
            self._pages[first] = _folded(labels)
        return self._pages[first]


def _folded(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(pc.utf8_lower(pc.utf8_normalize(texts, "NFKD")), r"[\x{300}-\x{36f}]", "")
