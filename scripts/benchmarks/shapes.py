"""Generated tagging data of awkward shapes, which nothing was tuned to."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from folkgraph import Folksonomy
from scripts.benchmarks.crawl import YEAR, crawl, named


def from_numbers(users: np.ndarray, tags: np.ndarray, resources: np.ndarray) -> Folksonomy:
    times = np.random.default_rng(0).integers(50 * YEAR, 55 * YEAR, len(users)) // 10**6
    return Folksonomy.from_columns(
        users=named("user", users), tags=named("tag", tags), resources=named("page", resources), times=times
    )


def one_user(size: int) -> Folksonomy:
    _, tags, resources = crawl(size).triples
    return from_numbers(np.zeros_like(tags), tags, resources)


def one_tag(size: int) -> Folksonomy:
    """Every post has the tag, beside its others."""
    data = crawl(size)
    tags = data.tag_ids + 1
    tags[data.post_starts[:-1]] = 0
    return from_numbers(data.user_ids, tags, data.resource_ids)


def dense_core(size: int) -> Folksonomy:
    """So few nodes that nearly every two of different kinds are joined."""
    return from_numbers(*np.random.default_rng(0).integers(int(np.sqrt(size / 3)), size=(3, size)))


def small_components(size: int) -> Folksonomy:
    """Islands of up to three nodes of each kind."""
    return from_numbers(*(np.arange(size) // 8 * 3 + np.random.default_rng(0).integers(3, size=(3, size))))


def long_urls(size: int) -> Folksonomy:
    """Resources whose names share their first 600 bytes."""
    data = crawl(size)
    prefix, nothing = (pa.scalar(text, pa.large_string()) for text in ("https://example.org/" + "a-path/" * 83, ""))
    urls = pc.binary_join_element_wise(prefix, data.resources.array, nothing)
    return Folksonomy.from_ids(data.users.array, data.tags.array, urls, *data.triples, data.times)


SHAPES: dict[str, Callable[[int], Folksonomy]] = {
    "crawl": crawl,
    "one user": one_user,
    "one tag": one_tag,
    "dense core": dense_core,
    "small components": small_components,
    "long URLs": long_urls,
}
