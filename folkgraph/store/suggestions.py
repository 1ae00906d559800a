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
from folkgraph.store.claims import LIST_KEYS
from folkgraph.store.database import Database, Transaction, unlogged
from folkgraph.store.export import Export
from folkgraph.store.gone import unused_names
from folkgraph.store.mapped_export import MappedExport
from folkgraph.store.mapped_ranks import LISTED, all_hold
from folkgraph.store.ranks import BATCH_SIZE
from folkgraph.store.receipts import Bits, add_receipts, digests, receipts_for
from folkgraph.store.state import FORMAT_VERSION, Precomputed
from folkgraph.store.statements import any_of, filled, statement


def claim_lists(database: Database, exported: MappedExport, *, overwrite: bool) -> dict[str, Bits]:
    """Take our lists from the nodes that have left the query. Returns the receipts for those that may be replaced."""
    nodes = {kind: exported.nodes[kind] for kind in LISTED}
    if both := sum(len(some.ids) for some in nodes.values()) - len(claims.all_nodes(nodes).ids):
        raise InputError(
            f"{both:,} of the query's nodes are both a user and a resource, and a node holds only one list of "
            "suggestions. Use `folkgraph recommend` for this graph."
        )
    remedy = "Rename that property, or replace its values with --overwrite."
    holdings = [claims.read_holding(database, key, None if overwrite else nodes, remedy) for key in LIST_KEYS]
    for holding in holdings:
        claims.claim(database, holding, nodes)
    return {} if overwrite else {holding.key: holding.receipts for holding in holdings}


def drop_unused_lists(database: Database, exported: Export) -> None:
    """Of the nodes that have no assignment any more."""
    for kind in LISTED:
        names = exported.nodes[kind]["name"]
        unused = names.filter(pc.invert(pc.is_in(names, exported.data.names(kind).array))).to_pylist()
        for first in range(0, len(unused), BATCH_SIZE):
            query = statement("write_suggestions", kind)
            database.write(query, names=unused[first : first + BATCH_SIZE], tags=[], scores=[])


def all_have_lists(database: Database, exported: Export | MappedExport) -> bool:
    counts = {kind: len(exported.data.names(kind)) for kind in LISTED}
    if isinstance(exported, MappedExport):
        return all_hold(database, LIST_KEYS[0], counts)
    return all(database.read(statement("count_suggested", kind))[0][0] == n for kind, n in counts.items())


def write_lists(
    database: Database,
    exported: Export | MappedExport,
    kind: Kind,
    ids: range,
    lists: Sequence[Sequence[Scored]],
    reached: Precomputed,
    receipts: dict[str, Bits],
) -> None:
    """One transaction holds the lists and the record that they are done. `receipts` are those of `claim_lists`."""

    def work(transaction: Transaction) -> None:
        # First, for its lock on the state: a removal that commits after our check strips the lists after our commit.
        record = {"precomputed": json.dumps(asdict(reached))}
        transaction.run(statement("set_state"), properties=record, version=FORMAT_VERSION).consume()
        if isinstance(exported, MappedExport):
            nodes = exported.node_ids[kind][ids.start : ids.stop].tolist()
            _write_mapped(transaction, exported.nodes[kind].labels, dict(zip(nodes, lists, strict=True)), receipts)
            return
        gone = unused_names(transaction, "tag", {name for some in lists for name, _ in some})
        kept = [[scored for scored in some if scored.name not in gone] for some in lists] if gone else lists
        parameters = unlogged({"names": exported.data.names(kind).take(ids), **_columns(kept)})
        transaction.run(statement("write_suggestions", kind), parameters).consume()

    database.transact(work, write=True)


def _write_mapped(
    transaction: Transaction, labels: list[str], lists: dict[int, Sequence[Scored]], receipts: dict[str, Bits]
) -> None:
    foreign = {id_ for key, ours in receipts.items() for id_ in claims.lock_foreign(transaction, key, [*lists], ours)}
    ids = [id_ for id_ in lists if id_ not in foreign]
    columns = _columns([lists[id_] for id_ in ids])
    transaction.run(filled("write_suggestions", labels=any_of(labels)), unlogged({"ids": ids, **columns})).consume()
    for key, values in zip(LIST_KEYS, columns.values(), strict=True):
        add_receipts(transaction, key, receipts_for(ids, digests(values)))


def _columns(lists: Sequence[Sequence[Scored]]) -> dict[str, list[Any]]:
    return {
        "tags": [[name for name, _ in some] for some in lists],
        "scores": [[float(score) for _, score in some] for some in lists],
    }
