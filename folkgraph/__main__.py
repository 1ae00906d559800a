"""`python -m folkgraph`."""

from folkgraph.cli import main

main()
