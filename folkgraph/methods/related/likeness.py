"""The resources that are most like a stored one or a draft.

    score = (trust · (words + 0.75 meaning) + 0.25 tags + 0.25 co-taggers) · timeliness

Each of the four is a cosine. Each proposes some candidates from a bounded look-up, and all four then score them all.
"""

from dataclasses import replace

import numpy as np

from folkgraph.data.counts import Floats
from folkgraph.data.names import Ids
from folkgraph.data.scored import best
from folkgraph.methods.related.groups import GROUPS_READ, Groups, shared_taggers, unit
from folkgraph.methods.related.reasons import Profile, reasons
from folkgraph.methods.related.results import Found, Reason
from folkgraph.ranking.queries import ABSENT, Post
from folkgraph.ranking.seeds import text_seeds
from folkgraph.ranking.tables import Tables
from folkgraph.text import vectors
from folkgraph.text.embeddings.embedder import Embedder, EmbeddingIndex
from folkgraph.text.embeddings.encoders import Vectors
from folkgraph.text.index import digest
from folkgraph.text.words import Description, Words, described

MEANING, TAGS, CO_TAGGERS = 0.75, 0.25, 0.25
NEAR, EARLIER = 0.5, 0.35  # the most that being posted close together adds, and what having been there first does
CANDIDATES = 100  # from each source, or twice k
GUESSED = 6  # tags, for a draft that has none
_ENTRIES_READ = 20_000
_SAMPLE, _FULL_AGREEMENT, _LEAST_TRUST = 200, 0.25, 0.05


