"""Print the tables of docs/reproduction.md, and draw its plots."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from folkgraph import FolkRank, Folksonomy, read
from folkgraph.data import read_queries
from folkgraph.data.splits import given_posts
from folkgraph.evaluation import Report, evaluate
from folkgraph.settings import KINDS
from scripts.benchmarks.inputs import REAL_DATA
from scripts.benchmarks.timing import print_table

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
TOP = 20
TOPICS = 200
VARIANTS = ("adapted-pagerank", "degree", "paper", "per-kind")


def global_against_degree(ranker: FolkRank) -> Iterator[list[str]]:
    ranks, degrees = ranker.rank(), ranker.degrees()
    for kind in KINDS:
        shared = (len(dict(ranks.top(kind, k)).keys() & dict(degrees.top(kind, k))) for k in (TOP, 100))
        yield [f"{kind}s", f"{spearmanr(ranks.scores(kind), degrees.scores(kind)).statistic:.3f}", *map(str, shared)]


def topics_against_degree(ranker: FolkRank) -> Iterator[list[str]]:
    """Each topic is one tag, drawn from those with ten assignments or more."""
    data, degrees = ranker.data, ranker.degrees()
    seeds = np.random.default_rng(0).choice(np.flatnonzero(np.bincount(data.tag_ids) >= 10), TOPICS, replace=False)
    biggest = {kind: dict(degrees.top(kind, TOP)).keys() for kind in KINDS}
    for variant in VARIANTS:
        shared, correlations = [], []
        for ranking in (ranker.using(variant).topic(tags=[tag]) for tag in data.tags.take(seeds)):
            shared.append([len(biggest[kind] & dict(ranking.top(kind, TOP, exclude_seeds=True))) for kind in KINDS])
            correlations.append(spearmanr(ranking.scores("tag"), degrees.scores("tag")).statistic)
        yield [variant, *(f"{mean:.1f}" for mean in np.mean(shared, axis=0)), f"{np.mean(correlations):.2f}"]


def recommendations_against_degree(data: Folksonomy, held_out: Path) -> Iterator[list[str]]:
    split = given_posts(data, read_queries(held_out).pairs, source=str(held_out))
    ranker, pairs = FolkRank(split.training), list(zip(split.users, split.resources, strict=True))
    biggest = dict(ranker.degrees().top("tag", TOP))
    lists = {variant: list(map(dict, ranker.using(variant).recommend_many(pairs, 5))) for variant in VARIANTS}
    for name, posts in (lists | {"the tags that users gave": split.tags}).items():
        yield [name, f"{np.mean([np.mean([tag in biggest for tag in tags]) for tags in posts]):.0%}"]


def print_accuracy(title: str, report: Report) -> None:
    print_table(title, report.header()[:-1], (row[:-1] for row in report.rows()))
    print("", report.legend(), *report.notes, sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=REAL_DATA, help="holds lastfm and ml-10m")
    folder = parser.parse_args().folder
    IMAGES.mkdir(exist_ok=True)
    for name in ("lastfm", "ml-10m"):
        data, held_out = read(folder / name), folder / name / "held-out.jsonl"
        report = evaluate(data, held_out=held_out, text=False)
        print_accuracy(f"{name}: the given split", report)
        (IMAGES / f"{name}.svg").write_text(report.plot(), encoding="utf-8")
        ranker = FolkRank(data)
        header = ["kind", "Spearman", f"shared of the top {TOP}", "of the top 100"]
        print_table(f"{name}: global rank against degree", header, global_against_degree(ranker))
        header = ["variant", *(f"{kind}s" for kind in KINDS), "Spearman on tags"]
        print_table(f"{name}: a topic's top {TOP} among the {TOP} biggest", header, topics_against_degree(ranker))
        shares = recommendations_against_degree(data, held_out)
        print_table(f"{name}: recommended tags among the {TOP} biggest", ["variant", "share"], shares)


if __name__ == "__main__":
    main()
