"""The data sets that benchmarks run on, by name."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

import folkgraph
from scripts.benchmarks.crawl import crawl

REAL_DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
REAL = ["lastfm", "lobsters", "ml-10m", "ml-latest-small", "open-data", "travel"]
SIZES = ["lastfm", "lobsters", "2M", "18M"]


def load(name: str) -> folkgraph.Folksonomy:
    """A folder of real data, or a crawl of a size such as `20k` or `2M`."""
    if name[0].isdigit():
        return crawl(int(float(name.replace("k", "e3").replace("M", "e6"))))
    posts = REAL_DATA / name / "posts.jsonl.gz"
    return folkgraph.read(posts if posts.is_file() else posts.parent)


def chosen(description: str | None, default: list[str] = SIZES) -> Iterator[tuple[str, folkgraph.Folksonomy]]:
    """The data sets named on the command line, one in memory at a time."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", nargs="*", default=default, help="real data sets, or crawl sizes such as 2M")
    return present(parser.parse_args().data)


def present(names: list[str]) -> Iterator[tuple[str, folkgraph.Folksonomy]]:
    for name in names:
        if name[0].isdigit() or (REAL_DATA / name).is_dir():
            yield name, load(name)
        else:
            print(f"Skipping {name}: there is no folder {REAL_DATA / name}.", file=sys.stderr)