def like(tables: Tables, post: Post, k: int, embedder: Embedder | None) -> Found:
    """A stored resource is read by its own title and text, unless the post gives others."""
    groups, resource, wanted = Groups.of(tables), post.resource, max(CANDIDATES, 2 * k)
    description = _description(tables, post)
    profile = _profile(tables, post, description)
    (tags, weights), taggers = profile.tags, profile.taggers[:: len(profile.taggers) // GROUPS_READ + 1].copy()
    proposed = [
        tables.matcher.similar(profile.words, wanted).resources,
        _leading(groups, groups.users + tags, weights * groups.rarity[tags], wanted),
        _leading(groups, taggers, np.ones(len(taggers)), wanted) if len(taggers) > 1 else taggers[:0],
    ]
    if embeddings := tables.embeddings(embedder) if embedder and description else None:
        embedded = embeddings.embedder.of_drafts([description])[0] if post.description else embeddings.of(resource)
        proposed.append(embeddings.similar(embedded, wanted).resources)
    candidates = np.unique(np.concatenate(proposed))
    candidates = candidates[candidates != resource]
    scores = profile.words.times(tables.matcher.vectors_of(candidates)).astype(np.float64)
    if embeddings:
        scores += MEANING * _meaning(tables, embeddings, embedded, candidates)
    scores *= trust(tables.base) if (post.typed or resource != ABSENT) and scores.any() else 1
    scores += TAGS * vectors.products(groups.tags, candidates, tags, weights)
    if resource != ABSENT:
        scores += CO_TAGGERS * _co_tagging(groups, taggers, len(profile.taggers), candidates)
        scores *= 1 + _timeliness(groups, resource, candidates) / len(profile.taggers)
    order = best(np.where(scores > 0, scores, -np.inf), k)

    def explained() -> list[Reason]:
        found = reasons(tables, profile, candidates[order], fewest_taggers=2)
        if not embeddings:
            return found
        cosines = (embeddings.of(candidates[order]) @ embedded).tolist()
        return [
            replace(why, meaning=cosine if cosine > 0 else None) for why, cosine in zip(found, cosines, strict=True)
        ]

    return Found(candidates[order], scores[order], explained)


def _description(tables: Tables, post: Post) -> Description:
    if post.resource == ABSENT:
        return post.description or Description()
    (stored,), given = described(tables.data, np.array([post.resource])), post.description or Description()
    return Description(given.title or stored.title, given.text or stored.text, stored.name)


def _profile(tables: Tables, post: Post, description: Description) -> Profile:
    groups, tags = Groups.of(tables), np.array(post.typed, np.int32)
    taggers = tags[:0] if post.resource == ABSENT else groups.taggers_of(post.resource)
    if len(tags):
        weights = unit(tags, groups.rarity[tags])
    elif post.resource != ABSENT:
        weights = unit(*groups.tags.row(post.resource))
    else:
        seeds = text_seeds(tables.matcher.match(description))[:GUESSED]
        tags = np.array([seed.id for seed in seeds], np.int32)
        weights = unit(tags, groups.rarity[tags] * [seed.weight for seed in seeds])
    return Profile(weights, taggers, tables.matcher.vector(Words.of([description])))


def _leading(groups: Groups, chosen: Ids, factors: np.ndarray, count: int) -> Ids:
    """The resources that weigh most in some groups."""
    (starts, columns, weights), resources = groups.read(chosen, _ENTRIES_READ)
    sums = np.bincount(columns, weights * factors[: len(starts) - 1].repeat(np.diff(starts)))
    return resources[best(sums.astype(np.float64, copy=False), count)]


def _meaning(tables: Tables, embeddings: EmbeddingIndex, embedded: Vectors, candidates: Ids) -> Floats:
    """Cosines without what all resources have in common, such as being about travel. A few have little in common."""
    centre = tables.kept(
        (_meaning, embeddings), lambda: embeddings.vectors.sum(axis=0) / (len(embeddings.vectors) + 20)
    )
    theirs, own = embeddings.of(candidates), embedded - centre
    cosines = (theirs - centre) @ own / (np.linalg.norm(theirs - centre, axis=1) * np.linalg.norm(own)).clip(1e-9)
    return np.where(theirs @ embedded > 0, cosines.clip(0), 0.0)


def _co_tagging(groups: Groups, sample: Ids, taggers: int, candidates: Ids) -> Floats:
    """The first person in common does not count, or one submitter would relate all that they submit."""
    shared = shared_taggers(groups.tagger_starts, groups.taggers, candidates, sample)
    cosines: Floats = (shared - 1).clip(0) * (taggers / len(sample)) / np.sqrt(taggers * groups.posts_on(candidates))
    return cosines


def _timeliness(groups: Groups, resource: int, candidates: Ids) -> Floats:
    """Distance in time is counted in resources, so that it needs no unit and equal times say nothing."""
    times, own, known = groups.times[candidates], groups.times[resource], groups.sorted_times
    between = known.searchsorted(np.maximum(times, own), "right") - known.searchsorted(np.minimum(times, own)) - 1
    nearness = 1 - np.log(between) / np.log(max(len(known) - 1, 2))
    gain: Floats = (1 + NEAR * nearness) * (1 + EARLIER * (times < own)) - 1
    return gain


def trust(tables: Tables) -> float:
    """How much text says about subjects in this data: 1 for headlines, and little for the names of bands.

    It goes by how well the tags of some resources agree with those of their nearest by text.
    """

    def measured() -> list[np.ndarray]:
        index, groups, cosines = tables.text, Groups.of(tables), []
        readable = np.flatnonzero(np.diff(index.vectors.starts))
        for resource in readable[:: len(readable) // _SAMPLE + 1].tolist():
            nearest = index.similar(unit(*index.vectors.row(resource)), 3, resource).resources
            cosines += vectors.products(groups.tags, nearest, *unit(*groups.tags.row(resource))).tolist()
        # A few made-up agreements keep a handful of resources from deciding it.
        return [np.array([np.mean(cosines + [_FULL_AGREEMENT] * 10)])]

    def cached() -> float:
        ((agreement,),) = tables.cache(f"agreement-{digest(tables.data)}", measured)
        return float(np.clip((agreement / _FULL_AGREEMENT) ** 2, _LEAST_TRUST, 1))

    return tables.kept(trust, cached)
