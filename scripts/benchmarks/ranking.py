"""The rows of scripts.benchmarks.database that need a warm server: `rank` against OpenGDS, and `precompute`."""

import statistics
import sys
from collections.abc import Iterator
from functools import partial

import neo4j
import numpy as np

import folkgraph
from folkgraph.jobs.precompute import BATCH_SIZE
from folkgraph.jobs.rankers import snapshot_of
from folkgraph.jobs.snapshots import delete_snapshots
from folkgraph.settings import KINDS, TOLERANCE
from folkgraph.store.database import unlogged
from folkgraph.store.exports import NO_DETAILS
from folkgraph.store.native.editing.deletion import LIST_INDEX
from folkgraph.store.scores import LISTED, ById
from folkgraph.store.state import write_state
from folkgraph.store.statements import CYPHER, statement
from scripts.benchmarks import opengds
from scripts.benchmarks.recommending import draw_pairs
from scripts.benchmarks.timing import duration, seconds

# Java takes several runs to compile either side. So both get at least so many, for so long, and the quickest counts.
FULL_RUNS, FULL_SECONDS = 4, 25
NEW_POSTS = 100
REFRESHES = {TOLERANCE: 3, 1e-3: 9}  # by tolerance; the many let the error that is left grow to its limit

ADD_POST = (CYPHER / "applications" / "add_post.cypher").read_text("utf-8")
READ_RANKS = "MATCH (n:User|Tag|Resource) RETURN collect(id(n)), collect(n.rank)"
TAKE_LISTS = """
MATCH (n:LABEL) WHERE n.suggestedTags IS NOT NULL
WITH n, n.suggestedTags AS tags, n.suggestedScores AS scores LIMIT $limit
REMOVE n.suggestedTags, n.suggestedScores
RETURN collect(n.name) AS names, collect(tags) AS tags, collect(scores) AS scores
"""

Row = tuple[str, str, str, str]


def against_gds(driver: neo4j.Driver, graph: folkgraph.Graph) -> Iterator[Row]:
    """On one server and one indexed property. They take turns, so each overwrites the other's values."""
    exact, ranker = exact_ranks(graph), graph.ranker(times=False)
    pairs = draw_pairs(ranker.data, 7, real=True)
    with opengds.projection(driver):
        iterations = opengds.fewest_iterations(driver, partial(distance, exact))
        personalised = opengds.seconds_for_a_post(driver, pairs, iterations)
    theirs, ours = [], []
    while len(theirs) < FULL_RUNS or sum(theirs) < FULL_SECONDS:
        theirs.append(seconds(partial(opengds.rank, driver, iterations)))
        their_error = checked_error(driver, exact, TOLERANCE)
        delete_snapshots(graph.connection.database)  # so that it exports, as the peer projects
        write_state(graph.connection.database, fingerprint=None)  # as after a kill, so that it writes every rank
        ours.append(graph.rank())
    peer, report = min(theirs), min(ours, key=lambda report: report.seconds)
    if report.written != len(exact.ids):
        sys.exit(f"The full ranking wrote {report.written:,} of {len(exact.ids):,} ranks.")
    yield "OpenGDS project, PageRank, write", duration(peer), "", f"{iterations} iterations, L1 error {their_error:.0e}"
    error = checked_error(driver, exact, ours[-1].error_bound)
    yield rank_row("`graph.rank()`, exporting and writing all", report, peer, f"L1 error {error:.0e}")
    yield rank_row(
        f"the same, the first of {len(ours)} runs", ours[0], theirs[0], f"the peer took {duration(theirs[0])}"
    )
    yield from refreshes(driver, graph, ranker.data, peer)
    one = statistics.median(seconds(partial(ranker.recommend, *pair)) for pair in pairs)
    yield "OpenGDS, one personalised run", duration(personalised), "", f"up to {iterations} iterations"
    yield "`ranker.recommend()`", duration(one), f"{personalised / one:.0f}x", ""


