"""Cores, and splits into training and test posts."""

from dataclasses import dataclass
from datetime import datetime
from numbers import Integral

import numpy as np
import pyarrow as pa

from folkgraph.data.folksonomy import Folksonomy
from folkgraph.data.names import normalise
from folkgraph.data.posts import Positions, Posts, to_datetime
from folkgraph.data.times import NO_TIME, Times
from folkgraph.errors import InputError
from folkgraph.settings import Split

ENOUGH_USERS = 30  # with two posts, for one post of each to say anything


@dataclass(frozen=True)
class HeldOut:
    """The training data, and parallel columns for the test posts."""

    training: Folksonomy
    users: list[str]
    resources: list[str]
    times: Times
    titles: list[str | None]
    texts: list[str | None]
    tags: list[list[str]]

    @classmethod
    def of(cls, posts: Posts, held_out: Positions) -> "HeldOut":
        """`held_out` is in rising order."""
        data, rows, resources = posts.data, posts.rows(held_out), posts.resources[held_out]
        if rows.all():
            raise InputError("Every post is held out, which leaves nothing to train on. Hold out fewer.")
        names, sizes = data.tags.take(data.tag_ids[rows]), posts.sizes[held_out]
        titles, texts = (
            (pa.nulls(len(sizes)) if of is None else of.take(resources)).to_pylist() for of in (data.titles, data.texts)
        )
        return cls(
            data.select(~rows),
            data.users.take(posts.users[held_out]),
            data.resources.take(resources),
            posts.times[held_out],
            titles,
            texts,
            [names[end - size : end] for end, size in zip(sizes.cumsum().tolist(), sizes.tolist(), strict=True)],
        )

    def __len__(self) -> int:
        return len(self.users)

    @property
    def queries(self) -> list[tuple[str, str, tuple[()], str | None, datetime | None, str | None]]:
        """All that a method is told about the test posts, in the order of a `Query`'s fields."""
        posts = zip(self.users, self.resources, self.titles, self.times.tolist(), self.texts, strict=True)
        return [(user, resource, (), title, to_datetime(time), text) for user, resource, title, time, text in posts]


def core(data: Folksonomy, level: int) -> Folksonomy:
    """The largest part in which every user, tag and resource is in at least `level` posts."""
    if not (isinstance(level, Integral) and level >= 1):
        raise InputError(f"A core's level is a whole number from 1 up, not {level!r}.")
    if level == 1:
        return data
    posts = Posts(data)
    rows, post_of = np.arange(len(data)), np.arange(len(posts)).repeat(posts.sizes)
    while len(rows):
        firsts = rows[np.diff(post_of[rows], prepend=-1) > 0]  # one row of each post that is left
        kept = np.ones(len(rows), bool)
        for ids, counted in ((data.user_ids, firsts), (data.resource_ids, firsts), (data.tag_ids, rows)):
            kept &= np.bincount(ids[counted])[ids[rows]] >= level
        if kept.all():
            return data.select(rows)
        rows = rows[kept]
    raise InputError(
        f"The core at level {level} is empty: no part of the data has every user, tag and resource in {level} posts. "
        "Choose a lower level."
    )


def one_for_each_user(posts: Posts, *, latest: bool, seed: int) -> Positions:
    """A random post, or the latest with ties broken at random, of each user who has two or more.

    The choice depends on the posts and their times, and never on their tags.
    """
    lots = np.random.default_rng(seed).random(len(posts))
    firsts = np.flatnonzero(np.diff(posts.users, prepend=-1))
    sizes = np.diff(firsts, append=len(posts))
    if latest:
        times = posts.sortable_times
        lots[times < np.maximum.reduceat(times, firsts).repeat(sizes)] = -1
    winners = np.flatnonzero(lots == np.maximum.reduceat(lots, firsts).repeat(sizes))
    chosen: Positions = winners[winners.searchsorted(firsts)][sizes > 1]
    return chosen


def latest_posts(posts: Posts, count: int, *, seed: int) -> Positions:
    """Of all users' posts, with ties broken at random."""
    lots = np.random.default_rng(seed).random(len(posts))
    return np.sort(np.lexsort((lots, posts.sortable_times))[len(posts) - count :])


def default_split(data: Folksonomy) -> Split:
    if data.times is None:
        return "random"
    return "latest" if _tested_users(Posts(data)) >= ENOUGH_USERS else "time"


def hold_out(data: Folksonomy, split: Split, *, seed: int) -> HeldOut:
    posts = Posts(data)
    if split != "random" and (posts.times == NO_TIME).all():
        raise InputError(
            f"The split `{split}` needs times, and the data has none. Use --split random, or name the column of times."
        )
    if split == "time":
        return HeldOut.of(posts, latest_posts(posts, max(1, len(posts) // 10), seed=seed))
    if split == "random" and _tested_users(posts) < min(ENOUGH_USERS, len(posts) // 10):
        return HeldOut.of(posts, random_posts(posts, len(posts) // 10, seed=seed))
    if not len(held_out := one_for_each_user(posts, latest=split == "latest", seed=seed)):
        raise InputError("No user has two posts, so none can be left out. Use --split time, or give --held-out posts.")
    return HeldOut.of(posts, held_out)


def random_posts(posts: Posts, count: int, *, seed: int) -> Positions:
    return np.sort(np.random.default_rng(seed).permutation(len(posts))[:count])


def _tested_users(posts: Posts) -> int:
    return int((np.bincount(posts.users) > 1).sum())


def given_posts(data: Folksonomy, pairs: list[tuple[str, str]], *, source: str, within: str = "the data") -> HeldOut:
    """Hold out the posts that some (user, resource) pairs name. One that is named twice counts once."""
    if not pairs:
        raise InputError(f"{source}: names no post to hold out. Give a user and a resource for each.")
    posts = Posts(data)
    found = posts.find(
        data.users.find_all([normalise(user, "user") for user, _ in pairs]),
        data.resources.find_all([normalise(resource, "resource") for _, resource in pairs]),
    )
    if len(absent := np.flatnonzero(found < 0)):
        user, resource = pairs[absent[0]]
        raise InputError(
            f"{source}: the post of user {user[:100]!r} on resource {resource[:100]!r} is not in {within} "
            f"({len(absent):,} of {len(pairs):,} held-out posts are not). Hold out only posts that it has."
        )
    return HeldOut.of(posts, np.unique(found))
