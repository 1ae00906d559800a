"""Set up `.venv` and run pytest in the checkout's root, passing on any arguments."""

import sys

from environment import prepare, run

if __name__ == "__main__":
    prepare("test")
    sys.exit(run("-m", "pytest", *sys.argv[1:]))
