"""How well the lists of `precompute` answer, for the tests and the benchmark."""

import math

import numpy as np

import folkgraph
from folkgraph.evaluation.metrics import measure, named, with_f1
from folkgraph.store.queries import library

FOR_TITLE = library()["suggest_tags_for_title"].text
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


def tags_for_title(driver, title, user=None, k=5):
    """As an application asks: the file as it stands, through a plain driver."""
    return [row["tag"] for row in driver.execute_query(FOR_TITLE, title=title, user=user, k=k).records]


def f1_from_titles(driver, held_out, most):
    """F1@5 on up to `most` test posts, evenly spaced."""
    sample = range(0, len(held_out.tags), math.ceil(len(held_out.tags) / most))
    lists = [tags_for_title(driver, held_out.titles[i], held_out.users[i]) for i in sample]
    return named(with_f1(measure(lists, [held_out.tags[i] for i in sample]).mean(axis=0)))["f1@5"]
