"""Why a description points to a tag, in its own words."""

import re
from dataclasses import dataclass

import numpy as np

from folkgraph.data.scored import Scored, best
from folkgraph.data.vocabulary import Vocabulary
from folkgraph.text import evidence
from folkgraph.text.index import Match, Matcher
from folkgraph.text.words import LONGEST, Description, Words

_NAMED = 3  # words, and similar resources
_LEAST_SHARE = 0.15  # of the strongest word's part
_PLACES = {"title": evidence.TITLE_MENTION, "address": evidence.ADDRESS_MENTION, "text": evidence.TEXT_MENTION}


@dataclass(frozen=True)
class TextReason:
    """Why a description points to a tag."""

    mentioned_in: tuple[str, ...]  # "title", "address" or "text": where the tag itself is named
    words: tuple[str, ...]  # those that most often came with the tag, strongest first
    host: str | None  # the address's host, if other resources from there have the tag
    similar: tuple[Scored, ...]  # the most similar resources that have the tag, each with its cosine


def text_reasons(index: Matcher, vocabulary: Vocabulary, match: Match, tags: list[int]) -> list[TextReason]:
    title, host, path, text = (field[:most] for field, most in zip(match.description.fields(), LONGEST, strict=True))
    (terms, weights), (of_terms, tags_of), overall = match.vector, index.grounds(match), index.overall
    words: dict[str, str] = {}
    for word in re.findall(r"[^\s.,;:!?()\[\]{}\"“”«»/|=&_。、，]+", f"{title} {text} {path.replace('-', ' ')}"):
        words.setdefault(word.lower(), word)
    spelled = list(words.values())
    own_terms = [np.isin(terms, index.vector(Words.of([Description(word)])).terms) for word in spelled]

    def reason(tag: int) -> TextReason:
        row = match.evidence[match.tags == tag].sum(axis=0)
        shares = np.array([given[columns == tag].sum() for columns, given in map(of_terms.row, range(len(terms)))])
        lifts = weights * shares * np.log(np.maximum(shares / max(overall[tag], 1e-9), 1))
        parts = np.array([lifts[own].sum() for own in own_terms])
        strongest = best(np.where(parts > _LEAST_SHARE * parts.max(initial=0), parts, -np.inf), _NAMED)
        similar = [place for place in range(len(match.similar.resources)) if tag in tags_of.row(place)[0]][:_NAMED]
        names = vocabulary.resources.take(match.similar.resources[similar])
        return TextReason(
            tuple(place for place, column in _PLACES.items() if row[column]),
            tuple(spelled[place] for place in strongest),
            host if row[evidence.HOST_SHARE] > overall[tag] else None,
            tuple(map(Scored, names, match.similar.cosines[similar].tolist())),
        )

    return list(map(reason, tags))
