"""The `Schema` of a store that folkgraph has loaded. A score is written only to a node that still has assignments."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from folkgraph.data.scored import Scored
from folkgraph.errors import DatabaseError
from folkgraph.progress import Progress, silent
from folkgraph.settings import KINDS, Kind
from folkgraph.store import scores
from folkgraph.store.database import Database, Transaction, each_in_parallel, in_parallel, unlogged
from folkgraph.store.exports import Details, Export, Nodes, NodesByKind
from folkgraph.store.native.deletion import unused_names
from folkgraph.store.native.export import Slice, export, plan_slices
from folkgraph.store.native.merges import find_aliases
from folkgraph.store.native.removal import drop_topic_indexes, topic_index
from folkgraph.store.native.titles import TITLE_INDEX
from folkgraph.store.queries import LibraryQuery, Records, run_read_only
from folkgraph.store.scores import (
    LIST_KEYS,
    LISTED,
    Floats,
    Leaders,
    Lists,
    Ranks,
    Topics,
    change_topics,
    id_batches,
    list_columns,
    record_lists,
    take_turn,
    with_seeds,
    write_as,
)
from folkgraph.store.state import Precomputed, SavedTopic, Sizes, StoreState, count, create_indexes, index_names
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
        found = self.database.read_living(statement("native/export/read_titles"), names=list(resources))
        return {record["name"]: record["title"] for record in found}

    def write_ranks(self, nodes: NodesByKind, ranks: Ranks, progress: Progress) -> str:
        run = take_turn(self.database, fingerprint=None)

        def write(batch: tuple[Kind, pa.RecordBatch]) -> None:
            query, columns = (
                statement("native/scores/write_ranks", batch[0]),
                unlogged(batch[1].sort_by("ids").to_pydict()),
            )
            write_as(run, self.database, lambda transaction: transaction.run(query, columns).consume())

        size = scores.BATCH_SIZE
        # Lazily, so that the server has work while the next kind's rows are put in order.
        work = ((kind, rows) for kind in KINDS for rows in _rank_rows(nodes[kind], ranks[kind]).to_batches(size))
        batches = sum(math.ceil(len(some.ids) / size) for some in nodes.values())
        for done, _ in enumerate(in_parallel(write, work), 1):
            progress("Writing ranks", done, batches)
        return run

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

    def write_topic(self, topic: SavedTopic, nodes: NodesByKind, leaders: Leaders, progress: Progress) -> None:
        for kind in KINDS:
            self.database.alter(statement("indexes/create_index", kind, name=topic_index(kind, topic), key=topic.key))
        for kind in KINDS:
            best = dict(zip(leaders[kind][0].to_pylist(), leaders[kind][1].tolist(), strict=True)) if leaders else {}
            self._replace_scores(topic, kind, best, progress)

    def drop_topic(self, topic: SavedTopic, progress: Progress) -> None:
        for kind in KINDS:
            self._replace_scores(topic, kind, {}, progress)
        drop_topic_indexes(self.database, topic)

    def begin_lists(self, nodes: NodesByKind) -> None:
        for kind in LISTED:
            for ids in id_batches(nodes[kind].ids[nodes[kind].positions < 0]):
                self.database.write(statement("native/scores/delete_suggestions", kind), ids=ids)

    def write_lists(self, kind: Kind, nodes: Nodes, positions: range, lists: Lists, reached: Precomputed) -> None:
        def work(transaction: Transaction) -> None:
            # First, for its lock: a removal that commits after our check strips the lists after our commit.
            record_lists(transaction, reached)
            unused = unused_names(transaction, "tag", {name for some in lists for name, _ in some})
            kept = [[scored for scored in some if scored.name not in unused] for some in lists] if unused else lists
            parameters = unlogged({"names": nodes.names.take(positions), **list_columns(kept)})
            transaction.run(statement("native/scores/write_suggestions", kind), parameters).consume()

        self.database.transact(work, write=True)

    def all_listed(self, nodes: NodesByKind) -> bool:
        return self._all_have(LIST_KEYS[0], nodes, LISTED)

    def run(self, query: LibraryQuery, values: dict[str, Any]) -> Records:
        if TITLE_INDEX in query.text and TITLE_INDEX not in index_names(self.database):
            raise DatabaseError("The database has no index of titles yet. Make it with `folkgraph precompute`.")
        return run_read_only(self.database, query.with_topic(values.get("topic")), values)

    def _all_have(self, key: str, nodes: NodesByKind, kinds: Iterable[Kind]) -> bool:
        return all(
            self.database.read(statement("native/scores/count_scored", kind, key=key))[0][0] == len(nodes[kind].names)
            for kind in kinds
        )

    def _replace_scores(self, topic: SavedTopic, kind: Kind, best: Mapping[str, float], progress: Progress) -> None:
        scored = self.database.read_living(statement("native/scores/read_scored", kind, key=topic.key))
        changes: dict[str, float | None] = {**dict.fromkeys(record["name"] for record in scored), **best}
        names, values, size = list(changes), list(changes.values()), scores.BATCH_SIZE
        query = statement("native/scores/write_topic_scores", kind, key=topic.key)

        def write(first: int) -> None:
            self.database.write(query, names=names[first : first + size], scores=values[first : first + size])

        each_in_parallel(write, range(0, len(names), size), f"Writing the {kind}s of {topic.name}", progress)


def _rank_rows(nodes: Nodes, ranks: Floats) -> pa.Table:
    """A node with no assignment gets nulls. In the order of the index on rank, a batch touches few of its pages."""
    positions = pa.array(nodes.positions, mask=nodes.positions < 0)
    columns = {"ids": nodes.ids, "names": nodes.names.array.take(positions), "ranks": pa.array(ranks).take(positions)}
    return pa.table(columns).sort_by("ranks").combine_chunks()
