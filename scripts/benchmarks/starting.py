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

COMMAND = Path(sys.executable).with_name("folkgraph")


def rows(data: folkgraph.Folksonomy) -> Iterator[list[str]]:
    def time_of(*command: object) -> float:
        run_measured(command)  # fills the snapshot and the caches
        return median_seconds(lambda: run_measured(command), budget=3)

    with folkgraph.connect() as graph:
        graph.load(data)
    ((user, resource),) = draw_pairs(data, 1, real=True)
    for arguments, imports in (
        (["recommend", "--user", user, "--resource", resource], "import neo4j, numba"),
        (["--help"], "import typer"),
    ):
        ours, floor = time_of(COMMAND, *arguments), time_of(sys.executable, "-c", imports)
        yield [f"`folkgraph {arguments[0]}`", duration(ours), f"`{imports}`", duration(floor), f"{ours / floor:.1f}x"]


def main() -> None:
    os.environ.pop("NEO4J_URI", None)
    for name, data in inputs.chosen(__doc__, ["lastfm"]):
        with tempfile.TemporaryDirectory(prefix="folkgraph-benchmark-") as home:
            os.environ["FOLKGRAPH_HOME"] = home
            try:
                print_table(f"Whole processes, {name}", ["command", "time", "floor", "time", "ratio"], rows(data))
            finally:
                ManagedServer(Path(home)).stop()


if __name__ == "__main__":
    main()
