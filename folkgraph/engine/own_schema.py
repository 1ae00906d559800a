"""Ranking a graph that has a schema of its own, and leaving it as it was found."""

from folkgraph.engine.snapshots import delete_snapshots
from folkgraph.store import claims
from folkgraph.store.database import Database
from folkgraph.store.state import forget_mapping, set_state, stored_state


def clear_mapped(database: Database) -> None:
    """Remove every property and index that `rank --query` or a saved mapping led to, and then the mapping.

    Safe on any database, and to repeat. The caller must not hold the lock of `rank`.
    """
    state = stored_state(database)
    own_store = state is not None and state.mapping is None
    if not (claims.read_claims(database) or (state and state.mapping)):
        return
    with database.lock("rank"), database.lock("precompute"):
        if not own_store:
            set_state(database, fingerprint=None, precomputed=None)
        for key in claims.read_claims(database):
            claims.release(database, key)
    if not own_store:
        delete_snapshots(database)
        forget_mapping(database)
