"""Scores on the nodes of a mapped graph. They go by node id, so the caller holds the ids from the export on."""

import re
from collections.abc import Mapping as AnyMapping
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import numpy as np
from numpy.typing import NDArray

from folkgraph.data import normalise
from folkgraph.data.scored import Scored
from folkgraph.errors import InputError
from folkgraph.progress import Progress
from folkgraph.settings import Kind
from folkgraph.store import claims
from folkgraph.store.claims import NO_NODES, Claim, Holding, Nodes
from folkgraph.store.database import Database, Transaction, in_parallel, unlogged
from folkgraph.store.mapped_export import MappedExport
from folkgraph.store.mapping import Mapping, title_property
from folkgraph.store.ranks import BATCH_SIZE, write_as
from folkgraph.store.receipts import NodeIds, add_receipts, among, digests, read_receipts, receipts_for
from folkgraph.store.statements import any_of, filled, quoted

LISTED: tuple[Kind, ...] = ("user", "resource")  # the kinds that get lists of suggestions
Scores = AnyMapping[Kind, tuple[NodeIds, NDArray[np.float64]]]


def nodes_of(exported: MappedExport, scores: Scores) -> Claim:
    return {kind: Nodes(np.sort(ids), exported.nodes[kind].labels) for kind, (ids, _) in scores.items()}


def write_scores(
    database: Database,
    holding: Holding,
    exported: MappedExport,
    scores: Scores,
    *,
    run: str | None,
    overwrite: bool,
    progress: Progress,
) -> None:
    """Afterwards these nodes have the property from us, and no others. A node of two kinds gets the sum.

    A value that the application has set since `holding` was read stays, unless `overwrite`.
    """
    key, nodes = holding.key, nodes_of(exported, scores)
    claims.claim(database, holding, nodes)
    ids, positions = np.unique(np.concatenate([ids for ids, _ in scores.values()]), return_inverse=True)
    values = np.bincount(positions, np.concatenate([values for _, values in scores.values()]))
    order = values.argsort(kind="stable")  # in the order of an index on them, a batch touches few of its pages
    query = filled("write_values", key=quoted(key), labels=any_of(claims.all_nodes(nodes).labels))

    old = holding.scores(ids)

    def write(first: int) -> None:
        some = order[first : first + BATCH_SIZE]
        lists = unlogged({"ids": ids[some].tolist(), "values": values[some].tolist(), "old": old[some].tolist()})

        def work(transaction: Transaction) -> None:
            transaction.run(query, lists, overwrite=overwrite).consume()
            add_receipts(transaction, key, receipts_for(ids[some], values[some].view(np.uint64)))

        write_as(run, database, work)

    firsts = range(0, len(ids), BATCH_SIZE)
    for done, _ in enumerate(in_parallel(write, firsts), 1):
        progress("Writing ranks" if run else f"Writing {key}", done, len(firsts))


def all_hold(database: Database, key: str, counts: AnyMapping[Kind, int]) -> bool:
    """Whether that many nodes of each kind still have the property from us."""
    claim, held = claims.read_claim(database, key)[0], claims.read_holding(database, key).ids
    return all(np.isin(claim.get(kind, NO_NODES).ids, held).sum() == n for kind, n in counts.items())


def read_top(database: Database, mapping: Mapping, kind: Kind, k: int, key: str) -> list[Scored]:
    claim, has_receipts = claims.read_claim(database, key)
    nodes = claim.get(kind, NO_NODES)
    found: dict[int, Scored] = {}
    for label in nodes.labels:
        query, limit = filled("read_top", labels=any_of([label]), key=quoted(key)), min(int(k), 2**31 - 1)
        while True:  # the label may also be on nodes of another kind, and on nodes outside the query
            records = database.read(query, k=limit, name=_name_key(mapping, kind))
            ids = [record["id"] for record in records]
            ours = np.isin(ids, nodes.ids)
            if has_receipts:  # read after the values, so that a ranking beside us has added those of its new ones
                receipts = database.transact(partial(read_receipts, key=key), write=False)
                ours &= among(receipts_for(ids, digests([record["score"] for record in records])), receipts)
            if ours.sum() >= k or len(records) < limit:
                break
            limit *= 8
        for id_, name, score in (record for record, kept in zip(records, ours, strict=True) if kept):
            found[id_] = Scored(normalise(name, kind, keep_case=True) or f"#{id_}", score)
    return sorted(found.values(), key=lambda scored: (-scored.score, scored.name))[:k]


def read_titles(database: Database, mapping: Mapping, resources: Sequence[str]) -> dict[str, str]:
    """Where the title is a property of the resource. A name that several resources have gets none."""
    titles: dict[str, str | None] = {}
    for _, name, title in _find(database, mapping, "resource", resources):
        titles[name] = None if name in titles else title
    return {name: title for name, title in titles.items() if title}


def for_suggestions(database: Database, mapping: Mapping, query: str, values: dict[str, object]) -> str:
    """The library's `suggest_tags` for this graph. The names in `values` become node ids."""
    for kind in LISTED:
        found = [] if values[kind] is None else _find(database, mapping, kind, [str(values[kind])])
        if len(found) > 1:
            raise InputError(
                f"{len(found):,} {kind}s have the name {values[kind]!r}. "
                f"Save the mapping with a property that tells them apart: --names {kind}=PROPERTY."
            )
        values[kind] = found[0][0] if found else -1
    return re.sub(r"\((\w+):\w+ \{name: (\$\w+)\}\)", r"(\1 WHERE id(\1) = \2)", query)


def _find(database: Database, mapping: Mapping, kind: Kind, names: Sequence[str]) -> list[tuple[int, str, str | None]]:
    nodes = claims.read_claim(database, mapping.property)[0].get(kind, NO_NODES)
    wanted: list[str | int] = [*names]
    for name in names:  # an application's key is often a number
        with suppress(ValueError):
            wanted += [int(name)] if str(int(name)) == name and abs(int(name)) < 2**63 else []
    query = filled("find_nodes", labels=any_of(nodes.labels), key=quoted(_name_key(mapping, kind)))
    records = database.read(query, names=wanted, title=title_property(mapping.query))
    ours = np.isin([record["id"] for record in records], nodes.ids)
    return [(record["id"], record["name"], record["title"]) for record, kept in zip(records, ours, strict=True) if kept]


def _name_key(mapping: Mapping, kind: Kind) -> str:
    assert mapping.names, "only a saved mapping is read from"
    return mapping.names[kind]
