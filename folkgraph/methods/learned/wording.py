"""The features that come from a post's words, beyond what the text index says to every method."""

import numpy as np
from numpy.typing import NDArray

from folkgraph.data.names import Ids
from folkgraph.methods.learned.history import leaders
from folkgraph.ranking.seeds import tag_weights
from folkgraph.ranking.tables import Tables
from folkgraph.text import evidence, regression, vectors
from folkgraph.text.index import LISTED, Match
from folkgraph.text.numbering import empty_numbering
from folkgraph.text.vectors import Sparse
from folkgraph.text.words import Words, stems

SEED, LINEAR, NAME_SHARE = range(evidence.COLUMNS, evidence.COLUMNS + 3)
COLUMNS = evidence.COLUMNS + 3
RANKED = [evidence.VOTE, evidence.LIFT, evidence.CERTAINTY, SEED, LINEAR]
_CANDIDATES = {SEED: 20, LINEAR: 12, NAME_SHARE: 6}
_ENTRIES_READ = 50_000


class WordFeatures:
    def __init__(self, tables: Tables) -> None:
        base, tags, self._overall = tables.base, tables.data.tags, tables.matcher.overall
        self._linear = base.kept(_linear_model, lambda: _linear_model(base))
        self._current_tags = tables.changed.numbering("tag").of_earlier
        # From the stem of a word to the tags that have it in their names, and its share of each name.
        found = stems(Words.of_titles(tags.array.to_pylist()))
        self._stems = empty_numbering(len(found[0]))
        names = vectors.counted(*found, self._stems, 0)
        uses = np.bincount(names.columns)
        vectors.weigh(names, (uses**-0.25).astype(np.float32))
        names = Sparse(names.starts, names.columns, names.weights**2)
        self._named = vectors.transposed(names, tables.counts.popular, np.append(0, uses.clip(0, LISTED).cumsum()))

    def evidence(self, match: Match) -> tuple[Ids, NDArray[np.float32]]:
        """Tags, and a row for each: the match's columns, and then this module's."""
        _, own, counts = vectors.counted(*stems(match.words), self._stems, -1)
        strengths = np.minimum(counts[own >= 0] / np.float32(vectors.TITLE_COUNTS**0.5), 1)
        named, shares = vectors.combined(self._named, own[own >= 0], strengths, _ENTRIES_READ)
        # The model is the base's, so it lacks the terms that came since, and may score tags that have no evidence now.
        known = match.vector.terms < len(self._linear.starts) - 1
        scored, sums = vectors.combined(
            self._linear, match.vector.terms[known], match.vector.weights[known], _ENTRIES_READ
        )
        tags, scored = np.union1d(match.tags, named), self._current_tags[scored]
        table, rows = np.zeros((len(tags), COLUMNS), np.float32), tags.searchsorted(match.tags)
        table[rows, :SEED], table[rows, SEED], table[:, LINEAR] = (
            match.evidence,
            tag_weights(match),
            self._overall[tags],
        )
        places = tags.searchsorted(scored)
        listed = tags.searchsorted(scored, "right") > places
        table[places[listed], LINEAR] += sums[listed]
        table[tags.searchsorted(named), NAME_SHARE] = shares
        return tags, table


def _linear_model(tables: Tables) -> Sparse:
    order = np.argsort(tables.counts.resource_times, kind="stable").astype(np.int32)
    (weights,) = tables.text_arrays("linear", lambda: [regression.fitted(tables.text, order).weights])
    return tables.text.of_terms._replace(weights=weights)


def leading_rows(table: NDArray[np.float32]) -> NDArray[np.bool_]:
    """The tags that are mentioned, and the best few by each of the scores."""
    chosen = table[:, evidence.MENTIONS] > 0
    for column, count in _CANDIDATES.items():
        leaders(table[:, column].astype(np.float64), count, chosen)
    return chosen
