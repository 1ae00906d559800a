"""`folkgraph demo`."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from folkgraph.cli.options import AsJson
from folkgraph.cli.output import print_json, print_table
from folkgraph.cli.rankings import print_rankings
from folkgraph.cli.reporting import showing_progress
from folkgraph.settings import KINDS

if TYPE_CHECKING:
    from folkgraph.graph import Graph

EXAMPLE = Path(__file__).parents[1] / "demo.csv"
SEED = "sourdough"
QUERY = """\
MATCH (tag:Tag) WHERE tag.rank IS NOT NULL
RETURN tag.name AS tag, tag.rank AS rank, COUNT { (tag)<-[:TAGGED]-() } AS posts
ORDER BY rank DESC LIMIT 5"""


def demo(as_json: AsJson = False) -> None:
    """Rank a small example in a database of its own."""
    from folkgraph.methods.folkrank import FolkRank
    from folkgraph.questions.documents import rankings_document

    with _own_database() as graph:
        graph.load(EXAMPLE)
        report = graph.rank()
        overall = {kind: graph.top(kind, 5) for kind in KINDS}
        ranking = FolkRank(graph.export()).topic(tags=[SEED])
        topic = {kind: ranking.top(kind, 5) for kind in KINDS}
        place = {scored.name: place for place, scored in enumerate(graph.top("tag", report.tags), 1)}
        rows = graph.query(QUERY)
    if as_json:
        print_json({**rankings_document(overall), "topic": rankings_document(topic), "query": QUERY, "rows": rows})
        return
    print(
        f"A made-up bookmarking site: {report.users} users gave {report.tags} tags to {report.resources} pages, "
        f"in {report.assignments} assignments.\n\nThe global ranking is all programming:\n"
    )
    print_rankings(
        {
            **rankings_document({"tag": overall["tag"], "resource": overall["resource"]}),
            "error_bound": report.error_bound,
        }
    )
    print(f'\nFolkRank for the tag "{SEED}" finds the bakers that it hides:\n')
    print_table(["tag", "score", "global place"], [(*scored, place[scored.name]) for scored in topic["tag"]])
    print()
    print_rankings(
        {
            **rankings_document({"resource": topic["resource"], "user": topic["user"]}),
            "error_bound": ranking.error_bound,
        }
    )
    print(f"\nThe ranks are stored in Neo4j, where plain Cypher reads them:\n\n{QUERY}\n")
    print_table(list(rows[0]), [list(row.values()) for row in rows])
    print("\nThe demo's database is gone again. For your own data, run `folkgraph load FILE`.")


@contextmanager
def _own_database() -> Iterator["Graph"]:
    import tempfile

    from folkgraph.graph import Graph
    from folkgraph.jobs.managed import Managed

    # The server outlives this process unless it is stopped, so being told to end must unwind too.
    handler = signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    with tempfile.TemporaryDirectory(prefix="folkgraph-demo-") as home, showing_progress() as progress:
        managed, usual_home = Managed(Path(home), progress), os.environ.get("FOLKGRAPH_HOME", "")
        os.environ["FOLKGRAPH_HOME"] = home  # so that its snapshot goes with it
        try:
            with Graph(managed, progress) as graph:
                yield graph
        finally:
            os.environ["FOLKGRAPH_HOME"] = usual_home
            managed.server.stop()
            signal.signal(signal.SIGTERM, handler)
