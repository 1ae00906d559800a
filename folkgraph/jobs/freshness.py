"""Whether the stored ranks are those of today's assignments. It never loads the solver."""

from dataclasses import asdict

from folkgraph.data import Folksonomy
from folkgraph.errors import DatabaseError
from folkgraph.jobs.reports import Status, SuggestionStatus
from folkgraph.jobs.snapshots import current_snapshot
from folkgraph.methods.learned.places import ModelPlace
from folkgraph.progress import Progress
from folkgraph.settings import KINDS
from folkgraph.store.database import Database
from folkgraph.store.fingerprint import database_id
from folkgraph.store.mapped_ranks import all_hold
from folkgraph.store.mapping import Mapping
from folkgraph.store.ranks import count_ranked
from folkgraph.store.state import Counts, count, read_state
from folkgraph.store.statements import statement


def read_status(database: Database, progress: Progress) -> Status:
    state = read_state(database)
    counts, model = count(database), model_place(database).status()
    if state is None or not (counts.assignments or state.ranking or state.mapping):
        keep_case = bool(state and state.keep_case)
        return Status(**asdict(counts), stale=False, keep_case=keep_case, ranking=None, model=model)
    stale, suggestions = True, None
    if state.fingerprint or state.mapping or state.precomputed:
        snapshot = current_snapshot(database, state, times=False, max_age=0, progress=progress)
        data = snapshot.data
        stale = snapshot.fingerprint != state.fingerprint or not all_ranked(database, state.mapping, data)
        if state.mapping:
            counts = Counts(len(data.users), len(data.tags), len(data.resources), len(data.post_starts) - 1, len(data))
        if job := state.precomputed:
            outdated = job.done < job.nodes or job.fingerprint != snapshot.fingerprint
            suggestions = SuggestionStatus(job.method, job.k, job.damping, job.nodes, job.done, outdated)
    return Status(
        **asdict(counts),
        stale=stale,
        keep_case=state.keep_case,
        ranking=state.ranking,
        suggestions=suggestions,
        mapping=state.mapping,
        model=model,
    )


def model_place(database: Database) -> ModelPlace:
    states = [record["state"] for record in database.read(statement("read_state"))]
    birth = states[0].get("birth") if states else None
    return ModelPlace.of_database(database_id(database), birth, older=bool(states) and birth is None)


def all_ranked(database: Database, mapping: Mapping | None, data: Folksonomy) -> bool:
    """A node that was deleted and made again has its old assignments, but no rank."""
    counts = {kind: len(data.names(kind)) for kind in KINDS}
    if mapping:
        return all_hold(database, mapping.property, counts)
    return all(count_ranked(database, kind) == number for kind, number in counts.items())


def require_assignments(data: Folksonomy) -> Folksonomy:
    if not len(data):
        raise DatabaseError(
            "No assignments were found. If they come from a query, check its labels and relationship types; "
            "otherwise add some with `folkgraph load FILE`."
        )
    return data
