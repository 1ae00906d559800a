"""How many merges `tags similar` finds when real tags are split in two by time, and what it costs."""

import re
from collections.abc import Callable, Iterator
from random import Random
from string import ascii_lowercase

import numpy as np
import pyarrow as pa

from folkgraph import FolkRank, Folksonomy
from folkgraph.methods.merges.proposals import similar_tags
from scripts.benchmarks import inputs
from scripts.benchmarks.timing import duration, print_table, with_memory

REAL = ["lastfm", "ml-10m", "ml-latest-small", "lobsters", "travel", "open-data"]
SPLIT, AMONG = 30, 100  # so many tags are split, drawn from so many of the most used
LEAST_USES = 20
ALL = 10**6

Naming = Callable[[str, Random], str]


def unrelated(name: str, random: Random) -> str:
    return "".join(random.choices(ascii_lowercase, k=10))


def varied(name: str, random: Random) -> str:
    """In one of the ways that fit the name: a plural, other joints, a typo, initials, its start, or a word more."""
    words, at = re.split(r"[ _-]", name), len(name) // 2
    ways = [name[:-1] if name.endswith("s") else f"{name}s", f"{name} stuff"]
    if len(words) > 1:
        ways += ["_".join(words), "".join(word[:1] for word in words)]
    if len(name) > 5:
        ways += [name[:at] + name[at + 1 :], name[:4].strip()]
    return random.choice(ways)


def rebuilt(
    data: Folksonomy, users: list[str], user_ids: np.ndarray, tags: list[str], tag_ids: np.ndarray
) -> Folksonomy:
    names = pa.array(users, pa.large_string()), pa.array(tags, pa.large_string()), data.resources.array
    return Folksonomy.from_ids(*names, user_ids, tag_ids, data.resource_ids, data.times, data.titles, texts=data.texts)


def one_user(data: Folksonomy) -> Folksonomy:
    return rebuilt(data, ["me"], np.zeros(len(data), np.int32), data.tags.array.to_pylist(), data.tag_ids)


def split(data: Folksonomy, naming: Naming, seed: int = 0) -> tuple[Folksonomy, set[frozenset[str]]]:
    """The later half of some tags' uses gets a new name. Returns the data and the pairs of names."""
    random, counts, names, tag_ids = (
        Random(seed),
        np.bincount(data.tag_ids),
        data.tags.array.to_pylist(),
        data.tag_ids.copy(),
    )
    leaders = [tag for tag in np.argsort(-counts, kind="stable")[:AMONG].tolist() if counts[tag] >= LEAST_USES]
    pairs = set()
    for tag in random.sample(leaders, min(SPLIT, len(leaders))):
        while (name := naming(names[tag], random)) in names:
            pass
        rows = np.flatnonzero(data.tag_ids == tag)
        tag_ids[rows[np.argsort(data.times[rows], kind="stable")[len(rows) // 2 :]]] = len(names)
        names.append(name)
        pairs.add(frozenset((names[tag], name)))
    return rebuilt(data, data.users.array.to_pylist(), data.user_ids, names, tag_ids), pairs


def found(data: Folksonomy, naming: Naming) -> str:
    """The pairs that are proposed, and the proposals that join a new name to another tag."""
    halved, pairs = split(data, naming)
    proposed = {frozenset((pair.tag, pair.into)) for pair in similar_tags(FolkRank(halved), k=ALL)}
    others = sum(any(data.tags.find(name) is None for name in pair) for pair in proposed - pairs)
    return f"{len(proposed & pairs)} of {len(pairs)}, {others} other"


def rows() -> Iterator[list[object]]:
    similar_tags(FolkRank(inputs.load("20k")))  # compiles
    for name, data in inputs.chosen(__doc__, [*REAL, "2M"]):
        ranker = FolkRank(data)
        taken, memory = with_memory(lambda ranker=ranker: similar_tags(ranker))
        row = [name, f"{len(data.tags):,}", len(similar_tags(ranker, k=ALL)), duration(taken), f"{memory / 1e6:.0f} MB"]
        if name[0].isdigit():  # a crawl's tags mean nothing
            yield [*row, *[""] * 4]
        else:
            yield [*row, *(found(each, naming) for each in (data, one_user(data)) for naming in (unrelated, varied))]


def main() -> None:
    ways = ["unrelated names", "varied names", "one user, unrelated", "one user, varied"]
    print_table("Merges", ["data", "tags", "proposals", "time", "memory", *ways], rows())


if __name__ == "__main__":
    main()
