"""A link site in which nearly every post is on a new page, whose words say what it is about."""

import numpy as np

from folkgraph import Folksonomy

SUBJECTS = {
    "bread": "sourdough rye loaf crust starter oven",
    "jazz": "trumpet bebop quartet swing saxophone improvisation",
    "databases": "postgres vacuum index query replication btree",
    "security": "exploit vulnerability cipher openssl breach sandbox",
    "time travel": "paradox wormhole timeline causality tardis flux",
    "go": "goroutine channel gofmt generics modules gopher",
}
FILLER = "the a why how new guide notes about with my first explained go back"
START, DAY = 1_600_000_000, 86_400


def posts(count=600, users=40, seed=0):
    """Each is a user, a page, tags, a title, a text and a time. The tag `fad` comes only in the last fifth."""
    random, names = np.random.default_rng(seed), list(SUBJECTS)
    for number in range(count):
        tags = [str(tag) for tag in random.choice(names, 1 + (random.random() < 0.3), replace=False)]
        words = [word for tag in tags for word in random.choice(SUBJECTS[tag].split(), 2)]
        words += [*random.choice(FILLER.split(), 3), *[tags[0].title()] * (random.random() < 0.3)]
        host = "kitchen.example" if tags[0] == "bread" else f"blog{random.integers(20)}.example"
        tags += ["fad"] * (number > 0.8 * count and random.random() < 0.9)
        title, text = " ".join(words), " ".join(random.choice(SUBJECTS[tags[0]].split(), 4))
        yield f"user-{random.integers(users)}", f"https://{host}/{number}", tags, title, text, START + DAY * number


def site(rows=None, **options):
    flat = [(user, tag, page, *rest) for user, page, tags, *rest in (posts() if rows is None else rows) for tag in tags]
    columns = zip(("users", "tags", "resources", "titles", "texts", "times"), zip(*flat, strict=True), strict=True)
    return Folksonomy.from_columns(**dict(columns), **options)


def titled(**tags_by_title):
    """One post for each title."""
    return site(
        [("ann", f"page-{n}", tags, title, None, START) for n, (title, tags) in enumerate(tags_by_title.items())]
    )
