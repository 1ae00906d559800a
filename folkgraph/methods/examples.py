"""Examples to learn from: each user's latest post is peeled off, and described by what is left, again and again."""

import math
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from folkgraph.data import NO_TIME
from folkgraph.data.posts import Posts
from folkgraph.data.splits import Split, one_for_each_user
from folkgraph.methods.features import Candidates, Features
from folkgraph.methods.protocol import ABSENT, Asked
from folkgraph.ranking import FolkRank, Query
from folkgraph.ranking.bulk import blocks
from folkgraph.ranking.threads import in_order

# A query and a peel each cost about as much as the data is large, so larger data gets fewer of both.
FEWEST_POSTS, MOST_POSTS, POSTS_BY_ASSIGNMENTS = 1500, 7000, 3e9
FEWEST_PEELS, MOST_PEELS, PEELS_BY_ASSIGNMENTS = 2, 1000, 5e7
MOST_PEELED = 0.5  # of all posts; what is left must still resemble the data
VALIDATION_SHARE, SMALL_VALIDATION = 0.1, 100  # up to so many posts, the share is doubled
# Shares of the examples that are asked as a live query may be.
WITHOUT_TIME, WITHOUT_USER, WITH_TYPED_TAG = 0.1, 0.02, 0.05


class Example(NamedTuple):
    candidates: Candidates
    is_right: NDArray[np.bool_]  # for each candidate
    size: int  # the post's tags, candidates or not
    folkrank_hits: int | None  # in the top five, for a validation post


def examples(ranker: FolkRank, *, latest: bool, seed: int) -> tuple[int, Iterator[Example]]:
    """About how many there will be, and the examples. The first are for validation."""
    posts = Posts(ranker.data)
    peels = int(np.clip(PEELS_BY_ASSIGNMENTS / len(ranker.data), FEWEST_PEELS, MOST_PEELS))
    available = min(np.minimum(np.bincount(posts.users) - 1, peels).sum(), MOST_PEELED * len(posts))
    wanted = int(min(np.clip(POSTS_BY_ASSIGNMENTS / len(ranker.data), FEWEST_POSTS, MOST_POSTS), available))
    return wanted, _peeled(ranker, wanted, latest, np.random.default_rng(seed))


def _peeled(ranker: FolkRank, wanted: int, latest: bool, random: np.random.Generator) -> Iterator[Example]:
    data, made, share = ranker.data, 0, math.ceil(VALIDATION_SHARE * wanted)
    validation = max(share, min(2 * share, SMALL_VALIDATION))
    while made < wanted:
        posts = Posts(data)
        peeled = one_for_each_user(posts, latest=latest, seed=int(random.integers(2**32)))
        split = Split.of(posts, peeled)
        data, chosen = split.training, random.permutation(len(split))[: wanted - made].tolist()
        yield from _described(FolkRank(data, ranker.damping), split, chosen, max(0, validation - made), random)
        made += len(chosen)


def _described(
    ranker: FolkRank, split: Split, chosen: list[int], validating: int, random: np.random.Generator
) -> Iterator[Example]:
    data, queries, answers = ranker.data, [], []
    users, resources = data.users.find_all(split.users).tolist(), data.resources.find_all(split.resources).tolist()
    for place, post in enumerate(chosen):
        asked = Asked(users[post], resources[post], int(split.times[post]), (), split.titles[post])
        tags = data.tags.find_all(split.tags[post])
        if place >= validating:
            asked = _varied(asked, tags[tags >= 0].tolist(), random)
        queries.append(asked)
        answers.append(tags)
    rivals = ranker.recommend_many([Query(split.users[post], split.resources[post]) for post in chosen[:validating]], 5)
    hits = [len(dict(rival).keys() & split.tags[post]) for rival, post in zip(rivals, chosen, strict=False)]
    described = chain.from_iterable(in_order(Features(ranker).of, blocks(queries)))
    for place, (asked, tags, candidates) in enumerate(zip(queries, answers, described, strict=True)):
        if asked.typed:
            kept = candidates.tags != asked.typed[0]
            candidates = candidates._replace(tags=candidates.tags[kept], features=candidates.features[kept])
        is_right = (candidates.tags[:, None] == tags).any(axis=1)
        yield Example(candidates, is_right, len(tags) - len(asked.typed), hits[place] if place < len(hits) else None)


def _varied(asked: Asked, tags: list[int], random: np.random.Generator) -> Asked:
    timeless, anonymous, typing = random.random(3) < (WITHOUT_TIME, WITHOUT_USER, WITH_TYPED_TAG)
    return asked._replace(
        time=NO_TIME if timeless else asked.time,
        user=ABSENT if anonymous else asked.user,
        typed=(tags[random.integers(len(tags))],) if typing and len(tags) > 1 else (),
    )
