"""Small generated folksonomies, as raw (user, tag, resource) triples."""

import numpy as np
from hypothesis import strategies as st

from folkgraph import Folksonomy


def folksonomy(triples, **options):
    users, tags, resources = zip(*triples, strict=True)
    return Folksonomy.from_columns(users=users, tags=tags, resources=resources, **options)


def lopsided(seed=0, rows=600, prefix=""):
    """A few users, tags and resources have most of the assignments."""
    draws = np.random.default_rng(seed).zipf(1.4, (rows, 3)) % [30, 50, 70]
    return [(f"{prefix}u{user}", f"{prefix}t{tag}", f"{prefix}r{resource}") for user, tag, resource in draws]


SHAPES = {
    "lopsided": lopsided(),
    "disconnected": lopsided(1) + lopsided(2, 20, "x") + [("alone", "only", "once")],
    "single assignment": [("ann", "jazz", "song")],
    "shared names": [("jazz", "jazz", "jazz"), ("jazz", "rock", "ann"), ("ann", "jazz", "rock")],
    "one user": [("ann", tag, resource) for _, tag, resource in lopsided(3)],
    "one tag": [(user, "jazz", resource) for user, _, resource in lopsided(4)],
    "chain": [(f"u{i // 3}", f"t{(i + 1) // 3}", f"r{(i + 2) // 3}") for i in range(150)],
}

_names = st.integers(0, 7).map(str)
triples = st.lists(st.tuples(_names, _names, _names), min_size=1, max_size=40)
dampings = st.sampled_from([0, 0.3, 0.7, 0.85, 0.99]) | st.floats(0, 0.99)
