"""Set up `.venv` and run `folkgraph demo`, passing on any arguments."""

import sys

from environment import prepare, run

if __name__ == "__main__":
    prepare()
    sys.exit(run("-c", "from folkgraph.cli import main; main()", "demo", *sys.argv[1:]))
