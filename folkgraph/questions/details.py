"""What a page says about single names: whether they exist, and the plain counts behind a score."""

from collections.abc import Iterable, Mapping, Sequence
from typing import cast

import numpy as np
from numpy.typing import NDArray

from folkgraph.data.changes import Changed
from folkgraph.data.scored import best
from folkgraph.data.vocabulary import Vocabulary
from folkgraph.questions.answers import Node, Spelling, Spellings, Standing, Tie
from folkgraph.questions.documents import nodes
from folkgraph.ranking.results import Ranking
from folkgraph.settings import KINDS, Kind

_CLOSEST = 3  # of each other kind
# No assignment holds two of one kind, so those are compared by what they have in common.
_IN_COMMON: dict[Kind, Kind] = {"tag": "resource", "user": "resource", "resource": "tag"}


def names_document(changed: Changed, aliases: Mapping[str, str], names: Mapping[Kind, Sequence[str]]) -> Spellings:
    """Whether each name is known, and if so how it is stored. The order is that of `names`."""
    vocabulary = Vocabulary.of(changed, aliases)

    def entry(kind: Kind, name: str) -> Spelling:
        if (id_ := vocabulary.find(kind, name)) is None:
            return {"kind": kind, "name": name, "known": False}
        known = cast(Spelling, {**_node(vocabulary, kind, id_), "known": True})
        if kind == "resource" and (text := changed.captions_of(np.array([id_]))[0][1]):
            known["text"] = text
        return known

    return {"names": [entry(kind, name) for kind, some in names.items() for name in some]}


def counts_document(ranking: Ranking, kind: Kind, name: str, neighbours: Iterable[tuple[Kind, str]]) -> Standing:
    """Where a node stands within its kind, and what ties it to the seeds and to some neighbours.

    A `count` is of the assignments that hold both. For two tags or two users it is of the resources that they have
    in common, and for two resources of the tags. `closest` are those that share the most assignments with the node.
    """
    data, find = ranking.solved.source.data, ranking.vocabulary.require
    id_ = find(kind, name)
    own = data.ids(kind) == id_
    with_each = {
        other: np.bincount(data.ids(other)[own], minlength=len(data.names(other))) for other in KINDS if other != kind
    }

    def tie(other: Kind, other_id: int) -> Tie:
        if other == kind:
            theirs = np.unique(data.ids(_IN_COMMON[kind])[data.ids(kind) == other_id])
            count = np.count_nonzero(with_each[_IN_COMMON[kind]][theirs])
        else:
            count = with_each[other][other_id]
        return {**_node(ranking.vocabulary, other, other_id), "count": int(count)}

    def position(scores: NDArray[np.number]) -> int:
        return 1 + int(np.count_nonzero(scores > scores[id_]) + np.count_nonzero(scores[:id_] == scores[id_]))

    others = [(seed.kind, seed.id) for seed in ranking.named] + [(each, find(each, text)) for each, text in neighbours]
    closest = [
        (other, int(each))
        for other, counts in with_each.items()
        for each in best(np.where(counts, counts, -np.inf), _CLOSEST)
    ]
    return {
        "position": position(ranking.scores(kind)),
        "degree_position": position(np.bincount(data.ids(kind))),
        "assignments": int(own.sum()),
        "shared": [tie(*other) for other in dict.fromkeys(others) if other != (kind, id_)],
        "closest": [tie(*other) for other in closest],
    }


def _node(vocabulary: Vocabulary, kind: Kind, id_: int) -> Node:
    return nodes(vocabulary, [(kind, vocabulary.names(kind)[id_])])[0]
