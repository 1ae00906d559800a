"""A folksonomy in which recency matters: users drift from tag to tag."""

import numpy as np

from folkgraph import Folksonomy


def drifting_rows(users=60, posts=12, seed=0):
    random, rows = np.random.default_rng(seed), []
    for user in range(users):
        for step, resource in enumerate(random.choice(80, posts, replace=False)):
            moods = [f"mood-{(7 * user + (step + 1) // 5) % 40}", *[f"mood-{random.integers(40)}"] * (step < 8)]
            for tag in (*moods, f"genre-{resource % 9}", f"style-{resource % 13}", f"era-{resource % 4}"):
                rows.append((f"user-{user}", tag, f"item-{resource}", 1_600_000_000 + 86_400 * step + user))
    return rows


def from_rows(rows, timed=True):
    users, tags, resources, times = zip(*rows, strict=True)
    return Folksonomy.from_columns(users=users, tags=tags, resources=resources, times=times if timed else None)
