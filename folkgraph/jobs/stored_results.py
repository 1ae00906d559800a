"""Reading what was written back, from our own schema or through a saved mapping."""

import re
from collections.abc import Sequence
from typing import Any

from folkgraph.data import normalise
from folkgraph.data.scored import Scored
from folkgraph.data.vocabulary import Vocabulary
from folkgraph.errors import DatabaseError, InputError
from folkgraph.jobs.snapshots import current_snapshot
from folkgraph.jobs.topics import saved_topics, topic_key
from folkgraph.progress import Progress
from folkgraph.settings import KINDS, Kind, check_k
from folkgraph.store import mapped_ranks, queries
from folkgraph.store.aliases import read_aliases
from folkgraph.store.database import Database
from folkgraph.store.library import LibraryQuery, library
from folkgraph.store.mapping import title_property
from folkgraph.store.ranks import read_top
from folkgraph.store.state import State, require_state, stored_state
from folkgraph.store.statements import for_topic

TOP_K = 10
Rows = list[dict[str, Any]]


def top(database: Database, state: State, kind: Kind, k: int, topic: str | None) -> list[Scored]:
    saved_topics(state, having=topic)
    if state.ranking is None and topic is None:
        raise DatabaseError("The database has no ranks yet. Compute them with `folkgraph rank`.")
    if state.mapping:
        key = topic_key(topic) if topic else state.mapping.property
        return mapped_ranks.read_top(database, state.mapping, kind, k, key)
    return read_top(database, kind, k, topic)


def titles(database: Database, resources: Sequence[str], progress: Progress) -> dict[str, str]:
    state = stored_state(database)
    if state is None or state.mapping is None:
        return queries.read_titles(database, resources)
    if not (resources and "title" in state.mapping.columns):
        return {}
    if title_property(state.mapping.query):
        return mapped_ranks.read_titles(database, state.mapping, resources)
    data = current_snapshot(database, state, times=False, max_age=0, progress=progress).data
    return Vocabulary.of(data).titles_of(resources)


def query(database: Database, text: str, values: dict[str, Any], progress: Progress) -> Rows:
    """`text` is Cypher, or the name of a query of the library."""
    if (known := library().get(text)) is None:
        return queries.run_read_only(database, text, values)
    values = _complete(known, values)
    state = require_state(database)
    saved_topics(state, having=values.get("topic"))
    for kind in KINDS:
        if values.get(kind) is not None:
            values[kind] = normalise(str(values[kind]), kind, keep_case=state.keep_case)
    if "tag" in values:
        values["tag"] = read_aliases(database).get(values["tag"], values["tag"])
    if known.name == "suggest_tags" and state.precomputed is None:
        raise DatabaseError("The database has no lists of suggestions yet. Compute them with `folkgraph precompute`.")
    text = for_topic(known.text, values["topic"]) if "topic" in values else known.text
    if state.mapping and known.name == "suggest_tags":
        text = mapped_ranks.for_suggestions(database, state.mapping, text, values)
    elif state.mapping and known.name != "saved_topics":
        return _mapped_list(database, state, known, values, progress)
    return queries.run_read_only(database, text, values)


def _complete(known: LibraryQuery, given: dict[str, Any]) -> dict[str, Any]:
    values: dict[str, Any] = {"k": TOP_K, **given}
    if known.name == "suggest_tags" and given.keys() & {"user", "resource"}:
        values = {"user": None, "resource": None, **values}
    if values.keys() != set(known.parameters):
        raise InputError(
            f"{known.name} takes {' and '.join(known.parameters)}, but was given {', '.join(given) or 'nothing'}. "
            "On the command line, give each as --param KEY=VALUE; k may be left out."
        )
    check_k(values["k"])
    return values


def _mapped_list(
    database: Database, state: State, known: LibraryQuery, values: dict[str, Any], progress: Progress
) -> Rows:
    """The rows that a query for the best of one kind gives on our own schema."""
    kind = next((kind for kind in KINDS if re.fullmatch(f"top(ic)?_{kind}s", known.name)), None)
    if kind is None:
        raise DatabaseError(
            f"{known.name} follows the relationships of folkgraph's own schema, and this database is read through a "
            "saved mapping. Write the query for your labels, and run it with `folkgraph query FILE`."
        )
    best = top(database, state, kind, values["k"], values.get("topic"))
    column = "score" if "topic" in values else "rank"
    if kind != "resource":
        return [{kind: name, column: score} for name, score in best]
    title_of = titles(database, [name for name, _ in best], progress)
    return [{kind: name, "title": title_of.get(name), column: score} for name, score in best]
