"""The `Schema` of an application's graph. A value there is replaced only if it is ours, or with `overwrite`."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import partial
from itertools import compress
from typing import Any, NoReturn

import neo4j
import numpy as np

from folkgraph.data import normalise
from folkgraph.data.names import Ids
from folkgraph.data.scored import Scored
from folkgraph.errors import DatabaseError, InputError
from folkgraph.progress import Progress, silent
from folkgraph.settings import KINDS, Kind
from folkgraph.store import scores
from folkgraph.store.database import Database, Transaction, each_in_parallel, unlogged
from folkgraph.store.exports import Details, Export, NodeIds, Nodes, NodesByKind
from folkgraph.store.mapped import claims
from folkgraph.store.mapped.export import export_mapped
from folkgraph.store.mapped.query import resource_property
from folkgraph.store.mapped.receipts import Bits, add_receipts, among, digests, read_receipts, receipts_for
from folkgraph.store.queries import LibraryQuery, Records, run_read_only
from folkgraph.store.scores import (
    LIST_KEYS,
    LISTED,
    Floats,
    Leaders,
    Lists,
    Ranks,
    StoredRanks,
    Written,
    change_topics,
    outdated,
    take_turn,
    write_as,
)
from folkgraph.store.state import SavedMapping, SavedTopic, StoreState, create_indexes
from folkgraph.store.statements import any_of, quoted, statement

NOT_IN_SLICES = "A query of your own cannot be read in slices, so it runs on one machine. Leave out --cluster."
# What a query would have to say to see our writes, apart from the property of the ranks.
_OUR_WORDS = ("folkrank_", "suggested", "folkgraph", "keys", "properties")

ScoresById = Mapping[Kind, tuple[NodeIds, Floats]]


@dataclass
class MappedSchema:
    database: Database
    state: StoreState
    mapping: SavedMapping  # the state's, or one that `write_ranks` saves if it has names
    overwrite: bool = False
    _receipts: dict[str, Bits] = field(default_factory=dict)  # by key, for the lists that may be replaced

    editable = finds_by_name = False

    @property
    def identity(self) -> str | None:
        return json.dumps(asdict(self.mapping)) if self.mapping.names else None

    @property
    def ignores_scores(self) -> bool:
        return not any(word in self.mapping.query.lower() for word in (self.mapping.property.lower(), *_OUR_WORDS))

    @property
    def _node_kinds(self) -> list[Kind]:
        return [kind for kind in KINDS if kind not in self.mapping.text_kinds]

    def create_indexes(self) -> None:
        create_indexes(self.database, records_only=True)

    def sizes(self) -> None:
        return None

    def export(self, details: Details, progress: Progress = silent) -> Export:
        return export_mapped(self.database, self.mapping, details, progress)

    def slices(self, details: Details) -> NoReturn:
        raise InputError(NOT_IN_SLICES)

    def titles(self, resources: Sequence[str]) -> dict[str, str] | None:
        """A name that several resources have gets none."""
        if not (resources and "title" in self.mapping.columns):
            return {}
        if "resource" in self.mapping.text_kinds or not resource_property(self.mapping.query, "title"):
            return None
        titles: dict[str, str | None] = {}
        for _, name, title in self._find("resource", resources):
            titles[name] = None if name in titles else title
        return {name: title for name, title in titles.items() if title}

    def write_ranks(
        self, nodes: NodesByKind, ranks: Ranks, slack: float | None, stored: StoredRanks | None, progress: Progress
    ) -> Written:
        """The last check reads every value. It comes before the first write, which saves the mapping."""
        key = self.mapping.property
        holding = self._holding(key, nodes, "Choose another name, or replace it with --overwrite.")
        changes: dict[str, object] = {"fingerprint": None} if self.identity else {}
        if self.identity and self.state.mapping != self.mapping:
            changes |= {"mapping": self.identity, "keepCase": True, "rankedAt": None}
        run = take_turn(self.database, **changes)
        if self.identity:
            claims.index_key(self.database, key, nodes)
        scored = {kind: (nodes[kind].ids, ranks[kind]) for kind in self._node_kinds}
        return Written(run, *self._write(holding, nodes, scored, slack or 0, run, progress), stored=None)

    def all_ranked(self, nodes: NodesByKind) -> bool:
        return self._all_have(self.mapping.property, nodes, KINDS)

    def top(self, kind: Kind, k: int, topic: SavedTopic | None) -> list[Scored]:
        key = topic.key if topic else self.mapping.property
        claim, has_receipts = claims.read_claim(self.database, key)
        nodes = claim.get(kind, claims.NO_NODES)
        found: dict[int, Scored] = {}
        for label in nodes.labels:
            query, limit = statement("mapped/read_top", label=any_of([label]), key=quoted(key)), min(int(k), 2**31 - 1)
            while True:  # the label may also be on nodes of another kind, and on nodes outside the query
                records = self.database.read(query, k=limit, name=self._name_key(kind))
                ids = [record["id"] for record in records]
                ours = np.isin(ids, nodes.ids)
                if has_receipts:  # read after the values, so that a ranking beside us has added those of its new ones
                    receipts = self.database.transact(partial(read_receipts, key=key), write=False)
                    ours &= among(receipts_for(ids, digests([record["score"] for record in records])), receipts)
                if ours.sum() >= k or len(records) < limit:
                    break
                limit *= 8
            for id_, name, score in compress(records, ours):
                found[id_] = Scored(normalise(name, kind, keep_case=True) or f"#{id_}", score)
        return sorted(found.values(), key=lambda scored: (-scored.score, scored.name))[:k]

    def define_topic(self, topic: SavedTopic, nodes: NodesByKind) -> None:
        self._holding(topic.key, nodes, "Give the topic another name.")
        change_topics(self.database, lambda _, topics: {**topics, topic.name: topic})

    def write_topic(
        self, topic: SavedTopic, nodes: NodesByKind, leaders: Leaders, slack: float, progress: Progress
    ) -> None:
        holding = self._holding(topic.key, nodes, "Replace it with --overwrite.")
        leaders = {kind: some for kind, some in leaders.items() if kind in self._node_kinds}
        if leaders:
            claims.index_key(self.database, topic.key, nodes)
        scored = {}
        for kind, (names, values) in leaders.items():
            positions = nodes[kind].names.find_all(names)
            scored[kind] = nodes[kind].ids[positions[positions >= 0]], values[positions >= 0]
        self._write(holding, nodes, scored, slack, None, progress)

    def drop_topic(self, topic: SavedTopic, progress: Progress) -> None:
        claims.release(self.database, claims.read_holding(self.database, topic.key))

    def begin_lists(self, nodes: NodesByKind) -> None:
        listed = {kind: nodes[kind] for kind in LISTED}
        wanted = claims.claim_of(listed)
        if both := sum(len(some.ids) for some in listed.values()) - len(claims.all_nodes(wanted).ids):
            raise InputError(
                f"{both:,} of the query's nodes are both a user and a resource, and a node holds only one list of "
                "suggestions. Use `folkgraph recommend` for this graph."
            )
        remedy = "Rename that property, or replace its values with --overwrite."
        holdings = [self._holding(key, listed, remedy) for key in LIST_KEYS]
        for holding in holdings:
            claims.claim(self.database, holding, wanted)
        self._receipts = {} if self.overwrite else {holding.key: holding.receipts for holding in holdings}

    def write_lists(self, kind: Kind, nodes: Nodes, positions: Ids, lists: Lists, transaction: Transaction) -> None:
        listed = nodes.ids[positions].tolist()
        foreign = [claims.lock_foreign(transaction, key, listed, ours) for key, ours in self._receipts.items()]
        free = [not any(id_ in some for some in foreign) for id_ in listed]
        ids, tags, values = (list(compress(column, free)) for column in (listed, *lists))
        query = statement("mapped/write_suggestions", label=any_of(nodes.labels))
        transaction.run(query, unlogged({"ids": ids, "tags": tags, "scores": values})).consume()
        for key, column in zip(LIST_KEYS, (tags, values), strict=True):
            add_receipts(transaction, key, receipts_for(ids, digests(column)))

    def all_listed(self, nodes: NodesByKind) -> bool:
        return self._all_have(LIST_KEYS[0], nodes, LISTED)

    def run(self, query: LibraryQuery, values: dict[str, Any]) -> Records | None:
        if query.name == "saved_topics":
            return run_read_only(self.database, query.text, values)
        if query.name == "suggest_tags":
            ids: dict[str, int] = {kind: self._only_node(kind, values[kind]) for kind in LISTED}
            solved = values.get("solved", [])  # the lists of the kinds that are text
            lists = {"tags": [name for name, _ in solved], "scores": [score for _, score in solved]}
            return run_read_only(self.database, statement("mapped/suggest_tags"), {**ids, **lists, "k": values["k"]})
        if query.best_of:
            return None
        raise DatabaseError(
            f"{query.name} follows the relationships of the native schema, and this database is read through a "
            "saved mapping. Write the query for your labels, and run it with `folkgraph query FILE`."
        )

    def _holding(self, key: str, nodes: NodesByKind, remedy: str) -> claims.Holding:
        return claims.read_holding(self.database, key, None if self.overwrite else claims.claim_of(nodes), remedy)

    def _write(
        self,
        holding: claims.Holding,
        nodes: NodesByKind,
        scored: ScoresById,
        slack: float,
        run: str | None,
        progress: Progress,
    ) -> tuple[int, float]:
        """Afterwards these nodes have the property from us, and no others. A node of two kinds gets the sum.

        A value that the application has set since `holding` was read stays, unless `overwrite`.
        Returns how many values had to be written, and the error of the others, which keep their receipts.
        """
        key, size = holding.key, scores.BATCH_SIZE
        wanted = {kind: claims.Claimed(np.sort(ids), nodes[kind].labels) for kind, (ids, _) in scored.items()}
        claims.claim(self.database, holding, wanted)
        if not scored:
            return 0, 0.0
        ids, positions = np.unique(np.concatenate([ids for ids, _ in scored.values()]), return_inverse=True)
        values = np.bincount(positions, np.concatenate([values for _, values in scored.values()]))
        old = holding.scores(ids)
        chosen, error = outdated({key: old}, {key: np.asarray(values, np.float64)}, slack)
        # In the order of an index on them, a batch touches few of its pages.
        order = chosen[key][values[chosen[key]].argsort(kind="stable")]
        query = statement("mapped/write_values", key=quoted(key), label=any_of(claims.all_nodes(wanted).labels))

        def write(first: int) -> None:
            some = order[first : first + size]
            lists = unlogged({"ids": ids[some].tolist(), "values": values[some].tolist(), "old": old[some].tolist()})

            def work(transaction: Transaction) -> None:
                transaction.run(query, lists, overwrite=self.overwrite).consume()
                add_receipts(transaction, key, receipts_for(ids[some], values[some].view(np.uint64)))

            write_as(run, self.database, work)

        each_in_parallel(write, range(0, len(order), size), "Writing ranks" if run else f"Writing {key}", progress)
        return len(order), error

    def _all_have(self, key: str, nodes: NodesByKind, kinds: Iterable[Kind]) -> bool:
        claim, held = claims.read_claim(self.database, key)[0], claims.read_holding(self.database, key).ids
        return all(np.isin(claim.get(kind, claims.NO_NODES).ids, held).sum() == len(nodes[kind].ids) for kind in kinds)

    def _only_node(self, kind: Kind, name: str | None) -> int:
        """Its id, or -1."""
        found = [] if name is None or kind in self.mapping.text_kinds else self._find(kind, [name])
        if len(found) > 1:
            raise InputError(
                f"{len(found):,} {kind}s have the name {name!r}. "
                f"Save the mapping with a property that tells them apart: --names {kind}=PROPERTY."
            )
        return int(found[0]["id"]) if found else -1

    def _find(self, kind: Kind, names: Sequence[str]) -> list[neo4j.Record]:
        """The `id`, `name` and `title` of the ranked nodes that have one of the names."""
        nodes = claims.read_claim(self.database, self.mapping.property)[0].get(kind, claims.NO_NODES)
        wanted: list[str | int] = [*names]
        for name in names:  # an application's key is often a number
            with suppress(ValueError):
                wanted += [int(name)] if str(int(name)) == name and abs(int(name)) < 2**63 else []
        query = statement("mapped/find_nodes", label=any_of(nodes.labels), key=quoted(self._name_key(kind)))
        records = self.database.read(query, names=wanted, title=resource_property(self.mapping.query, "title"))
        return list(compress(records, np.isin([record["id"] for record in records], nodes.ids)))

    def _name_key(self, kind: Kind) -> str:
        assert self.mapping.names, "only a saved mapping is read from"
        return self.mapping.names[kind]
