"""The one way to the current data: a copy on disk, the journal since, and else a new export."""

from folkgraph.jobs.snapshots.current import current_snapshot, storing_scores, update_snapshot, withdraw_snapshot
from folkgraph.jobs.snapshots.saved import Snapshot, delete_snapshots

__all__ = ["Snapshot", "current_snapshot", "delete_snapshots", "storing_scores", "update_snapshot", "withdraw_snapshot"]
