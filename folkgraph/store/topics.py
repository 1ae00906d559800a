"""Saved topics: their definitions on the `(:FolkGraph)` node, and their scores on the best nodes."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace

from folkgraph.data.scored import Scored
from folkgraph.progress import Progress
from folkgraph.settings import KINDS, Kind
from folkgraph.store.database import Database, Transaction, in_parallel
from folkgraph.store.ranks import BATCH_SIZE
from folkgraph.store.state import SavedTopic
from folkgraph.store.statements import for_topic, statement


def write_definitions(database: Database, topics: Mapping[str, SavedTopic]) -> None:
    database.write(statement("write_topics"), topics=[json.dumps(asdict(topic)) for topic in topics.values()])


def change_seeds(database: Database, change: Callable[[Kind, str], str | None]) -> None:
    """Give each seed the name that `change` returns, or drop it for None. Seeds that meet add their weights."""

    def changed(definition: str) -> str:
        topic = SavedTopic(**json.loads(definition))
        weights: dict[tuple[Kind, str], float] = {}
        for kind, name, weight in topic.seeds:
            if (new := change(kind, name)) is not None:
                weights[kind, new] = weights.get((kind, new), 0) + weight
        return json.dumps(asdict(replace(topic, seeds=[(*node, weight) for node, weight in weights.items()])))

    def work(transaction: Transaction) -> None:
        for record in list(transaction.run(statement("lock_topics"))):
            transaction.run(statement("write_topics"), topics=list(map(changed, record["topics"]))).consume()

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
