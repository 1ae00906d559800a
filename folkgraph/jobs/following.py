"""A graph as the source that `Live` follows."""

from pathlib import Path

from folkgraph.data import Folksonomy
from folkgraph.graph import Graph
from folkgraph.jobs.live import Stored
from folkgraph.jobs.patches import Patch
from folkgraph.store.state import count, read_state


class GraphSource:
    """It follows the managed server through a restart, but never starts one that somebody has stopped."""

    def __init__(self, graph: Graph, model: Path | None = None) -> None:
        """`model` stands in for the database's own."""
        self._graph, self._model = graph, model

    def moment(self) -> str | None:
        return self._graph.moment()

    def read(self) -> Stored:
        return self._graph._across_restart(self._read)

    def _read(self) -> Stored:
        database = self._graph._database
        state, model = read_state(database), self._graph.model_place().at(self._model)
        if state is None or not (state.mapping or count(database).assignments):
            nothing = Folksonomy.from_columns(
                users=[], tags=[], resources=[], keep_case=bool(state and state.keep_case)
            )
            aliases = self._graph.aliases() if state else {}
            return Stored(nothing, aliases, stale=bool(state and state.ranking), model=model)
        snapshot = self._graph.snapshot()
        stale = snapshot.fingerprint != state.fingerprint
        return Stored(snapshot.data, self._graph.aliases(), stale, writable=not state.mapping, model=model)

    def commit(self, patch: Patch) -> tuple[int, int]:
        if patch.remove:
            return 0, self._graph.remove(user=patch.user, resource=patch.resource, tag=patch.tags).assignments
        if patch.tags:
            report = self._graph.add(
                patch.user,
                patch.resource,
                patch.tags,
                title=patch.title,
                text=patch.text,
                at=patch.at,
                replace=patch.replace,
            )
            return report.assignments_added, report.assignments_removed
        return 0, self._graph.remove(user=patch.user, resource=patch.resource).assignments
