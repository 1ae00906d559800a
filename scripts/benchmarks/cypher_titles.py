"""Tags from a title in Cypher alone: python -m scripts.benchmarks.cypher_titles [lobsters travel open-data]

The latest tenth of the posts is held out, and a plain driver asks for up to 2,000 of them, evenly spaced.
"""

import statistics
import tempfile
from functools import partial
from pathlib import Path

import neo4j

import folkgraph
from folkgraph.data.splits import hold_out
from folkgraph.localdb import ManagedServer
from scripts.benchmarks.database import open_driver, temporary
from scripts.benchmarks.inputs import chosen
from scripts.benchmarks.timing import duration, print_table, seconds
from tests.jobs.stored_lists import f1_from_titles, tags_for_title

TIMED = 200


def main() -> None:
    for name, data in chosen(__doc__, ["lobsters", "travel", "open-data"]):
        with (
            tempfile.TemporaryDirectory(prefix="folkgraph-benchmark-") as folder,
            temporary(ManagedServer(Path(folder))) as server,
            open_driver(server.start(len(data))) as driver,
        ):
            print_table(f"The latest tenth, {name}", ["F1@5", "median query", "`precompute`"], [measure(driver, data)])


def measure(driver: neo4j.Driver, data: folkgraph.Folksonomy) -> list[str]:
    held_out, graph = hold_out(data, "time", seed=0), folkgraph.connect(driver=driver)
    graph.load(held_out.training)
    report = graph.precompute()
    f1 = f1_from_titles(driver, held_out, most=2_000)
    posts = zip(held_out.titles[:TIMED], held_out.users[:TIMED], strict=True)
    one = statistics.median(seconds(partial(tags_for_title, driver, *post)) for post in posts)
    return [f"{f1:.3f}", duration(one), duration(report.seconds)]


if __name__ == "__main__":
    main()
