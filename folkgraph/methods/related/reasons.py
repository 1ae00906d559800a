"""What a result shares with the question, in tags and in words."""

import re
from typing import NamedTuple

import numpy as np

from folkgraph.data.names import Ids
from folkgraph.data.scored import best
from folkgraph.methods.related.groups import Groups, shared_taggers
from folkgraph.methods.related.results import Reason
from folkgraph.ranking.tables import Tables
from folkgraph.text.index import Vector
from folkgraph.text.words import LONGEST, Description, Words, described

_NAMED = 3  # tags, and words
_LEAST_SHARE = 0.2  # of the strongest word's part
_LEAST_PART = 0.01  # of a cosine, for a word to be named beside other reasons
_LEAST_RARITY, _FEW_USES = 2.7, 20  # a word in one resource of twenty, such as `with`, says little
_SLIGHT = re.compile("[a-z]{1,2}|[AI]")
_WORD = re.compile(r"[^\s.,;:!?()\[\]{}<>\"“”«»/|=&_*`。、，-]+")


class Profile(NamedTuple):
    """A resource, a draft or a user, as what others can share with it."""

    tags: Vector
    taggers: Ids  # rising
    words: Vector


def reasons(tables: Tables, profile: Profile, resources: Ids, *, fewest_taggers: int) -> list[Reason]:
    groups, found = Groups.of(tables), []
    counts = shared_taggers(groups.tagger_starts, groups.taggers, resources, profile.taggers)
    counts[counts < fewest_taggers] = 0
    for resource, count, description in zip(resources, counts.tolist(), described(tables.data, resources), strict=True):
        shared = _shared(profile.tags, Vector(*groups.tags.row(resource)))
        tags = tuple(tables.data.tags.take(shared.terms[best(shared.weights, _NAMED)]))
        common = _shared(profile.words, Vector(*tables.matcher.vectors_of(np.array([resource], np.int32)).row(0)))
        found.append(Reason(tags, count, _words(tables, description, common, is_all=not (tags or count))))
    return found


def _shared(one: Vector, other: Vector) -> Vector:
    """The terms of both, each with its part of their product."""
    common, here, there = np.intersect1d(one.terms, other.terms, assume_unique=True, return_indices=True)
    return Vector(common, one.weights[here] * other.weights[there])


def _words(tables: Tables, description: Description, shared: Vector, *, is_all: bool) -> tuple[str, ...]:
    """Where the text `is_all` that they share, a faint word or a part of one is named too."""
    title, host, path, text = (field[:most] for field, most in zip(description.fields(), LONGEST, strict=True))
    spellings: dict[str, str] = {}
    for word in _WORD.findall(f"{title} {text} {path} {host}"):
        spellings.setdefault(word.lower().removesuffix("s"), word)
    if not (spelled := list(spellings.values())) or not len(shared.terms):
        return ()
    rows = tables.matcher.counted(Words.of_titles(spelled))
    rows.weights[:] = rows.columns >= 0
    parts, (uses, rarity) = shared.times(rows), tables.matcher.spread(shared.terms)
    telling = shared.terms[(rarity > _LEAST_RARITY) | (uses < _FEW_USES)]
    is_whole = np.isin(np.append(rows.columns, -1)[rows.starts[:-1]], telling)  # a word's first term is itself
    is_whole &= [not _SLIGHT.fullmatch(word) for word in spelled]
    if (clear := parts * is_whole * (parts >= _LEAST_PART)).any() or not is_all:
        parts = clear
    return tuple(spelled[place] for place in best(np.where(parts > _LEAST_SHARE * parts.max(), parts, -np.inf), _NAMED))