def refreshes(driver: neo4j.Driver, graph: folkgraph.Graph, data: folkgraph.Folksonomy, peer: float) -> Iterator[Row]:
    """The median run. After any change, the peer does all of its work again."""
    random = np.random.default_rng(0)
    for tolerance, runs in REFRESHES.items():
        reports = []
        for _ in range(runs):
            for _ in range(NEW_POSTS):
                driver.execute_query(ADD_POST, new_post(data, random))
            reports.append(graph.rank(tolerance=tolerance))
        error = checked_error(driver, exact_ranks(graph), reports[-1].error_bound)
        reports.sort(key=lambda report: report.seconds)
        notes = f"slowest of {runs} {duration(reports[-1].seconds)}, last L1 error {error:.0e}"
        yield rank_row(
            f"`graph.rank(tolerance={tolerance:g})` after {NEW_POSTS} posts", reports[runs // 2], peer, notes
        )


def new_post(data: folkgraph.Folksonomy, random: np.random.Generator) -> dict[str, object]:
    """With the user of one stored post and the tags of another. Its resource is new as often as theirs were."""
    starts = data.post_starts
    by, like = random.integers(len(starts) - 1, size=2)
    is_new = random.random() < len(data.resources) / (len(starts) - 1)
    return {
        "user": data.users[int(data.user_ids[starts[by]])],
        "resource": f"new {random.integers(2**62)}" if is_new else data.resources[int(data.resource_ids[starts[like]])],
        "tags": data.tags.take(data.tag_ids[starts[like] : starts[like + 1]]),
    }


def rank_row(step: str, report: folkgraph.RankReport, peer: float, notes: str) -> Row:
    parts = ", ".join(f"{part} {duration(getattr(report, f'{part}_seconds'))}" for part in ("export", "solve", "write"))
    notes = f"{parts}, {report.written:,} written, {notes}"
    return step, duration(report.seconds), f"{peer / report.seconds:.1f}x", notes


def exact_ranks(graph: folkgraph.Graph) -> ById:
    snapshot = graph.connection.run(snapshot_of, NO_DETAILS)
    ranking, nodes = folkgraph.FolkRank(snapshot.data, tolerance=1e-10).rank(), snapshot.nodes
    return ById.of([ById(nodes[kind].ids, ranking.scores(kind)[nodes[kind].positions]) for kind in KINDS])


def distance(exact: ById, ids: list[int], ranks: list[float]) -> float:
    if not len(ids) == len(ranks) == len(exact.ids):
        sys.exit(f"{len(ranks):,} of {len(exact.ids):,} nodes have a rank.")
    return float(np.abs(exact.at(np.array(ids)) - ranks).sum())


def checked_error(driver: neo4j.Driver, exact: ById, bound: float) -> float:
    found = distance(exact, *driver.execute_query(READ_RANKS).records[0])
    return found if found <= bound + 1e-10 else sys.exit(f"The stored ranks are off by {found:.1e}, not {bound:.1e}.")


def precompute_against_writing(graph: folkgraph.Graph) -> Iterator[Row]:
    """The peer has the lists ready, and writes them to nodes that have none, with no index on them."""
    report, database = graph.precompute(), graph.connection.database
    database.alter(statement("indexes/drop_index", name=LIST_INDEX))
    writing = 0.0
    for kind in LISTED:
        batches, query = [], statement("native/scores/write_suggestions", kind)
        while (lists := database.write(TAKE_LISTS.replace("LABEL", kind.title()), limit=BATCH_SIZE)[0])["names"]:
            batches.append(unlogged(dict(lists)))
        writing += sum(seconds(partial(database.write, query, **batch)) for batch in batches)
    yield f"writing {report.users + report.resources:,} ready lists", duration(writing), "", "the peer"
    notes = f"{report.seconds / writing:.1f} times the writing, by the {report.method} method"
    yield "`graph.precompute()`", duration(report.seconds), "", notes
