"""Rankers over the current data. Only asking for one loads the solver."""

from dataclasses import astuple, dataclass
from os import PathLike
from typing import TYPE_CHECKING

from folkgraph.data.vocabulary import Name
from folkgraph.jobs.connection import Connection
from folkgraph.jobs.snapshots import Snapshot, current_snapshot
from folkgraph.methods.learned.places import ModelPlace
from folkgraph.settings import DAMPING, TOLERANCE, VARIANT, Variant, check_k, check_solver, check_variant
from folkgraph.store.database import Database
from folkgraph.store.exports import ALL_DETAILS, DESCRIPTIONS, Details
from folkgraph.store.native.editing.merges import read_aliases
from folkgraph.store.schemas import require_schema
from folkgraph.store.statements import statement

if TYPE_CHECKING:
    from distributed import Client

    from folkgraph.cluster.graph import DistributedGraph
    from folkgraph.methods.folkrank import FolkRank
    from folkgraph.methods.merges.proposals import Proposals
    from folkgraph.ranking.ranker import Ranker


@dataclass(frozen=True)
class SolverOptions:
    damping: float = DAMPING
    variant: Variant = VARIANT
    tolerance: float = TOLERANCE

    def __post_init__(self) -> None:
        check_solver(self.damping, self.tolerance)
        check_variant(self.variant)


def snapshot_of(connection: Connection, details: Details, max_age: float = 0) -> Snapshot:
    return current_snapshot(require_schema(connection.database), details, connection.progress, max_age=max_age)


def ranker(
    connection: Connection, solving: SolverOptions, details: Details = ALL_DETAILS, max_age: float = 0
) -> "FolkRank":
    snapshot, database = snapshot_of(connection, details, max_age), connection.database
    from folkgraph.methods.folkrank import FolkRank

    tables = snapshot.required().tables(read_aliases(database))
    connection.sources.add(tables)
    return FolkRank(tables, *astuple(solving), model=model_place(database), progress=connection.progress)


def cluster_ranker(connection: Connection, solving: SolverOptions, client: "Client") -> "Ranker[DistributedGraph]":
    from folkgraph.cluster.export import export_to_workers
    from folkgraph.ranking.ranker import Ranker

    graph, _ = export_to_workers(require_schema(connection.database), client, DESCRIPTIONS, connection.progress)
    connection.sources.add(graph)
    return Ranker(graph, *astuple(solving))


def propose_merges(connection: Connection, tag: Name | None, k: int, model: str | PathLike[str] | None) -> "Proposals":
    from folkgraph.methods.merges.proposals import similar_tags

    check_k(k)
    snapshot, database = snapshot_of(connection, ALL_DETAILS), connection.database
    return similar_tags(snapshot.tables(read_aliases(database)), tag, k, model_place(database).at(model))


def model_place(database: Database) -> ModelPlace:
    states = [record["state"] for record in database.read(statement("state/read_state"))]
    birth = states[0].get("birth") if states else None
    return ModelPlace.of_database(database.identity(), birth, older=bool(states) and birth is None)
