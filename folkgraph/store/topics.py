"""Saved topics: their definitions on the `(:FolkGraph)` node, and their scores on the best nodes."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace

from folkgraph.data.scored import Scored
from folkgraph.progress import Progress
from folkgraph.settings import KINDS, Kind
from folkgraph.store.aliases import find_aliases
from folkgraph.store.database import Database, Transaction, in_parallel
from folkgraph.store.gone import unused_names
from folkgraph.store.ranks import BATCH_SIZE
from folkgraph.store.state import SavedTopic
from folkgraph.store.statements import for_topic, statement

Topics = dict[str, SavedTopic]
SeedChange = Callable[[Kind, str], str | None]  # a seed's new name, or None to drop it


def write_definition(database: Database, topic: SavedTopic, *, mapped: bool) -> None:
    """A seed that was removed since the topic was solved is left out, and one that was merged follows its tag."""

    def change(transaction: Transaction, topics: Topics) -> Topics:
        if mapped:
            return {**topics, topic.name: topic}
        aliases = find_aliases(transaction, [name for kind, name, _ in topic.seeds if kind == "tag"])
        merged = _with_seeds(topic, lambda kind, name: aliases.get(name, name) if kind == "tag" else name)
        gone = {
            kind: unused_names(transaction, kind, [name for of, name, _ in merged.seeds if of == kind])
            for kind in KINDS
        }
        return {**topics, topic.name: _with_seeds(merged, lambda kind, name: None if name in gone[kind] else name)}

    _change_topics(database, change)


def drop_definition(database: Database, name: str) -> None:
    _change_topics(database, lambda _, topics: {other: topic for other, topic in topics.items() if other != name})


def change_seeds(database: Database, change: SeedChange) -> None:
    _change_topics(database, lambda _, topics: {name: _with_seeds(topic, change) for name, topic in topics.items()})


def _with_seeds(topic: SavedTopic, change: SeedChange) -> SavedTopic:
    """Seeds that meet add their weights."""
    weights: dict[tuple[Kind, str], float] = {}
    for kind, name, weight in topic.seeds:
        if (new := change(kind, name)) is not None:
            weights[kind, new] = weights.get((kind, new), 0) + weight
    return replace(topic, seeds=[(*node, weight) for node, weight in weights.items()])


def _change_topics(database: Database, change: Callable[[Transaction, Topics], Topics]) -> None:
    """Read and written under one lock, so that no writer brings back what another has taken out."""

    def work(transaction: Transaction) -> None:
        for definitions in transaction.run(statement("lock_topics")).value():
            stored = (SavedTopic(**json.loads(definition)) for definition in definitions)
            changed = change(transaction, {topic.name: topic for topic in stored}).values()
            transaction.run(statement("write_topics"), topics=[json.dumps(asdict(one)) for one in changed]).consume()

    database.transact(work, write=True)


def create_indexes(database: Database, topic: str) -> None:
    for kind in KINDS:
        database.write(for_topic(statement("create_topic_index", kind), topic))


def drop_indexes(database: Database, topic: str) -> None:
    for kind in KINDS:
        database.write(for_topic(statement("drop_topic_index", kind), topic))


def write_scores(database: Database, topic: str, kind: Kind, best: Sequence[Scored], progress: Progress) -> None:
    """Afterwards exactly these nodes have the topic's score."""
    scored = database.read_living(for_topic(statement("read_topic_names", kind), topic))
    changes: dict[str, float | None] = {**dict.fromkeys(record["name"] for record in scored), **dict(best)}
    names, scores = list(changes), list(changes.values())
    query = for_topic(statement("write_topic_scores", kind), topic)

    def write(first: int) -> None:
        database.write(query, names=names[first : first + BATCH_SIZE], scores=scores[first : first + BATCH_SIZE])

    firsts = range(0, len(names), BATCH_SIZE)
    for done, _ in enumerate(in_parallel(write, firsts), 1):
        progress(f"Writing the {kind}s of {topic}", done, len(firsts))
