"""How long a command takes as a whole process, beside the imports that it cannot avoid."""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import folkgraph
from folkgraph.localdb import ManagedServer
from scripts.benchmarks import inputs
from scripts.benchmarks.recommending import draw_pairs
from scripts.benchmarks.timing import duration, median_seconds, print_table, run_measured

# Neo4j's driver imports pandas wherever it is installed, as it is for the benchmarks. Commands do not.
NO_PANDAS = "import sys; sys.modules['pandas'] = None; "
COMMAND = Path(sys.executable).with_name("folkgraph")


def rows(data: folkgraph.Folksonomy) -> Iterator[list[str]]:
    def time_of(*command: object) -> float:
        run_measured(command)  # fills the snapshot and the caches
        return median_seconds(lambda: run_measured(command), budget=3)

    with folkgraph.connect() as graph:
        graph.load(data)
        graph.rank()
    ((user, resource),) = draw_pairs(data, 1, real=True)
    for arguments, imports in (
        (["top"], "import neo4j"),
        (["recommend", "--user", user, "--resource", resource], "import neo4j, numba"),
        (["--help"], "import typer"),
    ):
        ours = time_of(COMMAND, *arguments)
        floors = [time_of(sys.executable, "-c", code) for code in (imports, NO_PANDAS + imports)]
        figures = (figure for floor in floors for figure in (duration(floor), f"{ours / floor:.2f}x"))
        yield [f"`folkgraph {arguments[0]}`", duration(ours), f"`{imports}`", *figures]


def main() -> None:
    os.environ.pop("NEO4J_URI", None)
    for name, data in inputs.chosen(__doc__, ["lastfm", "lobsters"]):
        with tempfile.TemporaryDirectory(prefix="folkgraph-benchmark-") as home:
            os.environ["FOLKGRAPH_HOME"] = home
            try:
                header = ["command", "time", "floor", "time", "ratio", "without pandas", "ratio"]
                print_table(f"Whole processes, {name}", header, rows(data))
            finally:
                ManagedServer(Path(home)).stop()


if __name__ == "__main__":
    main()
