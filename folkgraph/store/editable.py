"""The first step of every edit."""

from folkgraph.store.database import Database
from folkgraph.store.state import State, read_state, require_own_schema


def editable_state(database: Database) -> State | None:
    """None before the first load. Refuses a mapped graph, a newer format, and our labels on someone else's nodes."""
    state = read_state(database)
    if state and state.mapping:
        require_own_schema(database)
    return state
