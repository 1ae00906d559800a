"""Time and peak memory of reading each format at two sizes, and a large CSV and JSON Lines against pandas."""

import argparse
import gzip
import json
import multiprocessing
import tempfile
import zipfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd

import folkgraph
from folkgraph.data import write
from scripts.benchmarks import inputs
from scripts.benchmarks.crawl import crawl
from scripts.benchmarks.timing import duration, median_seconds, print_table, with_memory


def write_every_format(data: folkgraph.Folksonomy, folder: Path) -> None:
    for name in ("table.csv", "table.csv.gz", "table.jsonl", "table.parquet"):
        write(data, folder / name)
    with zipfile.ZipFile(folder / "table.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(folder / "table.csv", "table.csv")
    rows = list(zip(data.user_ids.tolist(), data.tags.take(data.tag_ids), data.resource_ids.tolist(), strict=True))
    starts = data.post_starts.tolist()
    posts = [(rows[a][0], [row[1] for row in rows[a:b]], rows[a][2]) for a, b in pairwise(starts)]
    links = "".join(f'<DT><A HREF="https://example.org/{u}/{r}" TAGS="{",".join(ts)}">A</A>\n' for u, ts, r in posts)
    questions = "".join(f'<row Id="{r}" OwnerUserId="{u}" Tags="|{"|".join(ts)}|" />\n' for u, ts, r in posts)
    texts = {
        "colons.dat": "".join(f"{u}::{r}::{t}::1700000000\n" for u, t, r in rows),
        "bibsonomy.txt": "".join(f"{u}\t{t}\t{r}\t1\t2020-01-01 00:00:00\n" for u, t, r in rows),
        "tagrec.txt": "".join(f'"{u}";"{r}";"1700000000";"{",".join(ts)}";""\n' for u, ts, r in posts),
        "posts.json": json.dumps([{"user": u, "resource": r, "tags": ts} for u, ts, r in posts]),
        "bookmarks.html": f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL>{links}</DL>",
        "Posts.xml": f"<posts>\n{questions}</posts>",
    }
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [("user", "tag", "resource"), *rows]:
        sheet.append(row)
    book.save(folder / "table.xlsx")


def measure(path: Path, warm_up: Path, assignments: int) -> tuple[str, str]:
    """Runs in a fresh process."""
    folkgraph.read(warm_up)
    results = []
    elapsed, growth = with_memory(lambda: results.append(folkgraph.read(path)))
    assert len(results[0]) == assignments, f"{path.name} was misread"
    return duration(elapsed), f"{growth / 1e6:.0f} MB"


def formats(root: Path, usual: int) -> Iterator[list[str]]:
    counts = {}
    for size in (100, usual, 10 * usual):
        (root / str(size)).mkdir(exist_ok=True)
        write_every_format(data := crawl(size), root / str(size))
        counts[size] = len(data)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for small in sorted((root / "100").iterdir()):
            runs = [pool.submit(measure, root / str(n) / small.name, small, counts[n]) for n in (usual, 10 * usual)]
            yield [small.name, *(figure for run in runs for figure in run.result())]


def against_pandas(root: Path, size: int) -> Iterator[list[str]]:
    data, path = crawl(size), root / "large.csv"
    kinds = ("user", "tag", "resource")
    frame = pd.DataFrame({kind: data.names(kind).array.take(data.ids(kind)).to_pandas() for kind in kinds})
    frame["timestamp"] = data.times // 10**6
    orders = {"by user": np.arange(len(data)), "shuffled": np.random.default_rng(0).permutation(len(data))}

    def with_pandas() -> object:
        table = pd.read_csv(path)
        return [pd.factorize(table[kind]) for kind in kinds]

    for name, order in orders.items():
        frame.iloc[order].to_csv(path, index=False)
        assert folkgraph.read(path) == data
        ours, theirs = median_seconds(lambda: folkgraph.read(path)), median_seconds(with_pandas)
        yield [name, duration(ours), duration(theirs), f"{theirs / ours:.2f}x"]


def json_lines(root: Path, size: int) -> Iterator[list[str]]:
    """pandas only parses: it neither checks nor numbers the names, and leaves times as text."""
    paths = {f"crawl of {size:,}": root / "assignments.jsonl"}
    write(crawl(size), root / "assignments.jsonl")
    if (packed := inputs.REAL_DATA / "lobsters" / "posts.jsonl.gz").is_file():
        paths["lobsters"] = root / "lobsters.jsonl"
        paths["lobsters"].write_bytes(gzip.decompress(packed.read_bytes()))
    for name, path in paths.items():
        ours = median_seconds(partial(folkgraph.read, path))
        theirs = median_seconds(partial(pd.read_json, path, lines=True, convert_dates=False, dtype=False))
        yield [name, f"{len(folkgraph.read(path)):,}", duration(ours), duration(theirs), f"{theirs / ours:.2f}x"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--usual", type=int, default=50_000, help="assignments in a usual file; 0 skips the formats")
    parser.add_argument("--large", type=int, default=2_000_000, help="rows of the CSV that pandas also reads")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        header = ["rows", "folkgraph.read", "read_csv + factorize", "speed-up"]
        print_table(f"A CSV of {arguments.large:,} rows", header, against_pandas(Path(folder), arguments.large))
        header = ["file", "assignments", "folkgraph.read", "read_json", "speed-up"]
        print_table("JSON Lines", header, json_lines(Path(folder), 200_000))
        if usual := arguments.usual:
            header = ["file", f"{usual:,}: time", "memory", f"{10 * usual:,}: time", "memory"]
            print_table("Every format, by assignments", header, formats(Path(folder), usual))


if __name__ == "__main__":
    main()
