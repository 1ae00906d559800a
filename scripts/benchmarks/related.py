"""Related resources: Travel's links, a user's next resources against EASE with tags, and the time of one list."""

import argparse
import csv
from collections.abc import Iterator
from functools import cache

import numpy as np
from scipy.linalg import lapack
from scipy.sparse import csr_array, diags_array, vstack

from folkgraph import FolkGraphError, FolkRank, Folksonomy, read
from folkgraph.data.posts import Posts
from folkgraph.data.scored import best
from folkgraph.data.splits import hold_out, random_posts
from folkgraph.evaluation import Report, evaluate
from folkgraph.methods.related import related
from folkgraph.text.embeddings.embedder import Embedder
from folkgraph.text.embeddings.encoders import DEFAULT_ENCODER, Encoder
from scripts.benchmarks import inputs
from scripts.benchmarks.timing import duration, print_table, seconds

K = 10
CALLS = 200
MOST_FOR_EASE = 20_000  # resources
SPLITS = ("a random tenth", "each user's latest")
# What `tuned` finds, which takes some minutes. It runs for whatever is not listed here, such as `--latest`.
TUNED: dict[tuple[str, str], tuple[float, float]] = {
    ("lastfm", SPLITS[0]): (400, 1),
    ("ml-10m", SPLITS[0]): (50, 2),
}


class Ease:
    """Steck's EASE, with each tag as one more user who has the tag's resources, at the weight `of_tags`.

    A resource j scores −(xP)ⱼ / Pⱼⱼ, where P = (AᵀA + λI)⁻¹. Rows of A with one resource only add to the diagonal, and
    the others are few enough that Woodbury's identity gives the same P for less.
    """

    name = "EASE with tags"

    def __init__(self, ridge: float, of_tags: float) -> None:
        self.ridge, self.of_tags = ridge, of_tags

    def fit(self, data: Folksonomy) -> None:
        def holding(rows: np.ndarray) -> csr_array:
            return (csr_array((np.ones(len(data), np.float32), (rows, data.resource_ids))) > 0).astype(np.float32)

        self.data, self.users = data, holding(data.user_ids)
        rows = vstack([self.users, np.float32(self.of_tags**0.5) * holding(data.tag_ids)], format="csr")
        is_single = np.diff(rows.indptr) == 1
        diagonal = (self.ridge + rows[is_single].power(2).sum(axis=0)).astype(np.float32)
        self.scaled = (rows[~is_single] @ diags_array(1 / diagonal)).T.tocsr()
        gram = (rows[~is_single] @ self.scaled).toarray(order="F")
        gram[np.diag_indices_from(gram)] += 1
        upper = lapack.spotri(lapack.spotrf(gram, overwrite_a=True)[0], overwrite_c=True)[0]
        upper[np.diag_indices_from(upper)] /= 2
        self.mixes = self.scaled @ np.ascontiguousarray(upper + upper.T)
        self.diagonal = 1 / diagonal - self.scaled.multiply(self.mixes).sum(axis=1)

    def related(self, *, user: str, k: int) -> list[str]:
        if (id_ := self.data.users.find(user)) is None:
            return self.data.resources.take(best(self.users.sum(axis=0), k))
        own = self.users.indices[slice(*self.users.indptr[id_ : id_ + 2])]
        scores = self.scaled @ self.mixes[own].sum(axis=0) / self.diagonal
        scores[own] = -np.inf
        return self.data.resources.take(best(scores, k))


