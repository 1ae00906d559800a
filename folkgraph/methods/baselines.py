"""The methods that count: popularity, its mix, collaborative filtering and recency."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from folkgraph.data import NO_TIME
from folkgraph.data.counts import Counts, Floats
from folkgraph.data.names import Ids
from folkgraph.data.posts import Positions
from folkgraph.data.scored import best
from folkgraph.methods.scorer import Answer, Asked, Wanted, best_of
from folkgraph.ranking.queries import ABSENT, Post

RESOURCE_SHARE = 0.6
NEIGHBOURS = 20

Votes = tuple[Ids, Floats]  # a tag may come more than once
_NO_VOTES: Votes = np.empty(0, np.int32), np.empty(0)


class Baseline(NamedTuple):
    """Adds up the votes of a rule. For a post of which nothing is known, it gives the most popular tags."""

    name: str
    counts: Counts

    def best(self, block: list[Asked], wanted: Wanted) -> list[Answer]:
        return [self._best(post, wanted) for post, _ in block]

    def _best(self, post: Post, wanted: Wanted) -> Answer:
        counts = self.counts
        if self.name != "popular" and (post.user, post.resource) != (ABSENT, ABSENT):
            return best_of(post, *_added_up(*RULES[self.name](counts, post), len(counts.of_tags)), wanted, False)
        popular = counts.popular if wanted.allowed is None else counts.popular[wanted.allowed[counts.popular]]
        popular = np.sort(popular[: wanted.k + len(post.typed)])
        return best_of(post, popular, counts.of_tags[popular], wanted, True)


def _added_up(tags: Ids, votes: Floats, vocabulary: int) -> tuple[NDArray[np.integer], Floats]:
    """Each tag once, in rising order. Every vote is above 0."""
    if len(tags) > vocabulary // 16:  # then a place for every tag costs less than a sort
        totals = np.bincount(tags, votes).astype(np.float64)
        return (ids := np.flatnonzero(totals)), totals[ids]
    ids, places = np.unique(tags, return_inverse=True)
    return ids, np.bincount(places, votes).astype(np.float64)


def _blend(scale: Callable[[Floats], float], *parts: tuple[float, Votes]) -> Votes:
    scaled = [share * votes / scale(votes) if len(votes) else votes for share, (_, votes) in parts]
    return np.concatenate([tags for _, (tags, _) in parts]), np.concatenate(scaled)


def _mix(counts: Counts, post: Post) -> Votes:
    """ρ · count / max for the resource + (1 − ρ) · count / max for the user."""
    of_resource, of_user = counts.of_resources.row(post.resource), counts.of_users.row(post.user)
    return _blend(np.max, (RESOURCE_SHARE, of_resource), (1 - RESOURCE_SHARE, of_user))


def _bll(counts: Counts, post: Post) -> Votes:
    """Σ (seconds since each of the user's uses + 1)^−½ and the resource's counts, each scaled to sum 1."""
    data, of_user = counts.data, _NO_VOTES
    if post.user != ABSENT:
        rows = slice(*counts.posts.starts[counts.user_starts[post.user : post.user + 2]])
        seconds = np.zeros(rows.stop - rows.start)
        if data.times is not None and (dated := data.times[rows] != NO_TIME).any():
            times = np.where(dated, data.times[rows], data.times[rows].min())
            seconds = np.abs((times.max() if post.time == NO_TIME else post.time) - times) / 1e6
        of_user = data.tag_ids[rows], 1 / np.sqrt(seconds + 1)
    return _blend(np.sum, (1, of_user), (1, counts.of_resources.row(post.resource)))


def _cf(counts: Counts, post: Post) -> Votes:
    """The resource's taggers who are nearest to the user, by cosine on their sets of tags, vote with that cosine."""
    if ABSENT in (post.user, post.resource):
        return _NO_VOTES
    posts = counts.by_resource[slice(*counts.resource_starts[post.resource : post.resource + 2])]
    posts = np.sort(posts[counts.posts.users[posts] != post.user])
    if not len(posts):
        return _NO_VOTES
    starts, tags, _ = counts.of_users
    users, (own, _) = counts.posts.users[posts], counts.of_users.row(post.user)
    sizes = starts[users + 1] - starts[users]
    shared = np.add.reduceat(np.isin(tags[_runs(starts[users], sizes)], own), sizes.cumsum() - sizes, dtype=float)
    cosines = shared / np.sqrt(sizes * len(own))
    nearest = best(np.where(shared > 0, cosines, -np.inf), NEIGHBOURS)
    sizes = counts.posts.sizes[posts[nearest]]
    return counts.data.tag_ids[_runs(counts.posts.starts[posts[nearest]], sizes)], cosines[nearest].repeat(sizes)


def _runs(starts: Positions, sizes: Positions) -> Positions:
    positions: Positions = np.arange(sizes.sum()) + (starts - sizes.cumsum() + sizes).repeat(sizes)
    return positions


RULES: dict[str, Callable[[Counts, Post], Votes]] = {
    "popular-user": lambda counts, post: counts.of_users.row(post.user),
    "popular-resource": lambda counts, post: counts.of_resources.row(post.resource),
    "mix": _mix,
    "cf": _cf,
    "bll": _bll,
}
