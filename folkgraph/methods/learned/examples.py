"""Examples to learn from: posts are peeled off the data, again and again, and each is described by what is left."""

import math
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from folkgraph.data import NO_TIME, Folksonomy
from folkgraph.data.posts import Posts
from folkgraph.data.splits import HeldOut, latest_posts, one_for_each_user
from folkgraph.methods.learned.features import Candidates, Features
from folkgraph.methods.recommending import Pipeline
from folkgraph.methods.scorer import Solve, Wanted
from folkgraph.ranking.queries import ABSENT, Post, Query
from folkgraph.ranking.solver.solver import blocks
from folkgraph.ranking.tables import Tables
from folkgraph.settings import Split
from folkgraph.threads import in_order

if TYPE_CHECKING:
    from folkgraph.text.embeddings.embedder import Embedder

# A query and a peel each cost about as much as the data is large, so larger data gets fewer of both.
FEWEST_POSTS, MOST_POSTS, POSTS_BY_ASSIGNMENTS = 1500, 7000, 3e9
FEWEST_PEELS, MOST_PEELS, PEELS_BY_ASSIGNMENTS = 2, 25, 5e7
MOST_SLICES, SLICES_BY_RESOURCES, MOST_IN_SLICES = 6, 1e5, 5000  # a slice also costs a text index
MOST_PEELED, MOST_SLICED = 0.5, 0.7  # of all posts; what is left must still resemble the data
VALIDATION_SHARE, SMALL_VALIDATION = 0.1, 100  # up to so many posts, the share is doubled
# Shares of the examples that are asked as a live query may be.
WITHOUT_TIME, WITHOUT_USER, WITH_TYPED_TAG = 0.1, 0.02, 0.05


class Example(NamedTuple):
    candidates: Candidates
    is_right: NDArray[np.bool_]  # for each candidate
    size: int  # the post's tags, candidates or not
    folkrank_hits: int | None  # in the top five, for a validation post


class Peeling(NamedTuple):
    """Which posts become examples. They should be like those that the model will be asked about."""

    posts: int
    slices: int  # of all users' posts; with none, each peel takes one post of each user
    latest: bool

    @classmethod
    def of(cls, tables: Tables, split: Split | None, *, embedded: bool) -> "Peeling":
        """Where most posts are on a new resource, a site's next post is what matters, and not each user's."""
        data, posts = tables.data, tables.counts.posts
        wanted, latest = np.clip(POSTS_BY_ASSIGNMENTS / len(data), FEWEST_POSTS, MOST_POSTS), split != "random"
        few_users = min(wanted, MOST_PEELED * len(posts)) > MOST_PEELS * len(data.users)
        if split == "time" or 2 * len(data.resources) > len(posts) or few_users:
            slices = int(np.clip(SLICES_BY_RESOURCES / len(data.resources), FEWEST_PEELS, MOST_SLICES))
            share = MOST_SLICED if latest else slices / MOST_SLICES
            # Beside the encoder's work, more examples cost little.
            wanted = 2 * wanted if embedded else min(wanted, MOST_IN_SLICES)
            return cls(int(min(wanted, share * len(posts))) * (len(posts) > 1), slices, latest)
        peels = int(np.clip(PEELS_BY_ASSIGNMENTS / len(data), FEWEST_PEELS, MOST_PEELS))
        available = np.minimum(np.bincount(posts.users) - 1, peels).sum()
        return cls(int(min(wanted, MOST_PEELED * len(posts), available)), 0, latest)

    def peels(self, data: Folksonomy, random: np.random.Generator) -> Iterator[HeldOut]:
        """Random slices are each taken from the whole. Other peels are taken from what the last one left."""
        if self.slices and not self.latest:
            posts = Posts(data)
            slices = np.array_split(random.permutation(len(posts))[: self.posts], self.slices)
            yield from (HeldOut.of(posts, np.sort(some)) for some in slices if len(some))
            return
        while True:
            posts, seed = Posts(data), int(random.integers(2**32))
            if self.slices:
                held_out = HeldOut.of(posts, latest_posts(posts, math.ceil(self.posts / self.slices), seed=seed))
            else:
                held_out = HeldOut.of(posts, one_for_each_user(posts, latest=self.latest, seed=seed))
            yield held_out
            data = held_out.training


def examples(
    tables: Tables, damping: float, embedder: "Embedder | None", peeling: Peeling, seed: int
) -> Iterator[Example]:
    """Some are for validation: the first by users, and a part of every slice."""
    random, made, share = np.random.default_rng(seed), 0, math.ceil(VALIDATION_SHARE * peeling.posts)
    validation, peels = max(share, min(2 * share, SMALL_VALIDATION)), peeling.peels(tables.data, random)
    while made < peeling.posts:
        held_out = next(peels)
        chosen = random.permutation(len(held_out))[: peeling.posts - made].tolist()
        validating = math.ceil(validation / peeling.slices) if peeling.slices else max(0, validation - made)
        yield from _described(damping, embedder, held_out, chosen, validating, random)
        made += len(chosen)


def _described(
    damping: float,
    embedder: "Embedder | None",
    held_out: HeldOut,
    chosen: list[int],
    validating: int,
    random: np.random.Generator,
) -> Iterator[Example]:
    tables = Tables(held_out.training)
    features, every = Features(tables, damping, embedder), held_out.queries
    queries = [Query(*every[post]) for post in chosen]
    answers = [tables.data.tags.find_all(held_out.tags[post]) for post in chosen]
    posts = [Post.of(query, tables.vocabulary) for query in queries]
    posts[validating:] = [_varied(*pair, random) for pair in zip(posts[validating:], answers[validating:], strict=True)]
    rivals = Pipeline(tables, Solve(tables.solver(damping)), Wanted(5), None).many(queries[:validating], None)
    hits = [len(dict(rival).keys() & held_out.tags[post]) for rival, post in zip(rivals, chosen, strict=False)]
    vectors = None
    if embedder:  # they are stored resources of the whole data, so the cache has them or should
        names = [str(query.resource) for query in queries]
        vectors = embedder.of_resources(names, list(map(features.description, posts)))

    def describe(places: list[int]) -> list[Candidates]:
        return features.of([posts[place] for place in places], vectors=None if vectors is None else vectors[places])

    described = chain.from_iterable(in_order(describe, blocks(range(len(posts)))))
    for place, (post, tags, candidates) in enumerate(zip(posts, answers, described, strict=True)):
        if post.typed:
            kept = candidates.tags != post.typed[0]
            candidates = candidates._replace(tags=candidates.tags[kept], features=candidates.features[kept])
        is_right = (candidates.tags[:, None] == tags).any(axis=1)
        yield Example(candidates, is_right, len(tags) - len(post.typed), hits[place] if place < len(hits) else None)


def _varied(post: Post, tags: NDArray[np.int32], random: np.random.Generator) -> Post:
    timeless, anonymous, typing = random.random(3) < (WITHOUT_TIME, WITHOUT_USER, WITH_TYPED_TAG)
    known = tags[tags >= 0].tolist()
    return post._replace(
        time=NO_TIME if timeless else post.time,
        user=ABSENT if anonymous else post.user,
        typed=(known[random.integers(len(known))],) if typing and len(known) > 1 else (),
    )