def compared(data: Folksonomy, methods: list, split: str, *, for_tuning: bool = False) -> Report:
    """Tuning hides another tenth, or each user's latest post but one."""
    if split != SPLITS[0]:
        data = hold_out(data, "latest", seed=0).training if for_tuning else data
        return evaluate(data, methods, task="resources", split="latest", seed=int(for_tuning))
    posts = Posts(data)
    hidden = random_posts(posts, len(posts) // 10, seed=int(for_tuning))
    pairs = zip(data.users.take(posts.users[hidden]), data.resources.take(posts.resources[hidden]), strict=True)
    return evaluate(data, methods, task="resources", held_out=pairs)


def tuned(data: Folksonomy, split: str) -> tuple[float, float]:
    """EASE's settings, from halving and doubling either until nDCG stops rising."""

    @cache
    def quality(settings: tuple[float, float]) -> float:
        return compared(data, [Ease(*settings)], split, for_tuning=True).methods[Ease.name]["ndcg"]

    here = 100.0, 1.0
    while True:
        steps = ((here[0] * a, here[1] * b) for a, b in ((1, 2), (2, 1), (0.5, 1), (1, 0.5)))
        if (better := next((step for step in steps if quality(step) > quality(here)), None)) is None:
            return here
        here = better


def user_rows(name: str, data: Folksonomy, splits: tuple[str, ...]) -> Iterator[list[str]]:
    for split in splits:
        settings = TUNED.get((name, split)) or tuned(data, split)
        report = compared(data, ["related", Ease(*settings), "popular"], split)
        for method, figures in report.methods.items():
            cells = (f"{figures[key]:.4f}" for key in ("recall@10", "ndcg"))
            interval = "{:.3f} to {:.3f}".format(*figures["intervals"]["ndcg"])
            label = "{} (λ {:g}, tags {:g})".format(method, *settings) if method == Ease.name else method
            yield [split, label, *cells, interval, duration(figures["seconds"])]


def link_rows() -> Iterator[list[str]]:
    """The weights were chosen on the links from resources at even places in the order of names."""
    ranker = FolkRank(read(inputs.REAL_DATA / "travel" / "posts.jsonl.gz"))
    data, tables = ranker.data, ranker.tables
    with (inputs.REAL_DATA / "travel" / "links.csv").open() as file:
        links = list(csv.reader(file))[1:]
    ways = {
        "`topic` from the resource": lambda name: ranker.topic(resources=[name]).top("resource", K, exclude_seeds=True),
        "related": lambda name: related(tables, name, K),
    }
    try:
        embedder = Embedder(Encoder.named(DEFAULT_ENCODER, download=True), ranker.model.embeddings)
        ways["related, with embeddings"] = lambda name: related(tables, name, K, embedder=lambda: embedder)
    except FolkGraphError as error:
        yield [f"no embeddings: {error}"]
    author = dict(zip(data.resources.take(data.resource_ids), data.user_ids, strict=True))
    is_even = data.resources.find_all([name for name, _ in links]) % 2 == 0
    for way, ask in ways.items():
        lists = {name: list(dict(ask(name))) for link in links for name in link}
        hits = np.array([(other in lists[name], name in lists[other]) for name, other in links])
        same = np.mean([author[other] == author[name] for name, _ in links for other in lists[name][:5]])
        recalls = hits[:, 0], hits[is_even, 0], hits[~is_even, 0], hits[:, 1]
        yield [way, *(f"{part.mean():.3f}" for part in recalls), f"{same:.0%}"]


def time_row(name: str, data: Folksonomy) -> list[str]:
    """Users and resources are drawn by their number of assignments."""
    tables, rows = FolkRank(data).tables, np.random.default_rng(0).integers(len(data), size=CALLS)
    users, resources = data.users.take(data.user_ids[rows]), data.resources.take(data.resource_ids[rows])
    first = seconds(lambda: (related(tables, resources[0]), related(tables, user=users[0])))
    ways = (
        lambda: [related(tables, resource) for resource in resources],
        lambda: [related(tables, resource).reasons for resource in resources],
        lambda: [related(tables, user=user) for user in users],
    )
    return [name, duration(first), *(duration(seconds(way) / CALLS) for way in ways)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="*", default=["lastfm", "lobsters", "ml-10m", "2M", "18M"])
    parser.add_argument(
        "--latest", action="store_true", help="also hide each user's latest post, and tune EASE for that"
    )
    given = parser.parse_args()
    if (inputs.REAL_DATA / "travel").is_dir():
        header = ["", "all links", "the tuning half", "the other half", "backwards", "the same author, top five"]
        print_table("Recall@10 of Travel's links", header, link_rows())
    times = []
    for name, data in inputs.present(given.data):
        if not name[0].isdigit() and len(data.resources) <= MOST_FOR_EASE:
            header = ["hidden", "method", "recall@10", "nDCG@10", "95% interval", "fit and answer"]
            print_table(f"A user's next resources, {name}", header, user_rows(name, data, SPLITS[: 1 + given.latest]))
        times.append(time_row(name, data))
    print_table("One top ten", ["", "the first, with its indexes", "a resource", "with reasons", "a user"], times)


if __name__ == "__main__":
    main()
