"""How right and how fast `autotag` is on one person's bookmarks, of which a tenth have their tags hidden."""

import argparse
import gzip
import html
import json
import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from folkgraph.data import read
from folkgraph.methods.autotag import autotag
from scripts.benchmarks.inputs import REAL_DATA
from scripts.benchmarks.timing import duration, print_table

Post = dict[str, Any]
SIZES = (500, 5_000)
LARGEST_USERS = 3
FEWEST_HIDDEN = 200  # a small collection is tried several times, with other entries hidden


def collections(name: str) -> Iterator[tuple[str, list[Post]]]:
    """A site's latest posts, as if one person had made them, and those of its largest users."""
    with gzip.open(REAL_DATA / name / "posts.jsonl.gz") as file:
        posts = list({post["resource"]: post for post in map(json.loads, file)}.values())
    for size in SIZES:
        yield f"{name}, latest", posts[-size:]
    for user, count in Counter(post["user"] for post in posts).most_common(LARGEST_USERS):
        if count >= SIZES[0]:
            yield f"{name}, user {user}", [post for post in posts if post["user"] == user]


def bookmarks(posts: list[Post], hidden: set[str]) -> str:
    lines = ["<!DOCTYPE NETSCAPE-Bookmark-file-1>", "<DL><p>"]
    for post in posts:
        link, title, text = (html.escape(str(post.get(key) or "")) for key in ("resource", "title", "text"))
        tags = "" if str(post["resource"]) in hidden else f' TAGS="{html.escape(",".join(post["tags"]))}"'
        added = int(datetime.fromisoformat(post["time"]).timestamp())
        lines.append(f'<DT><A HREF="{link}" ADD_DATE="{added}"{tags}>{title}</A>' + (f"\n<DD>{text}" if text else ""))
    return "\n".join([*lines, "</DL><p>\n"])


def row(label: str, posts: list[Post], embed: bool) -> list[str]:
    """The tags are counted in the copy, as it reads back."""
    right = given = wanted = 0
    expected, seconds = [], []
    for seed in range(-(-FEWEST_HIDDEN // (len(posts) // 10))):
        chosen = random.Random(seed).sample(posts, len(posts) // 10)
        truth = {(str(post["resource"]), tag.lower()) for post in chosen for tag in post["tags"]}
        hidden = {str(post["resource"]) for post in chosen}
        with tempfile.TemporaryDirectory(prefix="folkgraph-benchmark-") as folder:
            source, target = Path(folder, "in.html"), Path(folder, "out.html")
            source.write_text(bookmarks(posts, hidden), encoding="utf-8")
            started = time.process_time()
            report = autotag(source, target, embed=embed)
            seconds.append(time.process_time() - started)
            copy = read(target).to_arrow().to_pydict()
        found = {pair for pair in zip(copy["resource"], copy["tag"], strict=True) if pair[0] in hidden}
        right, given, wanted = right + len(found & truth), given + len(found), wanted + len(truth)
        expected += [report.trial.precision] if report.trial else []
    shares = (right / (given or 1), sum(expected) / (len(expected) or 1), right / wanted)
    return [label, f"{len(posts):,}", *(f"{share:.0%}" for share in shares), duration(min(seconds))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="*", default=["lobsters", "travel", "open-data"], help="data sets with text")
    parser.add_argument("--embed", action="store_true", help="also use the default embedding model")
    arguments = parser.parse_args()
    for name in arguments.data:
        if not (REAL_DATA / name).is_dir():
            print(f"Skipping {name}: there is no folder {REAL_DATA / name}.", file=sys.stderr)
            continue
        rows = (row(label, posts, arguments.embed) for label, posts in collections(name))
        print_table(f"autotag, {name}", ["posts", "entries", "right", "expected", "found", "CPU time"], rows)


if __name__ == "__main__":
    main()
