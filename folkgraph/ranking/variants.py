"""Each variant's score, as one preference vector or as the sum of one for each kind of seed."""

from collections.abc import Sequence

from folkgraph.ranking.layout import Layout
from folkgraph.ranking.preference import Preference
from folkgraph.ranking.seeds import Seed
from folkgraph.settings import KINDS, Variant

GLOBAL = Preference(evenly=1.0)
BASELINE = "baseline"


def preference_parts(layout: Layout, seeds: Sequence[Seed], variant: Variant) -> dict[str, Preference]:
    """A differential for each seeded kind, and what the variant keeps of the global ranking as `BASELINE`."""
    if not seeds:
        return {BASELINE: GLOBAL}
    groups = {kind: group for kind in KINDS if (group := [seed for seed in seeds if seed.kind == kind])}
    totals = {kind: sum(seed.weight for seed in group) for kind, group in groups.items()}
    # A seed of weight a, one of n of its kind K, has p = 1 + a · |K| / n.
    boosts = {kind: totals[kind] * layout.count(kind) / len(group) for kind, group in groups.items()}
    parts: dict[str, Preference] = {}
    for kind, group in groups.items():
        share = (
            1 / len(groups) if variant == "per-kind" else boosts[kind] / (len(layout.degrees) + sum(boosts.values()))
        )
        weights = {layout.node(kind, seed.id): share * (seed.weight / totals[kind]) for seed in group}
        parts[kind] = Preference(weights, -share, (kind,) if variant == "per-kind" else None)
    if variant in ("degree", "adapted-pagerank"):
        parts[BASELINE] = Preference(evenly=1.0, by_degree=-1.0 if variant == "degree" else 0.0)
    return parts


def preference_for(layout: Layout, seeds: Sequence[Seed], variant: Variant) -> Preference:
    """The sum of `preference_parts`. With no seeds, it gives the global ranking."""
    parts = preference_parts(layout, seeds, variant).values()
    return Preference(
        {node: weight for part in parts for node, weight in part.seeds.items()},
        sum(part.evenly for part in parts),
        tuple(kind for part in parts for kind in part.over or ()) or None,
        sum(part.by_degree for part in parts),
    )
