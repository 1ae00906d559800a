"""What a description's terms, mentions and similar resources say about each tag, as columns of one table."""

import numpy as np

from folkgraph.compiler import inlined, kernel
from folkgraph.data.names import Ids
from folkgraph.text.mentions import IN_ADDRESS, IN_TEXT, Mentions
from folkgraph.text.numbering import Numbering, empty_numbering, number_of, numbered
from folkgraph.text.shares import UNSEEN_USES
from folkgraph.text.vectors import Sparse, Weights
from folkgraph.text.words import TITLE, Offsets, Words, host_term, pair

(
    VOTE,  # the similar resources' vote, by squared similarity
    CLOSE_VOTE,  # the same, led by the closest few
    CLOSEST,  # the similarity of the closest that has the tag
    LIFT,  # Σ weight · P · log(P / the tag's overall share), for P = P(tag | term)
    CERTAINTY,  # Σ weight · P²
    LIKELIEST,  # the highest P
    LIKELIEST_RARE,  # the highest weight · P
    HOST_SHARE,
    HOST_LATELY,
    TITLE_MENTION,  # how often such a mention was right
    ADDRESS_MENTION,
    TEXT_MENTION,
    MENTIONS,  # the number of places
    TITLE_SHARE,  # of the title's words
) = range(14)
COLUMNS = 14

_USUAL_CASES = 3  # what is usual for a tag counts as so many cases beside a word
_LATELY = 10  # resources of a host


@inlined
def _row(table: Numbering, tags: Ids, tag: int) -> int:
    """The last entry of `tags` counts the rows."""
    row = numbered(table, np.uint64(tag + 1), tags[-1])
    tags[row], tags[-1] = tag, max(tags[-1], row + 1)
    return row


@inlined
def _entries(rows: Sparse, chosen: Ids) -> int:
    entries = 0
    for place in range(len(chosen)):
        entries += rows.starts[chosen[place] + 1] - rows.starts[chosen[place]]
    return entries


@kernel
def _in_context(
    numbering: Numbering, listed: Offsets, of_terms: Sparse, words: Words, tag: int, first: int, end: int, usual: float
) -> float:
    """How often a title's mention was right beside the same word: "to go" and "go back" are seldom the language."""
    right = usual
    for word in (first - 1, end - 1):
        if word < 0 or word + 2 > words.firsts[TITLE + 1]:
            continue
        term = number_of(numbering, pair(words, word))
        if term >= 0:
            seen, share = listed[term + 1] - listed[term], 0.0
            for entry in range(of_terms.starts[term], of_terms.starts[term + 1]):
                share += of_terms.weights[entry] * (of_terms.columns[entry] == tag)
            here = (share * (seen + UNSEEN_USES) + _USUAL_CASES * usual) / (seen + _USUAL_CASES)
            right = here if abs(here - usual) > abs(right - usual) else right
    return right


@kernel
def newest_of_host(numbering: Numbering, listed: Offsets, resources: Ids, words: Words) -> Ids:
    """`listed` and `resources` are the starts and the columns of the postings."""
    host = number_of(numbering, host_term(words))
    return resources[listed[max(host, 0)] : listed[host + 1]][:_LATELY].copy()


@kernel
def evidence(
    numbering: Numbering,
    listed: Offsets,
    tags_of: Sparse,
    of_terms: Sparse,
    overall: Weights,
    words: Words,
    terms: Ids,
    weights: Weights,
    similar: Ids,
    cosines: Weights,
    lately: Ids,
    found: Mentions,
    reliability: Weights,
) -> tuple[Ids, Weights]:
    """From the tables of a `TextIndex` and one description: the tags that have any evidence, and a row for each.

    `lately` are the newest resources of its host, and `reliability` has a number for each mention.
    """
    host = number_of(numbering, host_term(words))
    most = _entries(of_terms, terms) + _entries(tags_of, similar) + _entries(tags_of, lately) + len(found.tags)
    most = min(most, len(overall))
    table, tags, values = empty_numbering(most), np.zeros(most + 1, np.int32), np.zeros((most, COLUMNS), np.float32)
    for term, weight in zip(terms, weights):  # noqa: B905, as Numba takes no `strict`
        for entry in range(of_terms.starts[term], of_terms.starts[term + 1]):
            tag, share = of_terms.columns[entry], of_terms.weights[entry]
            row = values[_row(table, tags, tag)]
            if share > overall[tag]:
                row[LIFT] += weight * share * np.log(share / overall[tag])
            row[CERTAINTY] += weight * share * share
            row[LIKELIEST], row[LIKELIEST_RARE] = max(row[LIKELIEST], share), max(row[LIKELIEST_RARE], weight * share)
            row[HOST_SHARE] += share * (term == host)
    mild, sharp = cosines**2, cosines**6
    mild, sharp = mild / (mild.sum() + 0.02), sharp / (sharp.sum() + 1e-6)
    for place, resource in enumerate(similar):
        for entry in range(tags_of.starts[resource], tags_of.starts[resource + 1]):
            row, share = values[_row(table, tags, tags_of.columns[entry])], tags_of.weights[entry]
            row[VOTE] += mild[place] * share
            row[CLOSE_VOTE] += sharp[place] * share
            row[CLOSEST] = max(row[CLOSEST], cosines[place] * share)
    for resource in lately:
        for entry in range(tags_of.starts[resource], tags_of.starts[resource + 1]):
            values[_row(table, tags, tags_of.columns[entry]), HOST_LATELY] += tags_of.weights[entry] / (len(lately) + 1)
    for entry, tag in enumerate(found.tags):
        row, place = values[_row(table, tags, tag)], found.places[entry]
        column = TEXT_MENTION if place == IN_TEXT else ADDRESS_MENTION if place == IN_ADDRESS else TITLE_MENTION
        right, first, end = reliability[entry], found.firsts[entry], found.ends[entry]
        if column == TITLE_MENTION:
            right = _in_context(numbering, listed, of_terms, words, tag, first, end, right)
            # Where the word seems to have another sense, it says that much less as a term too.
            row[LIFT : LIKELIEST_RARE + 1] *= min(1.0, right / reliability[entry])
            row[TITLE_SHARE] = max(row[TITLE_SHARE], (end - first) / words.firsts[TITLE + 1])
        row[column], row[MENTIONS] = max(row[column], right), row[MENTIONS] + 1
    return tags[: tags[-1]], values[: tags[-1]]
