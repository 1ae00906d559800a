"""Every feature through each interface that has it, with peak memory, on inputs of several shapes and two sizes."""

import argparse
import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from folkgraph import Folksonomy
from folkgraph.localdb import ManagedServer
from scripts.benchmarks.database import temporary
from scripts.benchmarks.interfaces import WITH_NEO4J, WITHOUT_NEO4J, Cost, Costs
from scripts.benchmarks.shapes import SHAPES
from scripts.benchmarks.timing import duration, print_table

STEP = 10  # from the small size to the large

Interfaces = list[tuple[str, Callable[[Folksonomy, Path], Costs]]]
Measured = dict[str, dict[str, Cost]]  # by interface, then by feature


def measure(data: Folksonomy, interfaces: Interfaces) -> Measured:
    measured: Measured = {}
    with tempfile.TemporaryDirectory(prefix="folkgraph-benchmark-") as folder:
        home = Path(folder, "home")
        os.environ["FOLKGRAPH_HOME"] = str(home)
        with temporary(ManagedServer(home)):
            for name, costs in interfaces:
                measured.setdefault(name, {}).update(costs(data, Path(folder)))
    return measured


def rows(small: dict[str, Cost], large: list[dict[str, Cost]]) -> Iterator[list[str]]:
    for feature, first in small.items():
        costs = [each[feature] for each in large]
        times = (duration(cost.seconds) for cost in (first, *costs))
        yield [feature, *times, f"{max(cost.memory for cost in costs) / 1e6:.0f} MB"]


def report(interfaces: Interfaces, shapes: list[str], size: int) -> None:
    small = measure(SHAPES[shapes[0]](size // STEP), interfaces)
    large = [measure(SHAPES[shape](size), interfaces) for shape in shapes]
    header = ["", f"{shapes[0]}, a tenth", *shapes, "memory"]
    for name, costs in small.items():
        print_table(f"{name}, {size:,} assignments", header, rows(costs, [each[name] for each in large]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--without-neo4j", type=int, default=1_000_000, help="the large size; 0 skips the part")
    parser.add_argument("--with-neo4j", type=int, default=200_000, help="the same, for the other interfaces")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    arguments = parser.parse_args()
    for name in [name for name in os.environ if name.startswith("NEO4J_")]:
        del os.environ[name]  # never the user's own database
    measure(SHAPES["crawl"](2_000), WITHOUT_NEO4J)  # loads the kernels
    for interfaces, size in ((WITHOUT_NEO4J, arguments.without_neo4j), (WITH_NEO4J, arguments.with_neo4j)):
        if size:
            report(interfaces, arguments.shapes, size)


if __name__ == "__main__":
    main()
