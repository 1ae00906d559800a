"""The top five tags for a post: exact, in bulk and with `fast`, against the peers."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from folkgraph import FolkRank, Folksonomy
from folkgraph.data.scored import best
from scripts.benchmarks import inputs
from scripts.benchmarks.peers import SCIPY, Peers, Solve
from scripts.benchmarks.timing import duration, print_table, seconds

K = 5


def draw_pairs(data: Folksonomy, count: int, *, real: bool, seed: int = 7) -> list[tuple[str, str]]:
    """Real posts, or a user and a resource at random."""
    random = np.random.default_rng(seed)
    if real:
        rows = random.choice(data.post_starts[:-1], count)
        users, resources = data.user_ids[rows], data.resource_ids[rows]
    else:
        users, resources = (random.integers(len(names), size=count) for names in (data.users, data.resources))
    return list(zip(data.users.take(users), data.resources.take(resources), strict=True))


def timed(answer_all: Callable[[list], list], pairs: list[tuple[str, str]]) -> tuple[float, list[set[str]]]:
    """The mean time for a query, after a warm-up, and the names in each answer."""
    answer_all(pairs[: 1 + len(pairs) // 100])
    answers = []
    taken = seconds(lambda: answers.extend(answer_all(pairs)))
    return taken / len(pairs), [set(dict(answer)) for answer in answers]


def contenders(ranker: FolkRank, peers: Peers, pairs: list[tuple[str, str]]) -> dict[str, tuple[Callable, int]]:
    """Each way to answer a list of pairs, with how many of them it gets."""
    data = ranker.data
    tags = slice(len(data.users), len(data.users) + len(data.tags))
    baseline = peers.exact(np.full(peers.size, 1 / peers.size))[tags]

    def preference(user: str, resource: str) -> np.ndarray:
        return peers.preference(data.users.find(user), data.resources.find(resource))

    def with_peer(solve: Solve, some: list) -> list:
        scores = (solve(preference(*pair))[tags] - baseline for pair in some)
        return [dict.fromkeys(data.tags.take(best(each, K))) for each in scores]

    few = max(2, len(pairs) // 100)
    return {
        **{name: (partial(with_peer, solve), few) for name, solve in peers.calibrated(preference(*pairs[0])).items()},
        "folkgraph, exact": (lambda some: [ranker.recommend(*pair, K) for pair in some], len(pairs) // 4),
        "folkgraph, exact, in bulk": (lambda some: ranker.recommend_many(some, K), len(pairs)),
        "folkgraph, fast": (lambda some: [ranker.recommend(*pair, K, fast=True) for pair in some], len(pairs)),
    }


def rows(data: Folksonomy) -> Iterator[list[str]]:
    ranker, peers = FolkRank(data), Peers(data)
    count = int(np.clip(8e8 / len(data), 240, 4000))
    draws = [draw_pairs(data, count, real=real) for real in (True, False)]
    results = {
        name: [timed(answer_all, pairs[:limit]) for pairs in draws]
        for name, (answer_all, limit) in contenders(ranker, peers, draws[0]).items()
    }
    for name, result in results.items():
        cells = [name]
        for (time, lists), (scipy, _), (_, exact) in zip(
            result, results[SCIPY], results["folkgraph, exact, in bulk"], strict=True
        ):
            shared = np.mean([len(ours & theirs) / K for ours, theirs in zip(lists, exact, strict=False)])
            cells += [duration(time), f"{scipy / time:.3g}x" if scipy < 1000 * time else f"{scipy / time:.0f}x"]
            cells.append(f"{shared:.1%}")
        yield cells


def main() -> None:
    header = ["", *(cell for draw in ("real posts", "random pairs") for cell in (draw, "against SciPy", "of exact"))]
    for name, data in inputs.chosen(__doc__):
        print_table(f"One top five, {name}", header, rows(data))


if __name__ == "__main__":
    main()
