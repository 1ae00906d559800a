"""The top five tags for a post: exact, in bulk and with `fast`, against the peers."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from folkgraph import FolkRank, Folksonomy
from folkgraph.data.scored import best
from scripts.benchmarks import inputs
from scripts.benchmarks.peers import LIBRARIES, LONG, SCIPY, Peers, Solve, Trial
from scripts.benchmarks.shapes import SHAPES
from scripts.benchmarks.timing import duration, print_table, seconds

K, LONG_K = 5, 50
EXACT, BULK = "folkgraph, exact", "folkgraph, exact, in bulk"
# Beyond this many assignments, only the fastest library is asked. `solving 18M` times the same call of all three.
ALL_LIBRARIES_UP_TO = 5_000_000

Timed = tuple[float, list[set[str]]]


def draw_pairs(data: Folksonomy, count: int, *, real: bool, seed: int = 7) -> list[tuple[str, str]]:
    """Real posts, or a user and a resource at random."""
    random = np.random.default_rng(seed)
    if real:
        rows = random.choice(data.post_starts[:-1], count)
        users, resources = data.user_ids[rows], data.resource_ids[rows]
    else:
        users, resources = (random.integers(len(names), size=count) for names in (data.users, data.resources))
    return list(zip(data.users.take(users), data.resources.take(resources), strict=True))


def timed(answer_all: Callable[[list], list], pairs: list[tuple[str, str]]) -> Timed:
    """The mean time for a query, and the names in each answer."""
    answers = []
    taken = seconds(lambda: answers.extend(answer_all(pairs)))
    return taken / len(pairs), [set(dict(answer)) for answer in answers]


def our_ways(ranker: FolkRank, pairs: list[tuple[str, str]]) -> dict[str, tuple[Callable, int]]:
    """Each way to answer a list of pairs, warmed up, with how many of them it gets."""
    ways = {
        EXACT: (lambda some: [ranker.recommend(*pair, K) for pair in some], len(pairs) // 2),
        BULK: (lambda some: ranker.recommend_many(some, K), len(pairs)),
        "folkgraph, fast": (lambda some: [ranker.recommend(*pair, K, fast=True) for pair in some], len(pairs)),
    }
    for answer_all, _ in ways.values():
        answer_all(pairs[:2])
    return ways


def of_peers(data: Folksonomy, draws: list[list[tuple[str, str]]]) -> list[dict[str, Timed]]:
    """A peer's work is the same for every pair. Its calibration warms it up, or is its time if that is long."""
    peers, tags = Peers(data), slice(len(data.users), len(data.users) + len(data.tags))

    def preference(user: str, resource: str) -> np.ndarray:
        return peers.preference(data.users.find(user), data.resources.find(resource))

    def with_peer(solve: Solve, some: list) -> list:
        scores = (solve(preference(*pair))[tags] - baseline for pair in some)
        return [dict.fromkeys(data.tags.take(best(each, K))) for each in scores]

    def measured(trial: Trial, pairs: list[tuple[str, str]]) -> Timed:
        if trial.seconds > LONG:
            return trial.seconds, []
        return timed(partial(with_peer, trial.solve), pairs[: max(2, round(0.5 / trial.seconds))])

    first, libraries = preference(*draws[0][0]), LIBRARIES if len(data) <= ALL_LIBRARIES_UP_TO else LIBRARIES[:1]
    trials = peers.trials(first, peers.exact(first), libraries)
    if any(trial.seconds <= LONG for trial in trials.values()):
        baseline = peers.exact(np.full(peers.size, 1 / peers.size))[tags]
    return [{name: measured(trial, pairs) for name, trial in trials.items()} for pairs in draws]


def both_draws(data: Folksonomy) -> list[list[tuple[str, str]]]:
    count = int(np.clip(2.5e8 / len(data), 48, 1600))
    return [draw_pairs(data, count, real=real) for real in (True, False)]


def shares(lists: list[set[str]], exact: list[set[str]]) -> list[float]:
    return [len(ours & theirs) / len(theirs) for ours, theirs in zip(lists, exact, strict=False)]


def times(ratio: float) -> str:
    return f"{ratio:.3g}x" if ratio < 1000 else f"{ratio:.0f}x"


def rows(data: Folksonomy) -> Iterator[list[str]]:
    draws = both_draws(data)
    results, ways = of_peers(data, draws), our_ways(FolkRank(data), draws[0])
    for result, pairs in zip(results, draws, strict=True):
        result |= {name: timed(way, pairs[:limit]) for name, (way, limit) in ways.items()}
    for name in results[0]:
        cells = [name]
        for result in results:
            (time, lists), library = result[name], min(result[peer][0] for peer in LIBRARIES if peer in result)
            shared = f"{np.mean(shares(lists, result[BULK][1])):.1%}" if lists else ""
            cells += [duration(time), times(result[SCIPY][0] / time), times(library / time), shared]
        yield cells


def component_rows(size: int) -> Iterator[list[str]]:
    def mean_times(data: Folksonomy) -> dict[str, list[float]]:
        draws = both_draws(data)
        ways = our_ways(FolkRank(data), draws[0])
        return {name: [timed(ways[name][0], pairs[: ways[name][1]])[0] for pairs in draws] for name in (EXACT, BULK)}

    of_crawl, of_components = (mean_times(SHAPES[shape](size)) for shape in ("crawl", "small components"))
    for name in of_crawl:
        pairs = zip(of_components[name], of_crawl[name], strict=True)
        yield [f"{name}, {size:,}", *(cell for own, crawl in pairs for cell in (duration(own), f"{own / crawl:.2f}"))]


def long_list_row(name: str, data: Folksonomy) -> list[str]:
    ranker, pairs = FolkRank(data), draw_pairs(data, 400, real=True)
    ranker.recommend(*pairs[0], fast=True)
    _, exact = timed(lambda some: ranker.recommend_many(some, LONG_K), pairs)
    time, fast = timed(lambda some: [ranker.recommend(*pair, LONG_K, fast=True) for pair in some], pairs)
    shared = shares(fast, exact)
    return [name, duration(time), f"{np.mean(shared):.1%}", f"{min(shared):.0%}"]


def header(*columns: str) -> list[str]:
    return ["", *(cell for draw in ("real posts", "random pairs") for cell in (draw, *columns))]


def main() -> None:
    for name, data in inputs.chosen(__doc__):
        print_table(
            f"One top five, {name}", header("against SciPy", "against the best library", "of exact"), rows(data)
        )
    by_size = (row for size in (200_000, 2_000_000) for row in component_rows(size))
    print_table("One top five, many small components", header("of a crawl's time"), by_size)
    by_set = (long_list_row(*named) for named in inputs.present(inputs.REAL))
    print_table(f"`fast` with k={LONG_K}", ["", "time", "of the exact list", "the worst list"], by_set)


if __name__ == "__main__":
    main()
