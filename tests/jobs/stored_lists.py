"""How well the lists of `precompute` answer, for the tests and the benchmark."""

import numpy as np

import folkgraph
from folkgraph.store.queries import library

LISTS = "MATCH (n) WHERE n.suggestedTags IS NOT NULL RETURN n.name, n.suggestedTags, n.suggestedScores ORDER BY n.name"


def overlap(driver, data, posts):
    """The share of the exact top five that the library's query returns, over that many posts drawn at random."""
    rows = np.random.default_rng(0).choice(data.post_starts[:-1], posts, replace=False)
    pairs = list(zip(data.users.take(data.user_ids[rows]), data.resources.take(data.resource_ids[rows]), strict=True))
    for_one = library()["suggest_tags"].text.replace("$user", "pair[0]").replace("$resource", "pair[1]")
    for_each = (
        f"UNWIND $pairs AS pair CALL (pair) {{ CALL (pair) {{\n{for_one}}} RETURN collect(tag) AS tags }} RETURN tags"
    )
    found = driver.execute_query(for_each, pairs=[list(pair) for pair in pairs], k=5).records
    exact = folkgraph.FolkRank(data).recommend_many(pairs, k=5)
    shared = sum(len({name for name, _ in best} & set(row["tags"])) for best, row in zip(exact, found, strict=True))
    return shared / sum(map(len, exact))
