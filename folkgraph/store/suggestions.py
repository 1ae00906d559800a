"""The lists `suggestedTags` and `suggestedScores`, and the record of how many are written."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import pyarrow.compute as pc

from folkgraph.data.scored import Scored
from folkgraph.errors import InputError
from folkgraph.settings import Kind
from folkgraph.store import claims
from folkgraph.store.database import Database, Transaction, unlogged
from folkgraph.store.export import Export
from folkgraph.store.mapped_export import MappedExport
from folkgraph.store.mapped_ranks import LISTED, all_hold
from folkgraph.store.ranks import BATCH_SIZE
from folkgraph.store.state import FORMAT_VERSION, Precomputed
from folkgraph.store.statements import any_of, filled, statement

_KEYS = ("suggestedTags", "suggestedScores")


def refuse_foreign_lists(database: Database, exported: MappedExport, *, overwrite: bool) -> None:
    nodes = {kind: exported.nodes[kind] for kind in LISTED}
    if both := sum(len(some.ids) for some in nodes.values()) - len(claims.all_nodes(nodes).ids):
        raise InputError(
            f"{both:,} of the query's nodes are both a user and a resource, and a node holds only one list of "
            "suggestions. Use `folkgraph recommend` for this graph."
        )
    for key in () if overwrite else _KEYS:
        claims.refuse_foreign(database, key, nodes, "Rename that property, or replace its values with --overwrite.")


def drop_unused_lists(database: Database, exported: Export | MappedExport) -> None:
    """Of the nodes that have no assignment any more. On a mapped graph, this also claims the others."""
    if isinstance(exported, MappedExport):
        for key in _KEYS:
            claims.claim(database, key, {kind: exported.nodes[kind] for kind in LISTED})
        return
    for kind in LISTED:
        names = exported.nodes[kind]["name"]
        unused = names.filter(pc.invert(pc.is_in(names, exported.data.names(kind).array))).to_pylist()
        for first in range(0, len(unused), BATCH_SIZE):
            query = statement("write_suggestions", kind)
            database.write(query, names=unused[first : first + BATCH_SIZE], tags=[], scores=[])


def all_have_lists(database: Database, exported: Export | MappedExport) -> bool:
    counts = {kind: len(exported.data.names(kind)) for kind in LISTED}
    if isinstance(exported, MappedExport):
        return all_hold(database, _KEYS[0], counts)
    return all(database.read(statement("count_suggested", kind))[0][0] == n for kind, n in counts.items())


def write_lists(
    database: Database,
    exported: Export | MappedExport,
    kind: Kind,
    ids: range,
    lists: Sequence[Sequence[Scored]],
    reached: Precomputed,
) -> None:
    """One transaction holds the lists and the record that they are done."""
    nodes: dict[str, Any]
    if isinstance(exported, MappedExport):
        query = filled("write_suggestions", labels=any_of(exported.nodes[kind].labels))
        nodes = {"ids": exported.node_ids[kind][ids.start : ids.stop].tolist()}
        mentioned = []
    else:
        query, nodes = statement("write_suggestions", kind), {"names": exported.data.names(kind).take(ids)}
        mentioned = list({name for some in lists for name, _ in some})

    def work(transaction: Transaction) -> None:
        # A tag that was removed during a long run must not come back in a list.
        gone = set(transaction.run(statement("read_missing_tags"), names=mentioned).value()[0])
        kept = [[scored for scored in some if scored.name not in gone] for some in lists] if gone else lists
        tags, scores = ([[scored[part] for scored in some] for some in kept] for part in (0, 1))
        transaction.run(query, unlogged({**nodes, "tags": tags, "scores": scores})).consume()
        record = {"precomputed": json.dumps(asdict(reached))}
        transaction.run(statement("set_state"), properties=record, version=FORMAT_VERSION).consume()

    database.transact(work, write=True)
