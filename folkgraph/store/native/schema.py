"""The `Schema` of a store that folkgraph has loaded. A score is written only to a node that still has assignments."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from folkgraph.data.names import Ids
from folkgraph.data.scored import Scored
from folkgraph.errors import DatabaseError
from folkgraph.progress import Progress, silent
from folkgraph.settings import KINDS, Kind
from folkgraph.store.database import Database, Transaction, each_in_parallel, unlogged
from folkgraph.store.exports import Details, Export, Nodes, NodesByKind
from folkgraph.store.native.editing.deletion import unused_names
from folkgraph.store.native.editing.merges import find_aliases
from folkgraph.store.native.editing.removal import drop_topic_indexes, topic_index
from folkgraph.store.native.export import Slice, export, plan_slices
from folkgraph.store.native.ranks import count_scored, write_ranks
from folkgraph.store.native.titles import TITLE_INDEX
from folkgraph.store.queries import LibraryQuery, Records, run_read_only
from folkgraph.store.scores import (
    LIST_KEYS,
    LISTED,
    Leaders,
    Lists,
    Ranks,
    StoredRanks,
    Topics,
    Written,
    change_topics,
    id_batches,
    outdated,
    with_seeds,
)
from folkgraph.store.state import SavedTopic, Sizes, StoreState, count, create_indexes, index_names
from folkgraph.store.statements import statement


@dataclass
class NativeSchema:
    database: Database
    state: StoreState

    identity = "native"
    editable = finds_by_name = ignores_scores = True

    def create_indexes(self) -> None:
        create_indexes(self.database)

    def sizes(self) -> Sizes:
        return count(self.database)

    def export(self, details: Details, progress: Progress = silent) -> Export:
        return export(self.database, details, progress, keep_case=self.state.keep_case)

    def slices(self, details: Details) -> tuple[list[Slice], list[Slice]]:
        return plan_slices(self.database, details)

    def titles(self, resources: Sequence[str]) -> dict[str, str]:
        query = statement("native/export/read_titles")
        return dict(self.database.read(query, **unlogged({"names": list(resources)}))[0]["titles"])

    def write_ranks(
        self, nodes: NodesByKind, ranks: Ranks, slack: float | None, stored: StoredRanks | None, progress: Progress
    ) -> Written:
        return write_ranks(self.database, nodes, ranks, slack, stored, progress)

    def all_ranked(self, nodes: NodesByKind) -> bool:
        return self._all_have("rank", nodes, KINDS)

    def top(self, kind: Kind, k: int, topic: SavedTopic | None) -> list[Scored]:
        query = statement("native/scores/read_top", kind, key=topic.key if topic else "rank")
        found = self.database.read_living(query, k=min(int(k), 2**31 - 1))
        return sorted((Scored(*record) for record in found), key=lambda scored: (-scored.score, scored.name))

    def define_topic(self, topic: SavedTopic, nodes: NodesByKind) -> None:
        """A seed that was removed since the topic was solved is left out, and one that was merged follows its tag."""

        def change(transaction: Transaction, topics: Topics) -> Topics:
            aliases = find_aliases(transaction, [name for kind, name, _ in topic.seeds if kind == "tag"])
            merged = with_seeds(topic, lambda kind, name: aliases.get(name, name) if kind == "tag" else name)
            unused = {
                kind: unused_names(transaction, kind, [name for of, name, _ in merged.seeds if of == kind])
                for kind in KINDS
            }
            return {**topics, topic.name: with_seeds(merged, lambda kind, name: None if name in unused[kind] else name)}

        change_topics(self.database, change)

    def write_topic(
        self, topic: SavedTopic, nodes: NodesByKind, leaders: Leaders, slack: float, progress: Progress
    ) -> None:
        present = index_names(self.database)
        for kind in KINDS:
            if (name := topic_index(kind, topic)) not in present:
                self.database.alter(statement("indexes/create_index", kind, name=name, key=topic.key))
        self._replace_scores(topic, leaders, slack, progress)

    def drop_topic(self, topic: SavedTopic, progress: Progress) -> None:
        self._replace_scores(topic, {}, 0, progress)
        drop_topic_indexes(self.database, topic)

    def begin_lists(self, nodes: NodesByKind) -> None:
        for kind in LISTED:
            for ids in id_batches(nodes[kind].ids[nodes[kind].positions < 0]):
                self.database.write(statement("native/scores/delete_suggestions", kind), ids=ids)

    def write_lists(self, kind: Kind, nodes: Nodes, positions: Ids, lists: Lists, transaction: Transaction) -> None:
        # A removal that commits after this check waits for the state, and so strips the lists after our commit.
        if unused := unused_names(transaction, "tag", set().union(*lists.tags)):
            lists = lists.without(unused)
        parameters = unlogged({"names": nodes.names.take(positions), **lists._asdict()})
        transaction.run(statement("native/scores/write_suggestions", kind), parameters).consume()

    def all_listed(self, nodes: NodesByKind) -> bool:
        return self._all_have(LIST_KEYS[0], nodes, LISTED)

    def run(self, query: LibraryQuery, values: dict[str, Any]) -> Records:
        if TITLE_INDEX in query.text and TITLE_INDEX not in index_names(self.database):
            raise DatabaseError("The database has no index of titles yet. Make it with `folkgraph precompute`.")
        return run_read_only(self.database, query.with_topic(values.get("topic")), values)

    def _all_have(self, key: str, nodes: NodesByKind, kinds: Iterable[Kind]) -> bool:
        return all(count_scored(self.database, kind, key) == len(nodes[kind].names) for kind in kinds)

    def _replace_scores(self, topic: SavedTopic, leaders: Leaders, slack: float, progress: Progress) -> None:
        names, stored, wanted = {}, {}, {}
        for kind in KINDS:
            (scored,) = self.database.read(statement("native/scores/read_scored", kind, key=topic.key))
            old = dict(zip(*scored, strict=True))
            new = dict(zip(*(column.tolist() for column in leaders[kind]), strict=True)) if leaders else {}
            names[kind] = np.array([*(old | new)], object)
            stored[kind], wanted[kind] = (np.array([*map(some.get, names[kind])], float) for some in (old, new))

        def write(batch: tuple[Kind, list[int]]) -> None:
            kind, places = batch
            values = np.ma.masked_invalid(wanted[kind][places]).tolist()
            query = statement("native/scores/write_topic_scores", kind, key=topic.key)
            self.database.write(query, names=names[kind][places].tolist(), scores=values)

        for kind, places in outdated(stored, wanted, slack)[0].items():
            batches = [(kind, some) for some in id_batches(places)]
            each_in_parallel(write, batches, f"Writing the {kind}s of {topic.name}", progress)
