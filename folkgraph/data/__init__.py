"""Tagging data in memory, and its way in from and out to files."""

from folkgraph.data.folksonomy import NO_TIME, Folksonomy
from folkgraph.data.names import Names, normalise

__all__ = ["NO_TIME", "Folksonomy", "Names", "normalise"]
