"""Seeds, from names and from text, and the preference vector that each variant makes of them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from folkgraph.data.names import Ids
from folkgraph.data.scored import best
from folkgraph.data.vocabulary import Name, Vocabulary, listed
from folkgraph.ranking.queries import ABSENT, Post
from folkgraph.ranking.solver.layout import Layout
from folkgraph.ranking.solver.system import Preference
from folkgraph.settings import KINDS, Kind, Variant, check_weight
from folkgraph.text import evidence
from folkgraph.text.index import Match
from folkgraph.text.vectors import Weights

Weighted = Mapping[str, float] | Mapping[int, float] | Iterable[Name] | Name | None

BASELINE, TEXT = "baseline", "text"
TAG_SEEDS, RESOURCE_SEEDS = 20, 20  # the most that a text gives
_FULL_WEIGHT = 1.5  # a text whose tags' weights sum to less counts for less
# Where a text stands for the resource, it weighs up to 1, and the other kinds this much whatever their sizes.
BESIDE_TEXT: dict[Kind, float] = {"user": 0.12, "tag": 0.3}


class Seed(NamedTuple):
    kind: Kind
    id: int
    weight: float = 1.0


def named_seeds(vocabulary: Vocabulary, given: Mapping[Kind, Weighted]) -> tuple[Seed, ...]:
    """Every name must be known. Two spellings of one name add their weights."""
    weights: dict[tuple[Kind, int], float] = {}
    for kind, names in given.items():
        for name, weight in names.items() if isinstance(names, Mapping) else [(name, 1.0) for name in listed(names)]:
            check_weight(name, weight)
            node = kind, vocabulary.require(kind, name)
            weights[node] = weights.get(node, 0) + float(weight) if isinstance(names, Mapping) else 1.0
    return tuple(Seed(*node, weight) for node, weight in weights.items())


def post_seeds(post: Post) -> tuple[Seed, ...]:
    seeds = Seed("user", post.user), Seed("resource", post.resource), *(Seed("tag", tag) for tag in post.typed)
    return tuple(seed for seed in seeds if seed.id != ABSENT)


def tag_weights(match: Match, *, search: bool = False) -> Weights:
    """One number for each of a match's tags. Whoever names a tag in a `search` means it, more than a title does."""
    table = match.evidence
    lift, certainty = table[:, evidence.LIFT] ** 2, table[:, evidence.CERTAINTY]
    mention = table[:, evidence.TITLE_MENTION : evidence.TEXT_MENTION + 1].max(axis=1)
    counted = (
        table[:, evidence.VOTE]
        + lift * (0.6 / (lift.sum() + 0.01))
        + certainty * (0.5 / (certainty.sum() + 0.05))
        + 0.15 * table[:, evidence.HOST_SHARE]
    )
    # Where words say little, a mention is all that there is, and one that is seldom right must not pass a habit.
    named = (0.15 * match.trust + (1 - match.trust) * mention) * (mention + table[:, evidence.TITLE_MENTION])
    weights: Weights = match.trust * counted + named
    return weights + 10 * table[:, evidence.TITLE_SHARE] * np.sqrt(mention) if search else weights


def text_seeds(match: Match | None, *, search: bool = False) -> tuple[Seed, ...]:
    """The tags that a text points to, with weights that sum to at most 1.

    A `search` also starts from the resources that are like it.
    """
    if match is None:
        return ()

    def strongest(kind: Kind, ids: Ids, weights: Weights, count: int, total: float) -> list[Seed]:
        chosen = best(np.where(weights > 0, weights, -np.inf), count)
        scaled = weights[chosen] * (total / (float(weights[chosen].sum()) or 1))
        return [Seed(kind, *seed) for seed in zip(ids[chosen].tolist(), scaled.tolist(), strict=True)]

    weights = tag_weights(match, search=search)
    seeds = strongest(
        "tag", match.tags, weights, TAG_SEEDS, 1 if search else min(1, float(weights.sum()) / _FULL_WEIGHT)
    )
    if search and len(cosines := match.similar.cosines):
        seeds += strongest("resource", match.similar.resources, cosines**3, RESOURCE_SEEDS, float(cosines[0]) / 2)
    return tuple(seeds)


def preference_parts(
    layout: Layout, seeds: Sequence[Seed], variant: Variant, from_text: Sequence[Seed] = ()
) -> dict[str, Preference]:
    """A differential for each seeded kind and for the `TEXT`, and what the variant keeps of the global ranking.

    A text describes the resource, so it takes the resource's share: all of it if no resource is seeded, and less the
    more tags the seeded ones have.
    """
    if not (seeds or from_text):
        return {BASELINE: Preference(evenly=1.0)}
    groups = {kind: group for kind in KINDS if (group := [seed for seed in seeds if seed.kind == kind])}
    # A seed of weight a, one of n of its kind K, has p = 1 + a · |K| / n.
    sizes: dict[Kind, float] = {kind: layout.count(kind) for kind in KINDS}
    if from_text and "resource" not in groups:
        sizes = {kind: len(layout.degrees) * BESIDE_TEXT.get(kind, 1) for kind in KINDS}
    boosts = {kind: sum(seed.weight for seed in group) * sizes[kind] / len(group) for kind, group in groups.items()}
    strength = min(1.0, sum(seed.weight for seed in from_text))
    if from_text:
        boosts.setdefault("resource", sizes["resource"])
    whole = len(layout.degrees) + sum(boosts.values())
    shares = {kind: 1 / len(boosts) if variant == "per-kind" else boost / whole for kind, boost in boosts.items()}

    def part(group: Sequence[Seed], share: float, kind: Kind) -> Preference:
        total = sum(seed.weight for seed in group)
        weights = {layout.node(seed.kind, seed.id): share * (seed.weight / total) for seed in group}
        return Preference(weights, -share, (kind,) if variant == "per-kind" else None)

    parts: dict[str, Preference] = {}
    if from_text:
        degree = sum(float(layout.degrees[layout.node("resource", seed.id)]) for seed in groups.get("resource", ()))
        parts[TEXT] = part(from_text, of_text := strength * shares["resource"] / (1 + degree), "resource")
        shares["resource"] -= of_text
    parts = {kind: part(group, shares[kind], kind) for kind, group in groups.items()} | parts
    if variant in ("degree", "adapted-pagerank"):
        parts[BASELINE] = Preference(evenly=1.0, by_degree=-1.0 if variant == "degree" else 0.0)
    return parts


def summed(parts: Mapping[str, Preference]) -> Preference:
    seeds: dict[int, float] = {}
    for part in parts.values():
        for node, weight in part.seeds.items():
            seeds[node] = seeds.get(node, 0) + weight
    return Preference(
        seeds,
        sum(part.evenly for part in parts.values()),
        tuple(dict.fromkeys(kind for part in parts.values() for kind in part.over or ())) or None,
        sum(part.by_degree for part in parts.values()),
    )
