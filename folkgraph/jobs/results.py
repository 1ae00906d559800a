"""Reading what is stored: the best nodes, queries, and whether the ranks are today's. Stored scores need no solver."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from folkgraph.data import Folksonomy, normalise
from folkgraph.data.scored import Scores
from folkgraph.data.vocabulary import Vocabulary
from folkgraph.errors import DatabaseError, InputError
from folkgraph.jobs.connection import Connection
from folkgraph.jobs.rankers import model_place
from folkgraph.jobs.reports import Status, SuggestionStatus
from folkgraph.jobs.snapshots import current_snapshot
from folkgraph.jobs.text_kinds import solved_lists, solved_top
from folkgraph.progress import Progress
from folkgraph.settings import KINDS, Kind, check_k, check_kind, check_topic_name
from folkgraph.store.exports import DESCRIPTIONS, NO_DETAILS, Details
from folkgraph.store.native.editing.merges import read_aliases
from folkgraph.store.queries import LibraryQuery, Records, library, run_read_only
from folkgraph.store.schemas import Schema, require_schema, schema_of, text_kinds
from folkgraph.store.state import LastRanking, Sizes, StoreState, read_state, stored_state

TOP_K = 10


def current_state(connection: Connection) -> StoreState:
    """A blank one before the first load."""
    return read_state(connection.database) or StoreState(keep_case=False)


def read_status(connection: Connection) -> Status:
    database, state = connection.database, current_state(connection)
    schema = schema_of(database, state)
    sizes = schema.sizes()
    stale, suggestions = sizes is None or bool(sizes.assignments or state.ranking), None
    if sizes is None or (stale and (state.fingerprint or state.precomputed)):
        snapshot = current_snapshot(schema, NO_DETAILS, connection.progress)
        sizes = sizes or Sizes.of(snapshot.data)
        stale = snapshot.fingerprint != state.fingerprint or not schema.all_ranked(snapshot.nodes)
        if job := state.precomputed:
            outdated = job.done < job.nodes or job.fingerprint != snapshot.fingerprint
            suggestions = SuggestionStatus(job.method, job.k, job.damping, job.nodes, job.done, outdated)
    return Status(
        **asdict(sizes),
        stale=stale,
        keep_case=state.keep_case,
        ranking=state.ranking,
        suggestions=suggestions,
        mapping=state.mapping,
        model=model_place(database).status(),
    )


def export_data(connection: Connection, details: Details) -> Folksonomy:
    return require_schema(connection.database).export(details, connection.progress).data


def current_aliases(connection: Connection) -> dict[str, str]:
    stored_state(connection.database)  # refuses a newer format
    return read_aliases(connection.database)


def top(connection: Connection, kind: Kind, k: int, topic: str | None) -> Scores:
    check_kind(kind)
    check_k(k)
    return _top(connection, require_schema(connection.database), kind, k, topic)


def tops(
    connection: Connection, kinds: Sequence[Kind], k: int, topic: str | None
) -> tuple[dict[Kind, Scores], LastRanking | None]:
    """Of several kinds, with the ranking as it stands afterwards, since another may have begun meanwhile."""
    schema = require_schema(connection.database)
    best = {kind: _top(connection, schema, kind, k, topic) for kind in kinds}
    return best, (stored_state(connection.database) or schema.state).ranking


def _top(connection: Connection, schema: Schema, kind: Kind, k: int, topic: str | None) -> Scores:
    saved = None if topic is None else schema.state.topic(topic)
    if saved:
        error_bound = saved.tolerance
    elif schema.state.ranking:
        error_bound = schema.state.ranking.error_bound
    else:
        raise DatabaseError("The database has no ranks yet. Compute them with `folkgraph rank`.")
    stored = kind not in text_kinds(schema)
    found = schema.top(kind, k, saved) if stored else solved_top(schema, kind, k, saved, connection.progress)
    titles = _titles(schema, [name for name, _ in found], connection.progress) if kind == "resource" else None
    return Scores(found, titles, error_bound)


def read_titles(connection: Connection, resources: Sequence[str]) -> dict[str, str]:
    state = stored_state(connection.database) or StoreState(keep_case=False)
    return _titles(schema_of(connection.database, state), resources, connection.progress)


def _titles(schema: Schema, resources: Sequence[str], progress: Progress) -> dict[str, str]:
    if (titles := schema.titles(resources)) is not None:
        return titles
    return Vocabulary.of(current_snapshot(schema, DESCRIPTIONS, progress).data).titles_of(resources)


def run_query(connection: Connection, text: str, values: dict[str, Any]) -> Records:
    """`text` is Cypher, or the name of a query of the library."""
    if (known := library().get(text)) is None:
        return run_read_only(connection.database, text, values)
    values = _complete(known, values)
    schema = require_schema(connection.database)
    if "topic" in values:
        check_topic_name(schema.state.topic(values["topic"]).name)
    for kind in KINDS:
        if values.get(kind) is not None:
            values[kind] = normalise(str(values[kind]), kind, keep_case=schema.state.keep_case)
    if "tag" in values:
        values["tag"] = read_aliases(schema.database).get(values["tag"], values["tag"])
    if known.name == "suggest_tags" and schema.state.precomputed is None:
        raise DatabaseError("The database has no lists of suggestions yet. Compute them with `folkgraph precompute`.")
    if known.name == "suggest_tags" and (solved := solved_lists(schema, values, connection.progress)):
        values["solved"] = solved
    if (rows := schema.run(known, values)) is not None or (of := known.best_of) is None:
        return rows or []
    found, column = top(connection, of, values["k"], values.get("topic")), "score" if "topic" in values else "rank"
    if of != "resource":
        return [{of: name, column: score} for name, score in found]
    return [{of: name, "title": found.titles.get(name), column: score} for name, score in found]


def _complete(known: LibraryQuery, given: dict[str, Any]) -> dict[str, Any]:
    values: dict[str, Any] = {"k": TOP_K, **given}
    if known.name == "suggest_tags" and given.keys() & {"user", "resource"}:
        values = {"user": None, "resource": None, **values}
    if known.name == "suggest_tags_for_title" and "title" in given:
        if not isinstance(title := given["title"], str | None):
            raise InputError(f"A title is text, not {type(title).__name__}.")
        # The driver cannot send half of a surrogate pair, which a title that was cut short may end in.
        values = {"user": None, **values, "title": title and title.encode(errors="replace").decode()}
    if values.keys() != set(known.parameters):
        raise InputError(
            f"{known.name} takes {' and '.join(known.parameters)}, but was given {', '.join(given) or 'nothing'}. "
            "On the command line, give each as --param KEY=VALUE; k may be left out."
        )
    check_k(values["k"])
    return values
