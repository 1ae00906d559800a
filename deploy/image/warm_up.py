"""Ask every kind of question once while the image is built.

That leaves Numba's kernels in its cache, and the bytecode of the libraries that a server imports beside their source.
"""

import random
from datetime import UTC, datetime, timedelta
from importlib import import_module
from importlib.util import find_spec

from folkgraph import FolkRank, Folksonomy
from folkgraph.methods.catalogue import LEARNED, METHODS
from folkgraph.questions.view import Solving, compile_kernels

TAGS = ["jazz", "jaz", "piano", "pianos", "free jazz", "free-jazz", "rock", "folk", "blues", "soul", "live", "drums"]
START = datetime(2020, 1, 1, tzinfo=UTC)


def made_up_posts() -> Folksonomy:
    """Enough of them to train on, with known and new resources."""
    choose = random.Random(0)
    rows = []
    for day in range(400):
        user, number, tags = f"u{choose.randrange(20)}", choose.randrange(200), choose.sample(TAGS, 3)
        resource, time = f"https://example.org/{number}", START + timedelta(days=day)
        rows += [(user, tag, resource, time, " ".join(tags[:2]), " ".join(tags)) for tag in tags]
    columns = zip(("users", "tags", "resources", "times", "titles", "texts"), zip(*rows, strict=True), strict=True)
    return Folksonomy.from_columns(**{name: list(values) for name, values in columns})


def ask_everything(ranker: FolkRank) -> None:
    user, resource = ranker.data.users[0], ranker.data.resources[0]
    methods = [method for method in METHODS if method != LEARNED]
    if find_spec("lightgbm"):
        ranker.train(split="random")
        ranker.train()
        methods.append(LEARNED)
    for method in methods:
        ranker.recommend(user, resource, tags=["jazz"], method=method)
        ranker.recommend(user, "https://example.org/new", title="live jazz", text="piano and dru", method=method)
        ranker.recommend_many([(user, resource), ("new", "new")], method=method)
    ranker.recommend(user, resource, among=TAGS[:3])
    ranker.explain(ranker.topic(tags=["jazz"]), "tag", "piano")
    ranker.trends(START + timedelta(days=200))
    ranker.related(resource)
    ranker.related(title="live jazz", tags=["piano"])
    ranker.related(user=user)
    ranker.similar_tags()
    ranker.similar_tags("jazz")


if __name__ == "__main__":
    for module in ("folkgraph.graph", "folkgraph.web.app", "folkgraph.web.server"):
        import_module(module)
    compile_kernels(Solving())
    ask_everything(FolkRank(made_up_posts()))
