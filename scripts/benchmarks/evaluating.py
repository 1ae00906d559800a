"""FolkRank's evaluation against a plain SciPy loop, and a `learned` recommendation against an exact FolkRank one."""

from collections.abc import Iterator

import numpy as np

from folkgraph import FolkRank, Folksonomy, Query
from folkgraph.data import read_queries
from folkgraph.data.scored import best
from folkgraph.data.splits import HeldOut, given_posts, hold_out
from folkgraph.evaluation import evaluate
from folkgraph.evaluation.metrics import LONGEST, measure
from scripts.benchmarks import inputs
from scripts.benchmarks.peers import SCIPY, Peers
from scripts.benchmarks.timing import duration, median_seconds, print_table, seconds

MOST_POSTS = 2500
SINGLE_CALLS = 400


def chosen_posts(name: str, data: Folksonomy) -> list[tuple[str, str]]:
    """The given test posts, or a sample of latest ones."""
    if (given := inputs.REAL_DATA / name / "held-out.jsonl").is_file():
        return read_queries(given).pairs
    split = hold_out(data, "random" if data.times is None else "latest", seed=0)
    return list(zip(split.users, split.resources, strict=True))[:: len(split) // MOST_POSTS + 1]


def scipy_loop(split: HeldOut) -> tuple[float, float]:
    """Its time and its recall@5. It gets the split for nothing, and is told how few steps suffice."""
    data, lists, built = split.training, [], []
    taken = seconds(lambda: built.append(Peers(data)))
    (peers,), tags = built, slice(len(data.users), len(data.users) + len(data.tags))
    solve = peers.calibrated(peers.preference(0, 0), libraries=False)[SCIPY]

    def loop() -> None:
        baseline = solve(np.full(peers.size, 1 / peers.size))[tags]
        for user, resource in zip(
            data.users.find_all(split.users), data.resources.find_all(split.resources), strict=True
        ):
            preference = np.ones(peers.size)
            preference[user] += len(data.users) * (user >= 0)
            preference[resource - len(data.resources)] += len(data.resources) * (resource >= 0)
            lists.append(data.tags.take(best(solve(preference / preference.sum())[tags] - baseline, LONGEST)))

    taken += seconds(loop)
    return taken, measure(lists, split.tags)[:, LONGEST + 4].mean()


def evaluation_rows(data: Folksonomy, pairs: list[tuple[str, str]], split: HeldOut) -> Iterator[list[str]]:
    theirs, recall = scipy_loop(split)
    yield [SCIPY, duration(theirs), "1x", f"{recall:.4f}"]
    recall = evaluate(data, ["folkrank"], held_out=pairs, text=False).methods["folkrank"]["recall@5"]
    ours = median_seconds(lambda: evaluate(data, ["folkrank"], held_out=pairs, text=False), budget=4)
    yield ["folkgraph.evaluate, split and intervals included", duration(ours), f"{theirs / ours:.3g}x", f"{recall:.4f}"]


def learned_rows(split: HeldOut) -> Iterator[list[str]]:
    ranker, queries = FolkRank(split.training), [Query(*parts) for parts in split.queries]
    learned = FolkRank(method="learned").sharing(ranker.tables)
    yield ["training", "", duration(seconds(learned.train)), ""]
    some, pairs = queries[:: len(queries) // SINGLE_CALLS + 1], [query[:2] for query in queries]
    ways = {
        "one call": (
            lambda: [ranker.recommend(query.user, query.resource) for query in some],
            lambda: [learned.recommend(each.user, each.resource, time=each.time, title=each.title) for each in some],
            len(some),
        ),
        "in bulk": (lambda: ranker.recommend_many(pairs), lambda: list(learned.recommend_many(queries)), len(queries)),
    }
    for way, (exact, reranked, count) in ways.items():
        base, ours = median_seconds(exact) / count, median_seconds(reranked) / count
        yield [way, duration(base), duration(ours), f"{ours / base:.2f}x"]


def main() -> None:
    for name, data in inputs.chosen(__doc__, ["lastfm", "lobsters"]):
        pairs = chosen_posts(name, data)
        split = given_posts(data, pairs, source=name)
        header = ["", "time", "against SciPy", "recall@5"]
        print_table(f"FolkRank on {len(split):,} test posts, {name}", header, evaluation_rows(data, pairs, split))
        print_table(f"One top five, {name}", ["", "exact FolkRank", "learned", "cost"], learned_rows(split))


if __name__ == "__main__":
    main()
