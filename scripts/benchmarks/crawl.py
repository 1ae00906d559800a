"""Generated tagging data with the shape of a bookmarking crawl."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from folkgraph import Folksonomy

TAGS_IN_A_POST = 2.2
YEAR = 365 * 86_400 * 10**6  # in microseconds


def crawl(assignments: int, seed: int = 0) -> Folksonomy:
    """Heavy-tailed users, tags and resources; 18 M assignments give about 75 k, 850 k and 3.7 M of them.

    Most resources have one post. A tag comes from the resource's subject, the user's vocabulary or anywhere.
    """
    random = np.random.default_rng(seed)
    users, tags, resources = (max(3, round(assignments * count / 18e6)) for count in (75e3, 850e3, 3.7e6))
    posts = round(assignments / TAGS_IN_A_POST * 1.06)  # a few collide, and the surplus is cut at the end

    activity = random.lognormal(sigma=1.6, size=users)
    post_users = random.permutation(np.repeat(np.arange(users), random.multinomial(posts, activity / activity.sum())))
    post_resources = zipf(random.random(posts), resources, offset=20)
    post_resources[:resources] = np.arange(resources)
    post = np.repeat(np.arange(posts, dtype=np.int32), random.geometric(1 / TAGS_IN_A_POST, posts))
    user_ids, resource_ids = post_users.astype(np.int32)[post], post_resources[post]

    source = random.random(len(post))
    subject = scramble(resource_ids, 2 * zipf(random.random(len(post)), 40, offset=2))
    vocabulary = scramble(user_ids, 2 * zipf(random.random(len(post)), 300, offset=4) + 1)
    draw = np.select([source < 0.45, source < 0.85], [subject, vocabulary], random.random(len(post)))
    tag_ids = zipf(draw, tags, offset=4, exponent=1.15)
    tag_ids[random.choice(len(post), tags, replace=False)] = np.arange(tags)

    data = Folksonomy.from_ids(
        named("user", random.permutation(users)),
        named("tag", random.permutation(tags)),
        named("https://example.org/page/", random.permutation(resources)),
        user_ids,
        tag_ids,
        resource_ids,
        times=(random.integers(50 * YEAR, 55 * YEAR, posts) // 10**6 * 10**6)[post],
    )
    return data.select(random.permutation(len(data)) < assignments)


def zipf(uniform: np.ndarray, size: int, *, offset: float, exponent: float = 1.001) -> np.ndarray:
    """Turn uniform draws into ids below `size`, with probability about (id + offset) ** -exponent."""
    first, last = offset ** (1 - exponent), (size + offset) ** (1 - exponent)
    ids = (first + uniform * (last - first)) ** (1 / (1 - exponent)) - offset
    return np.clip(ids, 0, size - 1).astype(np.int32)


def scramble(owner: np.ndarray, slot: np.ndarray) -> np.ndarray:
    """A uniform draw that is always the same for one owner and slot."""
    bits = (owner.astype(np.uint64) << np.uint64(16)) + slot.astype(np.uint64)
    for _ in range(3):
        bits = (bits ^ (bits >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)
    return bits / 2.0**64


def named(prefix: str, numbers: np.ndarray) -> pa.Array:
    return pc.binary_join_element_wise(prefix, pa.array(numbers).cast(pa.string()), "")
