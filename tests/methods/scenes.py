"""A folksonomy in which each user keeps to one of a few scenes, with its own tags and resources."""

import numpy as np

from folkgraph import Folksonomy


def scenes(users=60, count=6, size=20):
    random, rows = np.random.default_rng(0), []
    for user in range(users):
        for step, item in enumerate(random.choice(size, 7, replace=False)):
            for tag in (f"scene{user % count}", f"style{user % count}-{item % 4}"):
                rows.append((f"user{user}", tag, f"item{user % count}-{item}", 1_600_000_000 + 1000 * step + user))
    users, tags, resources, times = zip(*rows, strict=True)
    return Folksonomy.from_columns(users=users, tags=tags, resources=resources, times=times)
