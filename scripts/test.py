"""Set up `.venv` and run pytest on every core, passing on any arguments. `--quick` leaves out what needs a server."""

import sys

from environment import prepare, run

# Each process has a Neo4j of its own, so memory limits their number. A file's tests share fixtures and stay together,
# in the order that tests/needs.py gives.
ON_EVERY_CORE = ("--numprocesses=logical", "--maxprocesses=4", "--dist=loadfile", "--no-loadscope-reorder")

if __name__ == "__main__":
    prepare("test")
    sys.exit(run("-m", "pytest", *ON_EVERY_CORE, *sys.argv[1:]))
