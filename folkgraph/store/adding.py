"""Writing one post."""

from dataclasses import dataclass

import numpy as np

from folkgraph.data import Folksonomy, limits
from folkgraph.errors import InputError
from folkgraph.store.aliases import find_aliases, follow_aliases
from folkgraph.store.database import Database, Transaction
from folkgraph.store.failures import LostRace
from folkgraph.store.posts import batch_parameters, merge_posts
from folkgraph.store.statements import statement
from folkgraph.store.trimming import Removed, trim_posts


@dataclass(frozen=True)
class WrittenPost:
    tags: tuple[str, ...]
    title: str | None
    added: int
    removed: Removed


def add_post(database: Database, post: Folksonomy, *, replace: bool) -> WrittenPost:
    """In one transaction. With `replace`, the post's other tags go."""
    typed = post.tags.array.to_pylist()

    def work(transaction: Transaction) -> WrittenPost:
        aliases = find_aliases(transaction, typed)
        parameters = batch_parameters(data := follow_aliases(post, aliases), np.arange(len(data)))
        added = merge_posts(transaction, parameters)
        if find_aliases(transaction, typed) != aliases:  # a merge got in before we held its tag
            raise LostRace("The aliases keep changing. Run this again.")
        if data.titles is not None or data.texts is not None:
            titles, texts = ([] if column is None else column.to_pylist() for column in (data.titles, data.texts))
            transaction.run(
                statement("write_titles"), names=parameters["resources"], titles=titles, texts=texts
            ).consume()
        (stored,) = transaction.run(statement("read_post"), key=parameters["keys"][0])
        others = set(stored["tags"]) - set(parameters["tags"]) if replace else set()
        tags = tuple(sorted(set(stored["tags"]) - others))
        if len(tags) > limits.TAGS_IN_POST:
            raise InputError(f"The post would have more than {limits.TAGS_IN_POST:,} tags. Remove some first.")
        removed = trim_posts(transaction, [stored["post"]], [list(others)]) if others else Removed()
        return WrittenPost(tags, stored["title"], added, removed)

    return database.transact(work, write=True)
