"""Whether the stored ranks are those of today's assignments. It never loads the solver."""

from folkgraph.engine.snapshots import current_snapshot
from folkgraph.progress import Progress
from folkgraph.settings import KINDS
from folkgraph.store.database import Database
from folkgraph.store.ranks import count_ranked
from folkgraph.store.state import State


def is_stale(database: Database, state: State, progress: Progress) -> bool:
    if state.fingerprint is None:
        return True
    snapshot = current_snapshot(database, keep_case=state.keep_case, times=False, max_age=0, progress=progress)
    # A node that was deleted and made again has its old assignments, but no rank.
    return snapshot.fingerprint != state.fingerprint or any(
        count_ranked(database, kind) != len(snapshot.data.names(kind)) for kind in KINDS
    )
