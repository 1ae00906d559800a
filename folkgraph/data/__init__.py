"""Tagging data in memory, and its way in from and out to files."""

from folkgraph.data.folksonomy import Folksonomy
from folkgraph.data.names import Names, normalise, normalise_all
from folkgraph.data.times import NO_TIME, parse_times

__all__ = ["NO_TIME", "Folksonomy", "Names", "normalise", "normalise_all", "parse_times"]
