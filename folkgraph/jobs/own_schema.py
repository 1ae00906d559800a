"""Ranking a graph that has a schema of its own, and leaving it as it was found."""

import json
import logging
from collections.abc import Mapping as AnyMapping
from dataclasses import asdict, dataclass
from typing import Any

from folkgraph.errors import DatabaseError, InputError
from folkgraph.jobs.snapshots import delete_snapshots
from folkgraph.store import claims
from folkgraph.store.database import Database
from folkgraph.store.mapped_export import MappedExport, mapping_for
from folkgraph.store.mapping import Mapping, bare, name_properties
from folkgraph.store.ranks import begin_ranking, take_turn
from folkgraph.store.state import State, count, forget_mapping, set_state, stored_state

_IN_OUR_SCHEMA = ("name", "title", "rank", "key")


@dataclass(frozen=True)
class MappedJob:
    mapping: Mapping
    saved: bool  # it is the database's mapping, or becomes that with this ranking


def saved_job(state: State) -> MappedJob | None:
    return MappedJob(state.mapping, saved=True) if state.mapping else None


def given_job(
    database: Database,
    *,
    query: str | None = None,
    property: str | None = None,
    save: bool = False,
    names: AnyMapping[str, str] | None = None,
) -> MappedJob | None:
    """What the arguments of `rank` ask for. It writes nothing."""
    if query is None and property is None and not save and names is None:
        return None
    if query is None or property is None or (names is not None and not save):
        raise InputError("query= and property= go together. save=True needs both, and names= needs save=True.")
    state = stored_state(database)
    if state and state.mapping and not save and property == state.mapping.property:
        if bare(str(query)) == state.mapping.query:
            return saved_job(state)
        raise InputError(
            f"The property {property!r} belongs to the saved mapping, which has another query. "
            "Choose another property, or replace the mapping with --save."
        )
    if state and not state.mapping and count(database).assignments and (save or property in _IN_OUR_SCHEMA):
        raise DatabaseError(
            "This database holds assignments in folkgraph's own schema. A query can rank beside them, but without "
            f"--save, and to another property than {', '.join(_IN_OUR_SCHEMA)}."
        )
    return MappedJob(mapping_for(database, query, property, name_properties(names) if save else None), save)


def begin_mapped(
    database: Database, job: MappedJob, exported: MappedExport, *, overwrite: bool
) -> tuple[str, claims.Holding]:
    """The last check before the first write, which saves the mapping. Returns the run's token, and what is ours."""
    key, state = job.mapping.property, stored_state(database)
    remedy = "Choose another name, or replace it with --overwrite."
    holding = claims.read_holding(database, key, None if overwrite else exported.nodes, remedy)
    if not job.saved:
        return take_turn(database), holding
    changes: dict[str, Any] = {}
    if state is None or state.mapping != job.mapping:
        changes = {"mapping": json.dumps(asdict(job.mapping)), "keepCase": True, "rankedAt": None}
        delete_snapshots(database)
    run = begin_ranking(database, **changes)
    claims.create_indexes(database, key, claims.all_nodes(exported.nodes).labels)
    return run, holding


def clear_mapped(database: Database) -> None:
    """Remove every property and index that `rank --query` or a saved mapping led to, and then the mapping.

    Safe on any database, and to repeat. The caller must not hold the lock of `rank`.
    """
    state = stored_state(database)
    own_store = state is not None and state.mapping is None
    if not (database.transact(claims.claimed_keys, write=False) or (state and state.mapping)):
        return
    with database.lock("rank"), database.lock("precompute"):
        if not own_store:
            set_state(database, fingerprint=None, precomputed=None)
        keys = database.transact(claims.claimed_keys, write=False)
        for holding in [claims.read_holding(database, key) for key in keys]:
            claims.release(database, holding)
            if holding.unproved:
                logging.getLogger("folkgraph").warning(
                    "%s values of %r were left: an earlier folkgraph kept no proof that it wrote them. "
                    "If your application does not use that property, remove it in Cypher.",
                    f"{holding.unproved:,}",
                    holding.key,
                )
    if not own_store:
        delete_snapshots(database)
        forget_mapping(database)
