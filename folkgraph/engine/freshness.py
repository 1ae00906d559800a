"""Whether the stored ranks are those of today's assignments. It never loads the solver."""

import hashlib
import json
from contextlib import suppress

from folkgraph.progress import Progress
from folkgraph.settings import KINDS, home
from folkgraph.store.database import Database
from folkgraph.store.export import export
from folkgraph.store.fingerprint import fingerprint, moment
from folkgraph.store.ranks import count_ranked
from folkgraph.store.state import State

_VERDICT_VERSION = 1


def is_stale(database: Database, state: State, progress: Progress) -> bool:
    """Compares an export with what was ranked, unless nothing at all has committed since the last comparison."""
    if state.fingerprint is None:
        return True
    now = moment(database)
    if now is None:
        return _differs(database, state, progress)
    database_id, position = now
    path = home() / "freshness" / f"{hashlib.sha256(database_id.encode()).hexdigest()[:32]}.json"
    question = {"version": _VERDICT_VERSION, "moment": position, "ranked": state.fingerprint}
    verdicts = {stale: json.dumps({**question, "stale": stale}).encode() for stale in (False, True)}
    # The file only saves time: one that is missing, damaged or cannot be written costs an export.
    with suppress(OSError):
        remembered = path.read_bytes()
        if remembered in verdicts.values():
            return remembered == verdicts[True]
    stale = _differs(database, state, progress)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(verdicts[stale])
    return stale


def _differs(database: Database, state: State, progress: Progress) -> bool:
    data = export(database, keep_case=state.keep_case, progress=progress).data
    # A node that was deleted and made again has its old assignments, but no rank.
    return fingerprint(data) != state.fingerprint or any(
        count_ranked(database, kind) != len(data.names(kind)) for kind in KINDS
    )
